//! `chmod`, and the modes with which it shuts the owner out of a folder.

use std::path::Path;

use jackstay_model::{Hazard, WriteMode};
use jackstay_worktree::{Zone, is_build_output};

use super::Invocation;
use crate::machine::{Follow, Machine};

const READ: u32 = 0o400;
const SEARCH: u32 = 0o100;

/// A mode such as `-x` looks like an option, so the options are picked out by name.
pub fn chmod(machine: &mut Machine, call: &Invocation) {
    let is_option = |word: &&String| {
        word.starts_with("--")
            || word.strip_prefix('-').is_some_and(|it| it.chars().all(|it| "RfvchHLP".contains(it)))
    };
    let (options, operands): (Vec<&String>, Vec<&String>) =
        call.arguments.iter().partition(is_option);
    let is_recursive = options.iter().any(|it| it.starts_with("--rec") || it.contains('R'));
    let mode = operands.first().filter(|_| !options.iter().any(|it| it.starts_with("--ref")));
    let change = if is_recursive { WriteMode::TreeAttributes } else { WriteMode::Attributes };
    let locks =
        call.name == "chmod" && is_recursive && mode.is_some_and(|mode| locks_folders(mode));
    for path in operands.iter().skip(usize::from(mode.is_some())) {
        machine.touch(path, change);
        if locks && is_project_folder(machine, path) {
            let what = format!("shuts the owner out of the folder {path} and all that is in it");
            machine.hazard(Hazard::LosesWork, what);
        }
    }
}

/// One that was there before the call, and that no build would make again.
fn is_project_folder(machine: &mut Machine, path: &str) -> bool {
    let site = machine.site;
    let is_output =
        |dir: &Path| dir.ancestors().take_while(|it| *it != site.project()).any(is_build_output);
    machine
        .spots(path, Follow::Links)
        .iter()
        .filter_map(|spot| spot.path.as_ref())
        .any(|dir| dir.is_dir() && site.zone(dir) == Zone::Project && !is_output(dir))
}

/// Whether a folder's owner could no longer list it or enter it.
fn locks_folders(mode: &str) -> bool {
    let open = READ | SEARCH;
    let bits = u32::from_str_radix(mode, 8).unwrap_or_else(|_| mode.split(',').fold(open, apply));
    bits & open != open
}

/// The owner's bits after one clause, such as `ug+r-x`.
fn apply(mut bits: u32, clause: &str) -> u32 {
    let changes = clause.trim_start_matches(['u', 'g', 'o', 'a']);
    let who = &clause[..clause.len() - changes.len()];
    if !who.is_empty() && !who.contains(['u', 'a']) {
        return bits;
    }
    let mut grants = true;
    for letter in changes.chars() {
        let named = match letter {
            '+' | '-' | '=' => {
                grants = letter != '-';
                bits = if letter == '=' { 0 } else { bits };
                continue;
            }
            'r' => READ,
            'x' | 'X' => SEARCH,
            'w' | 's' | 't' => 0,
            // Another class's bits, or text that is only known at run time.
            _ => return READ | SEARCH,
        };
        bits = if grants { bits | named } else { bits & !named };
    }
    bits
}
