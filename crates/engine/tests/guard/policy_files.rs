//! Policy files as people save them, break them and trust them.

use jackstay_engine::policy::{Trust, schema};
use jackstay_engine::{Site, lint, merged_policy, set_trust};

use crate::fixture::Fixture;

const OWN: &str = "../../.config/jackstay/policy.yaml";
const SHARED: &str = ".jackstay/policy.yaml";

fn site(fixture: &Fixture) -> Site {
    Site::locate(fixture.env.clone(), &fixture.project)
}

fn problems(fixture: &Fixture) -> Vec<String> {
    let files = lint(&site(fixture), &[]).unwrap();
    let problems = files.iter().flat_map(|file| &file.problems);
    problems.map(|it| format!("{}: {}; {}", it.line, it.message, it.fix)).collect()
}

#[test]
fn a_file_loads_the_same_however_it_is_saved() {
    let clean = "version: 1\ndenyPaths:\n  - pattern: **/*.key2\n    actions: [read]\n\
                 denyCommands:\n  - yarn *\n";
    let fixture = Fixture::new();
    for text in [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace("\n  - yarn *", " [\n  yarn *,\n]"),
        format!("\u{feff}{clean}"),
        format!("\u{feff}# Ours\r\n---\r\n{}", clean.replace('\n', "  # why\r\n\r\n")),
        clean.replace("\n  ", "\n"),
        clean.replace("\n  ", "\n        "),
        clean.replace("read", "READ").replace("yarn *", "'yarn *'").trim_end().to_owned(),
        r#"{"denyPaths": [{"pattern": "**/*.key2", "actions": ["read"]}], "denyCommands": ["yarn *"]}"#.to_owned(),
    ] {
        fixture.put(SHARED, &text);
        assert_eq!(problems(&fixture), [""; 0], "for {text:?}");
        let verdicts = ["cat src/a.key2", "touch a.key2", "yarn"].map(|it| fixture.judge(it).to_string());
        assert_eq!(verdicts, ["deny: policy-path", "pass", "deny: policy-command"], "for {text:?}");
    }
}

#[test]
fn each_mistake_is_named_with_its_line_and_fix() {
    let fixture = Fixture::new();
    for (text, expected) in [
        ("\ndenyPath:\n  - a", "2: unknown key `denyPath`; write `denyPaths`"),
        ("DenyCommands: [a]", "1: unknown key `DenyCommands`; write `denyCommands`"),
        ("denyPaths:\n  - patern: a", "2: unknown field `patern`; write `pattern`"),
        (
            "denyPaths:\n  - pattern: a\n    actions: [reed]",
            "3: unknown action `reed`; write `read`",
        ),
        ("readOnlyPaths:\n  - pattern: a\n    actions: [write]", "3: `readOnlyPaths` takes no"),
        ("denyPaths:\n  - {pattern: a, actions: [read], actions: [edit]}", "2: `actions` is given"),
        ("denyPaths:\n  - reason: a", "2: this rule has no pattern"),
        ("denyPaths:\n  pattern: a", "2: `denyPaths` is not a list"),
        ("denyPaths:\n\t- a", "2: this is not YAML"),
        ("denyPaths:\n  -a/**", "2: the `-` is read as part of the pattern; put a space"),
        ("denyPaths:\n  - a\n  -b/**\n", "3: this is not YAML"),
        ("denyPaths: [“a”]", "1: curly quotes"),
        ("denyPaths: [a\\b]", "1: a backslash"),
        ("denyPaths: ['**/*.{pem,key}']", "1: `{pem,key}` is no wildcard here"),
        ("denyPaths: ['src/[ab].js']", "1: `[ab]` is no wildcard here"),
        ("noDeletePaths: [/src/*.js]", "1: `/src/*.js` starts at the root of the disk"),
        ("readOnlyPaths: [Src/**]", "1: `Src` is spelled `src` on disk"),
        ("profile: strikt", "1: unknown profile `strikt`; write `strict`"),
        ("lift: [guard-off]", "1: unknown liftable rule `guard-off`"),
        ("mode: observe", "1: `mode` is a setting, not a rule"),
        ("version: 2", "1: this version is not known"),
        ("- a", "1: the file is not a set of keys"),
        (&"[".repeat(100_000), "1: this "),
        (&"#".repeat(2 << 20), "1: it cannot be read: it is over 1 MiB"),
    ] {
        fixture.put(OWN, text);
        let found = problems(&fixture);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?} is not {expected}");
    }
}

