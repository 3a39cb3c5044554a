//! Calls that no longer fit what they call.

use jackstay_chart::facts::{Arguments, Flags, Parameter, Passing, Role, Signature};
use jackstay_chart::{Binder, Binding, Chart, Def, Dialect, Edge, Grade, Site};

use super::fit::{self, Misfit, signature_of, spelled};
use super::names::Names;
use super::{Fault, Group};
use crate::review::{Side, definition, has_flag, is_test_code, name_of};
use crate::{Evidence, Finding, FindingKind, Level, Review, text};

pub(super) fn fault(binder: &mut Binder, site: Site, binding: &Binding) -> Option<Fault> {
    let (chart, Binding::Bound(edge)) = (binder.chart, binding) else { return None };
    let facts = chart.facts(site.file);
    let (target, misfit) = fit::misfit_along(chart, edge, &facts.arguments(site.reference)?)?;
    let what = misfit_in_words(chart, edge, target, &misfit);
    Some(Fault { kind: FindingKind::BrokenCaller, what, target: Some(target), grade: edge.grade })
}

fn misfit_in_words(chart: &Chart, edge: &Edge, target: Def, misfit: &Misfit) -> String {
    let signature = signature_of(chart, target).unwrap_or_default();
    format!("this call of `{}` {misfit}", spelled(name_of(chart, edge.target), &signature))
}

impl<'c> Review<'c> {
    /// How the signature of `def` was, if it has changed.
    fn earlier_signature(&self, def: Def) -> Option<(Def, Signature<'c>)> {
        let (old, before) = (self.old.chart, self.older(def)?);
        let hashes =
            [definition(old, before), definition(self.new.chart, def)].map(|it| it.signature_hash);
        Some((before, signature_of(old, before).filter(|_| hashes[0] != hashes[1])?))
    }

    fn chain(&mut self, site: Site, target: Def, grade: Grade) -> [Evidence; 2] {
        let (chart, name) = (self.new.chart, name_of(self.new.chart, target));
        let now = signature_of(chart, target).map(|it| spelled(name, &it)).unwrap_or_default();
        let cause = match self.earlier_signature(target) {
            Some((_, was)) => format!("`{}` became `{now}`", spelled(name, &was)),
            None => format!("it is defined as `{now}`"),
        };
        let [user, called] = [site.user(chart), target].map(|def| self.new.qualified_name(def));
        let edge = format!("`{user}` calls `{called}`, by a {} edge", grade.name());
        [Evidence::at_def(chart, target, cause), Evidence::at_site(chart, site, edge)]
    }

    pub(super) fn broken_call(&mut self, site: Site, fault: &Fault, is_recent: bool) -> Finding {
        let chart = self.new.chart;
        let what = fault.target.and_then(|it| self.lacking_inserted(site, it));
        let at = Evidence::at_site(chart, site, what.as_ref().unwrap_or(&fault.what));
        let finding = Finding::new(fault.kind, at);
        let Some(target) = fault.target else { return finding };
        let has_moved = is_recent || self.earlier_signature(target).is_some();
        let is_sure = match [site.file, target.file].map(|file| chart.dialect(file)) {
            // A test may well make a wrong call, to see the error.
            [Dialect::Python, _] if is_test_code(chart, site.user(chart)) => has_moved,
            [Dialect::Rust, _] => true,
            [_, Dialect::JavaScript] => has_moved && self.minds_in_javascript(site, target),
            // A declaration is not what runs.
            [Dialect::JavaScript, Dialect::Declarations] => false,
            [Dialect::JavaScript, _] => has_moved,
            // The receiver of a new call may be of a subtype that takes it.
            _ => has_moved || fault.grade == Grade::Proven,
        };
        let chain = self.chain(site, target, fault.grade);
        finding.graded(fault.grade).because(chain).or_only(is_sure, Level::Possible)
    }

    /// A call that is short seems to lack the last parameter, though the new one may be in the middle.
    fn lacking_inserted(&mut self, site: Site, target: Def) -> Option<String> {
        let chart = self.new.chart;
        let Binding::Bound(edge) = self.new.bind(site.file, site.reference) else { return None };
        let given = chart.facts(site.file).arguments(site.reference)?;
        let ((_, was), now) = self.earlier_signature(target).zip(signature_of(chart, target))?;
        let Misfit::Lacks(last) = fit::misfit(&now, &given, edge.has_receiver)? else {
            return None;
        };
        let is_new = |it: &&Parameter| was.parameters.iter().all(|old| old.name != it.name);
        let new = Vec::from_iter(now.parameters.iter().filter(is_new).copied());
        let is_explained = new.len() == last.len()
            && new.len() + was.parameters.len() == now.parameters.len()
            && fit::misfit(&was, &given, edge.has_receiver).is_none();
        is_explained.then(|| misfit_in_words(chart, &edge, target, &Misfit::Lacks(new)))
    }

