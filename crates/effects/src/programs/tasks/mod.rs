//! Task runners: each finds the named task in the project's files and runs its commands.

mod just;
mod make;
mod package;

pub use just::just;
pub use make::make;
pub use package::{composer, deno_task, package_manager, run_all};

use crate::machine::{Machine, join};

/// The nearest folder at or above the present one with a file of one of these names, and its text.
fn find_upward(machine: &mut Machine, names: &[&str]) -> Option<(String, String)> {
    let cwd = machine.cwd();
    std::path::Path::new(&cwd).ancestors().find_map(|dir| {
        let dir = dir.to_str()?;
        names.iter().find_map(|name| Some((dir.to_owned(), machine.peek(join(dir, name))?)))
    })
}

/// A line of a recipe without the signs that may lead it.
fn without_signs(line: &str) -> &str {
    line.trim_start_matches(['@', '-', '+', ' ', '\t'])
}

/// After a leading `-`, the recipe goes on even if the line fails.
fn run_recipe_line(machine: &mut Machine, line: &str) {
    let command = without_signs(line);
    if line[..line.len() - command.len()].contains('-') {
        machine.run_shell_unheeded(command);
    } else {
        machine.run_shell(command);
    }
}
