//! A user whose circumstances can be made worse.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::user::{BINARY, User};

const NOBODY: u32 = 65534;

pub const STOPPED: &str = "\"permissionDecision\"";

pub struct Rig {
    pub user: User,
    pub binary: String,
    /// Shell commands, such as `ulimit`, that come before each start of the binary.
    pub prelude: String,
    is_nobody: bool,
    installed: Option<TempDir>,
}

impl Rig {
    pub fn new() -> Self {
        let user = User::new();
        user.write("../.config/jackstay/config.toml", "[judge]\nbackend = 'heuristic'\n");
        user.write("../.gitconfig", "[user]\nname = a\nemail = a@example.com\n");
        user.write("cart.py", "def total(prices):\n    return sum(prices)\n");
        user.write("pay.py", "from cart import total\n\ndef pay():\n    return total([1])\n");
        user.commit("Add the shop");
        let (binary, prelude) = (BINARY.to_owned(), String::new());
        Self { user, binary, prelude, is_nobody: false, installed: None }
    }

    /// Puts the binary where anybody can start it, under a name with a space and an accent.
    pub fn install_binary(&mut self) {
        let folder = tempfile::Builder::new().prefix("bïn ").tempdir().unwrap();
        fs::set_permissions(folder.path(), Permissions::from_mode(0o755)).unwrap();
        let binary = folder.path().join("jackstay");
        // A copy made by this process could still be open in another test's child when it is started.
        if fs::hard_link(BINARY, &binary).is_err() {
            assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
        }
        (self.binary, self.installed) = (binary.display().to_string(), Some(folder));
    }

    /// Permissions do not bind root, so root goes on as another user.
    pub fn give_up_root(&mut self) {
        if rustix::process::geteuid().is_root() {
            self.install_binary();
            self.shell(&format!("chown -R {NOBODY}:{NOBODY} ~/.."));
            self.is_nobody = true;
        }
    }

    pub fn script(&self, script: &str, folder: &Path) -> Command {
        let mut command = self.user.program("bash", &["-c", script]);
        if self.is_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(folder);
        command
    }

    pub fn command(&self, words: &[&str], folder: &Path) -> Command {
        let mut command = self.script(&format!("{}\nexec \"$0\" \"$@\"", self.prelude), folder);
        command.arg(&self.binary).args(words);
        command
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let output = self.user.piped(&mut self.script(script, &self.user.repo), "");
        assert!(output.ends_with("exit 0"), "{script}: {output}");
        output
    }

    /// `line` is split as a shell would.
    pub fn run_in(&self, folder: &Path, line: &str) -> String {
        let words = shlex::split(line).unwrap();
        let words = Vec::from_iter(words.iter().map(String::as_str));
        self.user.piped(&mut self.command(&words, folder), "")
    }

    pub fn run(&self, line: &str) -> String {
        self.run_in(&self.user.repo, line)
    }

    pub fn hook(&self, event: &str, command: &str) -> String {
        let payload = self.user.payload("one", event, command).to_string();
        self.user.piped(&mut self.command(&["hook", "claude-code"], &self.user.repo), &payload)
    }

    pub fn judge(&self, command: &str) -> String {
        self.hook("PreToolUse", command)
    }

    /// Runs `command` between the hooks, and gives the answer to its result.
    #[track_caller]
    pub fn call(&self, command: &str) -> String {
        let answer = self.judge(command);
        assert!(!answer.contains(STOPPED), "{command}: {answer}");
        self.shell(command);
        self.hook("PostToolUse", command)
    }
}
