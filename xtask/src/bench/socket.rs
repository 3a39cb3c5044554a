//! Times a round trip over the socket. It uses no client, which here would be a debug build.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::fixtures::{Fixtures, Place, Project};
use super::race::{self, Runner, race};
use super::report::Line;

pub const NAME: &str = "`ping` over the socket";

const PING: &[u8] = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::Small)?;
    let mut server =
        place.jackstay().arg("serve").env("JACKSTAY_HINTS", "0").stdout(Stdio::piped()).spawn()?;
    let line = ping(&mut server, &place);
    server.kill().and_then(|()| server.wait())?;
    Ok(vec![line?])
}

fn ping(server: &mut Child, place: &Place) -> Result<Line> {
    let mut said = String::new();
    BufReader::new(server.stdout.as_mut().context("no output")?).read_line(&mut said)?;
    let socket = said.trim_end().strip_prefix("listening\t").context("the server did not start")?;
    let mut stream = BufReader::new(UnixStream::connect(socket)?);
    let ours: Runner = Box::new(|| {
        let (mut answer, started) = (String::new(), Instant::now());
        stream.get_mut().write_all(PING)?;
        stream.read_line(&mut answer)?;
        let time = started.elapsed();
        ensure!(answer.contains(r#""result":"pong""#), "the server said {answer}");
        Ok(time)
    });
    let times = race(301, &mut [ours, race::program(place, "true", &[])?])?;
    Ok(Line::new(NAME, times[0], ("true", times[1]), 0.2))
}
