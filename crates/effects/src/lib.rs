//! Works out what a tool call would do, without running it.
//!
//! [`analyse`] plays the call on an imagined machine: the real disk, read but never written, under
//! a layer of the call's own changes. Judging the effects is the rules' job.
//!
//! Invariant: nothing is dropped. Whatever cannot be worked out becomes an unknown effect or an
//! unknown target, and a call past a limit ends in an effect that says so.

pub mod code;
pub mod commands;
pub mod flow;
mod focus;
mod machine;
pub mod marks;
mod mcp;
mod programs;
mod shell;
mod tools;

use std::path::Path;

use jackstay_model::{Action, Effect};
use jackstay_worktree::Site;

pub use focus::{Consulted, Focus};

/// The effects of `action` if it ran in `cwd`, in order.
///
/// It recurses as deeply as the call nests, so give it `limits::STACK_BYTES` of stack.
pub fn analyse(action: &Action, cwd: &Path, site: &Site, focus: Focus) -> Vec<Effect> {
    let mut machine = machine::Machine::new(site, cwd, focus);
    tools::perform(&mut machine, action);
    machine.into_effects()
}

/// What a file with this text would do if it were run, if it is a script or holds tasks.
pub fn analyse_script(path: &Path, text: &str, site: &Site, focus: Focus) -> Vec<Effect> {
    let mut machine = machine::Machine::new(site, site.project(), focus);
    let name = machine.try_script(path, text);
    let mut effects = machine.into_effects();
    // What would start the script, be it the interpreter on its first line, is not part of it.
    effects.retain(|effect| match &effect.kind {
        jackstay_model::EffectKind::Run { argv, .. } if argv.contains(&name) => false,
        _ => effect.within.is_some(),
    });
    effects
}
