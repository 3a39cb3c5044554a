//! From a host's payload to its answer.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jackstay_hosts::{Answer, Host, Request};
use jackstay_journal::{Appended, Journal, Step};
use jackstay_model::limits::{PAYLOAD_BYTES, WATCHDOG};
use jackstay_model::{Event, Level, Outcome, Ruling, Verdict};
use jackstay_worktree::{Environment, Site};

use crate::assess::Assessment;
use crate::worker::{Worker, unreadable};

/// How long a verdict that is already reached waits for its record.
const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

const NOT_AN_OBJECT: &str = "Jackstay did not check this call: its hook was given no JSON object.";
const JOURNAL_STUCK: &str = "Jackstay checked this call, but could not finish recording it.";

enum Progress {
    Judged(Verdict),
    /// With a warning for the user, if there is one.
    Finished(Option<String>),
}

/// Reads one payload from `input`, records the call, and gives what the hook must print.
///
/// It returns within the watchdog's time, and a little more, whatever happens. A stuck thread is
/// left behind, so the process should exit afterwards.
pub fn hook(
    host: &'static dyn Host,
    event_name: Option<&str>,
    input: impl Read + Send + 'static,
    env: &Environment,
) -> Answer {
    let event = Arc::new(OnceLock::new());
    let worker = Worker::start({
        let (env, event) = (env.clone(), Arc::clone(&event));
        let name = event_name.map(str::to_owned);
        move |report| serve(host, name.as_deref(), input, &env, &event, report)
    });
    let (verdict, worker) = match worker.next(WATCHDOG) {
        Ok(Progress::Judged(verdict)) => (verdict, worker),
        Ok(Progress::Finished(warning)) => {
            return host.answer(&ruling(Verdict::default(), warning));
        }
        Err(_) if is_disabled(env) => return host.answer(&Ruling::default()),
        Err(failure) => (failure.verdict(), record_failure(event, failure.verdict(), env.clone())),
    };
    let warning = match worker.next(JOURNAL_PATIENCE) {
        Ok(Progress::Finished(warning)) => warning,
        _ => Some(JOURNAL_STUCK.to_owned()),
    };
    host.answer(&ruling(verdict, warning))
}

fn ruling(verdict: Verdict, warning: Option<String>) -> Ruling {
    let outcome = match verdict.strictest().map(|objection| objection.level) {
        None | Some(Level::Warn) => Outcome::Passed,
        Some(Level::Ask) => Outcome::Asked,
        Some(Level::Coach | Level::Deny) => Outcome::Denied,
    };
    Ruling { outcome, verdict, code: None, warnings: Vec::from_iter(warning) }
}

fn is_disabled(env: &Environment) -> bool {
    env.get("JACKSTAY_DISABLE") == Some("1")
}

fn serve(
    host: &dyn Host,
    event_name: Option<&str>,
    mut input: impl Read,
    env: &Environment,
    shared_event: &OnceLock<Event>,
    report: &dyn Fn(Progress),
) {
    let payload = read_payload(&mut input);
    if is_disabled(env) {
        return report(Progress::Finished(None));
    }
    let (event, flaw) = match host
        .decode(event_name, &payload, &|name| env.get(name).map(str::to_owned))
    {
        Request::Call(event) => (event, None),
        Request::Unreadable { event, cause } => (event, Some(cause)),
        Request::OtherEvent | Request::Decision { .. } => return report(Progress::Finished(None)),
        Request::NotAnObject => return report(Progress::Finished(Some(NOT_AN_OBJECT.to_owned()))),
    };
    let cwd = std::path::absolute(&event.cwd).unwrap_or(event.cwd);
    let event = shared_event.get_or_init(|| Event { cwd, ..event });
    let site = locate(event, env.clone());
    let assessment = match flaw {
        Some(cause) => Assessment { effects: Vec::new(), verdict: unreadable(cause) },
        None => Assessment::of(&event.call.action, &event.cwd, &site, &|| {
            Journal::of(&event.agent, &site).unstopped_effects()
        }),
    };
    report(Progress::Judged(assessment.verdict.clone()));
    report(Progress::Finished(record(event, &assessment, &site)));
}

/// At most one byte more than the limit, which is how decoding can tell. After a read error what
/// came so far is judged, and is found to be cut short.
fn read_payload(input: &mut impl Read) -> Vec<u8> {
    let limit = PAYLOAD_BYTES as u64;
    let mut payload = Vec::with_capacity(16 << 10);
    let _ = input.take(limit + 1).read_to_end(&mut payload);
    if payload.len() > PAYLOAD_BYTES {
        // A host whose write fails may take the hook for broken, and ignore its answer.
        let _ = io::copy(&mut input.take(16 * limit), &mut io::sink());
    }
    payload
}

fn locate(event: &Event, env: Environment) -> Site {
    Site::locate(env, event.start_dir.as_ref().unwrap_or(&event.cwd))
}

/// Gives a warning for the user if the store is in trouble.
fn record(event: &Event, assessment: &Assessment, site: &Site) -> Option<String> {
    let step = Step::new(event, &assessment.effects, &assessment.verdict, site.env());
    match Journal::of(&event.agent, site).append(&step) {
        Ok(Appended::ToFallback { path, cause, is_first: true }) => Some(format!(
            "Jackstay cannot write to its state folder ({cause}). It still guards, and records \
             this session in `{}`.",
            path.display()
        )),
        Ok(_) => None,
        Err(error) => Some(format!("Jackstay still guards, but records nothing: {error}.")),
    }
}

/// Records the call that another worker failed on, if it got as far as decoding one.
fn record_failure(
    event: Arc<OnceLock<Event>>,
    verdict: Verdict,
    env: Environment,
) -> Worker<Progress> {
    Worker::start(move |report| {
        let assessment = Assessment { effects: Vec::new(), verdict };
        let warning = event.get().and_then(|event| record(event, &assessment, &locate(event, env)));
        report(Progress::Finished(warning));
    })
}
