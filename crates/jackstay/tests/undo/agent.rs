//! An agent whose calls go through the hooks, and a way to compare trees.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::user::User;

/// Each path's mode and its bytes or link target.
pub type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub fn tree(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let found = path.symlink_metadata().unwrap();
            let bytes = match found.file_type() {
                _ if path.ends_with(".git") => continue,
                kind if kind.is_symlink() => {
                    fs::read_link(&path).unwrap().into_os_string().into_vec()
                }
                kind if kind.is_file() => fs::read(&path).unwrap(),
                _ => {
                    folders.push(path.clone());
                    Vec::new()
                }
            };
            tree.insert(
                path.strip_prefix(root).unwrap().into(),
                (found.permissions().mode(), bytes),
            );
        }
    }
    tree
}

impl User {
    /// One whose guard only observes, so that any call runs.
    pub fn unguarded() -> Self {
        let user = Self::new();
        user.write("../.config/jackstay/config.toml", "mode = 'observe'");
        user.write("../.gitconfig", "[user]\nname = a\nemail = a@example.com\n");
        user
    }

    pub fn payload(&self, session: &str, event: &str, command: &str) -> Value {
        json!({
            "session_id": session,
            "cwd": self.repo,
            "hook_event_name": event,
            "tool_name": "Bash",
            "tool_input": { "command": command },
            "tool_response": { "stdout": "" },
            "prompt": "Go on.",
        })
    }

    pub fn send(&self, payload: &Value) -> String {
        self.piped(&mut self.jackstay(&["hook", "claude-code"]), &payload.to_string())
    }

    pub fn hook(&self, session: &str, event: &str, command: &str) -> String {
        self.send(&self.payload(session, event, command))
    }

    pub fn shell(&self, script: &str) -> String {
        self.piped(&mut self.program("bash", &["-c", script]), "")
    }

    /// The hooks are told of `command`, while `script` is what runs.
    pub fn call_as(&self, session: &str, command: &str, script: &str) -> String {
        assert_eq!(self.hook(session, "PreToolUse", command), "exit 0");
        let output = self.shell(script);
        assert_eq!(self.hook(session, "PostToolUse", command), "exit 0");
        output
    }

    pub fn call(&self, command: &str) {
        self.call_as("one", command, command);
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_slice(&self.jackstay(arguments).arg("--json").output().unwrap().stdout)
            .unwrap()
    }

    pub fn last_checkpoint(&self) -> String {
        let all = self.json(&["checkpoint", "list"]);
        all.as_array().unwrap().last().unwrap()["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.ends_with("exit 0"), "{arguments:?}: {output}");
        output
    }

    #[track_caller]
    pub fn rewind(&self, to: &str) -> String {
        self.succeed(&["rewind", to, "--yes", "-r", "a test"])
    }

    pub fn store(&self) -> PathBuf {
        let projects = fs::read_dir(self.home.join(".local/state/jackstay/projects")).unwrap();
        projects.into_iter().next().unwrap().unwrap().path().join("checkpoints/v1")
    }
}
