//! A thread for each connection, and one that waits for new ones, for those that leave, and for
//! the signal to end.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

use super::call::Service;
use super::client::Presence;
use super::fault::{BUSY, Fault};
use super::listener::Listener;
use super::rpc;

const MOST_CONNECTIONS: usize = 64;

/// As much as the main thread has, on which the commands otherwise run.
const STACK_BYTES: usize = 8 << 20;

/// How long the calls that are running get to end, once we are told to.
const LAST_CALLS: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(10);

struct Connection {
    /// None once either side has closed it.
    stream: Option<Arc<UnixStream>>,
    presence: Arc<Presence>,
    thread: JoinHandle<()>,
}

impl Connection {
    fn start(stream: Arc<UnixStream>, service: Arc<Service>) -> io::Result<Self> {
        // Some systems hand on the listener's mode.
        stream.set_nonblocking(false)?;
        let presence = Arc::<Presence>::default();
        let (own, own_presence) = (stream.clone(), presence.clone());
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            // An error here is a client that has left.
            let _ = rpc::converse(&*own, &*own, &|method, params| {
                service.call(method, params, &own_presence)
            });
            let _ = own.shutdown(Shutdown::Both);
        })?;
        Ok(Self { stream: Some(stream), presence, thread })
    }

    /// A call that is running can still reply.
    fn end(&mut self) {
        self.presence.end();
        self.stream.take().iter().for_each(|stream| _ = stream.shutdown(Shutdown::Read));
    }

    fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }
}

pub fn serve(listener: Listener, signals: &UnixStream, service: Service) -> io::Result<()> {
    let (service, mut connections) = (Arc::new(service), Vec::new());
    while wait(&listener, signals, &mut connections)? {
        connections.retain(Connection::is_running);
        let stream = match listener.socket.accept() {
            Ok((stream, _)) => Arc::new(stream),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
            // Such as too many open files, which passes.
            Err(_) => {
                thread::sleep(GLANCE);
                continue;
            }
        };
        let started = match connections.len() {
            ..MOST_CONNECTIONS => Connection::start(stream.clone(), service.clone()),
            open => Err(io::Error::other(format!("{open} are open"))),
        };
        match started {
            Ok(connection) => connections.push(connection),
            Err(cause) => {
                let message = format!("the server takes no more connections: {cause}");
                let _ = rpc::refuse(&*stream, Fault::new(BUSY, message, "close one, then connect"));
            }
        }
    }
    drop(listener);
    connections.iter_mut().for_each(Connection::end);
    let started = Instant::now();
    while connections.iter().any(Connection::is_running) && started.elapsed() < LAST_CALLS {
        thread::sleep(GLANCE);
    }
    Ok(())
}

/// Until something happens; false if that is the signal. A client that has only shut its sending
/// half has not left: it waits for its replies.
fn wait(
    listener: &Listener,
    signals: &UnixStream,
    connections: &mut [Connection],
) -> io::Result<bool> {
    let streams = connections.iter().filter_map(|it| it.stream.as_deref());
    let mut watched =
        vec![PollFd::new(signals, PollFlags::IN), PollFd::new(&listener.socket, PollFlags::IN)];
    watched.extend(streams.map(|stream| PollFd::new(stream, PollFlags::HUP)));
    retry_on_intr(|| poll(&mut watched, None))?;
    let happened = Vec::from_iter(watched.iter().map(|it| !it.revents().is_empty()));
    let open = connections.iter_mut().filter(|it| it.stream.is_some());
    open.zip(&happened[2..]).filter(|(_, has_left)| **has_left).for_each(|(it, _)| it.end());
    Ok(!happened[0])
}
