//! What the model and the user are told of scars, apart from refusals.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use jackstay_model::text::{counted, printable};
use jackstay_model::{AgentId, Level, Prompt};
use jackstay_rules::Policy;
use jackstay_rules::scars::{Freshness, Index, Scar, ScarMode, Scars};
use jackstay_secrets::redact;
use jackstay_worktree::Site;

use super::correction::{is_correction, turned_down, turns_down};
use super::hits;
use super::ordinary::TOOLS;

const BRIEFING_SCARS: usize = 8;
const BRIEFING_BYTES: usize = 1200;
const OPENING: &str = "Jackstay enforces these scars, rules learnt from earlier mistakes:";

/// A reason is never cut shorter than this to make room for another scar.
const SHORTEST_REASON: usize = 40;

const NUDGE: &str = "If that corrects a mistake that could recur, record it once: jackstay scar \
    propose --rule 'never run CMD' --why 'REASON' (or never write|delete|send \"GLOB\"; must run A before B)";

const SCARS_NAMED: usize = 3;

/// For the model, at the start of a session.
pub(crate) fn briefing(site: &Site, policy: &Policy) -> Option<String> {
    Index::open(site, Freshness::Whole).filter(|_| policy.features.scars)?;
    let (scars, counts) = (Scars::load(site), hits::counts(site));
    let unused: Vec<_> =
        TOOLS.iter().filter(|tool| !tool.is_used(site)).map(|it| it.program).collect();
    let mut ranked: Vec<&Scar> = scars.in_force().map(|known| &known.scar).collect();
    ranked.sort_by_cached_key(|scar| {
        let (programs, folders) = scar.rule.subjects();
        let is_foreign = programs.iter().any(|program| unused.contains(&program.as_str()))
            || folders.iter().any(|folder| !site.project().join(folder).exists());
        let count = counts.get(&scar.id).cloned().unwrap_or_default();
        Reverse((
            count.hits,
            !is_foreign,
            count.last_hit,
            scar.evidence.len(),
            scar.created.clone(),
        ))
    });
    brief(&ranked)
}

fn brief(ranked: &[&Scar]) -> Option<String> {
    let one_line = |text: &str| {
        printable(&redact(&text.split_whitespace().collect::<Vec<_>>().join(" "))).into_owned()
    };
    let (mut room, mut chosen) = (BRIEFING_BYTES - OPENING.len(), Vec::new());
    for scar in ranked {
        let mode = if scar.mode == ScarMode::Block {
            String::new()
        } else {
            format!(" ({})", scar.mode.name())
        };
        let (rule, why) =
            (format!("\n- {}{mode}: ", one_line(scar.rule.as_str())), one_line(&scar.why));
        let least = rule.len() + why.len().min(SHORTEST_REASON);
        if least <= room && chosen.len() < BRIEFING_SCARS {
            room -= least;
            chosen.push((rule, why));
        }
    }
    let mut text = OPENING.to_owned();
    for (done, (rule, why)) in chosen.iter().enumerate() {
        let least = why.len().min(SHORTEST_REASON);
        let wanting = chosen[done..].iter().filter(|(_, why)| why.len() > SHORTEST_REASON).count();
        let length = why.len().min(least + room / wanting.max(1));
        room -= length - least;
        text += rule;
        if length == why.len() {
            text += why;
        } else {
            text.extend([&why[..why.floor_char_boundary(length - 3)], "..."]);
        }
    }
    (!chosen.is_empty()).then_some(text)
}

/// For the model, after a prompt that corrects it.
pub(crate) fn nudge(site: &Site, policy: &Policy, prompt: &Prompt) -> Option<String> {
    policy.features.scars.then_some(())?;
    // Between prompts, a person may have rewritten one of too many files for each call to look at.
    Index::open(site, Freshness::Whole);
    let earlier = || jackstay_journal::Journal::of(&prompt.agent, site).past_calls();
    let has_run_it = || earlier().iter().any(|call| turns_down(&prompt.text, &call.effects));
    (is_correction(&prompt.text) || turned_down(&prompt.text).is_some() && has_run_it())
        .then(|| NUDGE.to_owned())
}

/// For the user, at the end of a turn.
pub(crate) fn turn_summary(site: &Site, agent: &AgentId) -> Option<String> {
    let hits = hits::take_turn(site, agent);
    let ids: BTreeSet<&str> = hits.iter().map(|hit| hit.scar.as_str()).collect();
    let calls = hits.iter().map(|hit| &hit.call).collect::<HashSet<_>>().len();
    let verb = if hits.iter().all(|hit| hit.level > Level::Warn) { "stopped" } else { "caught" };
    let mut named = Vec::from_iter(ids.iter().take(SCARS_NAMED).copied()).join(", ");
    if ids.len() > SCARS_NAMED {
        named += &format!(" and {} more", ids.len() - SCARS_NAMED);
    }
    let count = counted(calls, "call");
    let line = format!("Jackstay's scars {verb} {count} this turn: {}.", printable(&named));
    (calls > 0).then_some(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_briefing_and_the_nudge_keep_to_their_budgets() {
        assert!(NUDGE.len() <= 200);
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let longest = random.usize(2..400);
            let mut scar = || {
                let rule = format!("never run {}", "x".repeat(random.usize(1..longest)));
                Scar::new(rule.parse().unwrap(), ScarMode::Ask, "é\n".repeat(random.usize(1..200)))
            };
            let scars: Vec<Scar> = (0..12).map(|_| scar()).collect();
            let text = brief(&Vec::from_iter(&scars)).unwrap();
            assert!(text.len() <= 1200 && text.lines().count() <= 9, "{text}");
            assert!(longest > 60 || text.lines().count() == 9, "{text}");
        }
    }
}
