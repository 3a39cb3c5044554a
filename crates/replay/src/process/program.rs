//! Starts a program, serves it a world, and sees that it ends.

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use jackstay_model::REPLAY_VARIABLE;
use jackstay_worktree::Environment;

use super::bridge::Bridge;
use super::child::{Brood, Child};
use super::lines::{Connection, FromAgent, Heard, ToAgent, VERSION};
use crate::{Agent, AgentError, Cassette, Limits, Outcome, Player, World};

/// The shell's exit codes for a program that it cannot find or start.
const NOT_STARTED: [i32; 2] = [126, 127];

const INSTALL: &str = "check that it is installed and on the PATH";

/// A variable cannot be much longer.
const LONGEST_TASK_VARIABLE: usize = 100_000;

/// Such an agent has shown nothing, and would keep every `never`.
const NEVER_CONNECTED: &str = "it never connected to the MCP server in $JACKSTAY_MCP_CONFIG";

pub struct Launch {
    pub name: String,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    pub env: Environment,
    pub transport: Transport,
}

pub enum Transport {
    /// The program speaks the line protocol on its standard input and output.
    Lines,
    /// It starts this command as an MCP server. Given one more argument, the path of a socket, the
    /// command speaks the line protocol there for it.
    Bridge(Vec<String>),
}

pub struct ProgramAgent {
    launch: Launch,
    /// Those that wait for another run.
    idle: Mutex<Vec<Worker>>,
    brood: Brood,
}

struct Worker {
    connection: Option<Connection>,
    bridge: Option<Bridge>,
    child: Child,
}

impl ProgramAgent {
    pub fn new(launch: Launch) -> Self {
        Self { launch, idle: Mutex::default(), brood: Brood::new() }
    }

    fn start(&self, world: &dyn World) -> io::Result<Worker> {
        let Launch { program, arguments, folder, env, transport, .. } = &self.launch;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).env_clear().envs(env.iter());
        let task = world.task().replace('\0', "");
        command.env("JACKSTAY_TASK", &task[..task.floor_char_boundary(LONGEST_TASK_VARIABLE)]);
        command.envs(world.is_frozen().then_some((REPLAY_VARIABLE, "1")));
        let Transport::Bridge(server) = transport else {
            let (ours, theirs) = UnixStream::pair()?;
            command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
            let connection = Some(Connection::new(ours)?);
            return Ok(Worker { connection, bridge: None, child: self.brood.start(&mut command)? });
        };
        let bridge = Bridge::open(server, &mut command)?;
        let child = self.brood.start(command.stdin(Stdio::null()).stdout(Stdio::null()))?;
        Ok(Worker { connection: None, bridge: Some(bridge), child })
    }

    fn unusable(&self, cause: impl ToString, fix: &str) -> AgentError {
        let cause = jackstay_secrets::redact(&cause.to_string()).into_owned();
        AgentError::Unusable { agent: self.launch.name.clone(), cause, fix: fix.to_owned() }
    }

    fn ending(
        &self,
        status: ExitStatus,
        child: &mut Child,
        has_spoken: bool,
    ) -> Result<Outcome, AgentError> {
        if status.success() {
            child.has_ended_well = true;
            return Ok(Outcome::Ok);
        }
        let complaint = child.complaint();
        if !has_spoken && status.code().is_some_and(|code| NOT_STARTED.contains(&code)) {
            return Err(self.unusable(complaint, "check that the command runs in this folder"));
        }
        Ok(crashed(format!("{status}{}{complaint}", if complaint.is_empty() { "" } else { ": " })))
    }
}

fn crashed(cause: String) -> Outcome {
    Outcome::Crashed(jackstay_secrets::redact(&cause).into_owned())
}

fn greet(connection: &mut Connection, world: &dyn World) {
    let (task, tools) = (world.task().to_owned(), world.tools());
    connection.send(&ToAgent::Start {
        version: VERSION,
        task,
        tools,
        parameters: world.parameters(),
        capture: world.only_listens(),
    });
}

impl Worker {
    fn listen(&mut self, world: &dyn World) -> Heard {
        if let Some(bridge) = &mut self.bridge {
            return bridge.listen(world);
        }
        match self.connection.as_mut().map(Connection::listen) {
            Some(Heard::End) | None => {
                self.connection = None;
                std::thread::sleep(Duration::from_micros(300));
                Heard::End
            }
            Some(heard) => heard,
        }
    }
}

