//! Cheap signs of which calls a rule could bear on, so that a thousand rules cost no more than a few.
//!
//! A call has a set of features, each a small hash: the tools that it is, its commands' words, and
//! each three letters of its text. A rule has signatures, and can only fire on a call that has every
//! feature of one of them. Features that collide cost time and nothing else.

use std::path::Path;

use jackstay_model::{Action, EffectKind, GitChange, Target};
use regex_syntax::hir::{Hir, HirKind};

use super::attempt::Attempt;
use super::calls::{strings, usual_field};
use super::evaluate::Watch;
use super::glob::Glob;
use super::index::Stage;
use super::language::{CallPattern, Condition, Pattern, Source, SourceOrigin, Test, Text, Verb};
use super::taint::leaves;
use crate::policy::below_home;

/// Past this many, a pattern's further demands are left out.
const MOST_SIGNATURES: usize = 64;
const GRAM: usize = 3;

#[derive(Clone, Copy)]
enum Kind {
    Tool,
    Clue,
    Gram,
    Fired,
    /// The first name of a path in the worktree.
    Top,
    Reads,
    Changes,
    Leaves,
    Folder,
    WholeWorktree,
    MovedFolder,
}

fn feature(kind: Kind, bytes: &[u8]) -> u16 {
    let mix = |hash: u32, byte: &u8| {
        (hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193)
    };
    let hash = bytes.iter().fold(mix(0x811c_9dc5, &(kind as u8)), mix);
    (hash ^ (hash >> 16)) as u16
}

pub(super) fn fired(source: &Source) -> u16 {
    feature(Kind::Fired, &source.id.to_le_bytes())
}

/// Only within words, so that quoting, spacing and the spelling of a path make no difference.
fn grams(text: &[u8]) -> impl Iterator<Item = u16> {
    let words = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    words.flat_map(|word| word.windows(GRAM)).map(|gram| feature(Kind::Gram, gram))
}

pub struct Features(Vec<u64>);

impl Default for Features {
    fn default() -> Self {
        Self(vec![0; 1 << 10])
    }
}

impl Features {
    pub fn add(&mut self, feature: u16) {
        self.0[usize::from(feature >> 6)] |= 1 << (feature & 63);
    }

    pub(super) fn has(&self, feature: u16) -> bool {
        self.0[usize::from(feature >> 6)] >> (feature & 63) & 1 == 1
    }

    fn note(&mut self, kind: Kind, text: &str) {
        self.add(feature(kind, text.as_bytes()));
    }

    fn add_text(&mut self, text: impl AsRef<std::ffi::OsStr>) {
        grams(text.as_ref().as_encoded_bytes()).for_each(|gram| self.add(gram));
    }

    fn add_arguments(&mut self, attempt: &Attempt) {
        attempt.arguments.into_iter().flat_map(strings).for_each(|text| self.add_text(&*text));
    }

    /// Those of the text that the call writes, which takes playing it again.
    pub(super) fn of_written_text(attempt: &Attempt) -> Self {
        let mut features = Self::default();
        attempt.text_changes().iter().for_each(|change| features.add_text(&change.after));
        features.add_arguments(attempt);
        features
    }

    pub fn of(attempt: &Attempt) -> Self {
        let mut features = Self::default();
        for name in attempt.own_names() {
            features.note(Kind::Tool, name);
            features.add_text(name);
        }
        [attempt.cwd, attempt.root, attempt.site.home()]
            .iter()
            .for_each(|it| features.add_text(it));
        features.add_arguments(attempt);
        match &attempt.call.action {
            Action::Shell { command } => features.add_text(command),
            Action::Mcp { server, .. } => {
                features.add_text(server);
                features.note(Kind::Leaves, "");
            }
            _ => {}
        }
        for command in attempt.commands() {
            features.note(Kind::Tool, "shell");
            command.clues().iter().for_each(|clue| features.note(Kind::Clue, clue));
            command.texts().iter().chain([&command.line()]).for_each(|it| features.add_text(it));
        }
        attempt.effects.iter().for_each(|effect| features.add_effect(&effect.kind, attempt));
        features
    }