#[test]
fn a_mistake_in_the_settings_is_named_too() {
    let fixture = Fixture::new();
    for (text, expected) in [
        ("\u{feff}# Ours\r\nmode = \"Observe\"\r\n", None),
        ("mode = observe", Some("1: this is not TOML")),
        ("\nmdoe = 'off'", Some("2: unknown key `mdoe`; write `mode`")),
        ("[features]\ngaurd = false", Some("2: unknown feature `gaurd`; write `guard`")),
        ("[features]\nguard = 'no'", Some("2: `guard` is not a switch")),
    ] {
        fixture.put(".jackstay/config.toml", text);
        let found = problems(&fixture).pop();
        assert_eq!(found.as_deref().map(|it| &it[..expected.map_or(it.len(), str::len)]), expected);
    }
}

#[test]
fn a_broken_file_loosens_nothing() {
    let fixture = Fixture::new();
    fixture.put(OWN, "denyCommands: [yarn *]");
    assert_eq!(fixture.judge("yarn").to_string(), "deny: policy-command");

    fixture.put(OWN, "denyCommands: [yarn *");
    assert_eq!(fixture.judge("yarn").to_string(), "deny: policy-command");

    fixture.put(OWN, "denyComands: [yarn *]\ndangerousCommands: [bun *]\nlift: [credentials]");
    let verdicts = ["yarn", "bun", "cat .env"].map(|it| fixture.judge(it).to_string());
    assert_eq!(verdicts, ["deny: policy-command", "ask: policy-dangerous", "deny: credentials"]);
}

#[test]
fn trust_is_for_the_bytes_that_were_seen_in_any_worktree() {
    let fixture = Fixture::new();
    let text = "allowCommands: [npm publish]\n";
    let trust = |is_trusted| {
        let site = site(&fixture);
        set_trust(&site, &merged_policy(&site).policy.files[0], is_trusted).unwrap();
    };
    fixture.put(SHARED, text);
    assert_eq!(merged_policy(&site(&fixture)).policy.files[0].trust, Trust::Untrusted);
    trust(true);
    assert_eq!(fixture.judge("npm publish").to_string(), "pass");

    fixture.really_run(
        "git add .jackstay && git commit -qm policy && git worktree add -q ../linked
         git clone -q . ../clone",
    );
    let publish = jackstay_model::Action::Shell { command: "npm publish".into() };
    let verdict_in = |name| fixture.judge_in(&fixture.project.with_file_name(name), &publish);
    assert_eq!(["linked", "clone"].map(|it| verdict_in(it).to_string()), ["pass", "ask: publish"]);

    fixture.put(SHARED, &format!("{text}allowPaths: [/**]\n"));
    assert_eq!(fixture.judge("npm publish").to_string(), "ask: publish");
    fixture.put(SHARED, text);
    trust(false);
    assert_eq!(fixture.judge("npm publish").to_string(), "ask: publish");
}

#[test]
fn the_starter_policy_changes_nothing_and_each_of_its_examples_loads() {
    let fixture = Fixture::new();
    let starter = jackstay_rules::STARTER_POLICY;
    fixture.put(OWN, starter);
    assert!(merged_policy(&site(&fixture)).policy.rules.is_empty());

    let (_heading, examples) = starter.split_once("\n\n").unwrap();
    fixture.put(OWN, &format!("\n{examples}").replace("\n# ", "\n"));
    assert_eq!(problems(&fixture), [""; 0]);
    assert_eq!(merged_policy(&site(&fixture)).policy.rules.len(), 6);
}

#[test]
fn the_schema_has_exactly_the_keys_that_load() {
    let fixture = Fixture::new();
    let schema = schema();
    let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!((keys.len(), &schema["additionalProperties"]), (12, &false.into()));
    let lists = keys.iter().filter(|key| !["version", "profile"].contains(&key.as_str()));
    let text: String = lists.map(|key| format!("{key}: [wipe]\n")).collect();
    fixture.put(OWN, &format!("version: 1\nprofile: strict\n{text}"));
    assert_eq!(problems(&fixture), [""; 0]);
}

#[test]
fn brackets_are_no_problem_where_they_are_a_name() {
    let fixture = Fixture::new();
    fixture.put("app/[id]/page.js", "");
    fixture.put(SHARED, "readOnlyPaths: ['app/[id]/**', '**/[id]/*.js']\ndenyCommands: ['[ *']");
    assert_eq!(problems(&fixture), [""; 0]);
}