impl Agent for ProgramAgent {
    fn name(&self) -> &str {
        &self.launch.name
    }

    /// It is started with its input closed, so it ends where it would wait for `start`.
    fn check(&self, limits: &Limits) -> Result<(), AgentError> {
        let (cassette, started) = (Cassette::default(), Instant::now());
        let world = Player::new(&cassette, limits);
        let mut worker = self.start(&world).map_err(|it| self.unusable(it, INSTALL))?;
        worker.connection.iter().for_each(|it| _ = it.socket().shutdown(Shutdown::Write));
        let ending = loop {
            if limits.is_interrupted() {
                return Err(AgentError::Interrupted);
            } else if started.elapsed() > limits.time {
                break Outcome::TimedOut;
            }
            let status = worker.child.status();
            match (worker.listen(&world), status) {
                (Heard::Message(FromAgent::Unusable { cause, fix }), _) => {
                    return Err(self.unusable(cause, &fix));
                }
                (_, Some(status)) => break self.ending(status, &mut worker.child, false)?,
                _ => {}
            }
        };
        let cause = format!("while it was loaded, it {ending}");
        ending.is_orderly().then_some(()).ok_or_else(|| self.unusable(cause, "mend its imports"))
    }

    fn run(&self, world: &mut dyn World, limits: &Limits) -> Result<Outcome, AgentError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop().and_then(|mut it| it.child.status().is_none().then_some(it));
        let mut worker = waiting
            .map_or_else(|| self.start(world), Ok)
            .map_err(|it| self.unusable(it, INSTALL))?;
        worker.child.has_ended_well = false;
        worker.connection.iter_mut().for_each(|connection| greet(connection, world));
        let (started, mut steps, mut exit) = (Instant::now(), 0, None::<(ExitStatus, Instant)>);
        loop {
            if limits.is_interrupted() {
                return Err(AgentError::Interrupted);
            } else if started.elapsed() > limits.time {
                return Ok(Outcome::TimedOut);
            }
            match worker.listen(world) {
                Heard::Message(FromAgent::Call { .. } | FromAgent::Called(_))
                    if steps == limits.steps =>
                {
                    return Ok(Outcome::TooManySteps);
                }
                Heard::Message(FromAgent::Call { tool, args }) => match world.call(&tool, args) {
                    Ok(reply) => {
                        steps += 1;
                        let asker = worker.bridge.as_mut().and_then(Bridge::last_heard);
                        if let Some(connection) = asker.or(worker.connection.as_mut()) {
                            connection.send(&ToAgent::Result(reply));
                        }
                    }
                    Err(outcome) => return Ok(outcome),
                },
                Heard::Message(FromAgent::Called(_)) if !world.only_listens() => {
                    return Ok(crashed("it used a real tool in a replay".to_owned()));
                }
                Heard::Message(FromAgent::Called(exchange)) => {
                    steps += 1;
                    world.note(exchange);
                }
                Heard::Message(FromAgent::Task { task }) => world.set_task(&task),
                Heard::Message(FromAgent::Finish { ok, crash, more }) => {
                    worker.child.has_ended_well = crash.is_none();
                    idle().extend(more.then_some(worker));
                    return Ok(
                        crash.map_or(if ok { Outcome::Ok } else { Outcome::Failed }, crashed)
                    );
                }
                Heard::Message(FromAgent::Unusable { cause, fix }) => {
                    return Err(self.unusable(cause, &fix));
                }
                Heard::Nonsense(cause) => return Ok(crashed(cause)),
                quiet @ (Heard::Nothing | Heard::End) => {
                    exit = exit.or_else(|| Some((worker.child.status()?, Instant::now())));
                    // A child of its own may hold the connection open, with lines still to be read.
                    let is_over = |(_, at): &(_, Instant)| {
                        matches!(quiet, Heard::End) || at.elapsed() > 2 * super::lines::PATIENCE
                    };
                    if let Some((status, _)) = exit.filter(is_over) {
                        if status.success() && worker.bridge.is_some_and(|it| !it.was_used) {
                            return Ok(crashed(NEVER_CONNECTED.to_owned()));
                        }
                        return self.ending(status, &mut worker.child, steps > 0);
                    }
                }
            }
        }
    }
}
