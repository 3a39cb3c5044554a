//! Overrides and impls that are out of step with what they implement.

use std::collections::BTreeSet;

use jackstay_chart::facts::{Arguments, Flags, Kind, Passing, Role, Signature, type_hash};
use jackstay_chart::{Binder, Change, Def, Dialect, FileId, Grade};

use super::fit::{self, is_positional, signature_of, spelled};
use super::{Breakage, Breakages, Handle, Proof, special_methods};
use crate::review::{
    ancestors_of, bases_of, definition, has_flag, is_callable, members_of, name_of, own_references,
    parent_of,
};
use crate::text::listed;
use crate::{Evidence, Finding, FindingKind, Review};

/// Python lets these differ from their bases'.
const FREE_TO_DIFFER: [&str; 5] =
    ["__init__", "__new__", "__call__", "__init_subclass__", "__post_init__"];

/// Each with the members that an impl of it has to have.
const STANDARD_TRAITS: [(&str, &str); 14] = [
    ("AsRef", "as_ref"),
    ("Clone", "clone"),
    ("Debug", "fmt"),
    ("Default", "default"),
    ("Deref", "Target deref"),
    ("DerefMut", "deref_mut"),
    ("Display", "fmt"),
    ("Drop", "drop"),
    ("From", "from"),
    ("FromStr", "Err from_str"),
    ("IntoIterator", "Item IntoIter into_iter"),
    ("Iterator", "Item next"),
    ("PartialEq", "eq"),
    ("TryFrom", "Error try_from"),
];

/// What is wrong with a member or with a whole impl or class, and the definition that it falls short of.
fn fault(binder: &mut Binder, def: Def) -> Option<(String, Def)> {
    match definition(binder.chart, def).kind() {
        Kind::Impl | Kind::Class => {
            unimplemented(binder, def).or_else(|| lacks_standard_member(binder, def))
        }
        _ if binder.chart.is_member(def) => out_of_step(binder, def).or_else(|| {
            Some((special_methods::fault(binder.chart, def)?, parent_of(binder.chart, def)))
        }),
        _ => None,
    }
}

pub(super) fn faults_named(binder: &mut Binder, file: FileId, name: &str) -> Vec<(u32, String)> {
    let facts = binder.chart.facts(file);
    let named = facts.ids().filter(|(_, it)| facts.text(it.name) == name);
    named.filter_map(|(id, it)| Some((it.line, fault(binder, Def { file, id })?.0))).collect()
}

/// The members of that name that override nothing, in classes that have a base.
pub(super) fn stranded(
    binder: &mut Binder,
    file: FileId,
    name: &str,
) -> Vec<(u32, Option<String>)> {
    let (chart, facts) = (binder.chart, binder.chart.facts(file));
    let mut is_stranded = |def| {
        binder.overridden(def).is_empty() && !bases_of(binder, parent_of(chart, def)).is_empty()
    };
    let named = facts
        .ids()
        .filter(|(id, it)| facts.text(it.name) == name && is_stranded(Def { file, id: *id }));
    named.map(|(_, it)| (it.line, None)).collect()
}

fn out_of_step(binder: &mut Binder, member: Def) -> Option<(String, Def)> {
    let (chart, bases) = (binder.chart, binder.overridden(member));
    let (name, dialect) = (name_of(chart, member), chart.dialect(member.file));
    if dialect == Dialect::Rust && bases.is_empty() {
        let holder = Some(parent_of(chart, member))
            .filter(|it| definition(chart, *it).kind() == Kind::Impl)?;
        let base = bases_of(binder, holder).pop()??;
        let is_closed = !has_macros(chart, base) && definition(chart, base).kind() == Kind::Trait;
        return is_closed
            .then(|| (format!("`{name}` is no member of `{}`", name_of(chart, base)), base));
    }
    let is_plain =
        |def| !has_flag(chart, def, Flags::OVERLOAD | Flags::PROPERTY | Flags::CONSTRUCTOR);
    let plain = |def| signature_of(chart, def).filter(|it| !it.is_opaque && is_plain(def));
    let own = plain(member).filter(|_| !FREE_TO_DIFFER.contains(&name) && !is_computed(name))?;
    let differs =
        |base: &Def| Some((*base, plain(*base).filter(|it| !can_stand_in(&own, it, dialect))?));
    let (base, theirs) = bases.iter().map(differs).collect::<Option<Vec<_>>>()?.pop()?;
    let (own, theirs) = (spelled(name, &own), spelled(name, &theirs));
    Some((
        format!("`{own}` does not fit `{theirs}` of `{}`", name_of(chart, parent_of(chart, base))),
        base,
    ))
}

