//! Two changes from one base that git would merge, and that do not go together.

use std::collections::BTreeSet;

use jackstay_chart::facts::{Kind, Role};
use jackstay_chart::{Binding, Change, Difference, Edge, Site};

use crate::breakage::fit;
use crate::review::{Side, definition, name_of, own_references};
use crate::{Evidence, Finding, FindingKind, Review};

pub struct Clash {
    /// At the place on our side. Its evidence is at theirs.
    pub finding: Finding,
    /// It stays the same while the clash does, wherever its lines move.
    pub identity: String,
}

/// A use on one side of what the other side has moved.
struct Crossing {
    moved: Evidence,
    used: Evidence,
    name: String,
    role: Role,
    grade: jackstay_chart::Grade,
}

/// Both reviews start from the same chart. `other` names their side, as "another worktree" does.
pub fn interference<'c>(ours: &mut Review<'c>, theirs: &mut Review<'c>, other: &str) -> Vec<Clash> {
    let clash = |at: Evidence, text: String, there: Evidence, name: &str| Clash {
        identity: format!("{name} {} {}", at.path, there.path),
        finding: Finding::new(FindingKind::Interference, Evidence { text, ..at }).because([there]),
    };
    let noun = |role| if role == Role::Call { "a call to" } else { "a use of" };
    let mut found = Vec::new();
    for Crossing { moved, used, name, role, grade } in crossings(ours, theirs) {
        let text = format!(
            "{}, and {other} has added {} it at {}:{}",
            moved.text,
            noun(role),
            used.path,
            used.line
        );
        let it = clash(moved, text, used, &name);
        found.push(Clash { finding: it.finding.graded(grade), ..it });
    }
    for Crossing { moved, used, name, role, grade } in crossings(theirs, ours) {
        let text = format!("this is {} `{name}`, and in {other} {}", noun(role), moved.text);
        let it = clash(used, text, moved, &name);
        found.push(Clash { finding: it.finding.graded(grade), ..it });
    }
    for (own, foreign) in shared(ours, theirs) {
        let (own, foreign, name) =
            (ours.describe(&own), theirs.describe(&foreign), subject(ours, &own));
        let text = format!(
            "{}, and {other} has changed it too, at {}:{}",
            own.text, foreign.path, foreign.line
        );
        found.push(clash(own, text, foreign, &name));
    }
    found
}

fn subject(review: &mut Review, it: &Difference) -> String {
    match (it.old, it.new) {
        (Some(def), _) => review.old.qualified_name(def),
        (None, def) => def.map(|def| review.new.qualified_name(def)).unwrap_or_default(),
    }
}

/// What the definition has become, which is the same on both sides if they agree.
fn outcome(review: &Review, it: &Difference) -> Option<(jackstay_chart::Address, u64, u64)> {
    let (chart, def) = (review.new.chart, it.new?);
    Some((
        chart.address(def),
        definition(chart, def).body_hash,
        definition(chart, def).signature_hash,
    ))
}

/// The definitions that both have changed or added, each in its own way.
fn shared(ours: &Review, theirs: &Review) -> Vec<(Difference, Difference)> {
    let key = |review: &Review, it: &Difference| {
        let (side, def) = it.old.map_or((Side::New, it.new), |def| (Side::Old, Some(def)));
        let (chart, def) = (review.chart(side), def?);
        // Imports and members are added side by side all the time.
        let is_holder = matches!(definition(chart, def).kind(), Kind::Module | Kind::Impl);
        (!is_holder).then(|| it.old.ok_or_else(|| chart.address(def)))
    };
    let foreign = theirs.differences().iter().filter_map(|it| Some((key(theirs, it)?, it)));
    let foreign = std::collections::BTreeMap::from_iter(foreign);
    let both =
        ours.differences().iter().filter_map(|own| Some((own, *foreign.get(&key(ours, own)?)?)));
    let differing = both.filter(|(own, foreign)| outcome(ours, own) != outcome(theirs, foreign));
    differing.map(|(own, foreign)| (own.clone(), foreign.clone())).collect()
}

