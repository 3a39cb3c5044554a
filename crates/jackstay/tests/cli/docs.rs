//! The manual tells the truth: its commands run, its links lead somewhere, and so on.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::user::{BINARY, User};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const SHOP: [(&str, &str); 7] = [
    ("cart.py", "class Cart:\n    def total(self, prices):\n        return sum(prices)\n"),
    ("till.py", "from cart import Cart\n\n\ndef pay(cart: Cart):\n    return cart.total([3, 4])\n"),
    (
        "test_shop.py",
        "from cart import Cart\n\n\ndef test_total():\n    assert Cart().total([3, 4]) == 7\n\n\n\
         def test_empty():\n    assert Cart()\n",
    ),
    (".gitignore", "__pycache__\n.pytest_cache\n"),
    ("draft.yaml", "readOnlyPaths: [migrations/**]\n"),
    ("script.sh", "ls\n"),
    ("secret.txt", "not for the journal"),
];

/// A line with one of these cannot run here, and only its command and options are checked.
const NOT_RUN: [(&str, &[&str]); 6] = [
    (
        "it serves until it is ended",
        &["jackstay ui", "--ui", "--url", "jackstay serve", "jackstay mcp"],
    ),
    ("it installs", &["cargo install"]),
    ("it starts a host", &["claude ", "codex exec", "--launch"]),
    ("its id is made up", &["53AN9F", "--hash", "edits.json"]),
    ("it is of another project", &["shop.mail", "wire::Order", "Order.total", "src/app.py"]),
    ("it reads another tool's files", &["$(jq", ".scar.json", ".riftguard/"]),
];

fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(format!("{ROOT}/docs")).unwrap().flatten();
    let names = docs.map(|it| format!("docs/{}", it.file_name().to_string_lossy()));
    let names = names.filter(|it| it.ends_with(".md")).chain(["README.md".to_owned()]);
    names.map(|it| (it.clone(), fs::read_to_string(format!("{ROOT}/{it}")).unwrap())).collect()
}

impl User {
    fn in_the_shop() -> Self {
        let user = Self::new();
        SHOP.iter().for_each(|(name, text)| user.write(name, text));
        user.git(&["branch", "--move", "main"]);
        user.commit("Open the shop");
        user
    }

    /// With our binary, and the Python that `cargo xtask test` installs.
    fn shell(&self, line: &str) -> Command {
        let ours = Path::new(BINARY).parent().unwrap();
        let python = crate::user::installed("new-python/bin");
        let mut shell = self.program("bash", &["-c", line]);
        shell.env("PATH", format!("{}:{}:/usr/bin:/bin", ours.display(), python.display()));
        shell.env("JACKSTAY_JUDGE", "heuristic");
        shell
    }

    fn tell_hook(&self, event: &str, text: &str) {
        let payload = json!({
            "session_id": "guide", "cwd": self.repo, "hook_event_name": event, "prompt": text,
            "tool_name": "Bash", "tool_input": { "command": text }, "tool_response": "",
        });
        self.piped(&mut self.jackstay(&["hook", "claude-code"]), &payload.to_string());
    }

    /// What a comment in the guide says has happened meanwhile.
    fn act_out(&self, who: &str, text: &str) {
        match who {
            "prompt" => self.tell_hook("UserPromptSubmit", text),
            "tries" => self.tell_hook("PreToolUse", text),
            "agent" => {
                self.act_out("tries", text);
                self.act_out("you", text);
                self.tell_hook("PostToolUse", text);
            }
            _ => assert!(self.shell(text).status().unwrap().success()),
        }
    }
}

fn spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn the_guide_prints_what_it_shows() {
    let (user, guide) =
        (User::in_the_shop(), fs::read_to_string(format!("{ROOT}/docs/guide.md")).unwrap());
    let (mut screen, mut is_inside, mut shown) = (String::new(), false, 0);
    for line in guide.lines() {
        let comment = line.strip_prefix("<!-- ").and_then(|it| it.strip_suffix(" -->"));
        if let Some((who, text)) = comment.and_then(|it| it.split_once(": ")) {
            user.act_out(who, text);
        } else if line.starts_with("```") {
            is_inside = !is_inside;
        } else if let Some(command) = line.strip_prefix("$ ") {
            let mut shell = user.shell(command);
            shell.env("NO_COLOR", "1");
            screen = spaced(&user.on_terminal_of_width(200, shell, ""));
            assert!(!screen.contains("error:"), "`{command}` printed: {screen}");
        } else if is_inside {
            for part in line.split("...").map(spaced) {
                let at = screen.find(&part).unwrap_or_else(|| panic!("no `{part}` in: {screen}"));
                (screen, shown) = (screen.split_off(at + part.len()), shown + 1);
            }
        }
    }
    assert!(shown > 30);
}