/// Two such names may be spelt alike and differ, or the reverse.
fn is_computed(name: &str) -> bool {
    name.starts_with('[')
}

fn can_stand_in(own: &Signature, base: &Signature, dialect: Dialect) -> bool {
    let count = |it: &Signature, all: bool| {
        it.parameters.iter().filter(|it| is_positional(it) && (all || !it.is_optional)).count()
    };
    let takes = |it: &Signature, passing| it.parameters.iter().any(|it| it.passing == passing);
    let awaits = |it: &Signature| it.is_async || it.gives_awaitable;
    let receivers = |it: &Signature| takes(it, Passing::Receiver);
    match dialect {
        Dialect::Rust => {
            (count(own, true), receivers(own)) == (count(base, true), receivers(base))
                && (awaits(own) == awaits(base) || !own.is_async && !base.is_async)
        }
        Dialect::Python
            if takes(base, Passing::OtherPositions) || takes(base, Passing::OtherNames) =>
        {
            true
        }
        Dialect::Python => {
            let named =
                base.parameters.iter().filter(|it| it.passing == Passing::Name && !it.is_optional);
            let least = Arguments {
                positional: count(base, false).saturating_sub(receivers(base).into()) as u32,
                named: named.map(|it| it.name).collect(),
                ..Arguments::default()
            };
            (own.is_async == base.is_async || awaits(own) == awaits(base))
                && fit::misfit(own, &least, receivers(own)).is_none()
        }
        Dialect::JavaScript => true,
        // It may ignore arguments, but not need one that a caller of the base cannot give.
        _ => {
            (count(own, false) <= count(base, true) || takes(base, Passing::OtherPositions))
                && (!base.is_async
                    || awaits(own)
                    || [0, type_hash("any"), type_hash("never")].contains(&own.result_hash))
        }
    }
}

/// A macro among the members of a trait or an impl may make any.
fn has_macros(chart: &jackstay_chart::Chart, def: Def) -> bool {
    chart.dialect(def.file) == Dialect::Rust
        && own_references(chart, def).any(|it| matches!(it.role(), Role::Call | Role::Decorator))
}

/// For an impl of one of the standard library's traits.
fn lacks_standard_member(binder: &mut Binder, heir: Def) -> Option<(String, Def)> {
    let chart = binder.chart;
    let base =
        chart.facts(heir.file).text(definition(chart, heir).aspect).split(['<', ' ']).next()?;
    let (_, wanted) =
        STANDARD_TRAITS.iter().find(|(name, _)| *name == base && !has_macros(chart, heir))?;
    let lacking = wanted
        .split(' ')
        .find(|name| members_of(chart, heir).all(|it| name_of(chart, it) != *name))?;
    let text = format!("`{}` does not implement `{lacking}` of `{base}`", name_of(chart, heir));
    (bases_of(binder, heir) == [None]).then_some((text, heir))
}

