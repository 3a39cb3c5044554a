//! A running server, and a connection that speaks raw JSON to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::user::User;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "it never came about");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Server {
    pub process: Child,
    pub socket: PathBuf,
}

impl Server {
    pub fn start(user: &User) -> Self {
        Self::spawn(&mut user.jackstay(&["serve"])).unwrap()
    }

    /// None if it ends without listening. Its stdin stays open, so a call that read it would hang.
    pub fn spawn(serve: &mut Command) -> Option<Self> {
        let serve = serve.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = Self { process: serve.spawn().unwrap(), socket: PathBuf::new() };
        let line = BufReader::new(server.process.stdout.as_mut().unwrap()).lines().next()?;
        let listening: Value = serde_json::from_str(&line.unwrap()).unwrap();
        server.socket = listening["socket"].as_str().unwrap().into();
        Some(server)
    }

    pub fn connect(&self) -> Connection {
        let stream = UnixStream::connect(&self.socket).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(BufReader::new(stream))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub struct Connection(pub BufReader<UnixStream>);

impl Connection {
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn line(&mut self) -> String {
        self.0.by_ref().lines().next().unwrap().unwrap()
    }

    pub fn reply(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) {
        self.send(
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
        );
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        let reply = self.reply();
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    /// The code and the message.
    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> String {
        self.request(method, params);
        let reply = self.reply();
        let message = reply["error"]["message"].as_str();
        format!("{} {}", reply["error"]["code"], message.unwrap_or_else(|| panic!("{reply}")))
    }
}
