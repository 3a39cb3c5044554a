//! From a method and its params to the command's result.

use std::sync::{Arc, Mutex, PoisonError};

use clap::{CommandFactory, FromArgMatches};
use jackstay_engine::{Environment, objection_to};
use schemars::JsonSchema;
use serde::Serialize;

use super::client::{Client, Presence};
use super::fault::{Fault, METHOD_NOT_FOUND};
use super::methods::{Method, methods};
use super::params::{Param, command_line};
use super::rpc::Members;
use super::{WIRE_VERSION, document};
use crate::cli::Cli;
use crate::commands::{current_dir, site};
use crate::error::Error;
use crate::terminal::Terminal;

pub const PONG: &str = "pong";

/// What a client asks first.
#[derive(Serialize, JsonSchema)]
pub struct Handshake {
    /// The wire's version. A client that knows another major version goes no further.
    wire: &'static str,
    /// The program's version.
    jackstay: &'static str,
    /// The worktree that is served.
    project: String,
}

/// A method, with what clap knows of its command.
pub struct Offer {
    pub method: Method,
    pub summary: String,
    pub params: Vec<Param>,
}

pub struct Service {
    env: Environment,
    offers: Vec<Offer>,
    parser: Mutex<clap::Command>,
}

impl Service {
    pub fn new(env: Environment) -> Self {
        let mut parser = Cli::command();
        parser.build();
        let offer = |method: Method| {
            let command =
                method.words().fold(&parser, |it, word| it.find_subcommand(word).unwrap_or(it));
            let about = command.get_about().map(ToString::to_string);
            let summary = method.summary.map(str::to_owned).or(about).unwrap_or_default();
            Offer { summary, params: Param::all_of(&method, command), method }
        };
        Self { env, offers: methods().into_iter().map(offer).collect(), parser: parser.into() }
    }

    pub(super) fn call(
        &self,
        name: &str,
        given: &Members,
        presence: &Arc<Presence>,
    ) -> Result<String, Fault> {
        let json = match name {
            "ping" => serde_json::to_string(PONG),
            "version" => serde_json::to_string(&Handshake {
                wire: WIRE_VERSION,
                jackstay: env!("CARGO_PKG_VERSION"),
                project: site(&self.env)?.project().to_string_lossy().into_owned(),
            }),
            "rpc.discover" => serde_json::to_string(&document::describe(&self.offers)),
            _ => return self.run(self.offer(name)?, given, presence),
        };
        refuse_unknown(given, |_| false)?;
        Ok(json.map_err(Error::internal)?)
    }

    fn offer(&self, name: &str) -> Result<&Offer, Fault> {
        self.offers.iter().find(|it| it.method.name == name).ok_or_else(|| {
            let hint = "`rpc.discover` lists them; what only a person may do is not among them";
            Fault::new(METHOD_NOT_FOUND, format!("there is no method `{name}`"), hint)
        })
    }

    fn run(
        &self,
        offer: &Offer,
        given: &Members,
        presence: &Arc<Presence>,
    ) -> Result<String, Fault> {
        let Offer { method, params, .. } = offer;
        let input = method.input.as_ref().map(|it| it.name);
        refuse_unknown(given, |name| {
            input == Some(name) || params.iter().any(|it| it.name == name)
        })?;
        let text_of = |name| {
            let text = given.get(name).map(|it| it.get().to_owned());
            text.ok_or_else(|| Fault::params(format!("`{name}` is missing")))
        };
        let client = Client::new(input.map(text_of).transpose()?, presence.clone());

        let mut words = Vec::from_iter(["jackstay"].into_iter().chain(method.words()));
        let rest = command_line(params, given)?;
        words.extend(rest.iter().map(String::as_str));
        let cli = self.parse(&words)?;
        let line = shlex::try_join(words).map_err(|_| Fault::params("a string holds a NUL"))?;
        if let Some(objection) = objection_to(line, &self.env, &current_dir()?) {
            return Err(Error::from(objection).into());
        }

        // The exit code adds nothing: a finding is in the result.
        let terminal = Terminal::for_client(client, &self.env);
        cli.run(&terminal, &self.env)?;
        let result = terminal.client().and_then(Client::result).map(str::to_owned);
        Ok(result.ok_or_else(|| Error::internal("the command gave no result"))?)
    }

    fn parse(&self, words: &[&str]) -> Result<Cli, Fault> {
        let mut parser = self.parser.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = parser.try_get_matches_from_mut(words);
        matches.and_then(|mut it| Cli::from_arg_matches_mut(&mut it)).map_err(|error| {
            // The paragraphs after the first are about the command line.
            let text = error.to_string();
            let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            Fault::params(Vec::from_iter(cause.split_whitespace()).join(" "))
        })
    }
}

fn refuse_unknown(given: &Members, is_known: impl Fn(&str) -> bool) -> Result<(), Fault> {
    match given.keys().find(|name| !is_known(name)) {
        Some(name) => Err(Fault::params(format!("there is no param `{name}`"))),
        None => Ok(()),
    }
}
