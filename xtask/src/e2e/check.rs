//! The model is shown what its edit broke, and is sent back once if it leaves that.

use anyhow::Result;

use super::conversation::Conversation;
use super::hosts::{Host, OpenCode, Prompts, Step};
use super::report::Checks;
use super::sandbox::Sandbox;
use crate::tools::write;

const NEW_CALLER: Step = Step::Write { path: "added.py", line: "import tax; tax.rate()" };
const EDIT: Step = Step::Shell("echo 'def rate(year): return 1' > tax.py");
const FINDING: &str = "added.py:1, till.py:2: this call of `rate(year)` does not pass `year`";
const ERRAND: &str = "your edits have left 2 places broken";

/// With the hooks that `setup` installs for `agents`, which need not be the host's own.
pub(super) fn scenario(checks: &Checks, agents: &str) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    write(&sandbox.repo.join("tax.py"), "def rate(): return 1\n")?;
    write(&sandbox.repo.join("till.py"), "from tax import rate\nrate()\n")?;
    sandbox.commit()?;
    sandbox.jackstay(&["setup", "--yes", "--agents", agents, "--scope", "all"])?;

    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    agent.call(NEW_CALLER)?;
    checks.record("an edit that breaks nothing adds nothing", agent.is_shown("your edit", 0));
    agent.call(EDIT)?;
    checks.record("the model is shown both broken callers at once", agent.is_shown(FINDING, 1));
    agent.call(Step::Shell("touch other.py"))?;
    checks.record("it is not told again", agent.is_shown(FINDING, 1));

    // `opencode run` exits as soon as its session is idle.
    if checks.host.name() != OpenCode.name() {
        checks.record("it is sent back once", agent.finish_after(ERRAND));
    }
    Ok(())
}
