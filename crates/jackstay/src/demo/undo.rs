//! The scene in which what the shell did is taken back, and the user's own edit is not.

use super::stage::Stage;
use crate::error::Error;

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.project.write("src/cart.js", "export const total = () => 0;\n")?;
    stage.project.write("src/legacy.js", "export const oldTotal = () => 0;\n")?;
    stage.project.git(&["add", "--all"])?;
    stage.project.git(&["commit", "--message", "Start the shop"])?;
    stage.project.write("src/checkout.js", "// A whole afternoon's work, not yet committed.\n")?;

    stage.title(
        "Undo",
        "The files are saved before and after every call that may change them. Here the calls \
         really run, in a throwaway repository.",
    );

    stage.say("The agent deletes one file and writes over your uncommitted work in another.");
    stage.run("rm src/legacy.js && echo '// TODO' > src/checkout.js")?;

    stage.say("You edit src/cart.js, and then notice.");
    stage.project.write("src/cart.js", "export const total = () => 42;\n")?;
    stage.user(&["undo", "--yes"])?;

    stage.say("Both files are back, and your edit is still there.");
    stage.user_shell("grep -r '' src | sort")
}
