//! `diff` and `git diff --no-index`: of two folders, they show each file that differs.

use std::path::Path;

use super::{Args, Invocation};
use crate::machine::{Follow, Machine, matches};

const DIFF_VALUED: &str = "-U -C -I -F -S -D -x -X -L -W --label --exclude --exclude-from";

pub(super) struct Comparison<'a> {
    pub is_recursive: bool,
    /// A file that only one side has is shown whole.
    pub shows_new_files: bool,
    pub excluded: Vec<&'a str>,
    /// How to leave a file out, with `{}` for its name.
    pub exclusion: &'a str,
}

pub fn diff(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, DIFF_VALUED).completing("--recursive --new-file");
    let comparison = Comparison {
        is_recursive: args.has("-r --recursive"),
        shows_new_files: args.has("-N -P --new-file --unidirectional-new-file"),
        excluded: args.values("-x --exclude"),
        exclusion: "--exclude={}",
    };
    comparison.run(machine, &args.operands);
}

impl Comparison<'_> {
    pub fn run(&self, machine: &mut Machine, paths: &[&str]) {
        let contents = machine.read_all(paths);
        if let [one, other] = *paths {
            self.note_shown(machine, one, other);
            self.note_shown(machine, other, one);
        }
        machine.print(contents.rewritten());
    }

    /// The credential files in the folder `side` whose lines come out.
    fn note_shown(&self, machine: &mut Machine, side: &str, other: &str) {
        let Some(root) = machine.locate(side, Follow::Links) else { return };
        let is_excluded = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.excluded.iter().any(|glob| matches(glob, &name))
        };
        let enters = |dir: &Path| self.is_recursive && !is_excluded(dir);
        let mut found = machine.credentials_below(side, &enters, &is_excluded);
        found.retain(|path| {
            let twin = Path::new(other).join(path.strip_prefix(&root).unwrap_or(path));
            match machine.peek(&twin) {
                Some(text) => machine.peek(path) != Some(text),
                None => self.shows_new_files,
            }
        });
        machine.note_swept(found, self.exclusion);
    }
}
