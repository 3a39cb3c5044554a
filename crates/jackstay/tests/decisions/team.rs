//! A user and their agents, each in some worktree.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::user::User;

#[derive(Clone)]
pub struct Desk<'u> {
    pub user: &'u User,
    pub folder: PathBuf,
    /// That of the agent who works here.
    pub session: String,
    pub variables: Vec<(&'static str, String)>,
}

impl<'u> Desk<'u> {
    pub fn new(user: &'u User, session: &str) -> Self {
        let variables = vec![("JACKSTAY_JUDGE", "heuristic".to_owned())];
        Self { user, folder: user.repo.clone(), session: session.to_owned(), variables }
    }

    /// In a new worktree, on a branch of the agent's name.
    pub fn apart(user: &'u User, session: &str) -> Self {
        let folder = user.home.join(session);
        user.git(&["worktree", "add", "-b", session, folder.to_str().unwrap()]);
        Self { folder, ..Self::new(user, session) }
    }

    pub fn in_a_clone(origin: &str, user: &'u User, session: &str) -> Self {
        let folder = user.home.join("clone");
        user.git(&["clone", origin, folder.to_str().unwrap()]);
        Self { folder, ..Self::new(user, session) }
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = self.user.jackstay(words);
        command.current_dir(&self.folder).envs(self.variables.iter().cloned());
        command
    }

    /// As the user: stdout, stderr and the exit code.
    pub fn run(&self, words: &str) -> String {
        let words = shlex::split(words).unwrap();
        self.user.piped(&mut self.command(&Vec::from_iter(words.iter().map(String::as_str))), "")
    }

    pub fn git(&self, words: &str) {
        let start = [
            "-C",
            self.folder.to_str().unwrap(),
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.com",
        ];
        self.user.git(&Vec::from_iter(start.into_iter().chain(words.split(' '))));
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit -m Work");
    }

    pub fn hook(&self, event: &str, mut payload: Value) -> String {
        (payload["hook_event_name"], payload["session_id"]) = (json!(event), json!(self.session));
        payload["cwd"] = json!(self.folder);
        let answer =
            self.user.piped(&mut self.command(&["hook", "claude-code"]), &payload.to_string());
        answer.strip_suffix("exit 0").unwrap().to_owned()
    }

    pub fn prompt(&self) -> String {
        self.hook("UserPromptSubmit", json!({ "prompt": format!("Go on, {}", fastrand::u64(..)) }))
    }

    /// The agent's shell call: the refusal, or else its output and what the model is told after it.
    pub fn shell(&self, line: &str) -> String {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": line } });
        call["tool_use_id"] = json!(fastrand::u64(..).to_string());
        let answer = self.hook("PreToolUse", call.clone());
        if answer.contains("permissionDecision") {
            return answer;
        }
        let mut shell = self.user.program(
            "sh",
            &["-c", &line.replace("jackstay ", &format!("{} ", crate::user::BINARY))],
        );
        let output = self
            .user
            .piped(shell.current_dir(&self.folder).envs(self.variables.iter().cloned()), "");
        call["tool_response"] = json!({ "stdout": output });
        format!("{output}\n{}", self.hook("PostToolUse", call))
    }

    /// As the agent.
    pub fn decides(&self, topic: &str, choice: &str) -> String {
        self.shell(
            &shlex::try_join(["jackstay", "decision", "record", topic, choice, "-r", "it fits"])
                .unwrap(),
        )
    }

    fn all(&self) -> Vec<Value> {
        serde_json::from_slice(
            &self.command(&["--json", "decision", "list", "--all"]).output().unwrap().stdout,
        )
        .unwrap()
    }

    /// Such as `Postgres active, MongoDB held`, oldest first.
    pub fn standing(&self) -> String {
        let each = |it: &Value| {
            format!("{} {}", it["choice"].as_str().unwrap(), it["status"].as_str().unwrap())
        };
        Vec::from_iter(self.all().iter().map(each)).join(", ")
    }

    pub fn id(&self, choice: &str) -> String {
        self.all().iter().find(|it| it["choice"] == choice).unwrap()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let entries = self.folder.join(".jackstay/decisions").read_dir().into_iter().flatten();
        entries.map(|it| it.unwrap().path()).collect()
    }

    pub fn file(&self, choice: &str) -> PathBuf {
        let id = self.id(choice);
        self.files().into_iter().find(|it| it.to_string_lossy().contains(&id)).unwrap()
    }

    /// As the user, in an editor.
    pub fn edit(&self, choice: &str, old: &str, new: &str) {
        let file = self.file(choice);
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace(old, new)).unwrap();
    }

    pub fn supersede(&self, choice: &str) -> String {
        self.run(&format!("decision supersede {}", self.id(choice)))
    }

    pub fn bars(&self, command: &str) -> bool {
        self.run(&format!("try '{command}'")).contains("against-decision")
    }

    pub fn resolve(&self, held: &str, kept: &str) -> String {
        self.run(&format!("decision resolve {} --keep {}", self.id(held), self.id(kept)))
    }
}