    fn add_effect(&mut self, kind: &EffectKind, attempt: &Attempt) {
        if leaves(kind) {
            self.note(Kind::Leaves, "");
        }
        match kind {
            EffectKind::Read { target, .. } | EffectKind::Send { target, .. } => {
                self.note(Kind::Tool, "read_file");
                self.add_target(Kind::Reads, target, true, attempt);
            }
            EffectKind::Write { target, .. } => {
                self.note(Kind::Tool, "write_file");
                self.add_target(Kind::Changes, target, false, attempt);
            }
            EffectKind::Delete { target } => self.add_target(Kind::Changes, target, true, attempt),
            EffectKind::Move { from, to } => {
                self.note(Kind::Tool, "write_file");
                self.add_target(Kind::Reads, from, true, attempt);
                if from.path().is_some_and(Path::is_dir) {
                    self.note(Kind::MovedFolder, "");
                }
                self.add_target(Kind::Changes, to, false, attempt);
            }
            EffectKind::Git { change, .. } => {
                self.note(Kind::Changes, "");
                if let GitChange::Discard { paths, .. } | GitChange::Restore { files: paths } =
                    change
                {
                    let targets = paths.iter().map(Target::at);
                    targets
                        .for_each(|target| self.add_target(Kind::Changes, &target, true, attempt));
                }
            }
            EffectKind::Unknown { .. } => self.note(Kind::Reads, ""),
            EffectKind::Fetch { method, url, body } => {
                self.note(Kind::Tool, "http");
                [method, url, body].into_iter().for_each(|text| self.add_text(text));
            }
            _ => {}
        }
    }

