//! Scars through the real hook, in real repositories. The commands here are only text.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "test helpers")]

#[allow(dead_code, reason = "shared with the guard's tests")]
#[path = "../guard/fixture.rs"]
mod fixture;
mod life;
mod order;
mod session;
mod spellings;
mod taint;
