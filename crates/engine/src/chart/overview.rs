//! The chart as a whole: `survey`, `orphans` and `hotspots`.

use std::cmp::Reverse;

use jackstay_chart::facts::{Flags, Kind};
use jackstay_chart::{Binder, Counts, Def, Located};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ChartError, FileProblem, ask, problems};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Survey {
    pub snapshot: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub problems: Vec<FileProblem>,
    /// How many files the cache did not have.
    pub parsed: usize,
}

/// With no `version`, of the worktree.
pub fn survey(version: Option<&str>, site: &Site) -> Result<Survey, ChartError> {
    ask(site, |store| {
        let chart = version.map_or_else(|| store.worktree(), |name| store.version(name))?;
        let (counts, problems) = (Binder::new(&chart).count(), problems(&chart).collect());
        Ok(Survey { snapshot: store.keep(&chart), counts, problems, parsed: store.parsed() })
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Orphan {
    #[serde(flatten)]
    pub definition: Located,
    /// Code outside the repository may use it.
    pub is_public: bool,
}

pub fn orphans(site: &Site) -> Result<Vec<Orphan>, ChartError> {
    ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let demand = binder.demand();
        let orphans = binder.orphans(&demand).into_iter().map(|def| {
            let is_public =
                chart.definition(def).is_some_and(|it| it.flags.contains(Flags::PUBLIC));
            Orphan { definition: binder.locate(def), is_public }
        });
        Ok(orphans.collect())
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hotspots {
    pub hotspots: Vec<Hotspot>,
    /// How many were looked through for changes.
    pub commits: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hotspot {
    #[serde(flatten)]
    pub definition: Located,
    pub users: usize,
    pub files: usize,
    pub changes: usize,
}

/// Ranked by their users, times one more than their changes.
pub fn hotspots(most: usize, commits: usize, site: &Site) -> Result<Hotspots, ChartError> {
    ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let (churn, commits) =
            site.repo().map(|repo| store.churn(&repo, commits)).transpose()?.unwrap_or_default();
        let is_code =
            |def: &Def| chart.definition(*def).is_some_and(|it| it.kind() != Kind::Module);
        let rank = |(def, (users, files)): (Def, (usize, usize))| {
            (def, users, files, churn.get(&chart.address(def)).copied().unwrap_or(0))
        };
        let mut ranked: Vec<_> =
            binder.demand().users.into_iter().filter(|(def, _)| is_code(def)).map(rank).collect();
        ranked.sort_unstable_by_key(|(def, users, _, changes)| {
            (Reverse(users * (1 + changes)), *def)
        });
        let hotspot = |(def, users, files, changes)| Hotspot {
            definition: binder.locate(def),
            users,
            files,
            changes,
        };
        Ok(Hotspots { hotspots: ranked.into_iter().take(most).map(hotspot).collect(), commits })
    })
}
