//! A line on stderr that says how long work is going.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::Terminal;

/// A terminal's line is redrawn, while a log gains one each time.
const ON_TERMINAL: Duration = Duration::from_millis(100);
const IN_LOG: Duration = Duration::from_secs(2);
/// Work that ends sooner than this needs no word.
const QUICK: Duration = Duration::from_millis(700);

pub struct Progress {
    bar: Option<ProgressBar>,
    /// None if nothing is to be shown.
    shown: Option<Instant>,
}

impl Terminal {
    /// Quick work shows nothing.
    pub fn progress(&self) -> Progress {
        let shown = self.client().is_none().then(Instant::now);
        let has_bar = shown.is_some() && io::stderr().is_terminal();
        Progress { bar: has_bar.then(spinner), shown }
    }

    /// For work that prints nothing and cannot count its steps. Only a terminal is told of it.
    pub fn during<T>(&self, doing: &str, work: impl FnOnce() -> T) -> T {
        if self.client().is_some() || !io::stderr().is_terminal() {
            return work();
        }
        let (started, (working, ended)) = (Instant::now(), mpsc::channel::<()>());
        thread::scope(|scope| {
            scope.spawn(move || {
                let goes_on = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
                if goes_on(QUICK) {
                    let bar = spinner();
                    while goes_on(ON_TERMINAL) {
                        bar.set_message(format!("{doing}, {}s", started.elapsed().as_secs()));
                    }
                    bar.finish_and_clear();
                }
            });
            let _until_the_end = working;
            work()
        })
    }
}

fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner().tick_chars(r"-\|/ "))
}

impl Progress {
    pub fn show(&mut self, message: impl FnOnce() -> String) {
        let pause = if self.bar.is_some() { ON_TERMINAL } else { IN_LOG };
        if self.shown.is_none_or(|shown| shown.elapsed() < pause) {
            return;
        }
        self.shown = Some(Instant::now());
        match &self.bar {
            Some(bar) => bar.set_message(message()),
            None => _ = io::Write::write_all(&mut io::stderr(), (message() + "\n").as_bytes()),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