    fn add_target(&mut self, verb: Kind, target: &Target, takes_tree: bool, attempt: &Attempt) {
        self.note(verb, "");
        for path in target.names() {
            self.add_text(path);
            match attempt.inside(path).map(|inside| inside.iter().next()) {
                Some(Some(top)) => self.add(feature(Kind::Top, top.as_encoded_bytes())),
                None if !attempt.root.starts_with(path) => {}
                _ => self.note(Kind::WholeWorktree, ""),
            }
        }
        if let Some(folder) = super::files::searched_folder(target) {
            self.add_target(verb, &Target::at(folder), true, attempt);
        }
        let is_folder =
            |path: &Path| if attempt.is_on_disk() { path.is_dir() } else { !path.is_file() };
        if takes_tree && attempt.searches_folders && target.path().is_some_and(is_folder) {
            self.note(Kind::Folder, "");
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Signature {
    /// Those that say what kind of call it is, which are kept first.
    pub kinds: Vec<u16>,
    pub grams: Vec<u16>,
    /// For [`Features::of_written_text`].
    pub written: Vec<u16>,
}

/// Any one of them will do.
pub(super) type Signatures = Vec<Signature>;

fn anything() -> Signatures {
    vec![Signature::default()]
}

fn only(kind: Kind, text: &str) -> Signatures {
    with_feature(feature(kind, text.as_bytes()))
}

fn with_feature(feature: u16) -> Signatures {
    vec![Signature { kinds: vec![feature], ..Signature::default() }]
}

fn holding(text: impl AsRef<[u8]>) -> Signatures {
    vec![Signature { grams: grams(text.as_ref()).collect(), ..Signature::default() }]
}

fn in_written_text(signatures: Signatures) -> Signatures {
    Vec::from_iter(
        signatures.into_iter().map(|it| Signature { written: it.grams, ..Signature::default() }),
    )
}

fn both(first: Signatures, second: Signatures) -> Signatures {
    if first.len() > 1 && first.len() * second.len() > MOST_SIGNATURES {
        return first;
    }
    let join = |a: &Signature, b: &Signature| Signature {
        kinds: [&*a.kinds, &b.kinds].concat(),
        grams: [&*a.grams, &b.grams].concat(),
        written: [&*a.written, &b.written].concat(),
    };
    first.iter().flat_map(|a| second.iter().map(|b| join(a, b))).collect()
}

pub(super) fn of_pattern(pattern: &Pattern) -> Signatures {
    match pattern {
        Pattern::Either(patterns) => patterns.iter().flat_map(of_pattern).collect(),
        Pattern::Call(call) => of_call(call),
        Pattern::Run(command) => {
            command.clues().iter().map(|clue| only(Kind::Clue, clue)).fold(anything(), both)
        }
        Pattern::Files { verb: Verb::Read, globs } => of_paths(Kind::Reads, globs),
        Pattern::Files { globs, .. } => of_paths(Kind::Changes, globs),
        Pattern::Adds { globs, texts } => {
            let named = globs.iter().flat_map(|glob| holding(glob.as_str()));
            let paths = named.chain(only(Kind::MovedFolder, "")).collect();
            let texts = in_written_text(texts.iter().flat_map(of_text).collect());
            both(both(only(Kind::Tool, "write_file"), paths), texts)
        }
        Pattern::Send(source) => both(only(Kind::Leaves, ""), of_taint(source, anything())),
    }
}

pub(super) fn of_watch(watch: Watch, stage: Stage) -> Signatures {
    match (watch, stage) {
        (Watch::Event(event), Stage::Call) => of_pattern(&event.pattern),
        (Watch::Prerequisite(first), _) if first.is_check == (stage == Stage::Result) => {
            let are_tests = |it: &Pattern| matches!(it, Pattern::Run(it) if it.is_of_usual_tests());
            let ours = first
                .pattern
                .alternatives()
                .iter()
                .any(are_tests)
                .then(|| only(Kind::Clue, "jackstay"));
            [of_pattern(&first.pattern), ours.unwrap_or_default()].concat()
        }
        (Watch::Edits, Stage::Call | Stage::Result) => only(Kind::Changes, ""),
        (Watch::Source(source), Stage::Call) => both(
            only(Kind::Tool, "write_file"),
            [of_taint(source, anything()), of_origin(source)].concat(),
        ),
        (Watch::Source(source), Stage::Result) => {
            [both(only(Kind::Reads, ""), with_feature(fired(source))), of_origin(source)].concat()
        }
        _ => Vec::new(),
    }
}

fn of_paths(verb: Kind, globs: &[Glob]) -> Signatures {
    let each = |glob: &Glob| {
        let above = glob.top().map_or_else(anything, |top| {
            [only(Kind::Top, top), only(Kind::WholeWorktree, "")].concat()
        });
        [holding(glob.as_str()), both(only(Kind::Folder, ""), above)].concat()
    };
    both(only(verb, ""), globs.iter().flat_map(each).collect())
}

fn of_origin(source: &Source) -> Signatures {
    match &source.origin {
        SourceOrigin::Calls(call, _) => of_call(call),
        SourceOrigin::Files(globs) => of_paths(Kind::Reads, globs),
    }
}

/// The source has given something already, or is a file that this very call reads and `passes` on.
fn of_taint(source: &Source, passes: Signatures) -> Signatures {
    let files = match &source.origin {
        SourceOrigin::Files(globs) => of_paths(Kind::Reads, globs),
        SourceOrigin::Calls(call, _) if call.tool == "read_file" => {
            let named = call.condition.as_ref().map_or_else(anything, of_condition);
            both(only(Kind::Reads, ""), [named, only(Kind::Folder, "")].concat())
        }
        SourceOrigin::Calls(..) => Vec::new(),
    };
    [with_feature(fired(source)), both(passes, files)].concat()
}

fn of_call(call: &CallPattern) -> Signatures {
    let condition = call.condition.as_ref().map_or_else(anything, of_condition);
    both(only(Kind::Tool, &call.tool), condition)
}

fn of_condition(condition: &Condition) -> Signatures {
    let (field, test) = match condition {
        Condition::All(parts) => return parts.iter().map(of_condition).fold(anything(), both),
        Condition::Any(parts) => return parts.iter().flat_map(of_condition).collect(),
        Condition::Test(field, test) => (field.as_deref().map(usual_field), test),
    };
    let last_name = |path: &str| {
        let path = below_home(path).unwrap_or(path).replace('\\', "/");
        holding(Path::new(&path).file_name().unwrap_or_default().as_encoded_bytes())
    };
    let needed = match test {
        Test::Tainted(source) => {
            return of_taint(source, [only(Kind::Leaves, ""), only(Kind::Changes, "")].concat());
        }
        Test::Has(text) => of_text(text),
        Test::Equals(serde_json::Value::String(text)) if field == Some("path") => last_name(text),
        Test::Equals(serde_json::Value::String(text)) => holding(text),
        Test::Under(root) => last_name(root),
        Test::Equals(_) | Test::NotUnder(_) => anything(),
    };
    match field {
        Some("content") => in_written_text(needed),
        _ => needed,
    }
}

fn of_text(text: &Text) -> Signatures {
    match text {
        Text::Plain(plain) if below_home(plain).is_some() || plain.contains("..") => anything(),
        Text::Plain(plain) => holding(plain),
        Text::Regex(regex) => {
            // Features are blind to letter case already.
            let source = regex.as_str();
            let flags = source.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
            let flags = flags.filter(|(flags, _)| flags.chars().all(|flag| "ims".contains(flag)));
            let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
            let parsed = parser.parse(flags.map_or(source, |(_, rest)| rest));
            parsed.map_or_else(|_| anything(), |tree| of_regex(&tree))
        }
    }
}

fn of_regex(tree: &Hir) -> Signatures {
    match tree.kind() {
        HirKind::Literal(literal) => holding(&literal.0),
        HirKind::Capture(group) => of_regex(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => of_regex(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().map(of_regex).fold(anything(), both),
        HirKind::Alternation(parts) => parts.iter().flat_map(of_regex).collect(),
        _ => anything(),
    }
}
