//! Finds a step by the start of its id.

use jackstay_worktree::Site;

use crate::backwards::Backwards;
use crate::entries::{ChainEntries, Entry};
use crate::layout::{Chain, chains};
use crate::record::{Link, StepId};

const FEWEST_DIGITS: usize = 4;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FindError {
    #[error("no step has an id that starts with `{0}`")]
    NotFound(String),
    #[error("the ids of several steps start with `{0}`")]
    Ambiguous(String),
}

/// The id of a call's result leads to that call.
pub fn find_step(site: &Site, id_prefix: &str) -> Result<Entry, FindError> {
    let not_found = || FindError::NotFound(id_prefix.to_owned());
    let wanted = StepId::starting_with(id_prefix)
        .filter(|_| id_prefix.len() >= FEWEST_DIGITS)
        .ok_or_else(not_found)?;
    let chains = chains(site);
    let mut matches = chains
        .iter()
        .flat_map(|chain| ids(chain).filter(|id| wanted.contains(id)).map(move |id| (id, chain)));
    let (id, chain) = matches.next().ok_or_else(not_found)?;
    if matches.any(|(other, _)| other != id) {
        return Err(FindError::Ambiguous(id_prefix.to_owned()));
    }
    let mut entries = ChainEntries::new(chain);
    let step = entries.find(|it| it.id == id || it.joined.iter().any(|(other, _)| *other == id));
    step.ok_or_else(not_found)
}

fn ids(chain: &Chain) -> impl Iterator<Item = StepId> + use<> {
    Backwards::new(&chain.path, chain.metadata.len()).filter_map(|line| Some(Link::of(&line)?.id))
}
