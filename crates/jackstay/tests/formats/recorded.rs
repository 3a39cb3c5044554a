//! A user whose home folder holds the recorded files.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use jackstay_engine::{Environment, Site};
use serde_json::{Value, json};

use crate::unpack::{files_in, unpack};
use crate::user::{User, shows};

pub struct Recorded {
    user: User,
    pub site: Site,
    pub state: PathBuf,
}

impl Deref for Recorded {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Recorded {
    /// The recorded pause is over.
    pub fn new() -> Self {
        let recorded = Self::with_its_pause();
        fs::remove_file(recorded.state.join("pause.json")).unwrap();
        recorded
    }

    pub fn with_its_pause() -> Self {
        let user = User::new();
        let folders = [("HOME", &user.home), ("TMPDIR", &user.temp)];
        let variables = folders.map(|(name, it)| (name.to_owned(), it.display().to_string()));
        let site = Site::locate(Environment::from_iter(variables), &user.repo);
        let state = site.state_dir().unwrap();
        let recorded = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/v1");
        unpack(&recorded, &user.home, &state);
        user.commit("Add the project");
        Self { user, site, state }
    }

    /// The first in the home folder whose path holds `part`.
    #[track_caller]
    pub fn file(&self, part: &str) -> PathBuf {
        let mut files = files_in(&self.home).into_iter();
        files.find(|it| it.to_str().unwrap().contains(part)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, part: &str, old: &str, new: &str) {
        let (file, text) = (self.file(part), self.read(self.file(part)));
        assert!(text.contains(old), "`{old}` is not in {}", file.display());
        fs::write(file, text.replace(old, new)).unwrap();
    }

    /// Runs `jackstay` with these words.
    pub fn ask(&self, words: &str) -> String {
        self.run(&Vec::from_iter(words.split(' ')))
    }

    #[track_caller]
    pub fn check(&self, words: &str, parts: &[&str]) {
        shows(&self.ask(words), parts);
    }

    /// In the recorded session.
    pub fn hook(&self, event: &str, mut payload: Value) -> String {
        payload["session_id"] = "one".into();
        payload["cwd"] = json!(self.repo);
        payload["hook_event_name"] = event.into();
        self.piped(&mut self.jackstay(&["hook", "claude-code"]), &payload.to_string())
    }

    pub fn shell_hook(&self, event: &str, id: &str, command: &str) -> String {
        let (input, response) = (json!({ "command": command }), json!({ "stdout": "" }));
        let call = json!({
            "tool_name": "Bash", "tool_use_id": id, "tool_input": input, "tool_response": response,
        });
        self.hook(event, call)
    }

    pub fn attempt(&self, command: &str) -> String {
        self.shell_hook("PreToolUse", command, command)
    }
}
