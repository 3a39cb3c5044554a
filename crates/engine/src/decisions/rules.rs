//! The scar that follows from a decision's rule.

use jackstay_decisions::{Book, Decision};
use jackstay_model::text::shorten;
use jackstay_rules::scars::{Rule, Scars, Status};
use jackstay_worktree::Site;

use crate::scars::{ProposeRequest, propose_scar};

/// The reason of such a scar starts with this.
const DECIDED: &str = "It was decided: ";

pub(super) fn scar_request(rule: &str, topic: &str, choice: &str) -> ProposeRequest {
    let why = shorten(&format!("{DECIDED}{topic}: {choice}"), 400).into_owned();
    ProposeRequest { rule: rule.to_owned(), why, is_preventive: true, ..ProposeRequest::default() }
}

pub(super) fn propose_its_rule(decision: &Decision, site: &Site) -> Option<String> {
    let rule = decision.rule.as_ref().filter(|_| decision.is_active())?;
    Some(match propose_scar(&scar_request(rule, &decision.topic, &decision.choice), site) {
        Err(error) => format!("Its rule cannot be a scar: {error}."),
        Ok(proposal) => match (proposal.refusal, proposal.accept_command) {
            (Some(refusal), _) => format!("Its rule is refused as a scar: {}.", refusal.reason),
            (_, Some(command)) => {
                format!("Its rule is proposed as a scar. The user accepts it with `{command}`.")
            }
            _ => "Its rule is in force as a scar.".to_owned(),
        },
    })
}

fn rule_of(decision: &Decision) -> Option<Rule> {
    decision.rule.as_ref()?.parse().ok()
}

/// Withdraws the proposals whose decision is not active, and names the scars in force that are like them.
pub(super) fn outliving_scars(book: &Book) -> Vec<String> {
    let ruling = book.all().into_iter().filter_map(|it| Some((rule_of(it)?, it)));
    let (active, mut ended): (Vec<_>, Vec<_>) = ruling.partition(|(_, it)| it.is_active());
    ended.retain(|(rule, _)| active.iter().all(|(other, _)| other != rule));
    if ended.is_empty() {
        return Vec::new();
    }
    let (scars, mut notices) = (Scars::load(book.site()), Vec::new());
    for known in scars.all.iter().filter(|it| it.scar.why.starts_with(DECIDED)) {
        let Some((rule, decision)) = ended.iter().find(|(it, _)| *it == known.scar.rule) else {
            continue;
        };
        let (id, status) = (&known.scar.id, decision.status.name());
        if known.is_proposal() {
            // If it stays, it is in force nowhere, and the next command tries again.
            let _ = scars.remove_proposals(id);
        } else if known.scar.status == Status::Active {
            notices.push(format!(
                "{decision} is {status}, but its rule `{rule}` is still in force; `jackstay scar retire {id}` ends it"
            ));
        }
    }
    notices
}
