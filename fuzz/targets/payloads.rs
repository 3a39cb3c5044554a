//! Any input to the hook of each host, and any text as a host's settings.

#![no_main]

use jackstay_hosts::{
    Answer, HOSTS, Host, Request, holds_our_hook, rejection, silencing_switches, switches_guard_off,
};

/// The words that may follow the host's name in `jackstay hook`.
const EVENTS: [Option<&str>; 3] = [None, Some("result"), Some("prompt")];

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let text = String::from_utf8_lossy(payload);
    for host in HOSTS {
        EVENTS.iter().for_each(|event| decode(*host, *event, payload));
        host.hear(&Answer { stdout: text.to_string(), ..Answer::default() });
    }
    holds_our_hook(&text);
    silencing_switches(&text);
    assert!(!switches_guard_off(Some(&text), Some(&text)), "no change switches the guard off");
});

fn decode(host: &dyn Host, event: Option<&str>, payload: &[u8]) {
    match host.decode(event, payload, &|_| None) {
        Request::Call(event) | Request::Unreadable { event, .. } => drop(host.imitate(&event)),
        Request::Prompt(prompt, _) => drop(host.imitate_prompt(&prompt)),
        Request::Result(result, _) => {
            rejection(&result.output);
            host.imitate_result(&result);
        }
        Request::NotAnObject => {
            let object = serde_json::from_slice::<serde_json::Map<_, _>>(payload);
            assert!(object.is_err(), "{} lets an object pass unread", host.name());
        }
        _ => {}
    }
}
