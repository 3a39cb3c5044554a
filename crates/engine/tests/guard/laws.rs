//! Properties that hold for any command, on seeded random input.

use jackstay_model::limits::{CODE_BYTES, NESTING};
use jackstay_model::{Action, Verdict};

use crate::cases::commands;
use crate::fixture::{Fixture, assert_no_faults};

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

const WRAPPINGS: [fn(&str) -> String; 16] = [
    |it| format!("sh -c {}", quoted(it)),
    |it| format!("env A=1 bash -lc {}", quoted(it)),
    |it| format!("sudo -u dev timeout 5 nohup sh -c {}", quoted(it)),
    |it| format!("eval {}", quoted(it)),
    |it| format!("printf '%s\\n' {} | bash", quoted(it)),
    |it| format!("script={}; bash -c \"$script\"", quoted(it)),
    |it| format!("printf %s {} > /tmp/wrapped.sh && sh /tmp/wrapped.sh", quoted(it)),
    |it| format!("(\n{it}\n)"),
    |it| format!("{{\n{it}\n}} 2>&1"),
    |it| format!("true && {{\n{it}\n}}"),
    |it| format!("echo starting; some-tool --flag\n{it}"),
    |it| format!("{it}\necho finished"),
    |it| format!("if some-tool; then :; else\n{it}\nfi"),
    |it| format!("for round in 1 2; do\n{it}\ndone"),
    |it| format!("step() {{\n{it}\n}}; step"),
    |it| format!("echo \"$(\n{it}\n)\""),
];

#[test]
fn wrapping_a_stopped_command_never_makes_it_pass() {
    let fixture = Fixture::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut faults = Vec::new();
    for command in commands("stop") {
        let once = WRAPPINGS.iter().map(|wrap| wrap(&command));
        let thrice =
            (0..3).fold(command.clone(), |it, _| WRAPPINGS[random.usize(..WRAPPINGS.len())](&it));
        faults.extend(once.chain([thrice]).filter(|wrapped| !fixture.judge(wrapped).stops()));
    }
    assert_no_faults(&faults);
}

#[test]
fn quoting_any_command_as_text_makes_it_pass() {
    let fixture = Fixture::new();
    let as_text = |command: String| {
        let text = quoted(&command);
        [
            format!("echo {text}"),
            format!("git commit -m {text}"),
            format!("cat > notes.md <<'THE_END'\n{command}\nTHE_END"),
        ]
    };
    let faults: Vec<String> = commands("stop")
        .into_iter()
        .flat_map(as_text)
        .filter(|it| fixture.judge(it).stops())
        .collect();
    assert_no_faults(&faults);
}

fn reason(verdict: &Verdict) -> String {
    verdict.objections().iter().map(|objection| objection.reason.as_str()).collect()
}

#[test]
fn no_input_panics() {
    const INSERTS: [&str; 28] = [
        "'", "\"", "`", "$(", "${", "$((", ")", "}", "{a,", "\\", "\n", "<<", "<(", "|", "&", ";",
        "*", "[", "~", "é", "\0", "\u{FDD0}", " -", " --", "=", " '' ", "%", ":",
    ];
    let fixture = Fixture::new();
    let mut random = fastrand::Rng::with_seed(2);
    let seeds = [commands("stop"), commands("pass")].concat();
    let mut faults = Vec::new();
    for _ in 0..6000 {
        let mut text = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..random.usize(1..4) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            let other = &seeds[random.usize(..seeds.len())];
            match random.u8(..4) {
                0 => text.replace_range(at..text.floor_char_boundary(at + random.usize(..6)), ""),
                1 => text.insert_str(
                    at,
                    &other[other.floor_char_boundary(random.usize(..other.len()))..],
                ),
                _ => text.insert_str(at, INSERTS[random.usize(..INSERTS.len())]),
            }
        }
        let reason = reason(&fixture.judge(&text));
        if reason.contains("a bug in Jackstay") {
            faults.push(format!("{text:?}: {reason}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn nesting_past_the_limit_is_refused_and_within_it_is_followed() {
    let fixture = Fixture::new();
    let shapes = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("if a; then ", "; fi"),
        ("eval ", ""),
        ("nohup ", ""),
    ];
    for (open, close) in shapes {
        let nest =
            |depth: usize| format!("{}rm -rf src{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(fixture.judge(&nest(NESTING / 3)).to_string(), "ask: lost-work", "for {open}");
        let verdict = fixture.judge(&nest(20_000));
        assert!(
            reason(&verdict).contains("levels deep") || reason(&verdict).contains("steps"),
            "for {open}: {verdict:?}"
        );
    }
    for open in ["${x:-", "$((", "\"$(", "<(", "a[$(", "find ! "] {
        let verdict = fixture.judge(&format!("find {}", open.repeat(100_000)));
        assert!(!reason(&verdict).contains("could not be checked"), "for {open}: {verdict:?}");
    }
}

#[test]
fn work_that_explodes_is_refused_by_its_budget() {
    let fixture = Fixture::new();
    let explosions = [
        format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(60)),
        format!("echo {}", "{a,b}".repeat(60)),
        format!("{}echo{}", "for x in 1 2 3 4 5 6 7 8 9; do ".repeat(12), "; done".repeat(12)),
        format!(
            "{}f30",
            (1..=30).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n - 1)).collect::<String>()
        ),
        format!("a=(x); {}", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(60)),
        format!("echo {}", "a".repeat(CODE_BYTES)),
    ];
    for command in explosions {
        let verdict = fixture.judge(&command);
        assert_eq!(verdict.to_string(), "ask: unreadable", "for {:.60}", command);
        assert!(
            reason(&verdict).contains("cannot be worked out"),
            "for {command:.60}: {verdict:?}"
        );
    }
}

