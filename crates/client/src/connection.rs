//! One request, and the reply that has to be its own.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::{Fault, RemoteError};

#[derive(Debug)]
pub(crate) struct Connection {
    stream: BufReader<UnixStream>,
    last_id: u64,
}

impl Connection {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { stream: BufReader::new(UnixStream::connect(path)?), last_id: 0 })
    }

    pub fn exchange(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, RemoteError>, Fault> {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        match self.stream.get_mut().write_all((request.to_string() + "\n").as_bytes()) {
            // A server that has closed the connection may have said why.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(Fault::Io(error)),
            _ => {}
        }
        let mut line = Vec::new();
        self.stream.read_until(b'\n', &mut line).map_err(Fault::Io)?;
        if !line.ends_with(b"\n") {
            return Err(Fault::Truncated);
        }
        read_reply(str::from_utf8(&line).map_err(|_| Fault::NotUtf8)?, self.last_id)
    }
}

fn read_reply(line: &str, expected: u64) -> Result<Result<Value, RemoteError>, Fault> {
    let mut reply: Map<String, Value> = serde_json::from_str(line).map_err(Fault::NotJson)?;
    if reply.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return Err(Fault::NotJsonRpc);
    }
    let outcome = match (reply.remove("result"), reply.remove("error")) {
        (Some(result), None) => Ok(result),
        (None, Some(error)) => Err(serde_json::from_value(error).map_err(|_| Fault::NotJsonRpc)?),
        _ => return Err(Fault::NotOneOutcome),
    };
    match (reply.remove("id").unwrap_or_default(), outcome) {
        (id, outcome) if id == expected => Ok(outcome),
        (Value::Null, Err(error)) => Err(Fault::Rejected(error)),
        (found, _) => Err(Fault::ForeignId { expected, found: found.to_string() }),
    }
}
