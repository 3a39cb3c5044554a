//! Pi, through our extension, which has a dialog of its own.

use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};
use serde::Deserialize;

use crate::answer::{self, Reply};
use crate::channel::{ToModel, ToUser};
use crate::envelope::{self, Caller, Delivery};
use crate::message::{guidance, question};
use crate::moment::{Events, OURS};
use crate::payload::Fields;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables};

pub const PI_EXTENSION: &str = include_str!("../glue/pi.ts");

pub(crate) const NAME: &str = "pi";
const BEFORE_TOOL: &str = "tool_call";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &["before_agent_start"],
    result: &["tool_result"],
    start: &["session_start", "session_compact"],
    end: &["agent_settled"],
};

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        power_shell: Some("powershell"),
        files: Some(["read", "write", "edit"]),
        search: Some(["grep", "find"]),
        file_arguments: ["path", "content", "oldText", "newText"],
        ..Dialect::PLAIN.names
    },
    search: SearchArguments {
        ignore_case: &["ignoreCase"],
        fixed_string: &["literal"],
        ..Dialect::PLAIN.search
    },
    mends_paths: true,
    ..Dialect::PLAIN
};

const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: None,
    events: &[BEFORE_TOOL],
    fill: |event, fields| {
        event.traits.can_ask = fields.flag(&["has_ui"], false)?.unwrap_or(false);
        envelope::fill(event, fields, &DIALECT)
    },
    keeps_id: true,
    has_failed: |ending| ending.lacks_success(),
    to_model: |_| ToModel::FLAT,
    sends_back: ToModel::FLAT,
    to_user: ToUser::SystemMessage,
};

pub(crate) struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        Delivery::open(event, payload, |delivery| match delivery {
            Delivery { witnessed: None, fields: Ok(fields) } if fields.has(&["choice"]) => {
                decision(fields).unwrap_or_else(|cause| {
                    CALLER.read(Delivery { witnessed: None, fields: Err(cause) }, env)
                })
            }
            delivery => CALLER.read(delivery, env),
        })
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::asking(ruling).answer(CALLER.to_user, |stop| {
            let asks = stop.asks;
            let mut answer = stop.flat();
            answer["guidance"] = guidance(ruling).into();
            if asks {
                answer["question"] = question(ruling).into();
                answer["code"] = ruling.code.clone().into();
            }
            answer
        })
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        let mut payload = envelope::imitate(event, BEFORE_TOOL, &DIALECT)?;
        payload["has_ui"] = event.traits.can_ask.into();
        Some(payload.to_string())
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

fn decision(mut fields: Fields) -> Result<Request, String> {
    let choice = Deserialize::deserialize(fields.value(&["choice"])?.unwrap_or_default())
        .map_err(|error| format!("`choice` does not decode ({error})"))?;
    Ok(Request::Decision { code: fields.required(&["code"])?, choice })
}
