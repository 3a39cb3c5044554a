//! Binds references by each language's own rules.

mod memo;
mod python;
mod rust;
mod script;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use jackstay_syntax::facts::Reference;
use jackstay_syntax::outline::Dialect;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Chart, Def, FileId};

/// Fewer files than this are not worth another thread, which starts with no memory of its own.
const FILES_PER_THREAD: usize = 48;

/// Neighbours import the same things, so a thread takes them together.
const FILES_AT_ONCE: usize = 8;

/// What a binder's recursion may take.
const STACK_BYTES: usize = 64 << 20;

/// In order of strength.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// Only the name is the same.
    Heuristic,
    /// It rests on a receiver's declared or inferred type.
    Modeled,
    /// It was seen to happen.
    Observed,
    /// The language's rules of scope and import leave no other reading.
    Proven,
}

/// Why a reference is not bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// It is known to lead out of the repository: to a built-in, a dependency or one of their members.
    External,
    /// Nothing says of what type its receiver is.
    UntypedReceiver,
    /// The rules allow several targets.
    Ambiguous,
    /// It may be made at run time or by a macro, or be in a file that was skipped.
    Dynamic,
    /// It leads to a module or type of the repository's that is fully known, and has no such name.
    Missing,
    /// Binding it took too many steps.
    Limit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Binding {
    Bound(Edge),
    /// It is a local variable, a parameter or a type parameter after all, and so no reference.
    Local,
    Declined(Cause),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edge {
    pub target: Def,
    /// Other definitions of the same thing: overloads, a setter, or versions under another `cfg`.
    pub twins: Vec<Def>,
    /// What a call of the class `target` runs.
    pub constructor: Option<Def>,
    pub grade: Grade,
    /// The call's receiver fills the target's `self`.
    pub has_receiver: bool,
}

impl Edge {
    pub fn new(target: Def, grade: Grade) -> Self {
        Self { target, twins: Vec::new(), constructor: None, grade, has_receiver: false }
    }

    pub fn targets(&self) -> impl Iterator<Item = Def> {
        [self.target].into_iter().chain(self.twins.iter().copied()).chain(self.constructor)
    }
}

/// One language's rules. It may remember what it has worked out, as long as no answer depends on that.
trait Rules {
    /// Such as `shop.cart`, `shop::cart` or `src/cart`.
    fn module_name(&mut self, file: FileId) -> String;

    fn bind(&mut self, file: FileId, reference: &Reference) -> Binding;

    /// The nearest members of base classes, interfaces or traits that `member` takes the place of.
    fn overridden(&mut self, member: Def) -> Vec<Def>;

    /// Whether its package keeps it to itself, even if its file gives it out.
    fn is_internal(&mut self, _: Def) -> bool {
        false
    }
}

/// It gets quicker with use, and is for one thread.
pub struct Binder<'c> {
    pub chart: &'c Chart,
    /// Each is set up on first use.
    languages: [Option<Box<dyn Rules + 'c>>; 3],
}

impl<'c> Binder<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self { chart, languages: [None, None, None] }
    }

    fn rules(&mut self, file: FileId) -> Option<&mut (dyn Rules + 'c)> {
        let (chart, [python, rust, script]) = (self.chart, &mut self.languages);
        let rules = match chart.dialect(file) {
            Dialect::Manifest => return None,
            Dialect::Python => python.get_or_insert_with(|| Box::new(python::Python::new(chart))),
            Dialect::Rust => rust.get_or_insert_with(|| Box::new(rust::Rust::new(chart))),
            _ => script.get_or_insert_with(|| Box::new(script::Script::new(chart))),
        };
        Some(&mut **rules)
    }

    pub fn module_name(&mut self, file: FileId) -> String {
        let path = self.chart.path(file);
        self.rules(file).map_or_else(|| path.to_owned(), |rules| rules.module_name(file))
    }

    /// `reference` is one of that file's.
    pub fn bind(&mut self, file: FileId, reference: &Reference) -> Binding {
        self.rules(file).map_or(Binding::Local, |rules| rules.bind(file, reference))
    }

    pub fn overridden(&mut self, member: Def) -> Vec<Def> {
        self.rules(member.file).map_or_else(Vec::new, |rules| rules.overridden(member))
    }

    pub fn is_internal(&mut self, def: Def) -> bool {
        self.rules(def.file).is_some_and(|rules| rules.is_internal(def))
    }

    /// What `work` makes of each file, in their order, on as many cores as are worth it.
    pub fn map_files<T: Send>(
        &mut self,
        files: &[FileId],
        work: impl Fn(&mut Binder<'c>, FileId) -> T + Sync,
    ) -> Vec<T> {
        let (chart, next, done) = (self.chart, AtomicUsize::new(0), Mutex::new(Vec::new()));
        let drain = |binder: &mut Binder<'c>| loop {
            let start = next.fetch_add(FILES_AT_ONCE, Ordering::Relaxed);
            let Some(batch) = files.get(start..).filter(|rest| !rest.is_empty()) else { break };
            let made: Vec<T> =
                batch.iter().take(FILES_AT_ONCE).map(|file| work(binder, *file)).collect();
            done.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push((start, made));
        };
        std::thread::scope(|scope| {
            let wanted = files.len() / FILES_PER_THREAD;
            let cores = if wanted > 1 {
                std::thread::available_parallelism().map_or(1, usize::from)
            } else {
                1
            };
            for _ in 1..wanted.min(cores) {
                // If a thread cannot be started, the others do its part.
                let _ = std::thread::Builder::new()
                    .stack_size(jackstay_syntax::affordable_stack(STACK_BYTES, cores))
                    .spawn_scoped(scope, || drain(&mut Binder::new(chart)));
            }
            drain(self);
        });
        let mut done = done.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        done.sort_unstable_by_key(|(start, _)| *start);
        done.into_iter().flat_map(|(_, made)| made).collect()
    }
}

impl Grade {
    pub const ALL: [Self; 4] = [Self::Heuristic, Self::Modeled, Self::Observed, Self::Proven];

    pub fn name(self) -> &'static str {
        match self {
            Self::Heuristic => "heuristic",
            Self::Modeled => "modeled",
            Self::Observed => "observed",
            Self::Proven => "proven",
        }
    }
}

impl Cause {
    pub const ALL: [Self; 6] = [
        Self::External,
        Self::UntypedReceiver,
        Self::Ambiguous,
        Self::Dynamic,
        Self::Missing,
        Self::Limit,
    ];

    /// Whether a reference that was declined so could be a use of a definition with its name.
    pub fn may_hide(self, is_member: bool) -> bool {
        match self {
            Self::External | Self::Missing => false,
            Self::UntypedReceiver => is_member,
            Self::Ambiguous | Self::Dynamic | Self::Limit => true,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::UntypedReceiver => "untyped-receiver",
            Self::Ambiguous => "ambiguous",
            Self::Dynamic => "dynamic",
            Self::Missing => "missing",
            Self::Limit => "limit",
        }
    }
}
