//! Tests that a change has left unable to fail, or less able.

use jackstay_chart::facts::{Flags, Kind, Role};
use jackstay_chart::{Binder, Change, Def};
use jackstay_model::text::counted;
use rustc_hash::FxHashSet;

use crate::review::{
    definition, has_flag, is_callable, is_test_code, members_of, name_of, outwards, parent_of,
};
use crate::{Evidence, Finding, FindingKind, Level, Review};

/// Assertions are followed this far into a test's helpers.
const HELPER_DEPTH: usize = 3;

/// Those in its own code, which local functions are part of.
fn own_assertions(binder: &Binder, def: Def) -> u32 {
    let inside = def.id.index()..definition(binder.chart, def).after.index();
    let all = binder.chart.facts(def.file).definitions.get(inside).unwrap_or_default();
    all.iter().map(|it| it.assertions).sum()
}

/// Its own, and those of the helpers that it calls.
fn assertions(binder: &mut Binder, test: Def) -> u32 {
    let (chart, mut seen, mut level) = (binder.chart, FxHashSet::default(), vec![test]);
    let mut total = own_assertions(binder, test);
    for _ in 0..HELPER_DEPTH {
        let used = level.iter().flat_map(|def| binder.used_by(*def)).map(|(def, _)| def);
        let is_helper = |def: &Def| {
            (is_callable(chart, *def) || definition(chart, *def).kind() == Kind::Macro)
                && is_test_code(chart, *def)
        };
        level = used.filter(|def| is_helper(def) && seen.insert(*def)).collect();
        total += level.iter().map(|def| own_assertions(binder, *def)).sum::<u32>();
    }
    total
}

impl Review<'_> {
    /// By any chain of uses, or possible ones. None for what is test code itself.
    pub fn may_be_reached_by_a_test(&mut self, def: Def) -> Option<bool> {
        let (chart, def) =
            (self.new.chart, Some(def).filter(|def| !is_test_code(self.new.chart, *def))?);
        let (mut level, mut seen) = (vec![def], FxHashSet::default());
        while !level.is_empty() && !level.iter().any(|it| is_test_code(chart, *it)) {
            let uses = self.new.uses(&level);
            let sites =
                uses.bound.iter().map(|it| it.site).chain(uses.possible.iter().map(|it| it.site));
            let used =
                sites.filter(|it| it.reference.role() != Role::Import).map(|it| it.user(chart));
            // The language or a framework calls these for whoever has their class.
            let holders = level
                .iter()
                .filter(|it| chart.is_member(**it) && has_flag(chart, **it, Flags::ENTRY));
            level = used
                .chain(holders.map(|it| parent_of(chart, *it)))
                .filter(|it| seen.insert(*it))
                .collect();
        }
        Some(!level.is_empty())
    }

    pub fn weak_tests(&mut self) -> Vec<Finding> {
        let (old, new, mut found) = (self.old.chart, self.new.chart, Vec::new());
        let finding = |at| Finding::new(FindingKind::WeakTest, at);
        let is_test = |chart, def: &Def| definition(chart, *def).kind() == Kind::Test;
        let added = self
            .differences()
            .iter()
            .filter(|it| it.changes == [Change::Added])
            .filter_map(|it| it.new);
        // A mark on a class or a file skips tests whose own code is as it was.
        let tests = added.chain(self.diff.older.keys().copied()).filter(|def| is_test(new, def));
        for test in std::collections::BTreeSet::from_iter(tests) {
            let (before, name) = (self.older(test), name_of(new, test));
            let is_group = members_of(new, test).next().is_some()
                || new.facts(test.file).members(test.id).any(|(_, it)| it.kind() == Kind::Test);
            let is_skipped =
                |chart, def| outwards(chart, def).any(|it| has_flag(chart, it, Flags::SKIPPED));
            let text = if is_skipped(new, test) {
                let is_news = has_flag(new, test, Flags::SKIPPED)
                    && before.is_some_and(|it| !is_skipped(old, it));
                is_news.then(|| format!("the test `{name}` is newly skipped"))
            } else if is_group || self.has_same_code(test) {
                None
            } else {
                match (
                    before.map(|it| assertions(&mut self.old, it)),
                    assertions(&mut self.new, test),
                ) {
                    (None, 0) => Some(format!("the new test `{name}` asserts nothing")),
                    (Some(was), now) if now < was => Some(format!(
                        "the test `{name}` had {}, and now has {now}",
                        counted(was, "assertion")
                    )),
                    _ => None,
                }
            };
            found.extend(text.map(|text| finding(Evidence::at_def(new, test, text))));
        }
        let gone = self.differences().iter().filter(|it| it.new.is_none()).filter_map(|it| it.old);
        found.extend(gone.filter(|def| is_test(old, def)).map(|def| {
            let text = format!("the test `{}` was removed", name_of(old, def));
            finding(Evidence::at_def(old, def, text)).or_only(false, Level::Note)
        }));
        found
    }
}