/// The commands of a page's `sh` blocks, each on one line.
fn commands_in(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|it| it.split("```").next());
    let lines = blocks.flat_map(|it| Vec::from_iter(it.replace("\\\n", " ").lines().map(spaced)));
    lines
        .filter(|it| {
            it.contains("jackstay ") && !it.contains("jackstay #") || it.starts_with("RULE=")
        })
        .collect()
}

fn check_its_options(line: &str, user: &User) {
    let Some((_, words)) = line.rsplit_once("jackstay ") else { return };
    let own = words.split(['\'', '#']).next().unwrap();
    let command = Vec::from_iter(own.split(' ').take(2));
    let help =
        |length: usize| user.run(&[&["help"], &command[..length.min(command.len())]].concat());
    let help = [help(2), help(1)].into_iter().find(|it| it.ends_with("exit 0"));
    assert!(help.is_some(), "`{line}` names no command");
    let help = help.unwrap();
    for option in
        own.split([' ', '[', ']', '|', '=']).filter(|it| it.starts_with('-') && it.len() > 1)
    {
        let is_listed = help.split([' ', ',', '\n', ']']).any(|it| it == option);
        assert!(is_listed || option == "--", "`{line}`: there is no {option}");
    }
}

#[test]
fn every_command_that_is_shown_runs() {
    let mut count = 0;
    for (name, page) in pages().into_iter().filter(|(name, _)| !name.ends_with("/rules.md")) {
        let (user, mut variables) = (User::in_the_shop(), String::new());
        user.act_out("you", &format!("cp -R '{ROOT}/examples' . && mkdir ~/.claude"));
        user.act_out("agent", "echo '{}' | tee payload.json > session.json");
        for line in commands_in(&page) {
            let is_placeholder =
                |it: &str| it.len() > 1 && it.bytes().all(|it| it.is_ascii_uppercase());
            let typed = line.split(['#', '\'']).next().unwrap();
            let is_synopsis = typed.contains('[') || typed.split([' ', '|']).any(is_placeholder);
            if line.starts_with("RULE=") {
                variables += &format!("{line}\n");
            } else if is_synopsis
                || NOT_RUN
                    .iter()
                    .flat_map(|it| it.1)
                    .any(|it| typed.contains(it) || line.contains(&format!("'{it}")))
            {
                check_its_options(&line, &user);
            } else {
                // Each question is answered with its default.
                let script = user.shell(&format!("{variables}{line}\necho \"exit $?\""));
                let screen = user.on_terminal(script, &"\n".repeat(9));
                let has_run = ["exit 0\n", "exit 3\n"].iter().any(|it| screen.ends_with(it));
                assert!(has_run, "{name}: `{line}` printed:\n{screen}");
                count += 1;
            }
        }
    }
    assert!(count > 40, "only {count} were run");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
    };
    for (name, page) in pages() {
        let prose = String::from_iter(page.split("```").step_by(2));
        let targets = prose.split("](").skip(1).filter_map(|it| it.split(')').next());
        for target in targets.filter(|it| !it.starts_with("http") && !it.contains(' ')) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let own = Path::new(ROOT).join(&name);
            let file = if file.is_empty() { own } else { own.with_file_name(file) };
            assert!(file.exists(), "{name} links to `{target}`");
            let text = fs::read_to_string(file).unwrap_or_default();
            let mut headings = text.lines().filter(|it| it.starts_with('#')).map(anchor);
            assert!(
                heading.is_empty() || headings.any(|it| it == heading),
                "{name} links to `{target}`"
            );
        }
    }
}

#[test]
fn each_crate_keeps_to_its_row_in_the_architecture() {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let rows = HashMap::<_, u8>::from_iter(page.lines().filter_map(|line| {
        let mut cells = line.split('|').map(|it| it.trim_matches([' ', '`'])).skip(1);
        let row = cells.next()?.parse().ok()?;
        Some((cells.next()?, row))
    }));
    let row_of = |it: &Value| {
        let name = it["name"].as_str().unwrap();
        let folder = name.strip_prefix("jackstay-").unwrap_or(name);
        name.starts_with("jackstay")
            .then(|| *rows.get(folder).unwrap_or_else(|| panic!("no row has {name}")))
    };
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let crates = workspace["packages"].as_array().unwrap().iter();
    let crates = Vec::from_iter(crates.filter_map(|it| Some((it, row_of(it)?))));
    assert_eq!(crates.len(), rows.len());
    for (it, row) in crates {
        for used in it["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"].is_null())
        {
            let is_of_a_face =
                ["tokio", "clap", "rmcp", "axum"].iter().any(|it| used["name"] == *it);
            let is_allowed =
                row_of(used) <= Some(row) && (!is_of_a_face || it["name"] == "jackstay");
            assert!(is_allowed, "{} may not use {}", it["name"], used["name"]);
        }
    }
}
