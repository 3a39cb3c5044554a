//! Times a round trip over the socket. It uses no client, which here would be a debug build.

use anyhow::Result;

use super::fixtures::{Fixtures, Project};
use super::race::{self, Runner, race};
use super::report::Line;
use super::server::Server;

pub const NAME: &str = "`ping` over the socket";

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::Small)?;
    let mut server = Server::socket(&place)?;
    let ours: Runner = Box::new(|| server.call("ping", "{}"));
    let times = race(301, &mut [ours, race::program(&place, "true", &[])?])?;
    Ok(vec![Line::new(NAME, times[0], ("true", times[1]), 0.2)])
}
