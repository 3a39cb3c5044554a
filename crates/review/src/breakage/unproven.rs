//! The uses of a changed signature that still seem to fit, and that only a compiler can vouch for.

use std::collections::BTreeSet;

use jackstay_chart::facts::{Flags, Kind, Role};
use jackstay_chart::{Change, Def, Dialect, Grade, Site, Use, Uses};

use super::{Breakages, fit};
use crate::review::{definition, has_flag, name_of, parent_of};
use crate::{Evidence, Finding, FindingKind, Review};

impl Review<'_> {
    /// For a definition whose signature changed: whether that is more than a widening.
    pub(crate) fn may_break_users(&self, def: Def) -> bool {
        let (old, new) = (self.old.chart, self.new.chart);
        let Some(before) = self.older(def) else { return false };
        let [was, now] = [definition(old, before), definition(new, def)];
        let passes_names = new.dialect(def.file) == Dialect::Python;
        match fit::signature_of(old, before).zip(fit::signature_of(new, def)) {
            _ if was.signature_hash == now.signature_hash || now.kind() == Kind::Test => false,
            _ if (was.flags ^ now.flags).contains(Flags::PROPERTY) => true,
            Some((was, now)) => !fit::is_widening(&was, &now, passes_names),
            None => !matches!(now.kind(), Kind::Module | Kind::Impl),
        }
    }

    /// Those whose own hash is as it was, though what they ask of their users is not: an interface with a
    /// new required member, a function that has lost an overload, and a class with another constructor.
    pub(super) fn reshaped_by_their_parts(&self) -> Vec<Def> {
        let (old, new, mut found) = (self.old.chart, self.new.chart, BTreeSet::new());
        for it in self.differences() {
            if let Some(def) = it.new.filter(|def| new.dialect(def.file) != Dialect::Rust) {
                let is_asked = it.changes == [Change::Added] && has_flag(new, def, Flags::ABSTRACT);
                let is_remade = has_flag(new, def, Flags::CONSTRUCTOR) && self.may_break_users(def);
                found.extend(
                    Some(parent_of(new, def))
                        .filter(|it| (is_asked || is_remade) && self.older(*it).is_some()),
                );
            }
            let is_kept = it.new.is_some_and(|def| has_flag(new, def, Flags::CONSTRUCTOR));
            let constructor =
                it.old.filter(|def| !is_kept && has_flag(old, *def, Flags::CONSTRUCTOR));
            found.extend(constructor.and_then(|def| self.newer(parent_of(old, def))));
            if let Some(gone) = it
                .old
                .filter(|def| it.changes != [Change::Body] && has_flag(old, *def, Flags::OVERLOAD))
            {
                found.extend(
                    new.all_at(&old.address(gone))
                        .next()
                        .filter(|_| it.changes != [Change::Signature]),
                );
            }
        }
        found.into_iter().collect()
    }

    pub(super) fn note_unproven(
        &mut self,
        uses: &Uses,
        resigned: &[Def],
        wholes: &[Def],
        all: &mut Breakages,
    ) {
        let chart = self.new.chart;
        let breaking =
            Vec::from_iter(resigned.iter().filter(|def| self.may_break_users(**def)).chain(wholes));
        for &def in breaking {
            let name = name_of(chart, def);
            let cause = Evidence::at_def(chart, def, format!("the signature of `{name}` changed"));
            let finding = |kind, at: Evidence, grade| {
                Finding::new(kind, at).graded(grade).because([cause.clone()]).possible()
            };
            let at = |site: Site, verb| {
                Evidence::at_site(chart, site, format!("{verb} `{name}`, whose signature changed"))
            };
            // A class's annotations are not touched by its constructor, whose own calls are listed apart.
            let is_made = wholes.contains(&def) && definition(chart, def).kind() == Kind::Class;
            let is_use = |it: &&Use| match it.site.reference.role() {
                Role::Import => false,
                Role::Type => !is_made,
                _ => !is_made || !it.edge.constructor.is_some_and(|it| resigned.contains(&it)),
            };
            let bound =
                uses.bound.iter().filter(|it| it.edge.targets().any(|it| it == def)).filter(is_use);
            let mut unproven =
                Vec::from_iter(bound.map(|it| {
                    finding(FindingKind::Uncompiled, at(it.site, "uses"), it.edge.grade)
                }));
            let overrides = self
                .new
                .overriders(&[def])
                .into_iter()
                .chain((!self.new.overridden(def).is_empty()).then_some(def));
            unproven.extend(overrides.map(|it| {
                let at = Evidence::at_def(
                    chart,
                    it,
                    format!("this `{name}` may be out of step with its base"),
                );
                finding(FindingKind::Uncompiled, at, Grade::Modeled)
            }));
            all.unproven.push((def, unproven));
            let named = uses.possible.iter().map(|it| it.site);
            let named = named.filter(|it| chart.facts(it.file).text(it.reference.name) == name);
            all.possible.extend(named.map(|site| {
                finding(FindingKind::BrokenCaller, at(site, "may use"), Grade::Heuristic)
            }));
        }
    }
}
