//! How `status` and `doctor` show labelled facts, counts and times.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use jackstay_model::text::counted;
use jackstay_model::text::printable;

use crate::error::Error;
use crate::terminal::{DIM, Terminal};

pub fn fact(terminal: &Terminal, label: &str, text: &str) -> Result<(), Error> {
    let label = terminal.paint(DIM, &format!("{label:15} "));
    terminal.hanging(&label, &printable(&terminal.short_path(text)))
}

/// RFC 3339, or `-` for no time.
pub fn timestamp(milliseconds: Option<u64>) -> String {
    let time =
        milliseconds.and_then(|it| jiff::Timestamp::from_second((it / 1000).try_into().ok()?).ok());
    time.map_or_else(|| "-".to_owned(), |time| time.to_string())
}

pub fn time_ago(milliseconds: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let seconds = now.saturating_sub(Duration::from_millis(milliseconds)).as_secs();
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "second"));
    format!("{} ago", counted(seconds / length, unit))
}
