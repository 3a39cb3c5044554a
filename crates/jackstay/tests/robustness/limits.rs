//! Input at the stated limits, and a cap on memory.

use crate::rig::{Rig, STOPPED};
use crate::user::shows;

/// macOS does not enforce these caps.
#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_memory_changes_no_answer() {
    let mut rig = Rig::new();
    // The worst source of this size would need a stack of hundreds of MiB.
    rig.user.write("large.py", format!("{}def last(): pass\n", "# a remark\n".repeat(50_000)));
    for cap in ["ulimit -v 300000", "ulimit -d 200000"] {
        rig.prelude = cap.to_owned();
        assert_eq!(rig.judge("python -c 'print(1)'"), "exit 0", "under {cap}");
        shows(&rig.judge("python -c 'import shutil; shutil.rmtree(\"/\")'"), &["rule: wipe"]);
        shows(&rig.judge(&format!("echo {}", "$(".repeat(5000))), &[STOPPED]);
        shows(&rig.run("scope last"), &["large.py:50001", "exit 0"]);
        shows(&rig.run("scar propose -r 'never run npm install' -w pnpm -p"), &["exit 0"]);
    }
}

#[test]
fn a_decision_at_its_limits_is_read_back() {
    let rig = Rig::new();
    let record = |extra: usize| {
        let [topic, choice, reason] = [300, 1000, 10_000 + extra].map(|it| "é".repeat(it));
        rig.run(&format!("decision record {topic} {choice} -r {reason}"))
    };
    shows(&record(1), &["over 10000 characters", "exit 2"]);
    shows(&record(0), &["exit 0"]);
    rig.shell("rm -r ~/.local/state");
    shows(&rig.run("decision list"), &["active"]);
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let rig = Rig::new();
    for (path, line, limit) in [
        (".jackstay/policy.yaml", "policy lint", "1 MiB"),
        (".jackstay/scars/a.yaml", "scar list", "1 MiB"),
        (".jackstay/decisions/a.md", "decision list", "256 KiB"),
        (".jackstay/plans/a.yaml", "plan lint", "8 MiB"),
        ("report", "trace ingest --lcov report", "256 MiB"),
        ("trace", "scar shrink trace -f 'never run x' -o out --agent-cmd true", "256 MiB"),
    ] {
        rig.user.write(path, "");
        let path = rig.user.repo.join(path);
        std::fs::File::create(&path).unwrap().set_len(1 << 36).unwrap();
        shows(&rig.run(line), &[&format!("it is over {limit}")]);
        std::fs::remove_file(path).unwrap();
    }
}
