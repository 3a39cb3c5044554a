//! The imagined machine on which a call is played: its files, its streams and its budget.

mod disk;
mod files;
mod glob;
mod paths;
mod stream;
mod transfer;
mod world;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_model::{Effect, EffectKind, Hazard, Leak, Unknown, limits};
use jackstay_secrets::is_secret_name;
use jackstay_worktree::Site;

use crate::flow::{Revision, Trace};
use crate::programs::Memory;
use crate::shell::{CWD, State};
use crate::{Focus, marks};
pub use disk::{Disk, Kind, Node};
pub use glob::{escape, has_wildcard, matches, matches_path};
pub use paths::{Follow, Spot, base_name, join, shown};
pub use stream::Stream;
pub use transfer::{MOST_ENTRIES, Placement};

/// This many bytes of text count as one step.
const BYTES_PER_STEP: usize = 64;

/// What a command or an effect costs, beside a file looked at.
pub const COMMAND_STEPS: usize = 8;

pub struct Machine<'a> {
    pub site: &'a Site,
    pub focus: Focus<'a>,
    /// Set while the contents of watched files are followed.
    pub trace: Option<Trace<'a>>,
    /// Set while the text that is written is followed.
    pub revision: Option<Revision>,
    pub state: State,
    /// Where the call starts.
    start_dir: String,
    pub disk: Disk,
    pub stdin: Stream,
    /// Where standard output is collected; with none, it reaches the model.
    captured: Option<Stream>,
    pub place: Place,
    pub memory: Memory,
    /// The call's own text, which is all that a message may quote.
    pub typed: Arc<str>,
    /// The program now running, with its arguments.
    pub argv: Vec<String>,
    /// The typed command that is being evaluated.
    pub origin: Arc<str>,
    /// The script file that holds it.
    pub script: Option<Arc<str>>,
    /// Inside a branch that may not be taken.
    pub in_doubt: bool,
    /// What is read now goes into variables.
    pub loading: bool,
    /// A program that we cannot see into has run, and may have made or changed files.
    pub blind: bool,
    effects: Vec<Effect>,
    steps: usize,
    depth: usize,
    refused: bool,
}

/// Whose files a command touches.
#[derive(Clone, PartialEq, Eq)]
pub enum Place {
    Here,
    Remote {
        host: String,
    },
    /// Each mount is a folder in the container and the local folder behind it.
    Container {
        mounts: Vec<(PathBuf, PathBuf)>,
        /// Where named volumes are mounted.
        volumes: Vec<String>,
    },
}

impl<'a> Machine<'a> {
    pub fn new(site: &'a Site, cwd: &Path, focus: Focus<'a>) -> Self {
        let mut state = State::default();
        state.set(CWD, cwd.to_string_lossy());
        Self {
            site,
            focus,
            trace: None,
            revision: None,
            state,
            start_dir: cwd.to_string_lossy().into_owned(),
            disk: Disk::around(site.project()),
            stdin: Stream::keyboard(),
            captured: None,
            place: Place::Here,
            memory: Memory::default(),
            typed: Arc::from(""),
            argv: Vec::new(),
            origin: Arc::from(""),
            script: None,
            in_doubt: false,
            loading: false,
            blind: false,
            effects: Vec::new(),
            steps: 0,
            depth: 0,
            refused: false,
        }
    }

    pub fn into_effects(mut self) -> Vec<Effect> {
        let is_opaque = |it: &Effect| matches!(it.kind, EffectKind::Unknown { .. });
        if self.blind && !self.effects.iter().any(is_opaque) {
            self.unknown(Unknown::Program, "which other files change");
        }
        self.memory.gates.record(&mut self.effects);
        self.effects
    }

    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// The present folder, if the call has moved to one that is known and on this machine.
    pub fn moved_to(&mut self) -> Option<String> {
        let dir = self.variable(CWD)?;
        (dir != self.start_dir && marks::is_known(&dir) && self.place == Place::Here).then_some(dir)
    }

    /// That of the latest run.
    pub fn course(&mut self) -> Option<&mut jackstay_model::Course> {
        self.effects.iter_mut().rev().find_map(|effect| match &mut effect.kind {
            EffectKind::Run { course, .. } => Some(course),
            _ => None,
        })
    }