fn unimplemented(binder: &mut Binder, heir: Def) -> Option<(String, Def)> {
    let chart = binder.chart;
    let (bases, is_whole) = match chart.dialect(heir.file) {
        Dialect::Rust => {
            (Vec::from_iter(bases_of(binder, heir).pop().flatten()), !has_macros(chart, heir))
        }
        // Every abstract class has a base from outside, which gives it no members.
        Dialect::Python => (ancestors_of(binder, heir).0, true),
        _ => ancestors_of(binder, heir),
    };
    let is_abstract = |def: &Def| has_flag(chart, *def, Flags::ABSTRACT);
    // A base that is a value, such as a mixin's result, may give any member.
    let is_declared = |def: &Def| {
        matches!(definition(chart, *def).kind(), Kind::Class | Kind::Trait | Kind::Type)
    };
    if !is_whole
        || !bases.iter().all(is_declared)
        || is_abstract(&heir)
        || members_of(chart, heir).any(|it| is_abstract(&it))
    {
        return None;
    }
    let is_interface = |def: &Def| {
        chart.dialect(def.file) != Dialect::Rust && definition(chart, *def).kind() == Kind::Trait
    };
    let givers = bases.iter().chain([&heir]).filter(|it| !is_interface(it));
    let given = givers.flat_map(|it| members_of(chart, *it)).filter(|it| !is_abstract(it));
    // An interface of the class's own name is merged into it.
    let merged = members_of(chart, parent_of(chart, heir))
        .filter(|it| is_interface(it) && name_of(chart, *it) == name_of(chart, heir));
    let given = given.chain(merged.flat_map(|it| members_of(chart, it)));
    let given = BTreeSet::from_iter(given.map(|it| name_of(chart, it)));
    let wanted = bases.iter().flat_map(|it| members_of(chart, *it)).filter(is_abstract);
    let is_lacking = |it: &Def| {
        let name = name_of(chart, *it);
        !given.contains(name) && !is_computed(name) && !has_flag(chart, *it, Flags::CONDITIONAL)
    };
    let lacking = Vec::from_iter(wanted.filter(is_lacking));
    let (first, names) =
        (*lacking.first()?, BTreeSet::from_iter(lacking.iter().map(|it| name_of(chart, *it))));
    // A Python class is free to stay abstract, as long as nothing makes one.
    let is_made = |binder: &mut Binder| {
        binder.uses(&[heir]).bound.iter().any(|it| it.site.reference.role() == Role::Call)
    };
    if chart.dialect(heir.file) == Dialect::Python && !is_made(binder) {
        return None;
    }
    let [heir, base] = [heir, parent_of(chart, first)].map(|it| name_of(chart, it));
    Some((format!("`{heir}` does not implement {} of `{base}`", listed(names)), first))
}

