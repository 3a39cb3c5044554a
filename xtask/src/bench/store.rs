//! Fills a journal quickly, with copies of a step that the real hook wrote.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::fixtures::Place;

/// Half of the steps go to the hook's own session, and the rest to this many earlier ones.
const OTHER_SESSIONS: u64 = 500;

/// The journal has to hold one call already.
pub fn fill(place: &Place, steps: u64) -> Result<()> {
    let first_in = |folder| -> Result<_> {
        Ok(fs::read_dir(folder)?.next().context("the hook wrote no journal")??.path())
    };
    let journal = first_in(place.home.join(".local/state/jackstay/projects"))?.join("journal");
    let own = first_in(journal.clone())?;
    let line = fs::read_to_string(&own)?;
    let step: Value = serde_json::from_str(&line)?;
    let now = step["time"].as_u64().context("the step has no time")?;
    let (time, id) =
        (format!(r#""time":{now}"#), format!(r#""call":{{"id":{}"#, step["call"]["id"]));
    ensure!(line.contains(&time) && line.contains(&id), "the journal's format has changed");

    let others = (0..OTHER_SESSIONS).map(|number| {
        (journal.join(format!("earlier-{number}.jsonl")), steps / 2 / OTHER_SESSIONS)
    });
    let mut clock = now - steps * 1000;
    for (path, count) in others.chain([(own, steps / 2)]) {
        let mut lines = String::new();
        for _ in 0..count {
            clock += 1000;
            let copy = line.replacen(&time, &format!(r#""time":{clock}"#), 1);
            lines += &copy.replacen(&id, &format!(r#""call":{{"id":"{clock}""#), 1);
        }
        let mut file = File::create(path)?;
        file.write_all(lines.as_bytes())?;
        file.set_modified(UNIX_EPOCH + Duration::from_millis(clock))?;
    }
    Ok(())
}
