//! Command lines that are dangerous whatever the state of the project.
//!
//! `when` and `unless` are written in the language of [`super::pattern`].

mod data;
mod infrastructure;
mod publishing;
mod secrets;
mod system;

use jackstay_model::Hazard;

use super::Invocation;
use super::pattern::CommandLine;
use crate::machine::Machine;
use crate::marks;

/// These make any command a rehearsal.
const REHEARSAL: &str =
    "--help|-help|--dry-run|-dry-run|--dryrun|--dry_run|--simulate|--pretend, help";

pub struct Group {
    pub outcome: Outcome,
    pub dangers: &'static [Danger],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// With words that complete "This call ...".
    Hazard(Hazard, &'static str),
    PrintsSecret,
}

pub struct Danger {
    pub programs: &'static str,
    /// Empty for every use of the program.
    when: &'static str,
    unless: &'static str,
    /// Options whose value could be mistaken for a subcommand.
    valued: &'static str,
    /// Examples, with `; ` between them.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub stops: &'static str,
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub passes: &'static str,
}

const fn danger(programs: &'static str) -> Danger {
    Danger { programs, when: "", unless: "", valued: "", stops: "", passes: "" }
}

super::setters!(Danger: when, unless, valued, stops, passes);

pub fn all() -> impl Iterator<Item = (&'static Group, &'static Danger)> {
    let groups =
        [data::GROUPS, infrastructure::GROUPS, publishing::GROUPS, secrets::GROUPS, system::GROUPS];
    groups.into_iter().flatten().flat_map(|group| group.dangers.iter().map(move |it| (group, it)))
}

impl Machine<'_> {
    /// Records each danger that the call fits, and says whether there was one.
    pub(super) fn note_dangers(&mut self, call: &Invocation) -> bool {
        let knowledge = self.knowledge_of(call.name);
        let mut found = false;
        for (group, danger) in &knowledge.dangers {
            let line = CommandLine::new(call.arguments, danger.valued);
            let is_cloud_cli = matches!(group.outcome, Outcome::Hazard(Hazard::CloudCli, _));
            let is_excused = !danger.unless.is_empty() && line.fits(danger.unless)
                || !is_cloud_cli && line.fits(REHEARSAL);
            if !self.spend(20 + call.arguments.len()) || !line.fits(danger.when) || is_excused {
                continue;
            }
            found = true;
            match group.outcome {
                Outcome::Hazard(class, what) => {
                    self.hazard(class, format!("{what} with `{}`", call.name))
                }
                Outcome::PrintsSecret => self.print(String::from(marks::SECRET)),
            }
        }
        found
    }
}
