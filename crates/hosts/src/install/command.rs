//! The shell commands by which hosts start us.
//!
//! Codex ties its trust to a hook's exact text, so a change here costs every user a new review.

use jackstay_model::limits::WATCHDOG;
use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::Moment;

/// Below the home folder: the link by which hooks find the binary where it is not on `PATH`.
/// The place is fixed because a host may start with other variables than the user's shell has.
pub const BINARY_LINK: &str = ".local/state/jackstay/bin/jackstay";

pub(super) const TIMEOUT_SECONDS: u64 = 30;
const _: () = assert!(WATCHDOG.as_secs() * 2 < TIMEOUT_SECONDS, "the host must give up after us");

/// Runs `jackstay` with these arguments. It names no path of this machine, forks nothing, and is
/// silent for a teammate who lacks the binary.
pub fn launcher(arguments: &str) -> String {
    format!("{} exec jackstay {arguments}", find_binary())
}

/// For a host that lets a call run when its hook crashes, and has no setting against that.
pub(super) fn blocking_launcher(arguments: &str) -> String {
    format!(
        "{} jackstay {arguments} || {{ [ $? = 2 ] || echo 'The Jackstay hook failed.' >&2; exit 2; }}",
        find_binary()
    )
}

/// For any moment but a call, which nothing may hold up: hosts take some exit codes for a refusal,
/// and some show the model what is on stderr.
pub(super) fn harmless_launcher(moment: Moment, host: &str) -> String {
    format!("{} jackstay {} 2>/dev/null || exit 0", find_binary(), moment.arguments(host))
}

/// The handler of any moment but a call, in the shape that Claude Code introduced.
pub(super) fn harmless_handler(moment: Moment, host: &str) -> CstInputValue {
    json!({
        "type": "command",
        "command": (harmless_launcher(moment, host)),
        "timeout": (TIMEOUT_SECONDS)
    })
}

fn find_binary() -> String {
    let folder = BINARY_LINK.trim_end_matches("/jackstay");
    format!("PATH=\"$HOME/{folder}:$PATH\"; command -v jackstay >/dev/null || exit 0;")
}
