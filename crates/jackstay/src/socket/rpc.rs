//! JSON-RPC 2.0, with one message on each line.
//!
//! No message is decoded into a tree, so a line costs little more memory than its bytes, and an id
//! comes back as it was written.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::value::RawValue;

use super::fault::{Fault, INVALID_REQUEST, PARSE_ERROR};
use crate::error::Error;

const LINE_BYTES: usize = 8 << 20;
const LARGEST_BATCH: usize = 1000;

pub type Members<'a> = BTreeMap<String, &'a RawValue>;

/// From a method's name and params to the JSON of its result.
type Handler<'a> = &'a dyn Fn(&str, &Members) -> Result<String, Fault>;

struct Reply<'a> {
    id: &'a RawValue,
    outcome: Result<String, Fault>,
}

impl Reply<'_> {
    fn write(&self, to: &mut impl Write) -> io::Result<()> {
        write!(to, r#"{{"jsonrpc":"2.0","id":{},"#, self.id)?;
        match &self.outcome {
            Ok(result) => write!(to, r#""result":{result}}}"#),
            Err(fault) => write!(to, r#""error":{}}}"#, serde_json::to_string(fault)?),
        }
    }

    fn send(&self, mut to: impl Write) -> io::Result<()> {
        self.write(&mut to)?;
        writeln!(to)?;
        to.flush()
    }
}

/// For trouble that belongs to no one request.
pub fn refuse(to: impl Write, fault: Fault) -> io::Result<()> {
    Reply { id: RawValue::NULL, outcome: Err(fault) }.send(BufWriter::new(to))
}

/// Answers each line in turn, until the input ends.
pub fn converse(from: impl Read, to: impl Write, handler: Handler) -> io::Result<()> {
    let (mut from, mut to) = (BufReader::new(from), BufWriter::new(to));
    loop {
        let mut line = Vec::new();
        if from.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        } else if line.len() > LINE_BYTES && !line.ends_with(b"\n") {
            drop(line);
            refuse(&mut to, invalid(format!("the line is over {} MiB", LINE_BYTES >> 20)))?;
            from.skip_until(b'\n')?;
            continue;
        }
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<&RawValue>(line) {
            _ if line.is_empty() => {}
            Ok(batch) if batch.get().starts_with('[') => answer_batch(batch, &mut to, handler)?,
            Ok(request) => answer(request, handler).iter().try_for_each(|it| it.send(&mut to))?,
            Err(error) => {
                let (message, hint) =
                    (format!("the line is not JSON: {error}"), "send one request a line, in UTF-8");
                refuse(&mut to, Fault::new(PARSE_ERROR, message, hint))?;
            }
        }
    }
}

fn invalid(message: impl Display) -> Fault {
    let hint = r#"a request is {"jsonrpc": "2.0", "id": 1, "method": "status", "params": {}}"#;
    Fault::new(INVALID_REQUEST, message, hint)
}

fn answer_batch(batch: &RawValue, to: &mut impl Write, handler: Handler) -> io::Result<()> {
    let requests: Vec<&RawValue> = serde_json::from_str(batch.get()).unwrap_or_default();
    if !(1..=LARGEST_BATCH).contains(&requests.len()) {
        return refuse(to, invalid(format!("a batch has from 1 to {LARGEST_BATCH} requests")));
    }
    let mut is_begun = false;
    for reply in requests.into_iter().filter_map(|request| answer(request, handler)) {
        to.write_all(if std::mem::replace(&mut is_begun, true) { b"," } else { b"[" })?;
        reply.write(to)?;
    }
    if is_begun {
        to.write_all(b"]\n")?;
    }
    to.flush()
}

/// None for a notification.
fn answer<'a>(request: &'a RawValue, handler: Handler) -> Option<Reply<'a>> {
    let reject = |id: Option<&'a RawValue>, message| {
        Some(Reply { id: id.unwrap_or(RawValue::NULL), outcome: Err(invalid(message)) })
    };
    let Ok(members) = serde_json::from_str::<Members>(request.get()) else {
        return reject(None, "a request is an object");
    };
    let text = |name: &str| serde_json::from_str::<String>(members.get(name)?.get()).ok();
    let id = members.get("id").copied();
    let params = members.get("params").map(|it| it.get()).filter(|it| *it != "null");
    if id.is_some_and(|id| id.get().starts_with(['{', '[', 't', 'f'])) {
        return reject(None, "`id` has to be a string, a number or null");
    } else if text("jsonrpc").as_deref() != Some("2.0") {
        return reject(id, "`jsonrpc` has to be \"2.0\"");
    } else if params.is_some_and(|it| !it.starts_with(['{', '['])) {
        return reject(id, "`params` has to be an object");
    }
    let Some(method) = text("method") else { return reject(id, "`method` has to be a string") };
    let outcome = by_name(params).and_then(|params| {
        catch_unwind(AssertUnwindSafe(|| handler(&method, &params))).unwrap_or_else(|_| {
            Err(Error::internal("a bug in Jackstay struck; the server's stderr says where").into())
        })
    });
    Some(Reply { id: id?, outcome })
}

/// Many libraries send an empty list for no params.
fn by_name(params: Option<&str>) -> Result<Members<'_>, Fault> {
    let params = params.filter(|it| serde_json::from_str::<[(); 0]>(it).is_err());
    serde_json::from_str(params.unwrap_or("{}"))
        .map_err(|_| Fault::params("params are given by name, in an object"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_and_the_next_call_is_answered() {
        let call = |method| format!("{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"{method}\"}}\n");
        let (input, mut output) = (call("bad") + &call("good"), Vec::new());
        let handler: Handler = &|method, _| match method {
            "good" => Ok("true".to_owned()),
            _ => panic!("the contents of a file"),
        };
        converse(input.as_bytes(), &mut output, handler).unwrap();
        let output = String::from_utf8(output).unwrap();
        let (first, second) = output.split_once('\n').unwrap();
        assert!(first.contains(r#""id":1,"error":{"code":1,"#) && !first.contains("contents"));
        assert_eq!(second, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":true}\n");
    }
}