    pub fn emit(&mut self, kind: EffectKind) {
        // The same command twice may be gated once and not the other time.
        let repeats = self.effects.last().is_some_and(|last| last.kind == kind)
            && !matches!(kind, EffectKind::Run { .. });
        if self.spend(COMMAND_STEPS) && !repeats {
            self.effects.push(self.effect(kind));
        }
    }

    fn effect(&self, kind: EffectKind) -> Effect {
        Effect { kind, origin: Arc::clone(&self.origin), within: self.script.clone() }
    }

    /// The running command in full, so that approving it approves no other.
    fn command_line(&mut self) -> String {
        let exported =
            self.state.exported().map(|name| format!("{name}={}", self.expansion_of(name)));
        let words: Vec<String> = exported.chain(self.argv.iter().cloned()).collect();
        let cwd = self.cwd();
        let place = match (&self.place, Path::new(&cwd).strip_prefix(self.site.project())) {
            (Place::Remote { host }, _) => format!(" (on {host})"),
            (Place::Container { .. }, _) => " (in a container)".to_owned(),
            (Place::Here, Ok(inside)) if inside.as_os_str().is_empty() => String::new(),
            (Place::Here, inside) => {
                format!(" (in {})", inside.unwrap_or(Path::new(&cwd)).display())
            }
        };
        let line = crate::shell::quote_all(&words) + &place;
        self.spend_on(&line);
        marks::shown(&line).into_owned()
    }

    pub fn hazard(&mut self, class: Hazard, what: impl AsRef<str>) {
        let (what, command) = (marks::shown(what.as_ref()).into_owned(), self.command_line());
        self.emit(EffectKind::Hazard { class, what, command });
    }

    pub fn changes_remote(&mut self, what: String) {
        self.emit(EffectKind::Request { what: marks::shown(&what).into_owned() });
    }

    pub fn unknown(&mut self, cause: Unknown, what: impl AsRef<str>) {
        self.blind = true;
        self.emit(EffectKind::Unknown { cause, what: marks::shown(what.as_ref()).into_owned() });
    }

    /// Ends the evaluation, with the limit that was passed as its last effect.
    pub fn refuse(&mut self, what: String) {
        if !std::mem::replace(&mut self.refused, true) {
            let kind = EffectKind::Unknown { cause: Unknown::Limit, what };
            self.effects.push(self.effect(kind));
        }
    }

    pub fn refuse_nesting(&mut self) {
        self.refuse(format!("it nests more than {} levels deep", limits::NESTING));
    }

