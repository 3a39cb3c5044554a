//! The tools of `jackstay mcp`: their list, their schemas, and the reading of a call.

mod commands;
mod records;
mod remarks;

use std::path::Path;
use std::sync::Arc;

use jackstay_engine::Site;
use rmcp::model::{Tool, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::commands::{Check, Interfere, ProposeScar, Scope, Suspects, Test, Uses};
use self::records::{CheckDecisions, Checkpoint, GetDecision, RecordDecision};
pub(super) use self::remarks::in_the_tools_terms;
use crate::error::Error;

/// Gemini CLI adds this to calls for its own use.
const HOSTS_ARGUMENT: &str = "wait_for_previous";

/// What a call comes to.
pub(super) enum Work {
    /// The arguments of one of our commands.
    Command(Vec<String>),
    Here(Job),
}

/// It is given the caller's name and folder.
type Job = Box<dyn FnOnce(&Site, &str, &Path) -> Result<String, Error> + Send>;

#[derive(PartialEq)]
enum Effect {
    Reads,
    Records,
    RunsTheProject,
}

trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const ABOUT: &str;
    const EFFECT: Effect = Effect::Reads;

    fn work(self) -> Work;
}

pub(super) struct Entry {
    pub name: &'static str,
    pub describe: fn() -> Tool,
    pub read: fn(Value) -> Result<Work, String>,
}

const fn entry<T: Call>() -> Entry {
    Entry { name: T::NAME, describe: describe::<T>, read: read::<T> }
}

/// An error names the argument.
fn read<T: Call>(mut arguments: Value) -> Result<Work, String> {
    arguments.as_object_mut().and_then(|it| it.remove(HOSTS_ARGUMENT));
    serde_path_to_error::deserialize(arguments).map(T::work).map_err(|error| error.to_string())
}

pub(super) static TOOLS: [Entry; 11] = [
    entry::<CheckDecisions>(),
    entry::<RecordDecision>(),
    entry::<GetDecision>(),
    entry::<Checkpoint>(),
    entry::<Scope>(),
    entry::<Uses>(),
    entry::<Check>(),
    entry::<Test>(),
    entry::<Suspects>(),
    entry::<Interfere>(),
    entry::<ProposeScar>(),
];

/// In the plainest form of schema, which costs the fewest tokens and which every model's API takes.
fn describe<T: Call>() -> Tool {
    let whole = schemars::schema_for!(T).to_value();
    let plain = |(name, field): (&String, &Value)| {
        let mut own = serde_json::json!({ "type": field["type"].get(0).unwrap_or(&field["type"]) });
        for key in ["items", "description"].into_iter().filter(|it| !field[it].is_null()) {
            own[key] = field[key].clone();
        }
        (name.clone(), own)
    };
    let properties =
        Value::from_iter(whole["properties"].as_object().into_iter().flatten().map(plain));
    let required = whole.get("required").map(|it| ("required".to_owned(), it.clone()));
    let schema = [("type".to_owned(), "object".into()), ("properties".to_owned(), properties)];
    let hints = match T::EFFECT {
        Effect::Reads => Some(ToolAnnotations::new().read_only(true)),
        Effect::Records => Some(ToolAnnotations::new().destructive(false).open_world(false)),
        Effect::RunsTheProject => None,
    };
    let tool = Tool::new(T::NAME, T::ABOUT, Arc::new(schema.into_iter().chain(required).collect()));
    hints.into_iter().fold(tool, Tool::annotate)
}
