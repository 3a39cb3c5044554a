//! `jackstay mcp`: our own tools, for the agent that has started us.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Mutex, PoisonError};

use jackstay_engine::{Environment, Site, agent_name, mcp_caller};
use jackstay_model::text::{counted, shorten};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::sdk;
use super::tools::{Entry, TOOLS, Work, in_the_tools_terms};
use crate::commands::{current_dir, own_binary};
use crate::error::{Error, FINDING};

/// Of a reply's result, and of the end of what a test runner printed.
const REPLY_BYTES: usize = 16_000;
const OUTPUT_BYTES: usize = 6_000;

struct Server {
    env: Environment,
    /// The last agent that a hook has named, and its folder.
    caller: Mutex<(Option<String>, PathBuf)>,
}

type Reply = Result<String, String>;

pub fn serve(env: &Environment) -> Result<ExitCode, Error> {
    let server = Server { env: env.clone(), caller: Mutex::new((None, current_dir()?)) };
    let runtime = sdk::runtime().map_err(Error::internal)?;
    runtime.block_on(async {
        if let Ok(service) = server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
            let _ = service.waiting().await;
        }
    });
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
}

/// The first of `lines` that fit in `most` bytes, and then a note of the rest. A line that is too
/// long by itself is cut, so that something is left.
fn fitting<'t>(lines: impl Iterator<Item = &'t str>, most: usize) -> Vec<String> {
    let mut lines = lines.map(|line| shorten(line, most / 2).into_owned()).peekable();
    let (mut kept, mut bytes) = (Vec::new(), 0);
    while let Some(line) = lines.next_if(|line| bytes + line.len() < most) {
        bytes += line.len() + 1;
        kept.push(line);
    }
    let left = lines.count();
    kept.extend((left > 0).then(|| format!("[{}]", counted(left, "more line"))));
    kept
}

fn start_of(text: &str, most: usize) -> String {
    fitting(text.trim().lines(), most).join("\n")
}

fn end_of(text: &str, most: usize) -> String {
    let mut lines = fitting(text.trim().lines().rev(), most);
    lines.reverse();
    lines.join("\n")
}

/// It interrupts the process, unless that has ended.
struct Interrupter(Option<Pid>);

impl Drop for Interrupter {
    fn drop(&mut self) {
        self.0.into_iter().for_each(|id| _ = kill_process(id, Signal::TERM));
    }
}

impl Server {
    async fn run(&self, tool: &Entry, words: Vec<String>, cwd: &Path) -> Reply {
        let mut command = Command::new(own_binary().map_err(|error| error.to_string())?);
        command
            .args(&words)
            .current_dir(cwd)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let child =
            command.env_remove("JACKSTAY_HINTS").spawn().map_err(|error| error.to_string())?;
        let mut interrupter = Interrupter(Some(Pid::from_child(&child)));
        let output = tokio::task::spawn_blocking(|| child.wait_with_output()).await;
        interrupter.0 = None;
        let output =
            output.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
        let [result, remarks] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let result = start_of(&result, if words[0] == "scope" { usize::MAX } else { REPLY_BYTES });
        let remarks = if words[0] == "test" && output.status.success() { "" } else { &remarks };
        let text = format!("{result}\n{}", end_of(remarks, OUTPUT_BYTES));
        let text = in_the_tools_terms(text.trim(), &words, tool);
        let is_answer = output.status.success() || output.status.code() == Some(FINDING.into());
        if is_answer { Ok(text) } else { Err(text) }
    }

    async fn answer(&self, tool: &str, arguments: Value, client: &str) -> Reply {
        let names = || Vec::from_iter(TOOLS.iter().map(|it| it.name)).join(", ");
        let entry = TOOLS
            .iter()
            .find(|it| it.name == tool)
            .ok_or_else(|| format!("there is no tool `{tool}`; there are {}", names()))?;
        let (agent, cwd) = {
            let mut last = self.caller.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(caller) =
                mcp_caller(&Site::locate(self.env.clone(), &last.1), tool, &arguments)
            {
                *last = (Some(agent_name(&caller.agent)), caller.cwd);
            }
            // Where there are no hooks, each host has a server of its own.
            (
                last.0.clone().unwrap_or_else(|| format!("{client}/{}", std::process::id())),
                last.1.clone(),
            )
        };
        match (entry.read)(arguments)
            .map_err(|error| format!("the arguments of `{tool}` are wrong: {error}"))?
        {
            Work::Command(words) => self.run(entry, words, &cwd).await,
            Work::Here(work) => {
                let env = self.env.clone();
                let work = move || {
                    work(&Site::locate(env, &cwd), &agent, &cwd).map_err(|error| error.to_string())
                };
                tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string())?
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        sdk::introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = TOOLS.iter().map(|it| (it.describe)()).collect();
        Ok(sdk::listing(tools))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let client = context.client_info().map_or("mcp".to_owned(), |it| it.name.clone());
        let reply = tokio::select! {
            reply = self.answer(&call.name, call.arguments.unwrap_or_default().into(), &client) => reply,
            () = context.ct.cancelled() => Err("the call was cancelled".to_owned()),
        };
        Ok(match reply {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_keeps_whole_lines_and_some_of_a_long_one() {
        assert_eq!(start_of("one\ntwo\nsix\n", 8), "one\ntwo\n[1 more line]");
        assert_eq!(end_of("one\ntwo\nsix\nten\n", 8), "[2 more lines]\nsix\nten");
        let long = format!("AssertionError: {}", "x".repeat(OUTPUT_BYTES));
        let end = end_of(&long, OUTPUT_BYTES);
        assert!(end.starts_with("AssertionError") && end.len() < OUTPUT_BYTES, "{end}");
    }
}
