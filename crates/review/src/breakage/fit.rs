//! Whether arguments fit parameters.

use jackstay_chart::facts::{Arguments, Flags, Kind, Parameter, Passing, Signature};
use jackstay_chart::{Chart, Def, Edge};
use jackstay_model::text::counted;

use crate::review::{definition, members_of, name_of, own_references};
use crate::text::listed;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Misfit<'c> {
    /// How many are given, and how many are taken. Neither counts a receiver.
    TooMany(usize, usize),
    Lacks(Vec<Parameter<'c>>),
    Unknown(&'c str),
    Twice(&'c str),
}

pub(crate) fn signature_of(chart: &Chart, def: Def) -> Option<Signature<'_>> {
    chart.facts(def.file).signature(chart.definition(def)?)
}

pub(crate) fn is_positional(it: &Parameter) -> bool {
    matches!(it.passing, Passing::Receiver | Passing::Position | Passing::PositionOrName)
}

fn is_nameable(it: &Parameter) -> bool {
    matches!(it.passing, Passing::Receiver | Passing::PositionOrName | Passing::Name)
}

pub(crate) fn misfit<'c>(
    signature: &Signature<'c>,
    given: &Arguments<'c>,
    has_receiver: bool,
) -> Option<Misfit<'c>> {
    let (all, receivers) = (&signature.parameters, usize::from(has_receiver));
    let takes = |passing| all.iter().any(|it| it.passing == passing);
    let slots = all.iter().filter(|it| is_positional(it)).count();
    let positional = given.positional as usize + receivers;
    if positional > slots && !takes(Passing::OtherPositions) {
        return Some(Misfit::TooMany(positional - receivers, slots.saturating_sub(receivers)));
    }
    let is_filled = |at: usize| at < positional.min(slots);
    for name in &given.named {
        match all.iter().position(|it| is_nameable(it) && it.name == *name) {
            Some(at) if is_filled(at) => return Some(Misfit::Twice(name)),
            None if !takes(Passing::OtherNames) => return Some(Misfit::Unknown(name)),
            _ => {}
        }
    }
    let is_lacking = |(at, it): &(usize, &Parameter)| {
        let by_place = is_filled(*at) || is_positional(it) && given.spreads_positions;
        let by_name = is_nameable(it) && (given.spreads_names || given.named.contains(&it.name));
        !(it.is_optional || by_place || by_name)
    };
    let lacking = Vec::from_iter(all.iter().enumerate().filter(is_lacking).map(|(_, it)| *it));
    (!lacking.is_empty()).then_some(Misfit::Lacks(lacking))
}

/// One that takes no arguments, since it has no constructor and nothing that could give it one.
fn is_bare_class(chart: &Chart, def: Def) -> bool {
    let it = definition(chart, def);
    // A base or a decorator that is a local variable is no reference, but takes up room.
    let is_plain = it.start_line == it.line
        && (it.body_at.saturating_sub(it.name_at)) as usize
            <= name_of(chart, def).len() + "():".len();
    it.kind() == Kind::Class
        && is_plain
        && own_references(chart, def).all(|one| one.at >= it.body_at)
        && members_of(chart, def).all(|it| !matches!(name_of(chart, it), "__init__" | "__new__"))
}

/// All that a call along `edge` may run, with their signatures. Empty if any could take anything.
pub(crate) fn callees<'c>(chart: &'c Chart, edge: &Edge) -> Vec<(Def, Signature<'c>)> {
    let mut found = Vec::new();
    for def in edge.targets() {
        let it = definition(chart, def);
        match signature_of(chart, def) {
            _ if it.flags.contains(Flags::PROPERTY) => return Vec::new(),
            Some(signature) if signature.is_opaque => return Vec::new(),
            Some(signature) => found.push((def, signature)),
            None if edge.constructor.is_none() && is_bare_class(chart, def) => {
                found.push((def, Signature::default()))
            }
            // A class stands for its constructor, and a type may share a function's name.
            None if matches!(it.kind(), Kind::Class | Kind::Type | Kind::Trait | Kind::Module) => {}
            None => return Vec::new(),
        }
    }
    // In TypeScript the body behind a function's overloads is hidden from its callers.
    let is_overload = |def: Def| {
        let it = definition(chart, def);
        it.flags.contains(Flags::OVERLOAD) && it.body_at == it.end
    };
    if found.iter().any(|(def, _)| is_overload(*def)) {
        found.retain(|(def, _)| definition(chart, *def).body_at == definition(chart, *def).end);
    }
    found
}

