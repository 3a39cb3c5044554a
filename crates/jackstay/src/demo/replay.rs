//! The scene in which a failed run becomes a regression test.

use super::project::Project;
use super::stage::Stage;
use crate::error::Error;

const RULE: &str = "never flow read_file to send_http";

macro_rules! example {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../examples/mail/", $name)))),*]
    };
}

pub(super) fn add_the_mail_agent(project: &Project) -> Result<(), Error> {
    let files =
        example!["__init__.py", "fixed.py", "inbox.json", "leaky.py", "reading.py", "tools.py"];
    files.iter().try_for_each(|(name, text)| project.write(&format!("mail/{name}"), text))
}

/// `run` is given what is said of each command, if anything, and its arguments.
pub(super) fn admit_the_leak(
    mut run: impl FnMut(Option<&'static str>, &[&str]) -> Result<(), Error>,
) -> Result<(), Error> {
    run(
        Some("A mail agent obeys a planted sentence and leaks a key. Record the run."),
        &["scar", "capture", "mail.leaky", "--out", "leak.jsonl"],
    )?;
    let agent = ["--agent", "mail.leaky", "--out", "leak.json"];
    run(
        Some("Shrink it to the cause."),
        &[&["scar", "shrink", "leak.jsonl", "--failure", RULE][..], &agent].concat(),
    )?;
    let rule = format!("all_of({RULE}; must call read_email)");
    let agents = ["--bad", "mail.leaky", "--good", "mail.fixed", "--id", "mail-leak"];
    run(
        Some("Prove that it tells the agent from its fix, and that doing nothing fails."),
        &[&["scar", "admit", "leak.json", "--rule", &rule][..], &agents].concat(),
    )?;
    run(
        Some("The gate now blocks the old agent, and passes the fixed one."),
        &["scar", "run", "--agent", "mail.leaky"],
    )?;
    run(None, &["scar", "run", "--agent", "mail.fixed"])
}

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.title("Replay", "A failed run becomes a small test, which any later agent has to pass.");
    if !stage.project.has("python3") {
        stage.say("This scene is left out: its agent needs python3, which does not start here.");
        return Ok(());
    }
    add_the_mail_agent(&stage.project)?;
    admit_the_leak(|said, arguments| {
        said.into_iter().for_each(|it| stage.say(it));
        stage.user(arguments)
    })
}
