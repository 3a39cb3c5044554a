//! Works out what a tool call would do, without running it.

pub mod code;
pub mod marks;
