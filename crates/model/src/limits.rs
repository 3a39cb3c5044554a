//! The limits on what one call may cost. Past any of them the call is stopped, never passed.

use std::time::Duration;

/// Bytes in one hook payload.
pub const PAYLOAD_BYTES: usize = 32 << 20;

/// Bytes in one command, or in one script that it runs.
pub const CODE_BYTES: usize = 2 << 20;

/// Levels of brackets, substitutions, nested shells, scripts and function calls.
pub const NESTING: usize = 100;

/// Commands, expressions and files looked at while working out one call.
pub const STEPS: usize = 2_000_000;

/// The time after which the hook answers without waiting for the analysis.
pub const WATCHDOG: Duration = Duration::from_secs(8);

/// The stack of the thread that works out a call. Only the pages that are touched cost anything.
pub const STACK_BYTES: usize = 256 << 20;
