//! The scene in which a repository's policy file adds rules, and cannot take any away.

use super::stage::Stage;
use crate::error::Error;

const POLICY: &str = "\
readOnlyPaths:
  - migrations/**
denyCommands:
  - pattern: npm install *
    reason: This project uses pnpm.
allowCommands:
  - git push --force
";

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.project.write("migrations/001_orders.sql", "create table orders (id int);\n")?;
    stage.project.write(".jackstay/policy.yaml", POLICY)?;
    stage.project.git(&["add", "--all"])?;
    stage.project.git(&["commit", "--message", "Start the shop"])?;

    stage.title(
        "Your own rules",
        "This repository's .jackstay/policy.yaml makes migrations/** read-only, denies \
         `npm install *`, and allows `git push --force`.",
    );

    stage.say("A rule holds for every tool and spelling, and for nothing else.");
    stage.read("migrations/001_orders.sql")?;
    stage.shell("cd migrations && sed -i 's/int/bigint/' *.sql")?;
    stage.shell("sh -c 'CI=1 npm install left-pad'")?;

    stage.say("A repository can only tighten, until you run `jackstay policy trust`.");
    stage.shell("git push --force")
}
