//! Codex. Its parser is strict: `ask`, an empty reason or an unknown key lets the call run.

use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};

use crate::answer::{self, Reply, Stop};
use crate::channel::{ToModel, ToUser};
use crate::claude_code::{AFTER_TOOL, BEFORE_TOOL, PROMPT, borrowed_context};
use crate::ending::Ending;
use crate::envelope::{self, Caller};
use crate::payload::Fields;
use crate::tools::{Dialect, Names};
use crate::{Answer, Heard, Host, Request, Variables};

pub(crate) const NAME: &str = "codex";

pub(crate) const DIALECT: Dialect =
    Dialect { names: Names { shell: "Bash", ..Dialect::PLAIN.names }, ..Dialect::PLAIN };

const CALLER: Caller = Caller {
    name: NAME,
    // `write_stdin` fires no hook.
    traits: HostTraits { can_ask: false, types_unseen: true },
    // The payload's `cwd` is whichever `workdir` the model chose; hooks run where Codex started.
    start_variable: Some("PWD"),
    events: &[BEFORE_TOOL],
    fill,
    keeps_id: true,
    has_failed,
    to_model: borrowed_context,
    sends_back: ToModel::Block,
    to_user: ToUser::SystemMessage,
};

/// The traits that bear on the verdict of a past call by `host`. Only Codex has one.
pub fn traits_of(host: &str) -> HostTraits {
    if host == NAME { CALLER.traits } else { HostTraits::default() }
}

pub(crate) struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        CALLER.decode(event, payload, env)
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        let reply = Reply::never_asking(ruling).warning_by(ToModel::Nested(BEFORE_TOOL));
        reply.answer(CALLER.to_user, Stop::nested)
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(envelope::imitate(event, BEFORE_TOOL, &DIALECT)?.to_string())
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        Some(envelope::imitate_prompt(prompt, PROMPT)?.to_string())
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let mut payload = envelope::imitate(&result.event, AFTER_TOOL, &DIALECT)?;
        payload["tool_response"] = result.output.as_str().into();
        Some(payload.to_string())
    }

    fn warns_before_call(&self) -> bool {
        true
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_nested(answer)
    }
}

fn fill(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    envelope::fill(event, fields, &DIALECT)?;
    // A patch in a here-document comes first as a command, then again as a patch.
    if let Some(parent) = fields.optional(&["parent_tool_use_id"])? {
        event.call.id = Some(parent);
    }
    Ok(())
}

/// A command's response is its bare output, however it ended. A patch's starts with an exit code.
fn has_failed(ending: &Ending) -> Option<bool> {
    let code = ending.output.strip_prefix("Exit code: ").filter(|_| !ending.is_shell);
    ending.response["isError"].as_bool().or(code.map(|code| !code.starts_with('0')))
}
