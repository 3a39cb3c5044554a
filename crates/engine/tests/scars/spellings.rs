//! Runs `spellings.md`: under each `## RULE`, the calls of a `stops` block must be stopped by that
//! scar on every host, and those of a `passes` block must not. A call is a line of shell, continued
//! on lines indented by two spaces, or an action as JSON.

use jackstay_effects::{Focus, analyse};
use jackstay_engine::HOSTS;
use jackstay_model::Call;
use jackstay_rules::scars::{Attempt, Features, Freshness, Index, Monitor, Scars, Stage};

use crate::fixture::{Fixture, assert_no_faults};
use crate::session::action;

struct Section {
    rule: &'static str,
    /// Each with whether it is stopped.
    calls: Vec<(String, bool)>,
}

fn sections() -> Vec<Section> {
    let section = |text: &'static str| {
        let blocks = text.split("\n```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
        let calls = blocks.flat_map(|(fence, body)| {
            let joined = body.replace("\n  ", "\0");
            Vec::from_iter(joined.lines().map(|call| (call.replace('\0', "\n"), fence == "stops")))
        });
        Section { rule: text.lines().next().unwrap().trim_matches('`'), calls: calls.collect() }
    };
    include_str!("spellings.md").split("\n## ").skip(1).map(section).collect()
}

#[test]
fn each_rule_holds_for_every_spelling_on_every_host_and_for_no_look_alike() {
    let mut faults = Vec::new();
    for Section { rule, calls } in sections() {
        let fixture = Fixture::with_scar(rule);
        for (call, stops) in &calls {
            let sessions = HOSTS.iter().map(|host| (host.name(), fixture.session(host.name())));
            let able: Vec<_> = sessions.filter(|(_, session)| session.can_make(call)).collect();
            assert!(!able.is_empty(), "no host can make `{call}`");
            let wrong =
                able.iter().filter(|(_, session)| session.refusal(call).is_some() != *stops);
            let wrong: Vec<_> = wrong.map(|(host, _)| host).collect();
            if !wrong.is_empty() {
                faults.push(format!("{rule}: `{call}` should stop: {stops}, on {wrong:?}"));
            }
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn the_index_offers_every_scar_that_fires_and_few_others() {
    let sections = sections();
    let fixture = Fixture::with_scar(sections[0].rule);
    sections.iter().for_each(|section| fixture.accept(section.rule));
    let site = fixture.site();
    let (scars, index) = (Scars::load(&site), Index::open(&site, Freshness::Whole).unwrap());
    let (mut fired, mut offered) = (0, 0);
    for (text, _) in sections.iter().flat_map(|section| &section.calls) {
        let call = Call { id: None, tool: String::new(), action: action(text) };
        let effects = analyse(&call.action, site.project(), &site, Focus::default());
        let attempt = Attempt::new(&site, &call, site.project(), &effects, 1);
        let candidates = index.candidates(Stage::Judge, &attempt, &Features::of(&attempt)).unwrap();
        offered += candidates.len();
        for scar in scars.in_force().map(|known| &known.scar) {
            if Monitor::new(&scar.rule).judge(&attempt).is_some() {
                assert!(candidates.iter().any(|it| it.id == scar.id), "{} on `{text}`", scar.rule);
                fired += 1;
            }
        }
    }
    assert!(fired > 100 && offered < 3 * fired, "{offered} offered for {fired}");
}
