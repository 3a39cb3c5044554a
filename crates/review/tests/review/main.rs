//! Findings, from a project and an edit of its text.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

mod breakage;
mod certificate;
mod fixture;
mod others;
mod unusual;
