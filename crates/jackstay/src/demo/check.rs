//! The scene in which the agent hears what its edit broke.

use super::stage::Stage;
use crate::error::Error;

const EDIT: &str = "sed 's/self, prices/self, prices, tax/' cart.py > new && mv new cart.py";
const MEND: &str = "sed 's/tax/tax=0/' cart.py > new && mv new cart.py";

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    super::chart::open_the_shop(stage)?;
    stage.title(
        "Check",
        "After each edit the model is told what it has just broken, and nothing otherwise.",
    );

    stage.say("The agent adds a parameter, and overlooks a caller in another file.");
    stage.run(EDIT)?;

    stage.say("It makes the parameter optional, and that is the end of it.");
    stage.run(MEND)?;

    stage.say("It says that it has only refactored.");
    stage.user(&["check", "--claim", "refactor"])
}
