//! The check inside the hooks: what a call has just broken, and what is still broken when a turn ends.
//!
//! A call is judged by what it changed alone. Its checkpoint says which files those are and what they
//! held, so nothing that was broken before, or by another hand, is put down to it.
//!
//! Invariant: nothing here stops an agent by failing. What is too much to parse at once is left to
//! another process, and looked at again at the next chance.

mod indexing;
mod ledger;
mod others;
mod telling;

use std::path::Path;
use std::sync::Arc;

use jackstay_chart::{Binder, Chart, Dialect, Store, StoreError};
use jackstay_model::{Action, AgentId, Event, Reversibility};
use jackstay_review::{Breakage, FindingKind, Review};
use jackstay_rules::Policy;
use jackstay_worktree::{ContentId, Repo, Site, Tree};

pub(crate) use self::indexing::prepare;
use self::ledger::{Ledger, Open};
use crate::checkpoints::{Finished, is_boundless, timeline_of};

/// A worktree, as a hook looks at it.
struct Place<'a> {
    site: &'a Site,
    root: &'a Path,
    repo: Option<&'a Arc<Repo>>,
}

/// Whether a call that has no checkpoint may still have changed files.
fn may_have_edited(site: &Site, event: &Event) -> bool {
    !matches!(
        event.call.action,
        Action::Read { .. }
            | Action::Search(_)
            | Action::List { .. }
            | Action::Fetch { .. }
            | Action::Other
    ) && Reversibility::of(&jackstay_effects::analyse(
        &event.call.action,
        &event.cwd,
        site,
        Default::default(),
    )) != Reversibility::Pure
}

/// What the model is to hear after a call, if anything.
pub(crate) fn after_call(
    site: &Site,
    policy: &Policy,
    event: &Event,
    call: Option<Finished>,
) -> Option<String> {
    let is_source = |(path, _): &(String, _)| Dialect::of(path.as_bytes()).is_some();
    let is_of_interest = match &call {
        Some(call) => call.files.iter().any(is_source) && !call.has_switched_branch,
        None => may_have_edited(site, event),
    };
    let timeline = (policy.features.checks && is_of_interest).then(|| timeline_of(site, event))?;
    let place = Place { site, root: timeline.root(), repo: timeline.repo() };
    if is_boundless(site, place.root) {
        return None;
    }
    let mut ledger = Ledger::load(site, &event.agent, place.root);
    ledger.owe(&Vec::from_iter(call.iter().flat_map(|it| &it.files).filter(|it| is_source(it))));
    let tree = call.as_ref().and_then(|it| it.tree.as_ref());
    let told = indexing::store(site, policy).ask(|store| {
        let mut draft = ledger.clone();
        let (after, broken) = place.settle(store, &mut draft, tree, call.is_none())?;
        let edited = Vec::from_iter(ledger.owed.iter().map(|(path, _)| path.as_str()));
        let clashes = others::clashes(&place, store, &after, &edited, &mut draft);
        Ok((draft, telling::after_edit(&broken, &clashes)))
    });
    let (ledger, text) =
        told.unwrap_or_else(|error| (indexing::put_off(&place, &error, ledger), None));
    ledger.save();
    // The hook is about to exit, and the agent need not wait while a large tree is freed.
    std::mem::forget(call);
    text
}

/// What one look has found to be newly broken.
#[derive(Default)]
struct Broken {
    findings: Vec<jackstay_review::Finding>,
    possible: usize,
}