/// The uses that `user` has added of what `mover` has moved.
fn crossings<'c>(mover: &mut Review<'c>, user: &mut Review<'c>) -> Vec<Crossing> {
    let (chart, mut found) = (user.new.chart, Vec::new());
    let moves = Vec::from_iter(
        mover.moves().into_iter().filter(|it| it.is_breaking).map(|it| it.difference),
    );
    let went = mover
        .differences()
        .iter()
        .filter(|it| it.changes == [Change::Removed] && !moves.contains(it));
    let moves = Vec::from_iter(went.cloned().chain(moves.iter().cloned()));
    let edited = BTreeSet::from_iter(
        user.differences().iter().filter_map(|it| it.new).filter(|_| !moves.is_empty()),
    );
    for site in edited.into_iter().flat_map(|def| {
        own_references(chart, def).map(move |reference| Site { file: def.file, reference })
    }) {
        let Binding::Bound(edge) = user.new.bind(site.file, site.reference) else { continue };
        let moved = edge.targets().find_map(|def| {
            Some((def, moves.iter().find(|it| it.old.is_some() && it.old == user.older(def))?))
        });
        let Some((target, moved)) = moved else { continue };
        let own = user.differences().iter().find(|it| it.new == Some(target));
        let is_agreed = own.is_some_and(|own| outcome(user, own) == outcome(mover, moved));
        if is_agreed || !is_new(user, site) || is_harmless(mover, moved, user, site, &edge) {
            continue;
        }
        let name = user.new.qualified_name(target);
        let used = Evidence::at_site(
            chart,
            site,
            format!("`{}` uses it", name_of(chart, site.user(chart))),
        );
        found.push(Crossing {
            moved: mover.describe(moved),
            used,
            name,
            role: site.reference.role(),
            grade: edge.grade,
        });
    }
    // An import says less than the use that it is for.
    let named = BTreeSet::from_iter(
        found
            .iter()
            .filter(|it| it.role != Role::Import)
            .map(|it| (it.name.clone(), it.used.path.clone())),
    );
    found.retain(|it| {
        it.role != Role::Import || !named.contains(&(it.name.clone(), it.used.path.clone()))
    });
    found
}

/// Whether its definition has more references of that name, up to this one, than it had in all.
fn is_new(review: &Review, site: Site) -> bool {
    let (old, new) = (review.old.chart, review.new.chart);
    let (user, name) = (site.user(new), new.facts(site.file).text(site.reference.name));
    let had = review.older(user).map_or(0, |it| {
        own_references(old, it).filter(|one| old.facts(it.file).text(one.name) == name).count()
    });
    let named = own_references(new, user).filter(|it| it.name == site.reference.name);
    named.filter(|it| it.at <= site.reference.at).count() > had
}

/// A changed signature does nothing to an import, nor to a call in a language without types that still fits.
fn is_harmless(mover: &Review, moved: &Difference, user: &Review, site: Site, edge: &Edge) -> bool {
    let Some((was, now)) =
        moved.old.zip(moved.new).filter(|_| moved.changes == [Change::Signature])
    else {
        return false;
    };
    let signatures =
        fit::signature_of(mover.old.chart, was).zip(fit::signature_of(mover.new.chart, now));
    let Some(((was, now), given)) =
        signatures.zip(user.new.chart.facts(site.file).arguments(site.reference))
    else {
        return site.reference.role() != Role::Call
            && definition(mover.new.chart, now).kind() != Kind::Field;
    };
    let filled = given.positional as usize + usize::from(edge.has_receiver);
    let is_alike = |at: usize| {
        let types = [&was, &now].map(|it| it.parameters.get(at).map(|it| it.type_hash));
        types[0] == types[1] && fit::displaced(&was, &now, at).is_none()
    };
    (was.is_async, was.result_hash) == (now.is_async, now.result_hash)
        && fit::misfit(&now, &given, edge.has_receiver).is_none()
        && (0..filled).all(is_alike)
}
