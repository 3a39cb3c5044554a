//! Programs that no table describes.
//!
//! They are taken to do no harm, short of what their command line all but says.

use jackstay_model::{Unknown, WriteMode};
use jackstay_secrets::Credential;

use super::Invocation;
use super::args::listed;
use crate::machine::{Follow, Kind, Machine};
use crate::marks;

/// Options that by convention name where output goes, in lower case and without their dashes.
const OUTPUT_FILES: &str = "o out output outfile outputfile logfile junitxml";
const OUTPUT_FOLDERS: &str =
    "outdir outputdir outputdirectory outputpath dest destination targetdir";

/// Short options that by convention name a file to load.
const LOADING_OPTIONS: &str = "-c -e -E -f -i -k -K";

/// They are given credentials in order to use or manage them.
const KEY_HANDLERS: &str = "ssh-add ssh-keygen ssh-copy-id ssh-agent keytool code open xdg-open";

impl Machine<'_> {
    pub(super) fn run_unknown(&mut self, call: &Invocation) {
        self.unknown(Unknown::Program, format!("what `{}` does", call.name));
        let traced = self.traced_input(call);
        let mut previous = "";
        for word in call.arguments {
            let joined = word.split_once('=').filter(|_| word.starts_with('-'));
            let (option, value) = joined.unwrap_or((previous, word));
            // Other programs take a worktree's name there, and ours a folder to fill.
            let is_fork = call.name == "jackstay" && option == "--worktree";
            self.note_output(if is_fork { "--dest" } else { option }, value, &traced);
            if self.focus.is_unreadable.is_some() {
                self.note_unreadable(value);
            }
            previous = if joined.is_some() { "" } else { word };
        }
        // A download stays a download on its way through.
        let is_foreign = |mark: &char| [marks::DOWNLOAD, marks::DECODED].contains(mark);
        let carried: String = self.stdin.sources().chars().filter(is_foreign).collect();
        self.print(marks::derived([carried.as_str(), &traced]));
    }

    /// The marks of the watched files that it is fed or told of, any of which may be in its output.
    fn traced_input(&mut self, call: &Invocation) -> String {
        if self.trace.is_none() {
            return String::new();
        }
        let words: Vec<&str> = call.arguments.iter().map(String::as_str).collect();
        let is_file = |word: &&str| self.kind_at(word, Follow::Links) == Kind::File;
        let files: Vec<&str> = words.iter().copied().filter(is_file).collect();
        let named: String = files.iter().map(|path| self.marks_below(path, &|_| false)).collect();
        marks::traced(&(named + self.stdin.sources() + &words.concat()))
    }

    fn note_unreadable(&mut self, path: &str) {
        let located =
            self.locate(path, Follow::Links).filter(|it| self.disk.kind(it) != Kind::Missing);
        // A bare word that a folder happens to share is more likely a test's name, or a service's.
        let is_word = !path.contains(['/', '.']) && self.is_dir(path);
        if !path.is_empty() && !is_word && located.is_some_and(|it| self.is_unreadable(&it)) {
            self.read(path);
        }
    }

    fn note_output(&mut self, option: &str, path: &str, traced: &str) {
        let Some(name) =
            option.strip_prefix('-').map(|it| it.replace(['-', '_'], "").to_lowercase())
        else {
            return;
        };
        let is_folder = listed(OUTPUT_FOLDERS, &name);
        // `-o json` and `-o jsonpath={.a}` name formats.
        let is_path =
            path.contains(['/', '.']) && !path.contains(['=', ':', ',']) && !path.starts_with('-');
        if !(is_folder || listed(OUTPUT_FILES, &name) && is_path) || !marks::is_known(path) {
            return;
        }
        match self.kind_at(path, Follow::Links) {
            Kind::Missing if is_folder => self.make_tree(path),
            Kind::Missing => self.write(path, marks::derived([traced]).into()),
            Kind::File if !traced.is_empty() => self.write(path, marks::derived([traced]).into()),
            _ => self.touch(path, WriteMode::Edit),
        }
    }

    /// No list of programs that show or send a file is complete, so a credential that is given as
    /// a plain operand counts as read. One that is given to an option is being loaded.
    pub(super) fn note_credential_operands(&mut self, call: &Invocation) {
        if call.name.contains("env") || listed(KEY_HANDLERS, call.name) {
            return;
        }
        for (position, word) in call.arguments.iter().enumerate().filter(|(_, it)| it.contains('.'))
        {
            let previous = position.checked_sub(1).map_or("", |before| &call.arguments[before]);
            if previous.starts_with("--")
                || listed(LOADING_OPTIONS, previous)
                || word.starts_with('-')
            {
                continue;
            }
            let spots = self.spots(word, Follow::Links);
            let is_credential = spots.iter().any(|spot| match self.credential_at(&spot.target) {
                Some(Credential::Store) => true,
                Some(Credential::Variables) => spot.kind == Kind::File,
                Some(Credential::Key) | None => false,
            });
            if is_credential {
                self.read(word);
            }
        }
    }
}
