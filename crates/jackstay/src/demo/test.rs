//! The scene in which only the tests that an edit reaches are run.

use super::stage::Stage;
use crate::error::Error;

const SHOP: &str = "\
export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}

export function label(name) {
  return name.toUpperCase();
}
";

const EDIT: &str = "sed 's/sum + price/sum - price/' shop.mjs > new && mv new shop.mjs";

pub(super) fn test_of(name: &str, claim: &str) -> String {
    format!(
        "import assert from 'node:assert';\nimport test from 'node:test';\n\
         import {{ {name} }} from './shop.mjs';\n\ntest('{name}', () => assert({claim}));\n"
    )
}

pub(super) fn play(stage: &mut Stage) -> Result<(), Error> {
    stage.title("Test", "The first run traces the tests. Later ones run what a change can reach.");
    if !stage.project.has("node") {
        stage.say("This scene runs real tests with `node --test`, and Node is not installed.");
        return Ok(());
    }
    stage.project.write("shop.mjs", SHOP)?;
    stage.project.write("total.test.mjs", &test_of("total", "total([3, 4]) === 7"))?;
    stage.project.write("label.test.mjs", &test_of("label", "label('tea') === 'TEA'"))?;
    let quietly = ["test", "--", "--test-reporter=dot"];
    stage.user(&quietly)?;

    stage.say("The agent edits one function. Both tests import its file, and one of them runs.");
    stage.run(EDIT)?;
    stage.user(&quietly)?;

    stage.say("What broke it, who did that, and how is it taken back?");
    stage.user(&["suspects", "total"])
}