/// None if the call fits any of what it may run.
pub(crate) fn misfit_along<'c>(
    chart: &'c Chart,
    edge: &Edge,
    given: &Arguments<'c>,
) -> Option<(Def, Misfit<'c>)> {
    let each = callees(chart, edge).into_iter();
    let each = each.map(|(def, it)| Some((def, misfit(&it, given, edge.has_receiver)?)));
    each.collect::<Option<Vec<_>>>()?.into_iter().next()
}

/// Whether every call that fitted `old` means the same to `new`, and something explains the change.
pub(crate) fn is_widening(old: &Signature, new: &Signature, passes_names: bool) -> bool {
    let place = |all: &[Parameter], at: usize| Some(at).filter(|at| is_positional(&all[*at]));
    let kept = |(at, was): (usize, &Parameter)| {
        let found = place(&old.parameters, at)
            .or_else(|| new.parameters.iter().position(|it| it.name == was.name))?;
        let now = new.parameters.get(found)?;
        let is_same = now.passing == was.passing && now.type_hash == was.type_hash;
        let is_named_alike = now.name == was.name || !passes_names && !is_shuffled(old, new);
        (is_same && is_named_alike && now.is_optional >= was.is_optional).then_some(found)
    };
    let Some(kept) = old.parameters.iter().enumerate().map(kept).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let mut others = new.parameters.iter().enumerate().filter(|(at, _)| !kept.contains(at));
    let is_explained = old.parameters != new.parameters || passes_names;
    (old.is_async, old.result_hash) == (new.is_async, new.result_hash)
        && is_explained
        && others.all(|(_, it)| it.is_optional)
}

fn is_shuffled(old: &Signature, new: &Signature) -> bool {
    (0..old.parameters.len()).any(|at| displaced(old, new, at).is_some())
}

/// The name that the parameter at that place had, if that is now another place's.
pub(crate) fn displaced<'c>(old: &Signature<'c>, new: &Signature, at: usize) -> Option<&'c str> {
    let was = old.parameters.get(at).filter(|it| is_positional(it) && !it.name.is_empty())?;
    let now = new.parameters.iter().position(|it| it.name == was.name)?;
    (now != at).then_some(was.name)
}

/// Such as `total(items, tax=...)`.
pub(crate) fn spelled(name: &str, signature: &Signature) -> String {
    let spell = |it: &Parameter| {
        let name = if it.name.is_empty() { "_" } else { it.name };
        match it.passing {
            Passing::OtherPositions => format!("*{name}"),
            Passing::OtherNames => format!("**{name}"),
            _ if it.is_optional => format!("{name}=..."),
            _ => name.to_owned(),
        }
    };
    let parameters = Vec::from_iter(signature.parameters.iter().map(spell)).join(", ");
    format!("{}{name}({parameters})", if signature.is_async { "async " } else { "" })
}

impl std::fmt::Display for Misfit<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = match self {
            Self::TooMany(given, taken) => {
                format!("passes {}, and it takes {taken}", counted(*given, "argument"))
            }
            Self::Lacks(all) if all.iter().any(|it| it.name.is_empty()) => {
                format!("is {} short", counted(all.len(), "argument"))
            }
            Self::Lacks(all) => format!("does not pass {}", listed(all.iter().map(|it| it.name))),
            Self::Unknown(name) => format!("passes `{name}`, which it does not take"),
            Self::Twice(name) => format!("passes `{name}` both by place and by name"),
        };
        formatter.write_str(&text)
    }
}
