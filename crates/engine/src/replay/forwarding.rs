//! Records an agent whose calls go to real tools that the caller provides.

use std::path::Path;

use jackstay_journal::redactor;
use jackstay_replay::{Agent, Exchange, Outcome, Recorder, Reply, Tool, Trace, World};
use serde_json::{Value, json};

use super::{ReplayError, Stage};

pub trait RealTools {
    fn tools(&self) -> Vec<Tool>;

    /// An error ends the run with that outcome.
    fn call(&mut self, tool: &str, args: &Value) -> Result<Reply, Outcome>;
}

struct Forwarding<'t> {
    real: &'t mut dyn RealTools,
    recorder: Recorder,
    has_lost_call: bool,
}

impl World for Forwarding<'_> {
    fn task(&self) -> &str {
        self.recorder.task()
    }

    fn tools(&self) -> Vec<Tool> {
        self.real.tools()
    }

    fn is_frozen(&self) -> bool {
        false
    }

    fn call(&mut self, tool: &str, args: Value) -> Result<Reply, Outcome> {
        let args = if args.is_null() { json!({}) } else { args };
        let reply = self.real.call(tool, &args).inspect_err(|_| self.has_lost_call = true)?;
        self.recorder.add(Exchange { tool: tool.to_owned(), args, reply: reply.clone() });
        Ok(reply)
    }

    fn set_task(&mut self, task: &str) {
        self.recorder.set_task(task);
    }
}
