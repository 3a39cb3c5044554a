//! OpenCode, through our plugin, which has no way to ask.

use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};

use crate::answer::{self, Reply, Stop};
use crate::channel::{ToModel, ToUser};
use crate::envelope::{self, Caller};
use crate::moment::{Events, OURS};
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables};

pub const OPENCODE_PLUGIN: &str = include_str!("../glue/opencode.js");

pub(crate) const NAME: &str = "opencode";
const BEFORE_TOOL: &str = "tool.execute.before";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &["chat.message"],
    result: &["tool.execute.after"],
    start: &["session.created"],
    end: &["session.idle"],
};

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        files: Some(["read", "write", "edit"]),
        search: Some(["grep", "glob"]),
        fetch: Some(["webfetch", "url"]),
        file_arguments: ["filePath", "content", "oldString", "newString"],
        ..Dialect::PLAIN.names
    },
    workdir: &["workdir"],
    search: SearchArguments { glob: &["include"], ..Dialect::PLAIN.search },
    mcp: ("", "_"),
    ..Dialect::PLAIN
};

const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: None,
    events: &[BEFORE_TOOL],
    fill: |event, fields| envelope::fill(event, fields, &DIALECT),
    keeps_id: true,
    has_failed: |ending| ending.lacks_success(),
    // A plugin hears of an error only once the model has been given it.
    to_model: |occasion| if occasion.is_error { ToModel::Later } else { ToModel::FLAT },
    sends_back: ToModel::FLAT,
    to_user: ToUser::SystemMessage,
};

pub(crate) struct OpenCode;

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        let mut request = CALLER.decode(event, payload, env);
        if let Request::Prompt(prompt, _) = &mut request
            && let Some(typed) = unquoted(&prompt.text)
        {
            prompt.text = typed;
        }
        request
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::never_asking(ruling).answer(CALLER.to_user, Stop::flat)
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(envelope::imitate(event, BEFORE_TOOL, &DIALECT)?.to_string())
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        Some(envelope::imitate_prompt(prompt, OURS.prompt[0])?.to_string())
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        envelope::imitate_glue_result(result, &DIALECT)
    }

    fn delivers_once(&self) -> bool {
        true
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_flat(answer)
    }
}

/// `opencode run` puts an argument that has a space in quotes, and escapes those inside it.
fn unquoted(prompt: &str) -> Option<String> {
    let inner = prompt.strip_prefix('"')?.strip_suffix('"')?;
    let is_one_argument = inner.contains(' ') && !inner.replace("\\\"", "").contains('"');
    is_one_argument.then(|| inner.replace("\\\"", "\""))
}
