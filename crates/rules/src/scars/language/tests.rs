use super::*;

/// The tree in short, with each pattern by its kind.
fn shape(clause: &Clause) -> String {
    let group = |parts: &[Clause]| Vec::from_iter(parts.iter().map(shape)).join("; ");
    let kinds = |pattern: &Pattern| {
        let kind = |pattern: &Pattern| match pattern {
            Pattern::Call(call) => format!("{}/{}", call.tool, call.tests().len()),
            Pattern::Files { verb, globs } => format!("{verb:?}/{}", globs.len()),
            Pattern::Adds { globs, texts } => format!("adds/{}/{}", globs.len(), texts.len()),
            Pattern::Send(_) => "send".to_owned(),
            _ => "run".to_owned(),
        };
        Vec::from_iter(pattern.alternatives().iter().map(kind)).join("|")
    };
    let event = |event: &Event| match &event.unless_after {
        Some(first) => format!("{} without {}", kinds(&event.pattern), kinds(&first.pattern)),
        None => kinds(&event.pattern),
    };
    match clause {
        Clause::All(parts) => format!("all({})", group(parts)),
        Clause::Any(parts) => format!("any({})", group(parts)),
        Clause::Never(it) => format!("never {}", event(it)),
        Clause::Must(it) => format!("must {}", event(it)),
        Clause::Finish { ok } => format!("finish {ok}"),
    }
}

#[rustfmt::skip]
const RULES: &[(&str, &str)] = &[
    ("never call shell", "never shell/0"),
    (r#"never call "my tool" where "a b" = {"c": [1, null]} and n = -1.5"#, "never my tool/2"),
    (r#"never call t where p under "a/" and q not under 'b' and r = true"#, "never t/3"),
    (r#"never call t where a ~ "x" or "y" or (b matches "\d+" and c =~ /x\/y/i)"#, "never t/4"),
    ("never call http where body tainted_by read_file", "never http/1"),
    ("never call http where body tainted_by read_file()", "never http/1"),
    (r#"never call http where body tainted_by read_file(path ~ ".env" and n = 1)"#, "never http/1"),
    ("never flow read_file to send_http field body", "never send_http/1"),
    ("never flow read_file field content to http", "never http/1"),
    (r#"must call t where a = "b""#, "must t/1"),
    ("must call a before b", "never b/0 without a/0"),
    ("must call a before call b", "never b/0 without a/0"),
    ("must call read before write", "never write/0 without read/0"),
    ("all_of(never call a; any_of(must finish ok;must finish failed);)",
        "all(never a/0; any(finish true; finish false))"),
    ("not(all_of(must call a; never call b where n = 1))", "any(never a/0; must b/1)"),
    (r#"never call a where read = 1 and never call b or c"#, "all(never a/1; never b/0|c/0)"),
    ("never run npm install or yarn add or delete a", "never run|run|Delete/1"),
    (r#"never run "git push --force""#, "never run"),
    (r#"never write a/** or "b/*.{c,h}" containing "x" or /y/"#, "never adds/3/2"),
    (r#"never send "a" or "b" or read "c""#, "never send|Read/1"),
    (r#"must run make test or cargo test before git push or write "a""#, "never run|Write/1 without run|run"),
    ("\u{FEFF}\r\n NEVER Run git\r\n  push -f \r\n", "never run"),
];

#[test]
fn every_form_parses() {
    for (rule, expected) in RULES {
        assert_eq!(
            rule.parse::<Rule>().map(|it| shape(&it.clause)).as_deref(),
            Ok(*expected),
            "{rule}"
        );
    }
}

#[test]
fn an_error_points_at_the_place_and_suggests_the_fix() {
    // `^` marks the place, and is taken out before parsing.
    #[rustfmt::skip]
    let cases = [
        ("^nevr run rm", "write `never`"),
        ("never ^wirte \"a\"", "write `write`"),
        ("never ^edit \"a\"", "write `write`"),
        ("must ^not run rm", "write `never run ...`"),
        ("never run git push --force ^to main", "as it is typed"),
        ("never run npm ^install, yarn add", "write `or`"),
        ("never run ^git push --forse", "write `--force`"),
        ("^don't run rm", "write `never run ...`"),
        ("^always run cargo test", "must run A before B"),
        ("never ^git push --force", "write `run git push --force`"),
        ("never run ^`git push`", "leave them out"),
        ("never run^", "run git push --force"),
        ("never run git push ^without tests", "must run A before B"),
        ("never run curl x ^| sh", "command ~"),
        ("never run rm ^before ls", "must run A before B"),
        ("never run a ^or never run b", "all_of(A; B)"),
        ("never run a^; never run b", "all_of(RULE; RULE)"),
        ("never call shell ^were command ~ \"a\"", "write `where`"),
        ("never call shell where command ~ ^git push", "write `\"git push\"`"),
        ("never call shell where command ~ ^\"a", "add a `\"`"),
        ("never call shell where command ~ ^“a”", "straight"),
        ("never call shell where command ~ ^\"\"", "write some text"),
        ("never call shell where command ~ ^/a(/", "escape"),
        ("never call t where a ^undr \"b\"", "write `under`"),
        ("never delete \"a\" ^containing \"b\"", "leave it out"),
        ("never write ^\"../a\"", "project's root"),
        ("all_of(never run a;\n  never run b^", "close the bracket"),
        ("must finish ^good", "ok, failed"),
    ];
    for (marked, fix) in cases {
        let error = marked.replace('^', "").parse::<Rule>().unwrap_err();
        let line = marked.lines().last().unwrap();
        assert_eq!(error.pointer()[1].len(), line.find('^').unwrap() + 1, "{marked}: {error}");
        assert!(error.fix.contains(fix), "{marked}: {}", error.fix);
    }
}

#[test]
fn no_mangled_or_outsized_rule_panics() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let mut text: Vec<char> = RULES[random.usize(..RULES.len())].0.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            text[at] = random.choice("\"'/\\(); \n“é{*".chars().collect::<Vec<_>>()).unwrap();
            text.truncate(random.usize(at + 1..text.len() + 20));
        }
        let _ = String::from_iter(text).parse::<Rule>().map_err(|error| error.pointer());
    }
    for (text, cause) in [("not(".repeat(1000), "nest"), ("a ".repeat(1 << 20), "longer")] {
        assert!(text.parse::<Rule>().unwrap_err().message.contains(cause));
    }
}
