//! What the page may ask for: each operation's name, its request, and the engine's function.

use std::path::{Path, PathBuf};

use jackstay_engine::{
    self as engine, Book, CheckReport, CheckRequest, DecisionError, ForkRequest, Interference,
    ProposeRequest, ScarMode, ShowRequest, Site,
};
use jackstay_model::Choice;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::drawing::Drawing;
use crate::error::Error;

pub(super) type Operation<Request, Reply> = fn(Request, &Site) -> Result<Reply, Error>;

/// Is shown every operation.
pub(super) trait Visitor {
    fn visit<Request: DeserializeOwned + JsonSchema, Reply: Serialize + JsonSchema>(
        &mut self,
        name: &str,
        run: Operation<Request, Reply>,
    );
}

pub(super) fn each(it: &mut impl Visitor) {
    it.visit("overview", |Nothing {}, site| Ok(engine::overview(site)));
    it.visit("timeline", |request, site| Ok(engine::timeline_page(&request, site)));
    it.visit("step", |OneStep { step, is_full }, site| {
        Ok(engine::step_view(&ShowRequest { step, is_full }, site)?)
    });
    it.visit("rewind.preview", |Place { worktree, checkpoint, is_before }, site| {
        Ok(engine::preview_rewind(&checkpoint, is_before, &there(&worktree, site)?)?)
    });
    it.visit("rewind", |Rewind { to, reason, seal }, site| {
        let site = there(&to.worktree, site)?;
        Ok(engine::rewind_as_previewed(&to.checkpoint, to.is_before, &reason, &seal, &site)?)
    });
    it.visit("fork", |NewFork { worktree, checkpoint, why }, site| {
        let request = ForkRequest { checkpoint, worktree: None, why };
        Ok(engine::fork(&there(&worktree, site)?, &request)?)
    });

    it.visit("inbox", |Nothing {}, site| Ok(engine::inbox(site)));
    it.visit("approve", |Answer { code, choice }, site| {
        Ok(engine::find_waiting_call(site.env(), &code)?.decide(site.env(), choice)?)
    });
    it.visit("decision.resolve", |Resolution { id, keep }, site| {
        settle(site, |book| Ok(engine::resolve_decision(book, &id, &keep)?.scar))
    });
    it.visit("decision.supersede", |Named { id }, site| {
        settle(site, |book| book.supersede(&id).map(|_| None))
    });

    it.visit("scar.list", |Nothing {}, site| Ok(engine::list_scars(site)));
    it.visit("scar.show", |OneScar { id, minutes_east }, site| {
        Ok(engine::scar_story(&id, minutes_east, site)?)
    });
    it.visit("scar.backtest", |Named { id }, site| Ok(engine::backtest_scar(&id, site)?));
    it.visit("scar.propose", |NewScar { rule, why, mode, is_preventive }, site| {
        let request = ProposeRequest { rule, why, mode, is_preventive, ..Default::default() };
        Ok(engine::propose_scar(&request, site)?)
    });
    it.visit("scar.accept", |Named { id }, site| Ok(engine::accept_scar(&id, false, site)?));
    it.visit("scar.dismiss", |Named { id }, site| Ok(engine::dismiss_proposal(&id, site)?));
    it.visit("scar.retire", |Named { id }, site| Ok(engine::retire_scar(&id, site)?));
    it.visit("jobs", |Nothing {}, site| Ok(engine::jobs(site)));
    it.visit("job.cassettes", |Named { id }, site| Ok(engine::shrinking_of_job(&id, site)));

    it.visit("review", |Within { worktree }, site| review(&there(&worktree, site)?));
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
struct Named {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Within {
    worktree: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
struct OneStep {
    step: String,
    is_full: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    worktree: PathBuf,
    /// A checkpoint's id, or a step's.
    checkpoint: String,
    is_before: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Rewind {
    to: Place,
    reason: String,
    seal: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewFork {
    worktree: PathBuf,
    checkpoint: String,
    why: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Answer {
    code: String,
    choice: Choice,
}

#[derive(Deserialize, JsonSchema)]
struct Resolution {
    id: String,
    keep: String,
}

#[derive(Deserialize, JsonSchema)]
struct OneScar {
    id: String,
    minutes_east: i16,
}

#[derive(Deserialize, JsonSchema)]
struct NewScar {
    rule: String,
    why: String,
    mode: ScarMode,
    is_preventive: bool,
}

#[derive(Serialize, JsonSchema)]
struct Review {
    check: CheckReport,
    drawing: Drawing,
    interference: Interference,
}

fn review(site: &Site) -> Result<Review, Error> {
    let check = engine::check(&CheckRequest::default(), site, site.project())?;
    let drawing = Drawing::of(engine::impact(&check.findings, site)?);
    Ok(Review { check, drawing, interference: engine::interfere(None, site, site.project())? })
}

/// Gives what is left for a person to do, a sentence each.
fn settle(
    site: &Site,
    change: impl FnOnce(&mut Book) -> Result<Option<String>, DecisionError>,
) -> Result<Vec<String>, Error> {
    let mut book = engine::open_decisions(site)?;
    Ok(change(&mut book)?.into_iter().chain(engine::loose_ends(&book)).collect())
}

fn there(worktree: &Path, site: &Site) -> Result<Site, Error> {
    engine::site_of_worktree(site, worktree).ok_or_else(|| {
        let cause = format!("`{}` is not a worktree of this project", worktree.display());
        Error::bad_input(
            cause,
            "it may have been removed; `git worktree list` names those that are",
        )
    })
}

struct Asking<'a> {
    name: &'a str,
    request: &'a [u8],
    site: &'a Site,
    answer: Option<Result<String, Error>>,
}

impl Visitor for Asking<'_> {
    fn visit<Request: DeserializeOwned + JsonSchema, Reply: Serialize + JsonSchema>(
        &mut self,
        name: &str,
        run: Operation<Request, Reply>,
    ) {
        if name == self.name {
            let request = serde_json::from_slice(self.request).map_err(|error| {
                Error::bad_input(
                    format!("the request is wrong: {error}"),
                    "check the link, or reload",
                )
            });
            let reply = request.and_then(|it| run(it, self.site));
            self.answer =
                Some(reply.and_then(|it| serde_json::to_string(&it).map_err(Error::internal)));
        }
    }
}

/// Both the request and the answer are JSON.
pub(super) fn answer(name: &str, request: &[u8], site: &Site) -> Result<String, Error> {
    let mut asking = Asking { name, request, site, answer: None };
    each(&mut asking);
    let unknown = || Error::bad_input(format!("there is no operation `{name}`"), "reload the page");
    asking.answer.ok_or_else(unknown)?
}
