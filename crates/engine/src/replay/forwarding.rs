//! Records an agent whose calls go to real tools that the caller provides.

use jackstay_replay::{Exchange, Outcome, Recorder, Reply, Tool, World};
use serde_json::{Value, json};

pub trait RealTools {
    fn tools(&self) -> Vec<Tool>;

    /// An error ends the run with that outcome.
    fn call(&mut self, tool: &str, args: &Value) -> Result<Reply, Outcome>;
}

pub(super) struct Forwarding<'t> {
    real: &'t mut dyn RealTools,
    recorder: &'t mut Recorder,
}

impl<'t> Forwarding<'t> {
    pub fn new(real: &'t mut dyn RealTools, recorder: &'t mut Recorder) -> Self {
        recorder.set_tools(real.tools());
        Self { real, recorder }
    }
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
        let reply = self.real.call(tool, &args)?;
        self.recorder.add(Exchange { tool: tool.to_owned(), args, reply: reply.clone() });
        Ok(reply)
    }

    fn set_task(&mut self, task: &str) {
        self.recorder.set_task(task);
    }
}
