//! Ends the processes that an agent started outside its process group, as a host does with each
//! shell command.
//!
//! They are known by a variable that they inherit, or else by descent from one that has it.

use std::collections::HashSet;

use rustix::process::{Pid, Signal, kill_process};

pub(super) const MARK_VARIABLE: &str = "JACKSTAY_AGENT_MARK";

/// Each round stops those that were found, so only a fork at that moment calls for another.
const MOST_ROUNDS: usize = 16;

#[derive(Debug, PartialEq)]
struct Process {
    id: i32,
    parent: i32,
    is_marked: bool,
}

/// Ends each process whose mark begins with `mark`, and all that descend from one or from `root`.
pub(super) fn end(mark: &str, root: Option<Pid>) {
    let needle = format!("{MARK_VARIABLE}={mark}");
    let signal = |id, signal| Pid::from_raw(id).map(|it| kill_process(it, signal));
    let mut found = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        let (mut others, before) = (processes(&needle), found.len());
        others.retain(|it| !found.contains(&it.id));
        while let Some(at) = others.iter().position(|it| {
            it.is_marked || found.contains(&it.parent) || Pid::from_raw(it.id) == root
        }) {
            let id = others.swap_remove(at).id;
            signal(id, Signal::STOP);
            found.insert(id);
        }
        if found.len() == before {
            break;
        }
    }
    found.into_iter().for_each(|id| _ = signal(id, Signal::KILL));
}

#[cfg(target_os = "linux")]
fn processes(needle: &str) -> Vec<Process> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let text = |name| std::fs::read(entry.path().join(name)).unwrap_or_default();
        // The name comes in brackets, and may hold anything. The state and the parent follow.
        let stat = String::from_utf8_lossy(&text("stat")).into_owned();
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        let is_marked = String::from_utf8_lossy(&text("environ")).contains(needle);
        Some(Process { id, parent, is_marked })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
use listed_by_ps as processes;

/// The libraries that list processes link frameworks on macOS, which would slow every hook's start.
#[cfg(any(test, not(target_os = "linux")))]
fn listed_by_ps(needle: &str) -> Vec<Process> {
    let read = |line: &str| {
        let mut numbers = line.split_whitespace().map_while(|it| it.parse().ok());
        let (id, parent) = numbers.next().filter(|id| *id > 0).zip(numbers.next())?;
        Some(Process { id, parent, is_marked: line.contains(needle) })
    };
    let mut ps = std::process::Command::new("ps");
    let listed = ps.args(["axeww", "-o", "pid=", "-o", "ppid=", "-o", "command="]).output();
    let listed = listed.map(|it| it.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn each_listing_finds_the_marked_process_and_no_other() {
        let ours = std::process::id();
        let mut command = Command::new("sh");
        command.args(["-c", "echo; read line"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.env(MARK_VARIABLE, format!("listed-{ours}.")).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let wanted = [Process { id: child.id() as i32, parent: ours as i32, is_marked: true }];
        for list in [processes, listed_by_ps] {
            let mut found = list(&format!("{MARK_VARIABLE}=listed-{ours}."));
            found.retain(|it| it.is_marked);
            assert_eq!(found, wanted);
        }
        child.wait().unwrap();
    }
}
