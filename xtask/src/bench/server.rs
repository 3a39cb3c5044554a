//! The socket and the MCP server, which both take lines of JSON-RPC.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::fixtures::Place;

/// It is ended when dropped.
pub struct Server {
    process: Child,
    requests: Box<dyn Write>,
    answers: BufReader<Box<dyn Read>>,
}

impl Server {
    pub fn socket(place: &Place) -> Result<Self> {
        let mut serve = place.jackstay();
        let mut process =
            serve.arg("serve").env("JACKSTAY_HINTS", "0").stdout(Stdio::piped()).spawn()?;
        let mut said = String::new();
        BufReader::new(process.stdout.as_mut().context("no output")?).read_line(&mut said)?;
        let path =
            said.trim_end().strip_prefix("listening\t").context("the server did not start")?;
        let stream = UnixStream::connect(path)?;
        let requests = Box::new(stream.try_clone()?);
        Ok(Self { process, requests, answers: BufReader::new(Box::new(stream)) })
    }

    /// Returns once it has given its first answer.
    pub fn mcp(command: &mut Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        let mut server =
            Self { process, requests: Box::new(input), answers: BufReader::new(Box::new(output)) };
        let client = json!({ "name": "bench", "version": "1" });
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.call("initialize", &params.to_string())?;
        writeln!(server.requests, r#"{{"jsonrpc":"2.0","method":"notifications/initialized"}}"#)?;
        Ok(server)
    }

    pub fn call(&mut self, method: &str, params: &str) -> Result<Duration> {
        Ok(self.ask(method, params)?.0)
    }

    /// The method for a command's first two words, or else for its first.
    pub fn method_of(&mut self, words: &str) -> Result<String> {
        let document = self.ask("rpc.discover", "{}")?.1;
        let methods = document["methods"].as_array().context("no methods are listed")?;
        let joined =
            |count| Vec::from_iter(words.split(' ').take(count)).join(".").replace("--", "");
        let is_listed = |name: &String| methods.iter().any(|it| it["name"] == *name);
        [2, 1].map(joined).into_iter().find(is_listed).context("there is no such method")
    }

    fn ask(&mut self, method: &str, params: &str) -> Result<(Duration, Value)> {
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        let (request, mut line, started) = (request + "\n", String::new(), Instant::now());
        self.requests.write_all(request.as_bytes())?;
        self.answers.read_line(&mut line)?;
        let time = started.elapsed();
        let result = serde_json::from_str::<Value>(&line)?["result"].take();
        ensure!(!result.is_null() && result["isError"] != true, "the server said {line}");
        Ok((time, result))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