impl Review<'_> {
    /// The members and containers that the change may have put out of step.
    fn override_suspects(&mut self) -> BTreeSet<Def> {
        let (old, new, mut suspects) = (self.old.chart, self.new.chart, BTreeSet::new());
        let (mut names, mut bases) = (BTreeSet::new(), Vec::new());
        for it in self.differences().iter().filter(|it| it.changes != [Change::Body]) {
            suspects.extend(it.new);
            let was_member = it.old.filter(|def| old.is_member(*def));
            let holders = [
                it.new.filter(|def| new.is_member(*def)).map(|def| parent_of(new, def)),
                was_member.and_then(|def| self.newer(parent_of(old, def))),
            ];
            suspects.extend(holders.into_iter().flatten());
            names.extend(
                was_member.map(|def| name_of(old, def)).filter(|it| !FREE_TO_DIFFER.contains(it)),
            );
            let is_abstract = it.new.is_some_and(|def| has_flag(new, def, Flags::ABSTRACT));
            bases.extend(holders[0].filter(|it| is_abstract && !bases.contains(it)));
        }
        suspects.extend(names.into_iter().flat_map(|name| new.definitions_named(name)));
        let mut seen = BTreeSet::from_iter(bases.iter().copied());
        while !bases.is_empty() {
            let heirs = self.new.uses(&bases).bound.into_iter().map(|it| it.site);
            let heirs = heirs.filter(|it| it.reference.role() == Role::Base);
            let heirs = heirs.map(|it| Def { file: it.file, id: it.reference.owner });
            bases = heirs.filter(|it| seen.insert(*it)).collect();
            suspects.extend(&bases);
        }
        suspects.retain(|def| new.problem(def.file).is_none());
        suspects
    }

    /// The members that have changed or gone though code from outside may call them.
    fn note_foreign_overrides(&mut self, all: &mut Breakages) {
        let old = self.old.chart;
        for it in self.moves().into_iter().filter(|it| it.is_breaking).map(|it| it.difference) {
            let Some(was) = it
                .old
                .filter(|def| old.is_member(*def) && !has_flag(old, *def, Flags::CONSTRUCTOR))
            else {
                continue;
            };
            let holder = parent_of(old, was);
            let is_hook = has_flag(old, was, Flags::ENTRY) && self.old.overridden(was).is_empty();
            if self.newer(holder).is_some()
                && (is_hook || is_callable(old, was) && !ancestors_of(&mut self.old, holder).1)
            {
                let at = self.describe(&it);
                let at = Evidence {
                    text: format!("{}, and code from outside may call it", at.text),
                    ..at
                };
                let finding =
                    Finding::new(FindingKind::BrokenOverride, at).graded(Grade::Heuristic);
                all.possible.push(finding.possible());
            }
        }
    }

    pub(super) fn broken_overrides(&mut self, all: &mut Breakages) {
        let (chart, kind) = (self.new.chart, FindingKind::BrokenOverride);
        self.note_foreign_overrides(all);
        for def in self.override_suspects() {
            let (before, name) = (self.older(def), name_of(chart, def));
            let (text, cause, proof) = match fault(&mut self.new, def) {
                Some(_) if before.is_some_and(|it| fault(&mut self.old, it).is_some()) => continue,
                Some((text, base)) => {
                    let excused =
                        before.map_or(0, |it| faults_named(&mut self.old, it.file, name).len());
                    (text, base, Proof::Plain { excused })
                }
                None => match before.and_then(|before| self.renamed_base(before, def)) {
                    Some(base) => {
                        let text = format!(
                            "`{name}` overrides nothing: its base was renamed `{}`",
                            name_of(chart, base)
                        );
                        (text, base, Proof::Standing { user_hash: 0, signature_hash: 0 })
                    }
                    None => continue,
                },
            };
            let cause = Evidence::at_def(
                chart,
                cause,
                format!("it answers to `{}`", self.new.qualified_name(cause)),
            );
            // Python code often overrides with another signature on purpose.
            let is_sure = before.is_some() || chart.dialect(def.file) != Dialect::Python;
            let finding = Finding::new(kind, Evidence::at_def(chart, def, text)).because([cause]);
            if is_sure && !self.is_excused(def.file, definition(chart, def).name_at) {
                let handle =
                    Handle { kind, path: finding.path.clone(), name: name.to_owned(), proof };
                all.found.push(Breakage { finding, handle, trusts_the_call: false });
            } else {
                all.possible.push(finding.possible());
            }
        }
    }

    /// What a member used to override, if that has another name now and the member has not followed it.
    fn renamed_base(&mut self, before: Def, def: Def) -> Option<Def> {
        let (old, new) = (self.old.chart, self.new.chart);
        let is_left = old.is_member(before) && name_of(old, before) == name_of(new, def);
        let base = is_left
            .then(|| self.old.overridden(before))?
            .into_iter()
            .find_map(|it| self.newer(it))?;
        let has_new_name = |it: Def| name_of(new, it) == name_of(new, base);
        let is_stranded = !has_new_name(def)
            && !members_of(new, parent_of(new, def)).any(has_new_name)
            && self.new.overridden(def).is_empty();
        is_stranded.then_some(base)
    }
}