    /// JavaScript marks no parameter as required. One is if its function uses it and never tests it.
    fn minds_in_javascript(&mut self, site: Site, target: Def) -> bool {
        let chart = self.new.chart;
        let given = chart.facts(site.file).arguments(site.reference).unwrap_or_default();
        let misfit = signature_of(chart, target).and_then(|it| fit::misfit(&it, &given, false));
        let lead = self.lead_of(Side::New, target);
        let lacking = match misfit {
            // It may be given another function before it is called.
            _ if lead.is_some_and(|it| it.ends_with("let ")) => return false,
            Some(Misfit::Lacks(lacking)) => lacking,
            Some(Misfit::TooMany(..)) => return self.has_lost_a_used_parameter(target),
            _ => return true,
        };
        let body = self.body_of(Side::New, target).unwrap_or_default();
        let is_needed = |name: &str| {
            let uses = text::around(&body, name);
            let uses =
                Vec::from_iter(uses.map(|(before, after)| (before.trim_end(), after.trim_start())));
            let is_tested = |(before, after): &(&str, &str)| {
                ["!", "typeof", "if (", "if(", "&&", "||", "==", "..."]
                    .iter()
                    .any(|it| before.ends_with(it))
                    || ["||", "&&", "?", "=", "!="].iter().any(|it| after.starts_with(it))
            };
            let is_handed_on = |(before, after): &(&str, &str)| {
                before.ends_with(['(', ',', '=', ':']) && after.starts_with([',', ')', ';', '}'])
            };
            !uses.iter().any(is_tested) && !uses.iter().all(is_handed_on)
        };
        lacking.iter().any(|it| it.name.is_empty() || is_needed(it.name))
    }

    /// JavaScript passes over an argument too many, so it matters only if it used to count.
    fn has_lost_a_used_parameter(&mut self, target: Def) -> bool {
        let signatures = self.earlier_signature(target).zip(signature_of(self.new.chart, target));
        let Some(((before, was), now)) = signatures else { return false };
        let body = self.body_of(Side::Old, before).unwrap_or_default();
        let mut last = was.parameters.iter().skip(now.parameters.len());
        last.any(|it| it.name.is_empty() || text::has_word(&body, it.name))
    }

    /// Whether a method now gives, when it is read, what it gave when it was called.
    fn has_become_a_property(&mut self, def: Def) -> bool {
        let (old, new) = (self.old.chart, self.new.chart);
        let is_property = |chart, def| has_flag(chart, def, Flags::PROPERTY);
        let before = self.older(def).filter(|it| is_property(new, def) && !is_property(old, *it));
        let Some((before, was)) = before.and_then(|it| Some((it, signature_of(old, it)?))) else {
            return false;
        };
        let (earlier, body) = (self.body_of(Side::Old, before), self.body_of(Side::New, def));
        let result = signature_of(new, def).map(|it| it.result_hash);
        earlier == body || was.result_hash != 0 && result == Some(was.result_hash)
    }

    /// For a call that fits, and was not edited, though its arguments or its result now mean another thing.
    pub(super) fn changed_meaning(
        &mut self,
        site: Site,
        (user, _): Group,
        names: &Names,
    ) -> Option<(Finding, Option<Def>)> {
        let chart = self.new.chart;
        let Binding::Bound(edge) = self.new.bind(site.file, site.reference) else { return None };
        let given = chart.facts(site.file).arguments(site.reference);
        if given.is_some() && self.has_same_code(user) && self.has_become_a_property(edge.target) {
            let text =
                format!("`{}` is now a property, and is called here", name_of(chart, edge.target));
            let finding =
                Finding::new(FindingKind::BrokenCaller, Evidence::at_site(chart, site, text));
            return Some((finding.graded(edge.grade), Some(edge.target)));
        }
        // Reading a property calls it. It is not known whether that is awaited, only that it was not.
        let is_read =
            site.reference.role() == Role::Read && has_flag(chart, edge.target, Flags::PROPERTY);
        let (given, callees) = match given {
            None if is_read => {
                (Arguments::default(), vec![(edge.target, signature_of(chart, edge.target)?)])
            }
            given => (given?, fit::callees(chart, &edge)),
        };
        let [(target, now)] = &callees[..] else { return None };
        let (before, was) =
            names.resigned.contains(target).then(|| self.earlier_signature(*target))??;
        let (name, is_unedited) = (name_of(chart, *target), self.has_same_code(user));
        let (text, is_sure) = match (was.is_async, now.is_async) {
            (false, true) if !given.is_awaited => {
                let is_sure = self.is_unawaited(site, &given, is_unedited, before, *target);
                (format!("`{name}` is now async, and is not awaited here"), is_sure)
            }
            (true, false) if given.is_awaited && !now.gives_awaitable => {
                let is_sure = !chart.dialect(site.file).is_script()
                    && now.result_hash == was.result_hash
                    && (now.result_hash != 0 || !self.may_give_awaitable(Side::New, *target));
                (format!("`{name}` is no longer async, and is awaited here"), is_sure)
            }
            _ => {
                let place = shifted(&was, now, &given, &edge).filter(|_| is_unedited)?;
                let [old, new] =
                    [&was, now].map(|it| it.parameters.get(place).map_or("", |it| it.name));
                let text = format!(
                    "the argument for `{old}` now goes to `{new}` of `{}`",
                    spelled(name, now)
                );
                // Where the code is the same, only the names have changed places.
                (text, !self.has_same_code(*target))
            }
        };
        let finding = Finding::new(FindingKind::BrokenCaller, Evidence::at_site(chart, site, text));
        let finding = finding.graded(edge.grade).because(self.chain(site, *target, edge.grade));
        Some((finding.or_only(is_sure, Level::Possible), Some(*target)))
    }
}

/// The first place that the call fills whose parameter has moved to another.
fn shifted(was: &Signature, now: &Signature, given: &Arguments, edge: &Edge) -> Option<usize> {
    // Where a method has become static, or the reverse, its receiver has come or gone with it.
    let [had, has] =
        [was, now].map(|it| it.parameters.iter().any(|it| it.passing == Passing::Receiver));
    let filled =
        if had == has { given.positional as usize + usize::from(edge.has_receiver) } else { 0 };
    (0..filled).find(|at| fit::displaced(was, now, *at).is_some())
}