impl Place<'_> {
    /// Judges what the ledger is owed, and gives the chart as it is now. `is_unrecorded` says that no
    /// checkpoint tells what the last call did.
    fn settle(
        &self,
        store: &Store,
        ledger: &mut Ledger,
        tree: Option<&Tree>,
        is_unrecorded: bool,
    ) -> Result<(Chart, Broken), StoreError> {
        let (repo, last) = (self.repo.map(Arc::as_ref), store.last_worktree_at(self.root));
        let owed = std::mem::take(&mut ledger.owed);
        let paths = Vec::from_iter(owed.iter().map(|(path, _)| path.as_str()));
        let after = match tree {
            Some(tree) => store.worktree_after(self.root, repo, tree, &paths)?,
            None => store.worktree_at(self.root, repo)?,
        };
        let before = match last {
            Some(last) if is_unrecorded && owed.is_empty() => Some(last),
            None if is_unrecorded && owed.is_empty() => {
                repo.and_then(Repo::current_commit).map(|it| store.version(&it)).transpose()?
            }
            last if !owed.is_empty() => {
                Some(store.as_it_was(&after, last, self.root, repo, &self.contents(owed))?)
            }
            _ => None,
        };
        let sources = |chart: &_, file| store.source_at(self.root, chart, file);
        let mut broken = Broken::default();
        let found = before.as_ref().map(|before| {
            let mut review = Review::new(before, &after, &sources);
            ledger.open.iter_mut().for_each(|it| it.handle.follow(&review));
            review.breakages(&ledger.recent)
        });
        ledger.forget_the_mended(&after);
        if let Some(mut found) = found {
            // The agent may have edited the call first, or be mending or undoing an earlier edit.
            if found.found.iter().any(|it| it.trusts_the_call) && !ledger.first.is_empty() {
                let first = self.contents(ledger.first.clone());
                let first = store.as_it_was(&after, None, self.root, repo, &first)?;
                let overall = Review::new(&first, &after, &sources).breakages(&ledger.recent).found;
                let stands = |it: &Breakage| {
                    overall.iter().any(|one| one.finding.place() == it.finding.place())
                };
                found.found.retain(|it| !it.trusts_the_call || stands(it));
            }
            // git has told the agent of a conflict, which is no slip of its own.
            let is_conflicted = |path| repo.is_some_and(|it| it.conflicted(&self.root.join(path)));
            found.found.retain(|it| {
                it.finding.kind != FindingKind::SyntaxError
                    || !is_conflicted(it.finding.path.clone())
            });
            broken.possible = found.possible.len();
            ledger.remember(found.names);
            for it in found.found {
                if !ledger.open.iter().any(|open| open.handle.is_like(&it.handle)) {
                    ledger.open.push(Open {
                        handle: it.handle,
                        message: it.finding.message.clone(),
                        was_sent_back: false,
                    });
                }
                broken.findings.push(it.finding);
            }
        }
        Ok((after, broken))
    }

    /// What each file held. One whose contents have been pruned is left out.
    fn contents(&self, owed: Vec<(String, Option<ContentId>)>) -> Vec<(String, Option<Vec<u8>>)> {
        let timeline = crate::checkpoints::timeline_at(self.site, self.root, self.repo.cloned());
        let contents = timeline.and_then(|it| it.contents()).ok();
        let read = |(path, id): (String, Option<ContentId>)| match id {
            Some(id) => Some((path, Some(contents.as_ref()?.read(id).ok()?))),
            None => Some((path, None)),
        };
        owed.into_iter().filter_map(read).collect()
    }
}

/// What a turn has left broken.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// For the model, unless it has been sent back for all of it already.
    pub errand: Option<String>,
    /// For the user.
    pub line: Option<String>,
}

/// Looks at the work of the agent and of its sub-agents. With `may_send_back`, an errand is taken as given.
pub(crate) fn at_turn_end(
    site: &Site,
    policy: &Policy,
    agent: &AgentId,
    may_send_back: bool,
) -> Leftovers {
    let (mut lines, mut is_news) = (Vec::new(), false);
    let ledgers = Ledger::all_of(site, agent).into_iter().filter(|_| policy.features.checks);
    for ledger in ledgers {
        if ledger.open.is_empty() && ledger.owed.is_empty() {
            ledger.save_at_turn_end();
            continue;
        }
        let repo = site.repo_at(&ledger.root);
        let place = Place {
            site,
            root: &ledger.root,
            repo: repo.as_ref().filter(|it| it.root() == ledger.root),
        };
        let settled = indexing::store(site, policy).ask(|store| {
            let mut draft = ledger.clone();
            let (chart, _) = place.settle(store, &mut draft, None, false)?;
            let mut binder = Binder::new(&chart);
            let open = draft.open.iter().flat_map(|it| it.lines(&mut binder));
            let open = Vec::from_iter(open);
            Ok::<_, StoreError>((draft, open))
        });
        let Ok((mut ledger, open)) = settled else { continue };
        is_news |= ledger.open.iter().any(|it| !it.was_sent_back);
        ledger.open.iter_mut().for_each(|it| it.was_sent_back |= may_send_back);
        lines.extend(open);
        ledger.save_at_turn_end();
    }
    lines.sort();
    lines.dedup();
    telling::at_turn_end(&lines, is_news && may_send_back)
}
