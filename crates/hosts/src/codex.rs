//! Codex. Its parser is strict: `ask`, an empty reason or an unknown key lets the call run.

use jackstay_model::{Event, HostTraits, Ruling};

use crate::answer::{self, Reply, Stop};
use crate::claude_code::BEFORE_TOOL;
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

    fn decode(&self, _: Option<&str>, payload: &[u8], env: Variables) -> Request {
        CALLER.decode(payload, env)
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::never_asking(ruling).in_json(Stop::nested)
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(envelope::imitate(event, BEFORE_TOOL, &DIALECT)?.to_string())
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
