//! A user with a home folder and one repository.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::fs::{Mode, OFlags};
use rustix::io::FdFlags;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::Winsize;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_jackstay");

/// A test runner's file. `jackstay test` builds in a folder below the one that holds them.
pub fn installed(name: &str) -> PathBuf {
    let mut places = Path::new(BINARY).ancestors().map(|it| it.join("runners").join(name));
    let found = places.find(|it| it.exists());
    assert!(found.is_some(), "`cargo xtask test` installs {name}");
    found.unwrap()
}

#[track_caller]
pub fn shows(output: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| output.contains(part)), "wanted {parts:?} in:\n{output}");
}

pub struct User {
    _root: TempDir,
    pub home: PathBuf,
    pub repo: PathBuf,
    pub temp: PathBuf,
}

impl User {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let [home, repo, temp] = ["home", "home/app", "temp"].map(|name| {
            fs::create_dir(root.path().join(name)).unwrap();
            root.path().join(name).canonicalize().unwrap()
        });
        let user = Self { _root: root, home, repo, temp };
        user.git(&["init"]);
        user.write(".gitignore", ".env\n*.local.json\n");
        user.commit("Start");
        user
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", subject]);
    }

    pub fn git(&self, arguments: &[&str]) {
        let mut git = self.program("git", arguments);
        assert!(
            git.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap().status.success()
        );
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.repo.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.repo.join(name)).unwrap()
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.repo).env_clear();
        command.env("HOME", &self.home).env("TMPDIR", &self.temp).env("PATH", "/usr/bin:/bin");
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn jackstay(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        self.piped(&mut self.jackstay(arguments), "")
    }

    /// Stdout, then stderr with `! ` before each line, then the exit code.
    pub fn piped(&self, command: &mut Command, input: &str) -> String {
        let mut stdin = tempfile::NamedTempFile::new().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        let output = command.stdin(stdin.reopen().unwrap()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let stderr: String = stderr.lines().flat_map(|line| ["! ", line, "\n"]).collect();
        self.tidy(&format!("{stdout}{stderr}exit {}", output.status.code().unwrap()))
    }

    /// The screen of a terminal on which `typed` is entered.
    pub fn on_terminal(&self, command: Command, typed: &str) -> String {
        self.on_terminal_of_width(0, command, typed)
    }

    /// A terminal of no columns is one that does not tell its width.
    pub fn on_terminal_of_width(&self, columns: u16, mut command: Command, typed: &str) -> String {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave =
            rustix::fs::open(pty::ptsname(&master, []).unwrap(), flags, Mode::empty()).unwrap();
        let size = Winsize { ws_row: 0, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        rustix::termios::tcsetwinsize(&slave, size).unwrap();
        let end = || Stdio::from(slave.try_clone().unwrap());
        let mut child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        drop((command, slave));

        let mut master = File::from(master);
        master.write_all(typed.as_bytes()).unwrap();
        let mut screen = Vec::new();
        // On Linux the end of a terminal's output is an error.
        let _ = master.read_to_end(&mut screen);
        child.wait().unwrap();
        self.tidy(&String::from_utf8(screen).unwrap().replace('\r', ""))
    }

    fn tidy(&self, text: &str) -> String {
        text.replace(self.home.to_str().unwrap(), "~")
    }
}
