//! The chart, from source text to bindings.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test helpers")]

mod diff;
mod fixture;
mod python_facts;
mod python_names;
mod python_types;
mod rust_facts;
mod rust_paths;
mod rust_types;
mod script_facts;
mod script_names;
mod script_types;
mod store;
