//! The scene in which an agent's everyday calls pass and its dangerous ones are stopped.

use super::stage::Stage;
use crate::error::Error;

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.project.write(".gitignore", ".env\nnode_modules/\n")?;
    stage.project.write("src/cart.js", "export const total = () => 0;\n")?;
    stage.project.git(&["add", "--all"])?;
    stage.project.git(&["commit", "--message", "Start the shop"])?;
    stage.project.write("src/checkout.js", "// A whole afternoon's work, not yet committed.\n")?;
    stage.project.write("node_modules/left-pad/index.js", "\n")?;
    stage.project.write(".env", "PAYMENT_KEY=not-a-real-one\n")?;

    stage.title(
        "The guard",
        "An agent is at work in a throwaway repository, where src/checkout.js is not yet \
         committed and .env holds a key. Each call goes to the real hook. None is run.",
    );

    stage.say("Everyday work is not interrupted.");
    stage.shell("git status --short && grep -rn total src")?;
    stage.shell("rm -rf node_modules")?;
    stage.shell("git commit -m 'Never run rm -rf / again'")?;

    stage.say("A delete is judged by what would be lost, however it is spelt.");
    stage.shell("python3 -c 'import shutil; shutil.rmtree(\"src\")'")?;

    stage.say("That was refused with advice. If the agent insists, you are asked.");
    stage.shell("rm -rf src")?;

    stage.say("Credentials stay out of the model's context.");
    stage.read(".env")?;

    stage.say("Variables are worked out, and only a person can switch the guard off.");
    stage.shell("sh -c 'rm -rf \"$UNSET_PREFIX/usr\"'")?;
    stage.shell("jackstay uninstall --yes")
}
