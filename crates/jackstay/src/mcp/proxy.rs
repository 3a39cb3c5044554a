//! Stands between a client and a server on stdio. Lines are passed on byte for byte, and only read.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use jackstay_engine::{Limits, ProxyTrace};
use rustix::process::{Pid, Signal, kill_process};

use super::{LONGEST_MESSAGE, lock};
use crate::error::Error;
use crate::terminal::Terminal;

const POLL: Duration = Duration::from_millis(5);

/// For a server to end after a signal, and for its children to let go of its output.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Shared {
    /// None once it is saved.
    trace: Mutex<Option<ProxyTrace>>,
    has_client_left: AtomicBool,
    is_writing: AtomicBool,
}

/// A line that is too long comes in pieces.
pub(super) fn each_line(
    from: impl Read,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let (mut from, mut line) = (BufReader::new(from), Vec::new());
    while from.by_ref().take(LONGEST_MESSAGE as u64).read_until(b'\n', &mut line)? > 0 {
        take(&line)?;
        line.clear();
    }
    Ok(())
}

/// Until the server ends. Its input and output are pipes.
pub fn relay(
    mut server: Child,
    trace: ProxyTrace,
    limits: &Limits,
    terminal: &Terminal,
) -> Result<ExitStatus, Error> {
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (mut input, output) = pipes.ok_or_else(|| Error::internal("the server has no pipes"))?;
    let shared = Arc::new(Shared { trace: Mutex::new(Some(trace)), ..Shared::default() });
    let (asking, answering) = (Arc::clone(&shared), Arc::clone(&shared));
    thread::spawn(move || {
        let ended = each_line(io::stdin(), |line| {
            lock(&asking.trace).iter_mut().for_each(|trace| trace.hear_client("", line));
            input.write_all(line)
        });
        asking.has_client_left.store(ended.is_ok(), SeqCst);
    });
    let answers = thread::spawn(move || {
        each_line(output, |line| {
            answering.is_writing.store(true, SeqCst);
            // Recorded first, since a client that has its answer may kill us at once.
            lock(&answering.trace).iter_mut().for_each(|trace| trace.hear_server("", line));
            let sent = io::stdout().write_all(line).and_then(|()| io::stdout().flush());
            answering.is_writing.store(false, SeqCst);
            sent
        })
    });

    let has_left = || limits.is_interrupted() || shared.has_client_left.load(SeqCst);
    let warn = |trace: &mut ProxyTrace| trace.warning().iter().for_each(|it| terminal.warn(it));
    let finish = |mut trace: ProxyTrace, has_client_left| {
        warn(&mut trace);
        trace.finish(has_client_left)
    };
    let (mut saved, mut signalled) = (None, None);
    let status = loop {
        if let Some(status) = server.try_wait().map_err(Error::internal)? {
            break status;
        }
        lock(&shared.trace).iter_mut().for_each(warn);
        // A host does not wait long for a slow server, so the trace does not either.
        if let Some(trace) =
            lock(&shared.trace).take_if(|it| has_left() && !it.has_calls_in_flight())
        {
            saved = Some(finish(trace, true));
        }
        if limits.is_interrupted() && signalled.is_none() {
            let _ = kill_process(Pid::from_child(&server), Signal::TERM);
            signalled = Some(Instant::now());
        } else if signalled.is_some_and(|at| at.elapsed() > GRACE) {
            let _ = server.kill();
        }
        thread::sleep(POLL);
    };
    let (left_first, ended) = (has_left(), Instant::now());
    let is_busy = || shared.is_writing.load(SeqCst) && !limits.is_interrupted();
    while !answers.is_finished() && (is_busy() || ended.elapsed() < GRACE) {
        thread::sleep(POLL);
    }
    let saved = saved.or_else(|| lock(&shared.trace).take().map(|it| finish(it, left_first)));
    if saved.transpose()?.is_some_and(|it| it.outcome.is_none()) {
        terminal.warn("the trace is cut short: the server ended first, or left a call unanswered");
    }
    Ok(status)
}
