//! Works out what inline code and scripts in other languages would do, by their calls.
//!
//! One `interpreter` runs the tree of any language over values that may be partly unknown. When it
//! reaches a name that the code does not define, the tables in `library` say which of the `actions`
//! that is, and the action tells the [`World`].
//!
//! Invariant: text is code only if a call executes it, and a call that no table lists does nothing.

mod actions;
mod interpreter;
mod library;
#[cfg(test)]
mod tests;
mod world;

pub use jackstay_syntax::Language;
pub use world::{Sought, World};

/// Code that an interpreter is about to run.
pub struct Script<'a> {
    pub language: Language,
    pub source: &'a str,
    /// The script's absolute path, if it is a file.
    pub file: Option<&'a str>,
    /// The arguments after the script's name.
    pub args: &'a [String],
    /// Whether the value of the last expression is printed, as by `node -p`.
    pub prints_result: bool,
}

/// Tells `world` what `script` would do.
pub fn evaluate(script: &Script, world: &mut dyn World) {
    // Scripts can start each other, so each one makes sure of its own stack.
    jackstay_syntax::with_stack(interpreter::STACK_BYTES, || interpreter::run(script, world));
}
