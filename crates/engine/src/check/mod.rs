//! What a change broke, and whether it is what it claims to be: `check`, plans, covenants and `interfere`.

mod claims;
mod compile;
mod covenants;
mod declared;
mod interfere;
mod invariants;
pub(crate) mod live;
mod plans;
mod span;
mod tested;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jackstay_review::{Certificate, Evidence, Finding, FindingKind, Level, Review};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::claims::{Claim, ClaimVerdict};
pub use self::compile::Compiled;
pub use self::covenants::{Covenant, covenants, declare_covenant};
pub(crate) use self::interfere::siblings;
pub use self::interfere::{Interference, OtherSide, interfere};
pub use self::plans::{PlanQuestion, PlanRequest, ask_plan, new_plan};
pub(crate) use self::span::Span;
use crate::chart::{ChartError, ask};

#[derive(Debug, Clone, Default)]
pub struct CheckRequest {
    /// By default `HEAD`. `A...` stands for where the head left `A`.
    pub base: Option<String>,
    /// By default the worktree.
    pub head: Option<String>,
    pub is_quick: bool,
    /// Leaves out the files that git does not track.
    pub is_tracked_only: bool,
    pub plan: Option<PathBuf>,
    pub claims: Vec<Claim>,
    /// With the arguments for the compiler.
    pub compile: Option<Vec<String>>,
    /// These are reported as notes.
    pub allowed: Vec<FindingKind>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct CheckReport {
    pub passed: bool,
    /// Snapshot ids.
    pub base: String,
    pub head: String,
    /// How many definitions differ.
    pub changed: usize,
    /// Each of these fails the check.
    pub findings: Vec<Finding>,
    pub notes: Vec<Finding>,
    pub possible: Vec<Finding>,
    pub certificate: Option<Certificate>,
    pub claims: Vec<ClaimVerdict>,
    pub compiled: Vec<Compiled>,
}

impl CheckReport {
    fn of(review: &Review, mut all: Vec<Finding>) -> Self {
        all.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
        all.dedup_by(|a, b| {
            (a.kind, &a.path, a.line, &a.message) == (b.kind, &b.path, b.line, &b.message)
        });
        let mut take = |level| Vec::from_iter(all.extract_if(.., |it| it.level == level));
        let findings = take(Level::Finding);
        Self {
            passed: findings.is_empty(),
            base: review.old.chart.snapshot(),
            head: review.new.chart.snapshot(),
            changed: review.differences().len(),
            notes: take(Level::Note),
            possible: take(Level::Possible),
            findings,
            ..Self::default()
        }
    }
}

pub fn check(request: &CheckRequest, site: &Site, cwd: &Path) -> Result<CheckReport, ChartError> {
    let plan = request.plan.as_ref().map(|path| plans::load(path, site, cwd)).transpose()?;
    ask(site, |store| {
        let mut span = Span::of(store, site, request.base.as_deref(), request.head.as_deref())?;
        if request.is_tracked_only {
            span.leave_out_untracked(store)?;
        }
        let sources = |chart: &_, file| store.source(chart, file);
        let mut review = Review::new(&span.old, &span.new, &sources).of_finished_work();
        let (compiled, mut all) = match &request.compile {
            Some(arguments) => compile::run(arguments, &review, store, site)?,
            None => Default::default(),
        };

        let broken = review.breakages(&BTreeSet::new());
        all.extend(broken.found.into_iter().map(|it| it.finding).chain(broken.possible));
        if let Some(plan) = &plan {
            all.extend(plans::judge(&mut review, plan, PlanQuestion::Gate));
        }
        let needs_proof = !request.is_quick || request.claims.contains(&Claim::Refactor);
        let proof: Option<Result<Certificate, Evidence>> =
            needs_proof.then(|| review.certify(&span));
        let certificate = proof.clone().and_then(Result::ok).filter(|_| review.has_changed_files());
        if certificate.is_none() {
            all.extend(
                review.uncompiled(broken.unproven, &compile::unseen(&span.new, store, site)),
            );
        }
        if !request.is_quick {
            let is_promised = review.promised(&plan.clone().unwrap_or_default(), true);
            all.extend(review.interface_moves(&is_promised));
            all.extend(review.weak_tests());
            all.extend(review.clones());
            all.extend(invariants::check(&mut review, &span, store)?);
            all.extend(covenants::check(&mut review, &span, store, certificate.is_some())?);
        }
        let is_claimed = request.claims.contains(&Claim::Tested);
        let tested = match is_claimed || !request.is_quick && certificate.is_none() {
            true => tested::check(&mut review, span.is_of_worktree, store, site)?,
            false => Default::default(),
        };
        // Under the claim they are what stands against it.
        all.extend(tested.findings.iter().filter(|_| !is_claimed).cloned());
        let claims =
            request.claims.iter().map(|claim| claim.judge(&mut review, proof.as_ref(), &tested));
        let claims = Vec::from_iter(claims);
        all.extend(claims.iter().flat_map(ClaimVerdict::findings));

        let is_allowed =
            |it: &&mut Finding| it.level == Level::Finding && request.allowed.contains(&it.kind);
        all.iter_mut().filter(is_allowed).for_each(|it| it.level = Level::Note);
        Ok(CheckReport { certificate, claims, compiled, ..CheckReport::of(&review, all) })
    })
}
