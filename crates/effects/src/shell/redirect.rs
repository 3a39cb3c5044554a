//! Connects a command to the files that its redirections name.

use std::ops::Range;

use jackstay_model::{EffectKind, Reading, WriteMode};

use super::tree::{Redirect, RedirectKind};
use crate::machine::{Follow, Machine, Stream};
use crate::marks;

/// Commands whose output we know exactly, so that none really means an empty file.
const EXACT_PRINTERS: [&str; 7] = [":", "true", "false", "echo", "printf", "cat", "test"];

/// Commands that take their input without showing it.
const QUIET_READERS: [&str; 5] = ["read", "mapfile", "readarray", "xargs", "wc"];

enum Sink {
    File { path: String, append: bool },
    Model,
}

impl Machine<'_> {
    /// Runs `inner` under `redirects`. `program` is None for a compound command.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        program: Option<&str>,
        inner: impl FnOnce(&mut Self),
    ) {
        if redirects.is_empty() {
            return inner(self);
        }
        let upstream = self.memory.upstream.clone();
        let before_opening = self.effects().len();
        let (input, sink) = self.open_all(redirects, program);
        // A here-document is filled in before anything is emptied; `< file` is only opened.
        let opens_input = redirects.iter().any(|it| matches!(it.kind, RedirectKind::Input(_)));
        let first_effect = match () {
            () if !upstream.is_empty() && program.is_some() => upstream.start,
            () if opens_input => before_opening,
            () => self.effects().len(),
        };
        let run = |machine: &mut Self| match input {
            Some(input) => machine.feeding(input, inner),
            None => inner(machine),
        };
        let Some(sink) = sink else { return run(self) };
        let mut output = self.capture(run);
        if output.is_empty() && !program.is_some_and(|name| EXACT_PRINTERS.contains(&name)) {
            output = marks::derived([]).into();
        }
        match sink {
            Sink::Model => self.show(&output),
            Sink::File { path, append: true } => self.append(&path, output),
            Sink::File { path, .. } => {
                self.write_under(first_effect..self.effects().len(), &path, output)
            }
        }
    }

    fn open_all(
        &mut self,
        redirects: &[Redirect],
        program: Option<&str>,
    ) -> (Option<Stream>, Option<Sink>) {
        let (mut input, mut sink) = (None, None);
        for Redirect { descriptor, kind } in redirects {
            let (path, append, is_stdout) = match kind {
                RedirectKind::Input(word) => {
                    let path = self.expand_target(word);
                    input = Some(self.open_input(&path, program));
                    continue;
                }
                RedirectKind::HereString(word) => {
                    input = Some((self.expand_text(word) + "\n").into());
                    continue;
                }
                RedirectKind::HereDocument(body) => {
                    input = body.get().map(|body| self.expand_text(body).into());
                    continue;
                }
                RedirectKind::Output { target, append, both } => {
                    (self.expand_target(target), *append, *both || descriptor.unwrap_or(1) == 1)
                }
                RedirectKind::Duplicate { target, output } => {
                    let target = self.expand_target(target);
                    let is_stdout = *output && descriptor.unwrap_or(1) == 1;
                    if !target
                        .chars()
                        .all(|it| it.is_ascii_digit() || it == '-' || marks::is_mark(it))
                    {
                        (target, false, is_stdout)
                    } else {
                        if is_stdout && target != "1" {
                            sink = Some(Sink::Model);
                        } else if matches!(&sink, Some(Sink::File { path, .. }) if is_socket(path))
                            && (!*output || *descriptor == Some(0))
                        {
                            input = Some(String::from(marks::DOWNLOAD).into());
                        }
                        continue;
                    }
                }
            };
            let file = Sink::File { path, append };
            // A file that gets no standard output is opened all the same.
            match if is_stdout { sink.replace(file) } else { Some(file) } {
                Some(Sink::File { path, append: true }) => {
                    self.append(&path, marks::derived([]).into())
                }
                Some(Sink::File { path, .. }) if program == Some("exec") => {
                    self.write(&path, Stream::default())
                }
                Some(Sink::File { path, .. }) => self.write_unknown(&path),
                _ => {}
            }
        }
        (input, sink)
    }

    fn open_input(&mut self, path: &str, program: Option<&str>) -> Stream {
        if is_socket(path) {
            String::from(marks::DOWNLOAD).into()
        } else if program.is_none_or(|name| QUIET_READERS.contains(&name)) {
            self.read_as(path, Reading::Loaded)
        } else {
            self.read(path)
        }
    }

    /// Writes a file that is emptied first, while the commands with these `effects` still run.
    /// If one of them reads that file, it finds nothing.
    pub fn write_under(&mut self, effects: Range<usize>, path: &str, contents: Stream) {
        let real = self.locate(path, Follow::Links);
        let is_read = self.spend(effects.len() / 8)
            && self.effects()[effects].iter().any(|effect| match &effect.kind {
                EffectKind::Read { target, reading: Reading::Shown } => {
                    target.path() == real.as_deref()
                }
                EffectKind::Run { argv, .. } => {
                    argv.len() > 1
                        && argv.last().is_some_and(|it| it == path)
                        && !EXACT_PRINTERS.contains(&argv[0].as_str())
                        && argv[0] != "tee"
                }
                _ => false,
            });
        if is_read && real.is_some() {
            self.store(path, WriteMode::Erase, contents)
        } else {
            self.write(path, contents)
        }
    }
}

fn is_socket(path: &str) -> bool {
    path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/")
}
