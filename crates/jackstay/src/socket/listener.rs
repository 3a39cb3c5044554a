//! The socket's file: private from the start, and never taken from a server that is alive.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};

use crate::error::Error;

pub const ELSEWHERE: &str = "give --socket a short path, in a folder that you can write to";

/// For the folder's lock, which another server holds only while it binds.
const PATIENCE: Duration = Duration::from_secs(5);

/// It removes its file when it is dropped.
pub struct Listener {
    pub socket: UnixListener,
    path: PathBuf,
    identity: (u64, u64),
}

impl Listener {
    /// The process must have no other thread yet, since this changes the umask for a moment.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let name = path.display();
        let unusable =
            |error| Error::bad_input(format!("cannot listen at `{name}`: {error}"), ELSEWHERE);
        // Or else one server could find another's socket bound but not yet listening.
        let _lock = lock(path.parent().unwrap_or(path)).map_err(unusable)?;
        match path.symlink_metadata() {
            Ok(found) if !found.file_type().is_socket() => {
                let cause = format!("`{name}` exists, and is no socket");
                return Err(Error::bad_input(cause, "move it away, or give --socket another path"));
            }
            Ok(_) if is_alive(path).map_err(unusable)? => {
                let cause = format!("a server already listens at `{name}`");
                return Err(Error::bad_input(
                    cause,
                    "connect to it, or give --socket another path",
                ));
            }
            Ok(_) => fs::remove_file(path).map_err(unusable)?,
            Err(_) => {}
        }
        Self::bind(path).map_err(unusable)
    }

    fn bind(path: &Path) -> io::Result<Self> {
        let usual = rustix::process::umask(Mode::from_raw_mode(0o177));
        let socket = UnixListener::bind(path);
        rustix::process::umask(usual);
        let listener = Self { socket: socket?, path: path.to_owned(), identity: identity(path)? };
        listener.socket.set_nonblocking(true)?;
        Ok(listener)
    }
}

impl Drop for Listener {
    /// The socket still listens here, so no server that is starting can take it for dead.
    fn drop(&mut self) {
        if identity(&self.path).is_ok_and(|found| found == self.identity) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn identity(path: &Path) -> io::Result<(u64, u64)> {
    path.symlink_metadata().map(|found| (found.dev(), found.ino()))
}

fn lock(folder: &Path) -> io::Result<File> {
    let (folder, started) = (File::open(folder)?, Instant::now());
    loop {
        match folder.try_lock() {
            Ok(()) => return Ok(folder),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(_) if started.elapsed() > PATIENCE => {
                return Err(io::Error::new(ErrorKind::TimedOut, "its folder stays locked"));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

/// It does not wait, since a server that is suspended accepts nobody.
fn is_alive(path: &Path) -> io::Result<bool> {
    let probe = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
    rustix::io::ioctl_fionbio(&probe, true)?;
    match rustix::net::connect(&probe, &SocketAddrUnix::new(path)?) {
        Ok(()) | Err(Errno::AGAIN | Errno::INPROGRESS) => Ok(true),
        Err(Errno::CONNREFUSED) => Ok(false),
        Err(error) => Err(error.into()),
    }
}
