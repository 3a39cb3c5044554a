//! The rules of binding in TypeScript and JavaScript.
//!
//! A name is followed through scopes, imports and exports, which proves its edge. A member that no
//! name leads to is looked up in its receiver's type, which a small checker works out on demand.

mod barrels;
mod calls;
mod evaluate;
mod exports;
mod fitting;
mod inference;
mod keys;
mod meaning;
mod members;
mod names;
mod narrowing;
mod offered;
mod operators;
mod prelude;
mod resolver;
mod types;

use jackstay_syntax::facts::{Facts, Flags, Kind, NodeId, Reference, Role};
use jackstay_syntax::outline::script::{CONSTRUCTOR, Holder, INHERITED, Node, OWN, SHAPE, space};

use self::meaning::Found;
use self::prelude::PRELUDE;
use self::resolver::Resolver;
use self::types::{Ty, Types};
use super::memo::{Limits, Progress, Remembering, Table};
use super::{Binding, Cause, Edge, Rules};
use crate::{Chart, Def, FileId};

/// An old script may declare one `var` any number of times.
const MOST_TWINS: usize = 256;

const LIMITS: Limits = Limits { depth: 600, steps: 60_000, in_cycles: u32::MAX };

#[derive(Default)]
pub(super) struct Memory<'c> {
    types: Table<At, Ty>,
    meanings: Table<(At, u8), meaning::Meaning>,
    scopes: Table<(FileId, u32, &'c str, u8), meaning::Meaning>,
    members: Table<(Ty, Ty, &'c str, bool), members::Lookup>,
    substitutions: Table<(Ty, types::Env), Ty>,
    barrels: Table<barrels::Place, Option<std::rc::Rc<barrels::Reach>>>,
    reductions: Table<Ty, Ty>,
}

pub(super) struct Script<'c> {
    chart: &'c Chart,
    resolver: Resolver<'c>,
    types: Types<'c>,
    progress: Progress,
    memory: Memory<'c>,
    /// By `package.json`. None where its entry points are not all known.
    offered: rustc_hash::FxHashMap<FileId, Option<offered::Offered>>,
    /// The facts that were read last.
    latest: (FileId, Facts<'c>),
}

/// A node in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct At {
    file: FileId,
    node: NodeId,
}

impl At {
    fn to(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

impl<'c> Script<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        let (types, memory) = (Types::new(), Memory::default());
        Self {
            chart,
            resolver: Resolver::new(chart),
            types,
            progress: Progress::new(LIMITS),
            memory,
            offered: Default::default(),
            latest: (FileId(0), chart.facts(FileId(0))),
        }
    }

    fn facts(&mut self, file: FileId) -> &Facts<'c> {
        if self.latest.0 != file {
            self.latest =
                (file, if file == PRELUDE { prelude::facts() } else { self.chart.facts(file) });
        }
        &self.latest.1
    }

    fn node(&mut self, at: At) -> Option<Node<'c>> {
        self.facts(at.file).node(at.node)
    }

    fn lookup(
        &mut self,
        file: FileId,
        scope: u32,
        name: &str,
    ) -> impl Iterator<Item = At> + use<'c> {
        self.facts(file).lookup(scope, name).map(move |node| At { file, node })
    }

    fn edge(&mut self, found: &Found, role: Role) -> Binding {
        let mut parts = Vec::from_iter(found.parts.iter());
        parts.sort_by_key(|part| part.declaration.is_fallback);
        let mut defs = Vec::new();
        for def in parts.iter().filter_map(|part| part.def).take(MOST_TWINS) {
            if def.file != PRELUDE && !defs.contains(&def) {
                defs.push(def);
            }
        }
        if defs.is_empty() {
            return match parts.iter().any(|part| part.def.is_some()) {
                true => Binding::Declined(Cause::External),
                false => Binding::Local,
            };
        }
        let is_setter = |def: &Def| {
            self.chart.definition(*def).is_some_and(|it| it.flags.contains(Flags::PROPERTY))
        };
        let target =
            defs.remove(if role == Role::Write && defs.len() == 2 && is_setter(&defs[1]) {
                1
            } else {
                0
            });
        let mut edge = Edge { twins: defs, ..Edge::new(target, found.grade) };
        if role == Role::Call
            && self.chart.definition(target).is_some_and(|it| it.kind() == Kind::Class)
        {
            let class = self.type_of_parts(&found.parts, Vec::new());
            if let Ok(member) = self.member(class, CONSTRUCTOR, false) {
                let mut constructors = member.defs.iter().copied().filter(|it| it.file != PRELUDE);
                edge.constructor = constructors.next();
                edge.twins.extend(constructors);
            }
        }
        Binding::Bound(edge)
    }

    /// The types whose members those of `holder` take the place of.
    fn supertypes(&mut self, file: FileId, holder: Holder) -> Vec<Ty> {
        let mut nodes = Vec::from_iter(self.lookup(
            file,
            holder.scope,
            if holder.is_literal { OWN } else { INHERITED },
        ));
        for at in self.lookup(file, holder.scope, SHAPE) {
            if let Some(Node::Shape(shape)) = self.node(at) {
                nodes.extend(shape.bases.iter().chain(&shape.implements).map(|node| at.to(*node)));
            }
        }
        nodes.into_iter().map(|at| self.evaluate(at)).collect()
    }
}

impl<'c> Remembering for Script<'c> {
    type Known = Memory<'c>;

    fn memory(&mut self) -> (&mut Progress, &mut Memory<'c>) {
        (&mut self.progress, &mut self.memory)
    }
}

impl Rules for Script<'_> {
    fn module_name(&mut self, file: FileId) -> String {
        let path = self.chart.path(file);
        path.rsplit_once('.').map_or(path, |(stem, _)| stem).to_owned()
    }

    fn bind(&mut self, file: FileId, reference: &Reference) -> Binding {
        let at = At { file, node: reference.node };
        let binding = match self.resolve(at, space::ANY) {
            Ok(found) => self.edge(&found, reference.role()),
            Err(cause) => Binding::Declined(cause),
        };
        if self.progress.finish() { Binding::Declined(Cause::Limit) } else { binding }
    }

    fn is_internal(&mut self, def: Def) -> bool {
        self.is_kept_in_package(def)
    }

    fn overridden(&mut self, member: Def) -> Vec<Def> {
        let facts = self.chart.facts(member.file);
        let definition =
            facts.definition(member.id).filter(|it| !it.flags.contains(Flags::CONSTRUCTOR));
        let Some((definition, holder)) =
            definition.and_then(|it| Some((it, facts.node::<Holder>(it.detail)?)))
        else {
            return Vec::new();
        };
        let (name, mut found) = (facts.text(definition.name), Vec::new());
        for base in
            self.supertypes(member.file, holder).into_iter().filter(|_| !name.starts_with('#'))
        {
            found.extend(self.member(base, name, false).iter().flat_map(|it| it.defs.iter()));
        }
        let is_whole = !self.progress.finish();
        found.retain(|it: &Def| it.file != PRELUDE && *it != member && is_whole);
        found.sort_unstable();
        found.dedup();
        found
    }
}
