//! The scene in which one correction becomes a rule.

use super::stage::Stage;
use crate::error::Error;

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.project.write("pnpm-lock.yaml", "lockfileVersion: '9.0'\n")?;
    stage.project.git(&["add", "--all"])?;
    stage.project.git(&["commit", "--message", "Start the shop"])?;

    stage.title("Scars", "A scar is a rule learnt from a mistake. This project uses pnpm.");

    stage.say("The agent uses the wrong package manager, and nothing stops it.");
    stage.shell("npm install left-pad")?;

    stage.say("You correct it once. The rule is tried on the journal, and you accept it.");
    let (rule, why) = ("never run npm install", "This project uses pnpm.");
    stage.user(&["scar", "propose", "--rule", rule, "--why", why, "--accept"])?;

    stage.say("From now on it holds in every spelling, and for nothing else.");
    stage.shell("sh -c 'npm --prefix . i -D vitest'")?;
    stage.shell("echo 'Do not npm install here.'")?;
    stage.shell("pnpm install")
}