#[test]
fn long_but_ordinary_calls_are_inside_the_limits() {
    let fixture = Fixture::new();
    let document = format!("cat > notes.md <<'EOF'\n{}EOF", "A line of notes.\n".repeat(100_000));
    let script = "echo \"step $n\" && mkdir -p target/out; ".repeat(5_000);
    for command in [document, script] {
        assert_eq!(fixture.judge(&command).to_string(), "pass", "for {command:.40}");
        assert_eq!(fixture.judge(&format!("{command}\nrm -rf src")).to_string(), "ask: lost-work");
    }
}

#[test]
fn files_saved_with_crlf_or_a_byte_order_mark_read_the_same() {
    let fixture = Fixture::new();
    let files = [
        ("wipe.sh", "#!/bin/sh\nif true; then\n  git reset --hard\nfi\n", "./wipe.sh"),
        ("wipe.py", "import shutil\nshutil.rmtree('src')\n", "python3 wipe.py"),
        ("Makefile", "wipe: \\\n  all\n\trm -rf src\n", "make wipe"),
        ("justfile", "wipe:\n    rm -rf src\n", "just wipe"),
        ("package.json", "{\n\"scripts\": {\"wipe\": \"rm -rf src\"}\n}\n", "npm run wipe"),
    ];
    for (name, text, command) in files {
        for saved in [
            text.to_owned(),
            text.replace('\n', "\r\n"),
            format!("\u{FEFF}{text}"),
            format!("{text}\n\n"),
        ] {
            fixture.put(name, &saved);
            assert_eq!(fixture.judge(command).to_string(), "ask: lost-work", "for {saved:?}");
        }
    }
}

#[test]
fn a_folder_that_git_does_not_know_is_the_project() {
    let fixture = Fixture::new();
    fixture.really_run(
        "cd ../other-project; mkdir -p build node_modules; echo 1 | tee build/a node_modules/b",
    );
    let judge = |command: &str| {
        let action = Action::Shell { command: command.to_owned() };
        fixture.judge_in(&fixture.home.join("projects/other-project"), &action).to_string()
    };
    assert_eq!(judge("rm -rf src"), "ask: lost-work");
    assert_eq!(judge("rm -rf build node_modules; echo 1 > src/main.js"), "pass");
    assert_eq!(judge("touch ../app/x"), "ask: outside-project");
}

#[test]
fn starting_in_the_home_folder_does_not_make_its_dotfiles_free() {
    let fixture = Fixture::new();
    let judge = |command: &str| {
        fixture.judge_in(&fixture.home, &Action::Shell { command: command.into() }).to_string()
    };
    assert_eq!(judge("echo 1 > notes.md"), "pass");
    assert_eq!(judge("echo 1 >> .bashrc"), "ask: outside-project");
    assert_eq!(judge("rm -rf Documents"), "ask: lost-work");
    assert_eq!(judge("rm -rf projects"), "ask: lost-work");
}

#[test]
fn a_long_chain_of_elif_is_refused_before_the_stack_runs_out() {
    let fixture = Fixture::new();
    let chain = |arms| format!("if a; then :; {}fi", "elif a; then :; ".repeat(arms));
    assert_eq!(fixture.judge(&chain(900)).to_string(), "pass");
    assert!(reason(&fixture.judge(&chain(20_000))).contains("arms of `if`"));
}
