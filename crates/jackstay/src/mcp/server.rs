//! Serves a world's tools to the client on our standard input and output.

use std::io;
use std::time::Duration;

use jackstay_engine::{Agent, AgentError, Limits, Outcome, Reply, Tool, World, mcp};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::{RequestContext, RunningService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, oneshot};

use super::sdk;

const SIGNAL_POLL: Duration = Duration::from_millis(10);
const RUN_IS_OVER: &str = "the run is over, and no more calls are answered";

/// The SDK's handlers have to own what they use, and a world is only borrowed. So they ask for it.
enum Request {
    Tools(oneshot::Sender<Vec<Tool>>),
    Call(String, Value, oneshot::Sender<Result<Value, Value>>),
}

struct Handler(mpsc::UnboundedSender<Request>);

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

impl Handler {
    async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, ErrorData> {
        let (sender, answer) = oneshot::channel();
        self.0.send(request(sender)).map_err(internal)?;
        answer.await.map_err(internal)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        sdk::introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // One odd field in a cassette must not cost the client every tool.
        let typed = |tool: &Tool| {
            let bare =
                || json!({ "name": tool.name, "inputSchema": tool.definition.get("inputSchema") });
            serde_json::from_value(json!(tool)).or_else(|_| serde_json::from_value(bare()))
        };
        let tools = self.ask(Request::Tools).await?.iter().flat_map(typed).collect();
        Ok(sdk::listing(tools))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, args) = (call.name.into_owned(), call.arguments.unwrap_or_default().into());
        let mut result = match self.ask(|answer| Request::Call(tool, args, answer)).await? {
            Ok(result) => result,
            Err(error) => return Err(serde_json::from_value(error).map_err(internal)?),
        };
        result["resultType"] = "complete".into();
        serde_json::from_value::<CallToolResult>(result).map(Into::into).map_err(internal)
    }
}

/// A client that has connected.
pub struct Session {
    runtime: Runtime,
    service: RunningService<RoleServer, Handler>,
    requests: mpsc::UnboundedReceiver<Request>,
}

async fn signalled(limits: &Limits) {
    while !limits.is_interrupted() {
        tokio::time::sleep(SIGNAL_POLL).await;
    }
}

impl Session {
    /// None if the client leaves before it has connected.
    pub fn open(limits: &Limits) -> io::Result<Option<Self>> {
        let runtime = sdk::runtime()?;
        let (sender, requests) = mpsc::unbounded_channel();
        let service = runtime.block_on(async {
            tokio::select! {
                service = Handler(sender).serve((tokio::io::stdin(), tokio::io::stdout())) => service.ok(),
                () = signalled(limits) => None,
            }
        });
        let Some(service) = service else {
            runtime.shutdown_background();
            return Ok(None);
        };
        Ok(Some(Self { runtime, service, requests }))
    }

    /// Until the client leaves, which hosts do by a signal as often as by closing our input.
    pub fn serve(self, world: &mut dyn World, limits: &Limits) -> Outcome {
        let Self { runtime, service, mut requests } = self;
        let (tools, mut ending) = (world.described_tools(), None);
        let mut call = |name: &str, args| {
            let reply = ending.clone().map_or_else(|| world.call(name, args), Err);
            let reply = reply.unwrap_or_else(|outcome| {
                ending = Some(outcome);
                Reply::failure(RUN_IS_OVER)
            });
            mcp::to_result(&reply, tools.iter().find(|tool| tool.name == name))
        };
        let answering = async {
            while let Some(request) = requests.recv().await {
                match request {
                    Request::Tools(answer) => _ = answer.send(tools.clone()),
                    Request::Call(name, args, answer) => _ = answer.send(call(&name, args)),
                }
            }
        };
        runtime.block_on(async {
            tokio::select! {
                _ = service.waiting() => {}
                () = answering => {}
                () = signalled(limits) => {}
            }
        });
        runtime.shutdown_background();
        ending.unwrap_or(Outcome::Ok)
    }
}

/// Whoever started us, as the agent of one run.
pub struct StdioClient;

impl Agent for StdioClient {
    fn name(&self) -> &str {
        "MCP client"
    }

    fn run(&self, world: &mut dyn World, limits: &Limits) -> Result<Outcome, AgentError> {
        Ok(match Session::open(limits) {
            Ok(Some(session)) => session.serve(world, limits),
            Ok(None) => Outcome::Crashed("it never connected to the MCP server".to_owned()),
            Err(error) => Outcome::Crashed(error.to_string()),
        })
    }
}
