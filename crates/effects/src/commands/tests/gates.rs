use std::process;

use fastrand::Rng;

use super::{Project, pattern};

#[test]
fn the_usual_forms_gate_and_decide() {
    let project = Project::new();
    // Whether the tests gate the push, and whether they decide the call.
    for (line, expected) in [
        ("cargo test && git push", (true, true)),
        ("set -e; cargo test; git push", (true, true)),
        ("cargo test || exit 1; git push", (true, true)),
        ("cargo test || exit; git push", (true, true)),
        ("die() { echo no; exit 1; }; cargo test || die; git push", (true, true)),
        ("if cargo test; then git push; fi", (true, false)),
        ("if ! cargo test; then exit 1; fi; git push", (true, true)),
        ("cd x && timeout 60 cargo test 2>&1 && git push", (true, true)),
        ("set -o pipefail; cargo test | tail && git push", (true, true)),
        ("bash -euo pipefail -c 'cargo test | tail; git push'", (true, true)),
        ("make test && git push", (true, true)),
        ("make ship", (true, true)),
        ("npm run check && git push", (true, true)),
        ("scripts/ship.sh", (true, true)),
        ("git push; cargo test; exit $?", (false, true)),
        ("make lax", (false, false)),
        ("make -i ship", (false, false)),
        ("cargo test; git push", (false, false)),
        ("cargo test || true && git push", (false, false)),
        ("cargo test | tail && git push", (false, false)),
        ("cargo test & git push", (false, false)),
        ("! cargo test && git push", (false, false)),
        ("echo $(cargo test) && git push", (false, false)),
        ("cargo test || git push", (false, false)),
        ("true || cargo test && git push", (false, false)),
        ("set -e; cargo test && echo ok; git push", (false, false)),
        ("tmux new -d 'cargo test' && git push", (false, false)),
        ("python -c 'import os; os.system(\"cargo test\")' && git push", (false, false)),
    ] {
        let found = project.with(line, |all| {
            let fitting = |text| all.iter().filter(move |it| it.fits(&pattern(text)));
            let is_gated = |at| fitting("cargo test").any(|it| it.gates(at));
            assert!(fitting("git push").next().is_some(), "{line}");
            let gates = fitting("git push").all(|push| is_gated(push.position));
            (gates, fitting("cargo test").any(|it| it.decides_the_call()))
        });
        assert_eq!(found, expected, "{line}");
    }
}

/// A script in which each of the programs `p0`, `p1` and so on is named once.
fn script(random: &mut Rng, programs: &mut usize, depth: usize) -> String {
    let kind = if depth == 0 { random.usize(14..24) } else { random.usize(..18) };
    let mut part = || script(random, programs, depth.saturating_sub(1));
    match kind {
        0..=2 => format!("{{ {} && {}; }}", part(), part()),
        3 => format!("{{ {} || {}; }}", part(), part()),
        4 => format!("{{ {} || {} && {}; }}", part(), part(), part()),
        5 | 6 => format!("{{ {}; {}; }}", part(), part()),
        7 => format!("( {}; {} )", part(), part()),
        8 => format!("{{ ! {}; }}", part()),
        9 => format!("if {}; then {}; else {}; fi", part(), part(), part()),
        10 => format!("if {}; then {}; fi", part(), part()),
        11 => format!("{{ {} | {}; }}", part(), part()),
        12 => format!("for i in 1; do {}; done", part()),
        13 => format!("{{ f{depth}() {{ {}; {}; }}; f{depth}; }}", part(), part()),
        14 => ["true", "false", "exit 0", "exit 1"][random.usize(..4)].to_owned(),
        _ => {
            *programs += 1;
            format!("p{}", *programs - 1)
        }
    }
}

#[test]
fn what_is_claimed_holds_in_bash_whichever_programs_fail() {
    let (project, mut random) = (Project::new(), Rng::with_seed(7));
    let mut claims = 0;
    for _ in 0..200 {
        let options =
            ["", "set -e; ", "set -o pipefail; ", "set -eo pipefail; "][random.usize(..4)];
        let mut count = 0;
        let (first, second) =
            (script(&mut random, &mut count, 2), script(&mut random, &mut count, 1));
        let line = format!("{options}{first}; {second}");
        if count > 5 {
            continue;
        }
        let define = |n| format!("p{n}() {{ echo -n 'p{n} ' >&2; return $((bad >> {n} & 1)); }}\n");
        let trials = format!(
            "for ((bad = 0; bad < 1 << {count}; bad++)); do\n( {line} )\necho $? >&2; done"
        );
        let whole = (0..count).map(define).collect::<String>() + &trials;
        let output = process::Command::new("bash").args(["-c", &whole]).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert_eq!(log.lines().count(), 1 << count, "{line}: {log}");
        project.with(&line, |all| {
            let programs =
                || all.iter().filter(|it| !it.is_typed_line() && it.line().starts_with('p'));
            for (bad, trial) in log.lines().enumerate() {
                for command in programs() {
                    let number: usize = command.line()[1..].parse().unwrap();
                    let succeeded = trial.contains(&command.line()) && bad >> number & 1 == 0;
                    let gated = programs().filter(|it| command.gates(it.position));
                    let mut consequences: Vec<bool> =
                        gated.map(|it| trial.contains(&it.line())).collect();
                    consequences.extend(
                        command.decides_the_call().then(|| trial.rsplit(' ').next() == Some("0")),
                    );
                    claims += consequences.len();
                    assert!(
                        succeeded || !consequences.contains(&true),
                        "p{number} in {line}: {trial}"
                    );
                }
            }
        });
    }
    assert!(claims > 2000, "{claims}");
}
