//! Which files an agent made, and so may delete; and where it has moved things.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jackstay_model::{EffectKind, GitChange, Target, WriteMode};

#[derive(Default)]
pub struct Ledger {
    /// True for what the agent made, false for what it moved there. The nearest entry decides.
    made: BTreeMap<PathBuf, bool>,
    pub moves: Vec<(PathBuf, PathBuf)>,
    worktrees: Vec<PathBuf>,
}

impl Ledger {
    pub fn record(&mut self, effect: &EffectKind) {
        match effect {
            EffectKind::Write {
                target: Target::Path { path, .. },
                mode: WriteMode::Create,
                ..
            } => {
                self.made.entry(path.clone()).or_insert(true);
            }
            EffectKind::Move {
                from: Target::Path { path: from, .. },
                to: Target::Path { path: to, .. },
            } => {
                // Replacing a file with one's own is an edit, and does not make it one's own.
                let is_own = self.owns(from) && self.made.get(to) != Some(&false);
                self.made.insert(to.clone(), is_own);
                self.moves.push((from.clone(), to.clone()));
            }
            EffectKind::Write { target: Target::Path { path, .. }, .. } if !self.owns(path) => {
                self.made.insert(path.clone(), false);
            }
            EffectKind::Git { change: GitChange::AddWorktree { path }, .. } => {
                self.made.insert(path.clone(), false);
                self.worktrees.push(path.clone());
            }
            _ => {}
        }
    }

    pub fn owns(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|above| Some((above, *self.made.get(above)?)));
        // The journal caps a step's effects, so one move into a folder may stand for many.
        nearest.is_some_and(|(entry, is_own)| is_own && !self.holds_moved(entry))
    }

    pub fn made_exactly(&self, path: &Path) -> bool {
        self.made.get(path) == Some(&true)
    }

    /// Whether something that the agent did not make was put below `dir`.
    fn holds_moved(&self, dir: &Path) -> bool {
        let mut below =
            self.made.range(dir.to_owned()..).take_while(|(path, _)| path.starts_with(dir));
        below.any(|(_, is_own)| !is_own)
    }

    pub fn is_in_new_worktree(&self, path: &Path) -> bool {
        self.worktrees.iter().any(|root| path.starts_with(root))
    }

    /// Where the file that is at `path` on disk is after the first `count` moves.
    pub fn whereabouts(&self, path: &Path, count: usize) -> PathBuf {
        self.moves.iter().take(count).fold(path.to_owned(), |path, (from, to)| {
            match path.strip_prefix(from) {
                Ok(rest) if rest.as_os_str().is_empty() => to.clone(),
                Ok(rest) => to.join(rest),
                Err(_) => path,
            }
        })
    }
}
