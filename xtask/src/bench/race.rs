//! Times processes in turn, so that a change in the machine's load falls on all of them alike.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::fixtures::Place;
use crate::tools;

const WARM_UP_ROUNDS: usize = 3;

/// Runs one process, checks its result and returns how long it took.
pub type Runner<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

/// The median time of each runner over `rounds` rounds.
pub fn race(rounds: usize, runners: &mut [Runner]) -> Result<Vec<Duration>> {
    race_warm(WARM_UP_ROUNDS, rounds, runners)
}

pub fn race_warm(warm_ups: usize, rounds: usize, runners: &mut [Runner]) -> Result<Vec<Duration>> {
    let mut samples = vec![Vec::new(); runners.len()];
    for _ in 0..warm_ups + rounds {
        for (runner, times) in runners.iter_mut().zip(&mut samples) {
            times.push(runner()?);
        }
    }
    let median = |mut times: Vec<Duration>| *times[warm_ups..].select_nth_unstable(rounds / 2).1;
    Ok(samples.into_iter().map(median).collect())
}

/// A runner for a program on the `PATH`, which has to succeed.
pub fn program<'a>(place: &'a Place, name: &'a str, arguments: &'a [&str]) -> Result<Runner<'a>> {
    let path = tools::find(name).with_context(|| format!("`{name}` is not on the PATH"))?;
    Ok(Box::new(move || {
        let (time, output) = time(place.command(&path).args(arguments), "")?;
        ensure!(output.status.success(), "`{name}` failed with {}", output.status);
        Ok(time)
    }))
}

/// Its time, and what it printed.
pub fn succeed(command: &mut Command) -> Result<(Duration, String)> {
    let (time, output) = time(command, "")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {complaint}");
    Ok((time, String::from_utf8(output.stdout)?))
}

/// From before the process is started until it has been reaped.
pub fn time(command: &mut Command, input: &str) -> Result<(Duration, Output)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let mut child =
        command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    if let Some(mut stdin) = child.stdin.take() {
        // A process that exits without reading is judged by its answer.
        let _ = stdin.write_all(input.as_bytes());
    }
    let output = child.wait_with_output()?;
    Ok((start.elapsed(), output))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runners_alternate_and_warm_up_is_left_out() {
        let script = [90, 90, 90, 90, 90, 90, 1, 10, 70, 30, 2, 20];
        let samples = std::cell::RefCell::new(script.map(Duration::from_millis).into_iter());
        let runner = || Ok(samples.borrow_mut().next().unwrap());
        let medians = race(3, &mut [Box::new(runner), Box::new(runner)]).unwrap();
        assert_eq!(medians, [2, 20].map(Duration::from_millis));
    }
}
