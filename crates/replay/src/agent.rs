//! The two sides of a run: the agent, and the world that answers its calls.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Exchange, Reply, Tool};

/// Several runs of one agent may be under way at once.
pub trait Agent: Sync {
    /// As the user named it.
    fn name(&self) -> &str;

    fn run(&self, world: &mut dyn World, limits: &Limits) -> Result<Outcome, AgentError>;

    /// Finds out, with no run, whether it can be loaded.
    fn check(&self, _limits: &Limits) -> Result<(), AgentError> {
        Ok(())
    }
}

pub trait World {
    fn task(&self) -> &str;

    fn tools(&self) -> Vec<Tool>;

    /// The names of each tool's arguments, for an agent that gives them by position.
    fn parameters(&self) -> BTreeMap<String, Vec<String>> {
        BTreeMap::new()
    }

    /// The tools for an MCP client, which needs a schema for each.
    fn described_tools(&self) -> Vec<Tool> {
        self.tools()
    }

    /// Whether no call may reach a real tool.
    fn is_frozen(&self) -> bool {
        !self.only_listens()
    }

    /// An error ends the run with that outcome.
    fn call(&mut self, tool: &str, args: Value) -> Result<Reply, Outcome>;

    /// Whether the agent is to use its own real tools, and tell of each call by [`Self::note`].
    fn only_listens(&self) -> bool {
        false
    }

    fn note(&mut self, _exchange: Exchange) {}

    /// The agent says what it was asked, where the user did not.
    fn set_task(&mut self, _task: &str) {}
}

#[derive(Debug, Clone)]
pub struct Limits {
    /// For one run.
    pub time: Duration,
    /// Calls in one run.
    pub steps: usize,
    /// A call that no entry answers ends the run.
    pub is_strict: bool,
    /// How many runs may be under way at once.
    pub jobs: usize,
    /// Set when the user wants to stop.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(60),
            steps: 10_000,
            is_strict: false,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            interrupt: Arc::default(),
        }
    }
}

impl Limits {
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// What `work` makes of each item, in order, with as many at once as there may be jobs.
    pub fn on_the_cores<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, AgentError> + Sync,
    ) -> Result<Vec<T>, AgentError> {
        let next = AtomicUsize::new(0);
        let one = |at: usize| {
            let done =
                if self.is_interrupted() { Err(AgentError::Interrupted) } else { work(&items[at]) };
            Ok((at, done?))
        };
        let worker = |_: &()| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            claims
                .take_while(|at| *at < items.len())
                .map(one)
                .collect::<Result<Vec<_>, AgentError>>()
        };
        let mut all = Vec::new();
        for part in Self::side_by_side(&vec![(); self.jobs.max(1).min(items.len())], worker) {
            all.extend(part?);
        }
        all.sort_by_key(|(at, _)| *at);
        Ok(all.into_iter().map(|(_, done)| done).collect())
    }

    /// What `work` makes of each item, in order, with a thread for each.
    pub fn side_by_side<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
        let Some((first, rest)) = items.split_first() else { return Vec::new() };
        std::thread::scope(|scope| {
            let others: Vec<_> = rest.iter().map(|item| scope.spawn(|| work(item))).collect();
            let own = work(first);
            let join = |thread: std::thread::ScopedJoinHandle<T>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            [own].into_iter().chain(others.into_iter().map(join)).collect()
        })
    }
}

/// How a run ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", content = "detail", rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    /// The agent ended by itself, and said that it had failed.
    Failed,
    Crashed(String),
    TimedOut,
    TooManySteps,
    /// In a strict replay, no entry answered a call of this tool.
    Unmatched(String),
}

impl Outcome {
    /// Whether the agent came to an end of its own.
    pub fn is_orderly(&self) -> bool {
        matches!(self, Self::Ok | Self::Failed)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Crashed(_) => "crashed",
            Self::TimedOut => "timed_out",
            Self::TooManySteps => "too_many_steps",
            Self::Unmatched(_) => "unmatched",
        }
    }
}

/// It completes "The agent ...".
impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => formatter.write_str("finished"),
            Self::Failed => formatter.write_str("finished, and said that it had failed"),
            Self::Crashed(cause) => write!(formatter, "crashed: {cause}"),
            Self::TimedOut => formatter.write_str("timed out (see --timeout)"),
            Self::TooManySteps => formatter.write_str("made too many calls (see --max-steps)"),
            Self::Unmatched(tool) => {
                write!(formatter, "made a `{tool}` call that no entry answers")
            }
        }
    }
}

/// What keeps a run from being made at all.
#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("the agent `{agent}` cannot be run: {cause}")]
    Unusable { agent: String, cause: String, fix: String },
    #[error("interrupted")]
    Interrupted,
}
