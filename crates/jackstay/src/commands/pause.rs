//! `jackstay pause`

use std::process::ExitCode;
use std::time::Duration;

use jackstay_engine::{Environment, end_pause, pause};
use serde_json::json;

use crate::error::Error;
use crate::terminal::Terminal;

/// A longer pause would be forgotten; a mode in `config.toml` is not.
const LONGEST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(clap::Args)]
pub struct Arguments {
    /// How long, such as 30s, 10m or 2h
    #[arg(value_parser = length, required_unless_present = "end")]
    duration: Option<Duration>,
    /// End the pause now
    #[arg(long, conflicts_with = "duration")]
    end: bool,
    /// Pause in every project, not only this one; --end ends either kind
    #[arg(long, short)]
    global: bool,
}

fn length(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(length) if length > LONGEST => {
            Err("a pause lasts at most 7 days; set `mode` in config.toml instead".into())
        }
        Ok(length) if length.is_zero() => Err("to end a pause, use --end".into()),
        parsed => parsed.map_err(|_| "give a number and its unit, such as 30s, 10m or 2h".into()),
    }
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    let unsaved = |error| Error::internal(format!("cannot change the pause: {error}"));
    let Some(length) = arguments.duration else {
        let was_paused = end_pause(&site).map_err(unsaved)?;
        let detail = if was_paused { "the guard is back" } else { "it was not paused" };
        return super::report(terminal, &json!({ "was_paused": was_paused }), "resumed", detail);
    };
    let pause = pause(&site, length, arguments.global).map_err(unsaved)?;
    let place = if pause.is_global {
        "every project".into()
    } else {
        site.main_checkout().to_string_lossy()
    };
    let code =
        super::report(terminal, &pause, "paused", &format!("for {} in {place}", pause.time_left()));
    terminal.hint("calls are still recorded, and none is stopped; `jackstay pause --end` ends it");
    code
}
