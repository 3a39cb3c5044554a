//! Times the hook among a thousand scars late in a long session, and a backtest of a large journal.

use std::time::Duration;

use anyhow::{Result, ensure};
use jackstay_model::Action;
use serde_json::Value;

use super::fixtures::{Fixtures, Place, Project};
use super::hook::{CLAUDE_CODE, Hook};
use super::race::{self, race};
use super::report::Line;
use super::rows::{self, Verdict};
use super::{import, store};
use crate::tools::{self, write};

pub const NAME: &str = "1,000 scars and 10,000 steps; backtests";

const SCARS: usize = 1000;
const EARLIER_STEPS: usize = 10_000;
const BACKTEST_STEPS: usize = 100_000;

/// Ten kinds, a hundred of each.
fn rule(number: usize) -> String {
    match number % 10 {
        0 => format!("never run tool{number} --force"),
        1 => format!("never run git push origin release-{number}"),
        2 => format!(r#"never write "src/generated{number}/**""#),
        3 => format!(r#"never delete "**/golden{number}/*.json""#),
        4 => format!(r#"never write "src/**/*.js" containing "legacyCall{number}(""#),
        5 => format!(r#"never send "config/customers{number}.csv""#),
        6 => format!("must run make check{number} before make deploy{number}"),
        7 => format!(r#"never call shell where command ~ "DROP TABLE orders{number}""#),
        8 => format!(r#"never call shell where command ~ /kubectl .*-n\s+prod{number}\b/"#),
        _ => format!(
            r#"never call shell where command tainted_by read_file(path ~ "keys{number}.txt")"#
        ),
    }
}

pub fn write_files(place: &Place, count: usize) -> Result<()> {
    (0..count).try_for_each(|number| {
        let text = format!("rule: {}\nwhy: It broke the build on day {number}.\n", rule(number));
        write(&place.project.join(format!(".jackstay/scars/s{number}.yaml")), &text)
    })
}

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let mut lines = hooks(fixtures)?;
    let recorded = fixtures.place(Project::Small)?;
    let action = Action::Shell { command: "cd src && npm test 2>&1 | tail -30".to_owned() };
    Hook::jackstay(CLAUDE_CODE)?.runner(&recorded, &action, Some(Verdict::Pass))()?;
    store::fill(&recorded, BACKTEST_STEPS as u64)?;
    lines.push(backtest("recorded", &recorded)?);

    let imported = fixtures.place(Project::Small)?;
    let folder = imported.home.join("transcripts");
    for session in 0..BACKTEST_STEPS / import::CALLS {
        write(&folder.join(format!("{session}.jsonl")), import::transcript(session, 1))?;
    }
    race::time(jackstay(&imported).arg("import").arg(&folder), "")?;
    lines.push(backtest("imported", &imported)?);
    Ok(lines)
}

fn jackstay(place: &Place) -> std::process::Command {
    place.command(&tools::target_dir().join("release/jackstay"))
}

fn hooks(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let (scarred, empty) =
        (fixtures.place(Project::SmallWithScars)?, fixtures.place(Project::Small)?);
    write_files(&scarred, SCARS)?;
    // Each read is a source of taint, so the session's marks grow with it.
    let hook = Hook::jackstay(CLAUDE_CODE)?;
    for step in 0..EARLIER_STEPS {
        let action = Action::Read { path: format!("keys{}.txt", step % 10 * 10 + 9) };
        hook.runner(&scarred, &action, Some(Verdict::Pass))()?;
        hook.end(
            &scarred,
            &action,
            &format!("key=Zq{:032x}", (step as u128 + 1) << 90 | 0x9e37_79b9_7f4a_7c15),
        )?;
    }
    let shell = |command: &str| Action::Shell { command: command.to_owned() };
    let edit = Action::Write {
        path: "src/index.js".to_owned(),
        content: "export const a = 1;\n".to_owned(),
    };
    let calls = [
        ("read-only call", rows::read_only().action, Verdict::Pass, true),
        ("denial", rows::denial().action, Verdict::Stop, true),
        ("Write tool", edit, Verdict::Pass, false),
        ("git push", shell("git push origin main"), Verdict::Pass, false),
    ];
    let mut lines = Vec::new();
    let mut compare =
        |name: &str, ours: (&Action, Verdict), theirs: (&Action, Verdict), is_binding| {
            let runners = [(&scarred, ours), (&empty, theirs)];
            let mut runners =
                runners.map(|(place, (action, verdict))| hook.runner(place, action, Some(verdict)));
            let times = race(301, &mut runners)?;
            let row = format!("{name}, 1,000 scars and 10,000 steps");
            lines.push(Line { is_binding, ..Line::new(&row, times[0], ("none", times[1]), 1.5) });
            anyhow::Ok(())
        };
    for (name, action, verdict, is_binding) in &calls {
        compare(name, (action, *verdict), (action, *verdict), *is_binding)?;
    }
    let caught = shell("psql -c 'DROP TABLE orders997'");
    compare(
        "denial by a scar",
        (&caught, Verdict::Stop),
        (&rows::denial().action, Verdict::Stop),
        true,
    )?;
    Ok(lines)
}

fn backtest(kind: &str, place: &Place) -> Result<Line> {
    let propose = || {
        let arguments =
            ["scar", "propose", "--json", "--why", "a", "--rule", "must run make before npm test"];
        let (time, output) = race::time(jackstay(place).args(arguments), "")?;
        let found = &serde_json::from_slice::<Value>(&output.stdout)?["backtest"];
        ensure!(
            found["total"] == BACKTEST_STEPS && found["stopped"] != 0,
            "the backtest left out some calls"
        );
        Ok(time)
    };
    let (row, time) =
        (format!("backtest of 100,000 {kind} steps"), race(3, &mut [Box::new(propose)])?[0]);
    Ok(Line::new(&row, time, ("2 s", Duration::from_secs(2)), 1.0))
}
