//! Asks one question of the command line and of both clients, and compares the answers.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use jackstay_client::{Client, Method};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::project::Project;
use crate::server::Server;
use crate::shop::shop;
use crate::user::installed;

/// Puts the home folder back as it was. The folders that are spared are the server's own, and the
/// one by which the repository is known.
const RESTORE: &str = "\
    find ~ -mindepth 1 ! -path ~/app ! -path ~/app/.git -prune -exec rm -rf {} + && \
    cp -Rp ~/../saved/. ~";

pub struct Faces {
    pub shop: Project,
    pub server: Server,
    pub rust: Client,
    python: Child,
    /// The methods that have been compared.
    pub asked: BTreeSet<&'static str>,
    pub wrong: Vec<String>,
}

/// A method whose params and result can be turned to and from JSON.
pub trait Typed: Method<Result: Serialize + Debug> + DeserializeOwned {}
impl<M: Method<Result: Serialize + Debug> + DeserializeOwned> Typed for M {}

/// Drops the members with these names, at any depth.
fn leave_out(value: &mut Value, names: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| leave_out(it, names)),
        Value::Object(members) => {
            members.retain(|name, _| !names.contains(&name.as_str()));
            members.values_mut().for_each(|it| leave_out(it, names));
        }
        _ => {}
    }
}

impl Faces {
    pub fn new() -> Self {
        let shop = shop();
        assert_eq!(shop.user.shell("cp -Rp ~ ~/../saved"), "exit 0");
        let mut serve = shop.command("serve --socket");
        // A test of the shop fails there, which would read as a failure of ours.
        serve.stderr(Stdio::null());
        let server = Server::spawn(serve.arg(shop.user.temp.join("socket"))).unwrap();
        let (here, python) =
            (Path::new(env!("CARGO_MANIFEST_DIR")), installed("old-python/bin/python"));
        let mut python = shop.user.program(python.to_str().unwrap(), &["-B", "-S"]);
        python.arg(here.join("tests/socket/programs/relay.py")).arg(&server.socket);
        python.env("PYTHONPATH", here.join("../../python"));
        let python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let rust = Client::connect(&server.socket).unwrap();
        Self { shop, server, rust, python, asked: BTreeSet::new(), wrong: Vec::new() }
    }

    pub fn command_line(&self, line: &str, input: &str) -> Value {
        let file = self.shop.user.temp.join("input");
        fs::write(&file, input).unwrap();
        let mut command = self.shop.line(&format!("--json {line}"));
        let output = command.stdin(File::open(file).unwrap()).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{line}: {output:?}"))
    }

    pub fn python(&mut self, method: &str, params: &Value) -> Value {
        writeln!(self.python.stdin.as_mut().unwrap(), "{}", json!([method, params])).unwrap();
        let line = BufReader::new(self.python.stdout.as_mut().unwrap()).lines().next();
        serde_json::from_str(&line.unwrap().unwrap()).unwrap()
    }

    /// The typed result, written as JSON again.
    pub fn rust<M: Typed>(&mut self, params: &Value) -> Value {
        let typed: M = serde_json::from_value(params.clone()).unwrap();
        assert_eq!(&json!(typed), params, "the params of {}", M::NAME);
        let result = self.rust.call(&typed).unwrap_or_else(|it| panic!("{}: {it:?}", M::NAME));
        // That variant would take anything, and give it back unchanged.
        assert!(!format!("{result:?}").contains("Unrecognised("), "{result:?}");
        json!(result)
    }

    pub fn restore(&self) {
        assert_eq!(self.shop.user.shell(RESTORE), "exit 0");
    }

    /// For a method that changes nothing. The answers are equal to the last digit, and have `sign`.
    pub fn read<M: Typed>(&mut self, line: &str, params: Value, sign: &str) {
        self.compare::<M>(line, params, sign, &|_| (), &[]);
    }

    /// Each face starts from the same files. The members named in `varying` are not compared.
    pub fn write<M: Typed>(&mut self, line: &str, params: Value, sign: &str, varying: &[&str]) {
        self.compare::<M>(line, params, sign, &Self::restore, varying);
    }

    fn compare<M: Typed>(
        &mut self,
        line: &str,
        params: Value,
        sign: &str,
        before: &dyn Fn(&Self),
        varying: &[&str],
    ) {
        before(self);
        let mut expected = self.command_line(line, &params["edits"].to_string());
        if !expected.to_string().contains(sign) {
            self.wrong.push(format!("`{line}` lacks `{sign}`: {expected}"));
        }
        before(self);
        let mut rust = self.rust::<M>(&params);
        before(self);
        let mut python = self.python(M::NAME, &params);
        [&mut expected, &mut rust, &mut python].into_iter().for_each(|it| leave_out(it, varying));
        for (client, found) in [("Rust", rust), ("Python", python)] {
            if found != expected {
                self.wrong.push(format!("`{line}` prints {expected}\nbut {client} gives {found}"));
            }
        }
        self.asked.insert(M::NAME);
    }
}

impl Drop for Faces {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        let _ = self.python.wait();
    }
}
