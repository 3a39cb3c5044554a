//! Gemini CLI. Headless, it hangs on `ask`.

use jackstay_model::{Action, Event, HostTraits, Ruling};
use serde_json::json;

use crate::answer::{self, Reply, Stop};
use crate::envelope::{self, Caller};
use crate::payload::Fields;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables};

pub(crate) const NAME: &str = "gemini-cli";
pub(crate) const BEFORE_TOOL: &str = "BeforeTool";

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        shell: "run_shell_command",
        files: Some(["read_file", "write_file", "replace"]),
        search: Some(["grep_search", "glob"]),
        fetch: Some(["web_fetch", "prompt"]),
        ..Dialect::PLAIN.names
    },
    workdir: &["dir_path"],
    search: SearchArguments {
        root: &["dir_path"],
        glob: &["include_pattern"],
        ignore_case: &[],
        match_case: &["case_sensitive"],
        names_only: &["names_only"],
        fixed_string: &["fixed_strings"],
        no_ignore: &["no_ignore"],
        ..Dialect::PLAIN.search
    },
    mcp: ("mcp_", "_"),
    mends_paths: true,
};

const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: Some("GEMINI_PROJECT_DIR"),
    events: &[BEFORE_TOOL],
    fill,
};

pub(crate) struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, _: Option<&str>, payload: &[u8], env: Variables) -> Request {
        CALLER.decode(payload, env)
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::never_asking(ruling).in_json(Stop::flat)
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        let mut payload = envelope::imitate(event, BEFORE_TOOL, &DIALECT)?;
        envelope::rename(&mut payload, "tool_use_id", "timestamp");
        if let Action::Mcp { server, tool, .. } = &event.call.action {
            payload["mcp_context"] = json!({ "server_name": server, "tool_name": tool });
        }
        Some(payload.to_string())
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_flat(answer)
    }
}

fn fill(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    let filled = envelope::fill(event, fields, &DIALECT);
    // The joined name is ambiguous when the server's own has an underscore.
    if let (Action::Mcp { server, tool, .. }, Some(context)) =
        (&mut event.call.action, fields.value(&["mcp_context"])?)
    {
        let mut context = Fields::of(context, "mcp_context")?;
        (*server, *tool) = (context.required(&["server_name"])?, context.required(&["tool_name"])?);
    }
    // Every hook of one call gets the same timestamp.
    let moment = fields.optional(&["timestamp"])?;
    event.call.id = moment.map(|moment| envelope::derived_id(&moment, &event.call.action));
    filled
}
