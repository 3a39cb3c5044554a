//! Follows what a source gave: its values by their fingerprints, and its files by their names.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use jackstay_effects::flow::{Destination, Passage, passages};
use jackstay_model::{Action, EffectKind, Reading, Target};
use jackstay_worktree::without_parents;
use serde_json::Value;

use super::attempt::{Attempt, Ending};
use super::calls::{Field, View, member, strings, usual_field};
use super::evaluate::Hit;
use super::language::{Source, SourceOrigin};
use super::memory::{Key, Lessons, Memory};
use super::signature;

/// This much of a file is fingerprinted. By its name it is followed whatever its size.
const FILE_BYTES: u64 = 4 << 20;
const LONGEST_PATH: usize = 4096;

impl Attempt<'_> {
    /// Whether the source is that file, or has been copied to it or to a folder above it.
    fn holds(&self, path: &Path, source: &Source, memory: &dyn Memory) -> bool {
        let is_source = match &source.origin {
            SourceOrigin::Files(globs) => self.is_named(globs, path),
            SourceOrigin::Calls(pattern, _) if pattern.tool != "read_file" => false,
            SourceOrigin::Calls(pattern, _) if pattern.condition.is_some() => {
                self.fits(View::Read(&Target::at(path)), pattern, memory)
            }
            SourceOrigin::Calls(..) => self.effects.iter().any(|effect| match &effect.kind {
                EffectKind::Read { target, reading: Reading::Shown } => target.path() == Some(path),
                _ => false,
            }),
        };
        is_source || path.ancestors().any(|it| Key::File(source.id, it).find(memory).is_some())
    }

    fn passages(&self, source: &Source, memory: &dyn Memory) -> Vec<Passage> {
        let is_watched = |path: &Path| self.holds(path, source, memory);
        let may_pass = self.effects.iter().any(|effect| match &effect.kind {
            EffectKind::Read { target, .. }
            | EffectKind::Send { target, .. }
            | EffectKind::Move { from: target, .. } => {
                target.names().any(is_watched) || target.path().is_some_and(|it| !it.is_file())
            }
            // It may read its operands.
            EffectKind::Unknown { .. } => true,
            _ => false,
        });
        if may_pass {
            passages(&self.call.action, self.cwd, self.site, &is_watched)
        } else {
            Vec::new()
        }
    }

    /// Only the calls of today can be held to what a file holds today.
    fn text_of(&self, target: &Target) -> Option<String> {
        let path = target.path().filter(|path| self.is_on_disk() && path.is_file())?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn has_value(text: &str, source: &Source, memory: &dyn Memory) -> bool {
        let is_known = |print: u64| Key::Value(source.id, print).find(memory).is_some();
        Key::Seen(source.id).find(memory).is_some()
            && memory
                .fingerprinter()
                .is_some_and(|it| it.of_argument(text).into_iter().any(is_known))
    }

    /// The file of the source's that leaves the machine, or that one of its values leaves in.
    fn file_sent(&self, source: &Source, memory: &dyn Memory) -> Option<(String, String)> {
        self.effects.iter().any(|effect| leaves(&effect.kind)).then_some(())?;
        let passed = self.passages(source, memory).into_iter().find_map(|it| match it.to {
            Destination::Network(host) => Some((self.name(&it.from), host)),
            Destination::File(_) => None,
        });
        passed.or_else(|| {
            Key::Seen(source.id).find(memory)?;
            self.effects.iter().find_map(|effect| match &effect.kind {
                EffectKind::Send { target, to } => {
                    Self::has_value(&self.text_of(target)?, source, memory)
                        .then(|| Some((self.name(target.path()?), to.clone())))?
                }
                _ => None,
            })
        })
    }

    pub(super) fn typed(&self) -> Option<&str> {
        match &self.call.action {
            Action::Shell { command } | Action::ForeignShell { command, .. } => Some(command),
            _ => None,
        }
    }

    /// With no field, any part of the call counts.
    pub(super) fn is_tainted(
        &self,
        view: View,
        field: Option<&str>,
        source: &Source,
        memory: &dyn Memory,
    ) -> bool {
        let names: &[&str] = match (&field, view) {
            (Some(name), _) => std::slice::from_ref(name),
            (None, View::Shell(_)) => &["command"],
            (None, View::Read(_) | View::Write(_)) => &["path", "content"],
            (None, View::Http { .. }) => &["url", "body"],
            (None, View::Itself) => &["arguments"],
        };
        let whole =
            self.arguments.filter(|_| field.is_none()).map(|it| Field::Json(Cow::Borrowed(it)));
        let mut fields = names.iter().filter_map(|name| self.field(view, name)).chain(whole);
        let takes_files = match view {
            // A file may have gone into a URL only where that has a hole.
            View::Http { url, .. } => names != ["url"] || url.contains('*'),
            _ => matches!(view, View::Shell(_)),
        };
        fields.any(|field| self.carries(&field, source, memory))
            || takes_files && self.file_sent(source, memory).is_some()
            || matches!(view, View::Http { url, .. } if names.iter().any(|it| usual_field(it) == "body")
                && self.holds_beside(url, source, memory))
    }

    /// Whether a value is anywhere in the commands but in `url`. Clients have more ways to put one
    /// into a request than any table lists.
    fn holds_beside(&self, url: &str, source: &Source, memory: &dyn Memory) -> bool {
        let has_value = |text: String| Self::has_value(&text.replace(url, " "), source, memory);
        self.commands().iter().map(|command| command.line()).any(has_value)
    }

    fn carries(&self, field: &Field, source: &Source, memory: &dyn Memory) -> bool {
        let has_value = |text: &str| Self::has_value(text, source, memory);
        match field {
            Field::Command(command) => {
                // A here-document is in no command's arguments, and is looked at once.
                let is_last = self.commands().last().is_some_and(|it| std::ptr::eq(it, *command));
                has_value(&command.line()) || is_last && self.typed().is_some_and(has_value)
            }
            Field::Path(target) => has_value(&target.to_string()),
            Field::Content(target) => {
                let changes =
                    self.text_changes().iter().filter(|it| Some(&*it.path) == target.path());
                let is_copied = |it: &Passage| match &it.to {
                    Destination::File(to) => Some(&**to) == target.path() && *to != it.from,
                    Destination::Network(_) => false,
                };
                changes.into_iter().any(|it| has_value(&added_lines(&it.before, &it.after)))
                    || self.passages(source, memory).iter().any(is_copied)
            }
            Field::Json(value) => {
                let names_file = |text: &str| {
                    let path = without_parents(&self.cwd.join(text.trim_start_matches('@')));
                    text.len() < LONGEST_PATH && Key::File(source.id, &path).find(memory).is_some()
                };
                strings(value).iter().any(|text| has_value(text) || names_file(text))
            }
        }
    }

    pub(super) fn sending(&self, source: &Source, memory: &dyn Memory) -> Vec<Hit> {
        let uses_files = self.effects.iter().any(|effect| {
            matches!(effect.kind, EffectKind::Read { .. } | EffectKind::Write { .. })
        });
        let is_remote_tool = matches!(self.call.action, Action::Mcp { .. }) && !uses_files;
        let first = self.effects.iter().position(|effect| leaves(&effect.kind));
        let Some(position) = first.or(is_remote_tool.then_some(0)) else { return Vec::new() };
        let file = self.file_sent(source, memory).map(|(file, to)| format!("sends {file} to {to}"));
        let what = file.or_else(|| {
            let requests = self.effects.iter().filter_map(|effect| match &effect.kind {
                EffectKind::Fetch { url, body, .. } => Some([url, body]),
                _ => None,
            });
            let mut texts = requests.flatten().map(String::as_str).chain(self.typed());
            let arguments = self.arguments.map(|it| Field::Json(Cow::Borrowed(it)));
            let is_sent = texts.any(|text| Self::has_value(text, source, memory))
                || arguments.is_some_and(|it| self.carries(&it, source, memory));
            is_sent.then(|| format!("sends out data from {}", source.text))
        });
        Vec::from_iter(what.map(|what| Hit { position, what }))
    }

    /// Notes the files that the source's contents get into.
    pub(super) fn learn_copies(&self, source: &Source, memory: &dyn Memory, lessons: &mut Lessons) {
        if self.written_targets().next().is_none() {
            return;
        }
        let mut copies =
            Vec::from_iter(self.passages(source, memory).into_iter().filter_map(|it| {
                if let Destination::File(copy) = it.to { Some(copy) } else { None }
            }));
        if Key::Seen(source.id).find(memory).is_some() {
            let pasted = self.text_changes().iter();
            let pasted = pasted.filter(|it| Self::has_value(&it.after, source, memory));
            copies.extend(pasted.map(|change| change.path.clone()));
        }
        // What a source command prints into a file is the source's too.
        if let SourceOrigin::Calls(pattern, None) = &source.origin
            && matches!(pattern.tool.as_str(), "shell" | "http")
            && pattern.condition.is_some()
        {
            for Hit { position, .. } in self.calling(pattern, memory) {
                let origin = self.effects.get(position).map(|effect| &effect.origin);
                let own = self
                    .written_targets()
                    .filter(|(at, _)| Some(&self.effects[*at].origin) == origin);
                copies.extend(own.filter_map(|(_, target)| Some(target.path()?.to_owned())));
            }
        }
        for copy in copies {
            lessons.mark(Key::File(source.id, &copy), self.time);
            lessons.features.push(signature::fired(source));
        }
    }

    /// Notes what the call gave back, if it is the source.
    pub(super) fn learn_values(
        &self,
        source: &Source,
        ending: &Ending,
        memory: &dyn Memory,
        lessons: &mut Lessons,
    ) {
        let (views, field): (Vec<View>, _) = match &source.origin {
            SourceOrigin::Calls(pattern, field) => {
                let views = self.views(&pattern.tool).into_iter().map(|(_, view)| view);
                (views.filter(|view| self.fits(*view, pattern, memory)).collect(), field.as_deref())
            }
            SourceOrigin::Files(_) => (Vec::new(), None),
        };
        let is_read = |target: &&Target| {
            target.names().any(|path| self.holds(path, source, memory))
                || views.iter().any(|view| matches!(view, View::Read(it) if it == target))
        };
        let files = self.effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Read { target, reading: Reading::Shown } => Some(target),
            _ => None,
        });
        let files: Vec<&Target> = files.filter(is_read).collect();
        let is_tool = views.iter().any(|view| !matches!(view, View::Read(_)));
        // A shell that fails may well have printed a file first, while another tool gives an error.
        if files.is_empty() && !is_tool || ending.failed == Some(true) && self.typed().is_none() {
            return;
        }
        // The output of several commands has more in it than the file, and may have it encoded.
        let from_disk = files.iter().filter(|_| self.typed().is_some() && field.is_none());
        let mut texts: Vec<Cow<str>> =
            from_disk.filter_map(|it| Some(self.text_of(it)?.into())).collect();
        let parsed =
            field.and_then(|_| serde_json::from_str::<Value>(ending.output.as_str()?).ok());
        let output = parsed.as_ref().unwrap_or(ending.output);
        let runs = self.effects.iter().filter(|it| matches!(it.kind, EffectKind::Run { .. }));
        if is_tool || texts.is_empty() || runs.count() < 2 {
            // To a hook, a file's or a command's text is all that there is of its output.
            let is_whole = output.is_string() && self.arguments.is_none();
            let part =
                field.filter(|_| !is_whole).map_or(Some(output), |name| member(output, name));
            texts.extend(part.into_iter().flat_map(strings));
        }
        let prints = memory.fingerprinter().into_iter();
        for print in prints.flat_map(|it| texts.iter().flat_map(|text| it.of_source(text))) {
            lessons.mark(Key::Value(source.id, print), 1);
        }
        for path in files.iter().filter_map(|target| target.path()) {
            lessons.mark(Key::File(source.id, path), ending.time);
        }
        lessons.mark(Key::Seen(source.id), ending.time);
        lessons.features.push(signature::fired(source));
    }
}

pub(super) fn leaves(kind: &EffectKind) -> bool {
    matches!(kind, EffectKind::Send { .. } | EffectKind::Request { .. } | EffectKind::Fetch { .. })
}

/// A file that is written back with its own lines in it has not been given them.
fn added_lines(before: &str, after: &str) -> String {
    let old: std::collections::HashSet<&str> = before.lines().collect();
    after.lines().filter(|line| !old.contains(line)).collect::<Vec<_>>().join("\n")
}
