//! Calls of a function that has become async, or has ceased to be.

use jackstay_chart::facts::Arguments;
use jackstay_chart::{Binding, Def, Site};

use super::fit::signature_of;
use crate::Review;
use crate::review::{Side, definition, own_references};
use crate::text::{around, has_word};

/// What makes a promise or a future, or waits for one without `await`.
const SIGNS: &str = "Promise then catch finally fetch Future asyncio anyio trio create_task ensure_future \
    gather run_in_executor run_until_complete sync_to_async Deferred";

impl Review<'_> {
    pub(super) fn is_unawaited(
        &mut self,
        site: Site,
        given: &Arguments,
        is_unedited: bool,
        before: Def,
        target: Def,
    ) -> bool {
        let was = signature_of(self.old.chart, before).unwrap_or_default();
        // A promise runs whether or not it is waited for, and may be handed to a caller who does.
        let is_eager = self.new.chart.dialect(site.file).is_script();
        if given.is_discarded || is_eager && given.is_returned && !self.is_returned_as_a_value(site)
        {
            return !is_eager;
        }
        if self.is_waited_for_otherwise(site) {
            return false;
        }
        let now_awaited = own_references(self.new.chart, target).filter(|it| {
            self.new.chart.facts(target.file).arguments(it).is_some_and(|it| it.is_awaited)
        });
        let now_awaited =
            Vec::from_iter(now_awaited.map(|it| self.new.chart.facts(target.file).text(it.name)));
        let facts = self.old.chart.facts(before.file);
        let handed_on = own_references(self.old.chart, before).any(|it| {
            now_awaited.contains(&facts.text(it.name))
                && !matches!(self.old.bind(before.file, it), Binding::Bound(_))
        });
        let is_undeclared = was.result_hash == 0;
        is_unedited
            && !was.gives_awaitable
            && !(is_undeclared && (handed_on || self.may_give_awaitable(Side::Old, before)))
    }

    /// Whether a `return` hands it to callers who were promised something else.
    fn is_returned_as_a_value(&mut self, site: Site) -> bool {
        let (chart, source) =
            (self.new.chart, self.source(Side::New, site.file).unwrap_or_default());
        let own = signature_of(chart, Def { file: site.file, id: site.reference.owner });
        let line = source
            .get(..site.reference.at as usize)
            .and_then(|it| it.lines().last())
            .unwrap_or_default();
        own.is_some_and(|it| it.result_hash != 0 && !it.is_async && !it.gives_awaitable)
            && !line.contains("=>")
    }

    /// For a function that is not async and declares no result.
    pub(super) fn may_give_awaitable(&mut self, side: Side, def: Def) -> bool {
        let (chart, binder) = (self.chart(side), self.binder(side));
        let facts = chart.facts(def.file);
        own_references(chart, def).any(|it| match binder.bind(def.file, it) {
            Binding::Bound(edge) if facts.arguments(it).is_some() => {
                signature_of(chart, edge.target).is_some_and(|it| it.is_async || it.gives_awaitable)
            }
            _ => has_word(SIGNS, facts.text(it.name)),
        })
    }

    /// Such a call is wrong whatever it was before.
    pub(super) fn drops_a_future(&mut self, site: Site) -> bool {
        let chart = self.new.chart;
        let Binding::Bound(edge) = self.new.bind(site.file, site.reference) else { return false };
        chart.facts(site.file).arguments(site.reference).is_some_and(|it| it.is_discarded)
            && signature_of(chart, edge.target).is_some_and(|it| it.is_async)
    }

    /// Whether its line hands the result to something that waits, or keeps it for a line that does.
    fn is_waited_for_otherwise(&mut self, site: Site) -> bool {
        let (chart, source) =
            (self.new.chart, self.source(Side::New, site.file).unwrap_or_default());
        let end = definition(chart, Def { file: site.file, id: site.reference.owner }).end;
        let (before, after) =
            source.split_at_checked(site.reference.at as usize).unwrap_or_default();
        let start = before.rsplit(['\n', ';']).next().unwrap_or_default();
        let later = after.get(..end.saturating_sub(site.reference.at) as usize).unwrap_or(after);
        let waits = |text: &str| SIGNS.split_whitespace().any(|sign| has_word(text, sign));
        let variable = start
            .split_once('=')
            .and_then(|(target, _)| target.split(':').next()?.split_whitespace().last());
        let is_awaited_later = |name: &str| {
            around(later, name).any(|(before, _)| {
                before.trim_end().ends_with("await") || before.lines().last().is_some_and(waits)
            })
        };
        has_word(start, "void")
            || waits(start)
            || later.lines().next().is_some_and(waits)
            || variable.is_some_and(is_awaited_later)
    }
}