#[test]
fn actions_that_restate_their_key_change_nothing() {
    let fixture = Fixture::new();
    fixture.put(
        SHARED,
        "zeroAccessPaths: [{pattern: a, actions: [read, list, write, edit, delete, move, rename]}]
protectedCredentialPaths: [{pattern: b, actions: [read]}]
readOnlyPaths: [{pattern: c, actions: [read, list]}]
noDeletePaths: [{pattern: d, actions: [delete, move, rename]}]",
    );
    assert_eq!(problems(&fixture), [""; 0]);
    let judge = |command: &str| {
        let action = jackstay_model::Action::Shell { command: command.into() };
        fixture.judge_in(&fixture.project, &action).stops()
    };
    assert_eq!(["cat a", "echo > b", "echo > c", "rm d"].map(judge), [true; 4]);
    assert_eq!(["cat c", "echo > d"].map(judge), [false; 2]);
}

#[test]
fn one_syntax_error_leaves_the_other_rules_in_force() {
    for (middle, count) in [
        (&b"\t- b\n"[..], 4),
        (b"  - pattern: b\n    reason: Note: x\n", 4),
        (b"  # caf\xe9\n", 3),
        (b"  - \"b\n", 3),
    ] {
        let fixture = Fixture::new();
        let start = b"allowCommands: [npm publish]\ndenyPaths:\n  - a\n";
        let text = [start, middle, b"  - c\ndenyCommands: [yarn *]\n"].concat();
        fixture.put(OWN, "");
        std::fs::write(fixture.project.join(OWN), text).unwrap();
        let verdicts = ["cat a", "cat c", "yarn", "npm publish", "cat d"]
            .map(|it| fixture.judge(it).to_string());
        let path = "deny: policy-path";
        assert_eq!(verdicts, [path, path, "deny: policy-command", "ask: publish", "pass"]);
        let policy = merged_policy(&site(&fixture)).policy;
        let warning: String = policy.warnings().collect();
        assert!(warning.contains(&format!("{count} rules of this file are in force")), "{warning}");
        assert_eq!(policy.rules[1].source.line, 3);
    }
}

#[test]
fn a_file_loads_in_utf16_and_under_a_like_name() {
    let units = "\u{feff}denyCommands: [yarn *]\r\n".encode_utf16();
    let bytes: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    let denied = "deny: policy-command";
    for (name, verdict) in [("policy.yml", denied), ("Policy.YAML", denied), ("policy.old", "pass")]
    {
        let fixture = Fixture::new();
        fixture.put(SHARED, "# Nothing yet\n");
        std::fs::write(fixture.project.join(".jackstay").join(name), &bytes).unwrap();
        assert_eq!(
            (fixture.judge("yarn").to_string(), problems(&fixture)),
            (verdict.into(), vec![])
        );
    }
}

#[test]
fn a_linked_worktree_without_rules_takes_what_the_main_checkout_forbids() {
    let fixture = Fixture::new();
    fixture.really_run("git worktree add -q ../linked");
    fixture.put(SHARED, "readOnlyPaths: [README.md]\nallowCommands: [npm publish]");
    set_trust(&site(&fixture), &merged_policy(&site(&fixture)).policy.files[0], true).unwrap();
    let judge = |command: &str| {
        let action = jackstay_model::Action::Shell { command: command.into() };
        fixture.judge_in(&fixture.project.with_file_name("linked"), &action).to_string()
    };
    assert_eq!(["rm README.md", "npm publish"].map(judge), ["deny: policy-path", "ask: publish"]);
    fixture.put("../linked/.jackstay/policy.yaml", "denyCommands: [yarn *]");
    assert_eq!(judge("rm README.md"), "pass");
}

#[test]
fn a_mistake_in_a_saved_decision_is_named_with_its_line_and_fix() {
    let fixture = Fixture::new();
    let good =
        "version: 1\ndecision: deny\nproject: everywhere\neffects:\n  - \"lost-work: deletes a\"";
    for (text, expected) in [
        (good.to_owned(), ""),
        (good.replace("deny", "denny"), "2: `decision` is wrong"),
        (good.replace('"', ""), "5: this is not an effect"),
        (good.replace("lost-", "lost"), "5: unknown rule `lostwork`; write `lost-work`"),
    ] {
        fixture.put("../../.config/jackstay/approvals/a.yaml", &text);
        let found = problems(&fixture).concat();
        assert!(found.starts_with(expected) && found.is_empty() == expected.is_empty(), "{found}");
    }
}
