//! How much of one call is kept.

/// Bytes of each text in the call itself, such as its command.
pub const CALL_TEXT_BYTES: usize = 16 << 10;

/// Bytes of each text in an effect or an objection. No path is longer.
pub const DETAIL_TEXT_BYTES: usize = 4 << 10;

/// Items in a list: a program's arguments or the parts of an edit.
pub const LIST_ITEMS: usize = 256;

/// Bytes of text in the call, and again in all of its effects together.
pub const PART_BYTES: usize = 256 << 10;

pub const EFFECTS: usize = 2_000;

pub const OBJECTIONS: usize = 32;

/// Bytes of a prompt, or of the reason for a rewind.
pub const PROMPT_BYTES: usize = 64 << 10;

/// Bytes of a call's output.
pub const OUTPUT_BYTES: usize = 256 << 10;
