//! What an agent says of its change, as a verdict.

use jackstay_review::{Certificate, Evidence, Finding, FindingKind, Review};
use schemars::JsonSchema;
use serde::Serialize;

use super::tested::Tested;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    Refactor,
    NoApiChange,
    Tested,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ClaimVerdict {
    pub claim: Claim,
    pub holds: bool,
    /// What stands against it.
    pub against: Vec<Evidence>,
}

impl Claim {
    pub const ALL: [Self; 3] = [Self::Refactor, Self::NoApiChange, Self::Tested];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refactor => "refactor",
            Self::NoApiChange => "no-api-change",
            Self::Tested => "tested",
        }
    }

    pub(super) fn judge(
        self,
        review: &mut Review,
        proof: Option<&Result<Certificate, Evidence>>,
        tested: &Tested,
    ) -> ClaimVerdict {
        let against = match self {
            Self::Refactor => Vec::from_iter(proof.and_then(|it| it.clone().err())),
            Self::NoApiChange => review.api_changes().iter().map(Finding::as_evidence).collect(),
            Self::Tested => untested(review, tested),
        };
        ClaimVerdict { claim: self, holds: against.is_empty(), against }
    }
}

/// Only a run can show that a test reaches something. The chart can show that none does.
fn untested(review: &mut Review, tested: &Tested) -> Vec<Evidence> {
    let chart = review.new.chart;
    let judge = |def| {
        let name = review.new.qualified_name(def);
        let text = match review.may_be_reached_by_a_test(def)? {
            true => format!("no run of `jackstay test` shows a test reaching `{name}`"),
            false => format!("no test leads to `{name}`"),
        };
        Some(Evidence::at_def(chart, def, text))
    };
    let traced = tested.findings.iter().map(Finding::as_evidence);
    traced.chain(tested.untraced.iter().copied().filter_map(judge)).collect()
}

impl ClaimVerdict {
    pub(super) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.against.iter().map(|it| {
            let text = format!("the claim `{}` is not upheld: {}", self.claim.name(), it.text);
            Finding::new(FindingKind::Claim, Evidence { text, ..it.clone() })
        })
    }
}
