//! Checks each of a project's commits against its parent. Their builds passed, so any finding counts as wrong.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Context, Result};
use jackstay_chart::Store;
use jackstay_review::Review;

use super::{Language, Options, SAMPLE, site_of};
use crate::tools;

pub(super) fn run(language: &Language, options: &Options) -> Result<bool> {
    let (source, tip) = options.project.map_or(language.history, |it| (it, "HEAD"));
    let (scratch, tip) = (tempfile::tempdir()?, options.from.unwrap_or(tip));
    let clone = scratch.path().join("clone");
    tools::run(
        Command::new("git").args(["clone", "--quiet", "--no-checkout", source]).arg(&clone),
    )?;
    let site = site_of(&clone, scratch.path());
    let (repo, store) =
        (site.repo().context("the clone is no repository")?, Store::open(&site, &[]));

    let mut commit =
        repo.commit_named(tip).with_context(|| format!("there is no commit `{tip}`"))?;
    let (mut new, mut counted, mut alarming, mut signatures) =
        (store.version(&commit.id)?, 0, 0, 0);
    while counted < SAMPLE {
        let parent = commit
            .parents
            .first()
            .and_then(|it| repo.commit_named(it))
            .context("the history is too short")?;
        let (old, sources) =
            (store.version(&parent.id)?, |chart: &_, file| store.source(chart, file));
        let mut review = Review::new(&old, &new, &sources).of_finished_work();
        if review.changed_languages() & language.dialect.family() != 0 {
            let broken = review.breakages(&BTreeSet::new());
            counted += 1;
            signatures += usize::from(!broken.names.is_empty());
            alarming += usize::from(!broken.found.is_empty());
            for it in broken.found.iter().map(|it| &it.finding).take(5) {
                eprintln!("{} {} {}: {}", &commit.id[..10], it.kind.name(), it.place(), it.message);
            }
        }
        drop(review);
        (commit, new) = (parent, old);
    }
    println!(
        "{}, {source}: {alarming} of {counted} commits raise a finding; \
         {signatures} of them change a name or a signature",
        language.name
    );
    Ok(alarming * 100 <= counted)
}
