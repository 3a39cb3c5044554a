//! The socket's file, from the server's start to its end.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;

use rustix::process::Signal;
use serde_json::json;

use crate::server::{Server, wait_until};
use crate::user::{BINARY, User, shows};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn answers(server: &Server) {
    assert_eq!(server.connect().result("ping", json!({})), "pong");
}

#[test]
fn each_worktree_has_a_private_socket_whatever_the_umask() {
    let user = User::new();
    user.git(&["worktree", "add", "../other"]);
    let script = ["-c", r#"umask 0; exec "$0" serve "$1""#, BINARY];
    let first = Server::spawn(&mut user.program("sh", &script)).unwrap();
    assert_eq!((mode(&first.socket), mode(first.socket.parent().unwrap())), (0o600, 0o700));
    let other = user.home.join("other");
    let second = Server::spawn(user.jackstay(&["serve"]).current_dir(&other)).unwrap();
    assert_ne!(first.socket, second.socket);
    assert_eq!(second.connect().result("version", json!({}))["project"], json!(other));
}

#[test]
fn a_state_folder_that_is_too_deep_gives_way_to_a_temp_folder() {
    let user = User::new();
    let state = user.home.join("deep/".repeat(30));
    let server = Server::spawn(user.jackstay(&["serve"]).env("JACKSTAY_STATE_DIR", state)).unwrap();
    assert!(server.socket.starts_with(&user.temp));
    assert_eq!(mode(server.socket.parent().unwrap()), 0o700);
    answers(&server);
    shows(&user.run(&["serve", "--socket", &"s".repeat(120)]), &["a short path", "exit 2"]);
    shows(&user.run(&["serve", "--socket", "no/folder"]), &["cannot listen", "exit 2"]);
}

#[test]
fn a_live_socket_is_left_and_a_dead_one_is_replaced() {
    let user = User::new();
    let mut first = Server::start(&user);
    first.signal(Signal::STOP);
    shows(&user.run(&["serve"]), &["a server already listens at `~/.local/state", "exit 2"]);
    first.signal(Signal::CONT);
    answers(&first);
    first.end(Signal::KILL);
    assert!(first.socket.exists());
    answers(&Server::start(&user));

    let _foreign = UnixListener::bind(user.repo.join("theirs")).unwrap();
    shows(&user.run(&["serve", "--socket", "theirs"]), &["already listens", "exit 2"]);
}

#[test]
fn of_servers_that_start_at_once_one_listens() {
    let user = User::new();
    // After the first round, they also find a dead socket.
    for _ in 0..4 {
        let start = || Server::spawn(user.jackstay(&["serve"]).stderr(std::process::Stdio::null()));
        let listening = std::thread::scope(|scope| {
            let starts = [(); 6].map(|()| scope.spawn(start));
            Vec::from_iter(starts.into_iter().filter_map(|it| it.join().unwrap()))
        });
        assert_eq!(listening.len(), 1);
        answers(&listening[0]);
    }
}

#[test]
fn what_is_no_socket_is_never_deleted() {
    let user = User::new();
    user.write("notes", "mine");
    symlink("nowhere", user.repo.join("link")).unwrap();
    for name in ["notes", "link", ".git"] {
        shows(&user.run(&["serve", "--socket", name]), &["is no socket", "exit 2"]);
        assert!(user.repo.join(name).symlink_metadata().is_ok());
    }
    let mut server = Server::start(&user);
    fs::rename(user.repo.join("notes"), &server.socket).unwrap();
    server.end(Signal::TERM);
    assert_eq!(user.read(&server.socket), "mine");
}

#[test]
fn a_signal_removes_the_socket_though_a_client_is_connected() {
    let user = User::new();
    for signal in [Signal::INT, Signal::TERM] {
        let mut server = Server::start(&user);
        let mut idle = server.connect();
        idle.result("ping", json!({}));
        assert!(server.end(signal).success() && !server.socket.exists());
    }
}

#[test]
fn under_nohup_it_outlives_a_hangup() {
    let user = User::new();
    let server = Server::spawn(&mut user.program("nohup", &[BINARY, "serve"])).unwrap();
    server.signal(Signal::HUP);
    (0..3).for_each(|_| answers(&server));
}

#[test]
fn a_long_call_holds_up_no_other_and_ends_with_its_client_or_the_server() {
    let user = User::new();
    user.write("empty.json", r#"{"world": []}"#);
    let mut server = Server::start(&user);
    let start_agent = |name: &str| {
        let (mut connection, file) = (server.connect(), user.repo.join(name));
        let agent = format!("echo $$ > {name}; exec sleep 600");
        let params = json!({ "file": "empty.json", "agent_cmd": agent, "timeout": "10m" });
        connection.request("scar.replay", params);
        wait_until(|| fs::read_to_string(&file).is_ok_and(|it| it.ends_with('\n')));
        connection
    };
    let runs = |name: &str| user.shell(&format!("kill -0 $(cat {name})")).ends_with("exit 0");
    let (leaving, mut staying) = (start_agent("first"), start_agent("second"));
    staying.0.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    server.connect().result("status", json!({}));

    drop(leaving);
    wait_until(|| !runs("first"));
    assert!(runs("second"));
    assert!(server.end(Signal::TERM).success());
    assert_eq!(staying.reply()["error"]["code"], 130);
    assert!(!runs("second"));
}
