//! The scene in which the chart tells a real caller from a namesake.

use super::stage::Stage;
use crate::error::Error;

const CART: &str = "\
class Cart:
    def total(self, prices):
        return sum(prices)
";

const TILL: &str = "\
from cart import Cart


class Receipt:
    def total(self):
        return 0


def pay(cart: Cart, receipt: Receipt):
    return cart.total([3, 4]) + receipt.total()


def audit(anything):
    return anything.total([])
";

pub(super) fn open_the_shop(stage: &Stage) -> Result<(), Error> {
    stage.project.write("cart.py", CART)?;
    stage.project.write("till.py", TILL)?;
    stage.project.git(&["add", "--all"])?;
    stage.project.git(&["commit", "--message", "Start the shop"])
}

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    open_the_shop(stage)?;
    stage.title("Chart", "Every definition and its users, with no set-up and no daemon.");

    stage.say("Three calls are named `total`. One is Cart's, one is not, and one cannot be told.");
    stage.user(&["uses", "Cart.total"])?;

    stage.say("A model gets what it needs in order to change it, within a budget.");
    stage.user(&["scope", "Cart.total", "--budget", "500"])?;

    stage.say("A rename is told from an edit, and a comment is no change at all.");
    let renamed = TILL.replace("audit", "review").replace("Receipt:\n ", "Receipt:  # Paper.\n ");
    stage.project.write("till.py", &renamed)?;
    stage.project.write("cart.py", &CART.replace("return sum(prices)", "return max(prices)"))?;
    stage.user(&["chart", "diff"])
}
