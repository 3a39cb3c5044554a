//! Times a round trip over the socket, through the Rust client.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use jackstay_client::{Client, methods};

use super::fixtures::{Fixtures, Place, Project};
use super::race::{self, Runner, race};
use super::report::Line;

pub const NAME: &str = "`ping` over the socket";

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::Small)?;
    let mut server = place.jackstay().arg("serve").stdout(Stdio::piped()).spawn()?;
    let line = ping(&mut server, &place);
    server.kill().and_then(|()| server.wait())?;
    Ok(vec![line?])
}

fn ping(server: &mut Child, place: &Place) -> Result<Line> {
    let mut said = String::new();
    BufReader::new(server.stdout.as_mut().context("no output")?).read_line(&mut said)?;
    let socket = said.trim_end().strip_prefix("listening\t").context("the server did not start")?;
    let mut client = Client::connect(socket)?;
    let ours: Runner = Box::new(|| {
        let started = Instant::now();
        let answer = client.call(&methods::Ping {})?;
        let time = started.elapsed();
        ensure!(answer == "pong", "the server said {answer}");
        Ok(time)
    });
    let times = race(301, &mut [ours, race::program(place, "true", &[])?])?;
    Ok(Line::new(NAME, times[0], ("true", times[1]), 0.2))
}