    /// False once the call's budget is spent.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::STEPS {
            self.refuse(format!("it takes more than {} steps to work out", limits::STEPS));
        }
        !self.refused
    }

    /// Starts the budget afresh, for a look at what the play has left.
    pub fn renew_budget(&mut self) {
        (self.steps, self.refused) = (0, false);
    }

    pub fn spend_on(&mut self, text: &str) -> bool {
        self.spend_on_bytes(text.len())
    }

    pub fn spend_on_bytes(&mut self, bytes: usize) -> bool {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    pub fn nested(&mut self, inner: impl FnOnce(&mut Self)) {
        if self.depth >= limits::NESTING {
            return self.refuse_nesting();
        }
        self.depth += 1;
        inner(self);
        self.depth -= 1;
    }

    /// Runs `inner` with one field changed.
    pub fn with<T, R>(
        &mut self,
        field: fn(&mut Self) -> &mut T,
        value: T,
        inner: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = std::mem::replace(field(self), value);
        let result = inner(self);
        *field(self) = outer;
        result
    }

    /// Runs `inner` as another process, which cannot change this one's variables or folder.
    pub fn in_process<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        let state = self.state.clone();
        self.with(|machine| &mut machine.state, state, inner)
    }

    /// Runs `inner` as the contents of the script at `path`.
    pub fn in_script(&mut self, path: &str, inner: impl FnOnce(&mut Self)) {
        let name = if path.starts_with("/dev/") {
            self.script.clone()
        } else {
            Some(marks::shown(path).into())
        };
        self.with(|machine| &mut machine.script, name, inner);
    }

    pub fn feeding<R>(&mut self, input: Stream, inner: impl FnOnce(&mut Self) -> R) -> R {
        self.with(|machine| &mut machine.stdin, input, inner)
    }

    /// Runs `inner`, and gives what it printed.
    pub fn capture(&mut self, inner: impl FnOnce(&mut Self)) -> Stream {
        self.with(
            |machine| &mut machine.captured,
            Some(Stream::default()),
            |machine| {
                inner(machine);
                machine.captured.take().unwrap_or_default()
            },
        )
    }

    /// Standard input. It is not used up, since we cannot tell how much a program would take.
    pub fn input(&self) -> Stream {
        self.stdin.clone()
    }

    /// Standard input as code for `program`, which will wait to be typed at if there is none.
    pub fn stdin_code(&mut self, program: &str) -> String {
        if self.stdin.is_keyboard() {
            self.unknown(Unknown::Typed, format!("what is typed into `{program}`"));
        }
        self.stdin_text()
    }

    pub fn stdin_text(&mut self) -> String {
        self.input().text(self)
    }

    pub fn print(&mut self, output: impl Into<Stream>) {
        let output = output.into();
        self.spend(output.pieces());
        match &mut self.captured {
            Some(captured) => captured.append(output),
            None => self.show(&output),
        }
    }

    pub fn end_line(&mut self) {
        if self.captured.as_ref().is_some_and(|captured| !captured.is_empty()) {
            self.print("\n");
        }
    }

    /// Prints something that we cannot predict.
    pub fn print_unknown(&mut self) {
        self.print(marks::derived([]));
    }

    /// Prints where the model can see it, whatever is being captured.
    pub fn show(&mut self, output: &Stream) {
        self.note_leak(output, Leak::Printed);
    }

    pub fn note_leak(&mut self, data: &Stream, how: Leak) {
        let what = if how == Leak::Sent && data.carries(marks::ENVIRONMENT, self) {
            "the environment's variables"
        } else if data.carries(marks::SECRET, self) {
            "a secret"
        } else if how != Leak::Stored && data.carries(marks::PACKED_SECRET, self) {
            "an archive that holds credentials"
        } else {
            return;
        };
        self.emit(EffectKind::Leak { what: what.to_owned(), how });
    }

    /// The variable's first element, if it is set here or in the host's environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        match self.state.value(name) {
            Some(value) if !value.is_empty() => value.first().cloned(),
            Some(_) => Some(self.inherited(name).unwrap_or_default()),
            None => self.inherited(name),
        }
    }

    fn inherited(&self, name: &str) -> Option<String> {
        let here = self.place == Place::Here;
        Some(match name {
            "PWD" => self.cwd(),
            "IFS" => " \t\n".to_owned(),
            "HOME" if here => self.site.home().to_string_lossy().into_owned(),
            "HOME" => "/home/user".to_owned(),
            "RANDOM" | "SRANDOM" | "PPID" | "BASHPID" | "SECONDS" | "LINENO" | "EPOCHSECONDS"
            | "UID" | "EUID" | "HOSTNAME" | "OSTYPE" | "BASH_VERSION" => marks::NAME.into(),
            // The hook's own `OLDPWD` is not the agent's.
            "OLDPWD" => return None,
            _ => {
                let value = self.site.env().get(name).filter(|_| here)?;
                if is_secret_name(name) { marks::SECRET.into() } else { value.to_owned() }
            }
        })
    }

    /// What `$name` expands to.
    pub fn expansion_of(&self, name: &str) -> String {
        self.variable(name).unwrap_or_else(|| {
            if is_secret_name(name) { marks::SECRET.into() } else { marks::UNSET.into() }
        })
    }

    /// What `env` prints: the variables set by this call, then a mark for all the others.
    pub fn environment(&self) -> String {
        let line = |name| format!("{name}={}\n", self.expansion_of(name));
        let mut text: String = self.state.names().map(line).collect();
        text.extend([marks::ENVIRONMENT, '\n']);
        text
    }

    /// Sets a variable for the programs started from here on.
    pub fn export(&mut self, name: &str, value: &str) {
        self.note_assignment(name, value);
        self.state.set(name, value);
        self.state.export(name);
    }

    pub fn note_assignment(&mut self, name: &str, value: &str) {
        if ["JACKSTAY_DISABLE", jackstay_model::REPLAY_VARIABLE].contains(&name)
            && !matches!(value, "" | "0")
        {
            self.hazard(Hazard::GuardOff, format!("sets {name}"));
        }
        self.spend_on_bytes(value.len() + self.state.size());
    }

    pub fn cwd(&self) -> String {
        self.state.value(CWD).and_then(|value| value.first().cloned()).unwrap_or_default()
    }
}
