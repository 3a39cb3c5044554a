//! Works out what inline code and scripts in other languages would do, by their calls.

mod world;

pub use jackstay_syntax::Language;
pub use world::World;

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
    world.admit_code(script.source);
}
