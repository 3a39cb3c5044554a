//! The scene in which a second agent's choice is held.

use super::stage::Stage;
use crate::error::Error;

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.title("Decisions", "What one agent decides, every other is held to.");

    stage.say("A choice is on record.");
    stage.user(&[
        "decision",
        "record",
        "database",
        "Postgres",
        "-r",
        "orders need transactions",
    ])?;

    stage.say("An agent wants a cache beside it, and then another database.");
    for (topic, choice) in [("cache", "Redis"), ("datastore", "MongoDB")] {
        let words = ["decision", "record", topic, choice, "-r", "speed"];
        stage.agent_runs(&words)?;
    }

    stage.say("It goes ahead anyway.");
    stage.shell("npm install mongodb")
}
