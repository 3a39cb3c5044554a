//! Object literals and JSX elements that lack a member which their type has just come to require.
//!
//! The chart binds each key to its member. Which keys belong together is read from the brackets, and a
//! literal counts only if it has every member that used to be required, so a misreading finds nothing.

use std::collections::{BTreeMap, BTreeSet};

use jackstay_chart::facts::{Flags, Kind, Role};
use jackstay_chart::{Def, Dialect, Grade, Site};

use super::Breakages;
use super::handle::Proof;
use crate::review::{Side, definition, has_flag, members_of, name_of, parent_of};
use crate::text::{is_in_word, listed};
use crate::{Evidence, Finding, FindingKind, Review};

/// A type that is given to one of these, or asserted, may stand for values with fewer members.
const LOOSENERS: [&str; 8] =
    ["Partial<", "Pick<", "Omit<", "Optional<", "Except<", "Props<", " as ", "| "];

/// How a letter changes the depth of brackets.
fn step(letter: char) -> i32 {
    i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter))
}

/// The literal, parted at each place that is inside no bracket but its own.
fn outermost(literal: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut depth = 0;
    let places = literal.char_indices().filter(move |(_, letter)| {
        depth += step(*letter);
        depth <= 1
    });
    places.map(|(at, _)| literal.split_at(at))
}

/// Whether it takes in the members of another object. A spread deeper down is a member's own affair.
fn has_spread(literal: &str) -> bool {
    outermost(literal).any(|(_, rest)| rest.starts_with("..."))
}

/// A method is a definition of its own, which the chart does not bind as a key.
fn has_method(literal: &str, name: &str) -> bool {
    outermost(literal).any(|(before, rest)| {
        !before.ends_with(is_in_word)
            && rest.strip_prefix(name).is_some_and(|it| it.starts_with(['(', '<']))
    })
}

/// The span of the object or the opening tag whose key starts at `at`.
fn holder(text: &str, at: usize) -> Option<std::ops::Range<usize>> {
    let (before, mut depth) = (text.get(..at)?, 0);
    let is_key = before.trim_end().ends_with(['{', ','])
        || before.trim_end().ends_with(|it: char| it != '.')
            && before.ends_with(char::is_whitespace);
    let (start, opener) = before.char_indices().rev().filter(|_| is_key).find(|(at, letter)| {
        depth += step(*letter);
        depth > 0
            || depth == 0
                && *letter == '<'
                && text[at + 1..].starts_with(char::is_uppercase)
                && !text[..*at].ends_with(char::is_alphanumeric)
    })?;
    let mut depth = 0;
    let (length, _) = text[start..].char_indices().find(|(_, letter)| {
        depth += step(*letter);
        depth == 0 && *letter == if opener == '<' { '>' } else { '}' }
    })?;
    "{<".contains(opener).then_some(start..start + length + 1)
}

impl Review<'_> {
    pub(super) fn incomplete_literals(&mut self, all: &mut Breakages) {
        let (old, new) = (self.old.chart, self.new.chart);
        let is_required = |chart, def: Def| has_flag(chart, def, Flags::ABSTRACT);
        let mut asked = BTreeMap::<Def, Vec<Def>>::new();
        for it in self.differences() {
            let is_script = |def: &Def| new.dialect(def.file).is_script();
            let member = it.new.filter(|def| {
                is_script(def)
                    && is_required(new, *def)
                    && !it.old.is_some_and(|was| is_required(old, was))
            });
            let Some((member, shape)) = member.map(|def| (def, parent_of(new, def))) else {
                continue;
            };
            if definition(new, shape).kind() != Kind::Class
                && self.older(shape).is_some()
                && name_of(new, member) != "children"
            {
                asked.entry(shape).or_default().push(member);
            }
        }
        for (shape, added) in asked {
            if self.is_loosened(shape) {
                continue;
            }
            let members = Vec::from_iter(members_of(new, shape));
            let mut literals = BTreeMap::<_, (Site, Def, BTreeSet<&str>)>::new();
            for it in
                self.new.uses(&members).bound.into_iter().filter(|it| it.edge.twins.is_empty())
            {
                let (file, source) =
                    (it.site.file, self.source(Side::New, it.site.file).unwrap_or_default());
                let span = holder(&source, it.site.reference.at as usize)
                    .filter(|_| it.site.reference.role() == Role::Write);
                let is_whole = |span: &std::ops::Range<usize>| {
                    !has_spread(&source[span.clone()]) && !source[span.end..].starts_with(" as ")
                };
                if let Some(span) =
                    span.filter(|span| is_whole(span) && new.dialect(file) != Dialect::JavaScript)
                {
                    let methods = || {
                        let names = members.iter().map(|def| name_of(new, *def));
                        names.filter(|name| has_method(&source[span.clone()], name)).collect()
                    };
                    let entry = literals.entry((file, span.start));
                    let (.., given) = entry.or_insert_with(|| (it.site, it.target, methods()));
                    given.insert(name_of(new, it.target));
                }
            }
            for (site, key, given) in literals.into_values() {
                let is_lacking = |def: &&Def| {
                    is_required(new, **def)
                        && !given.contains(name_of(new, **def))
                        && name_of(new, **def) != "children"
                };
                let lacking = Vec::from_iter(members.iter().filter(is_lacking));
                if !lacking.is_empty() && lacking.iter().all(|def| added.contains(def)) {
                    let names = listed(lacking.iter().map(|def| name_of(new, **def)));
                    let at = Evidence::at_site(
                        new,
                        site,
                        format!("this `{}` does not have {names}", name_of(new, shape)),
                    );
                    let finding =
                        Finding::new(FindingKind::BrokenCaller, at).graded(Grade::Modeled);
                    let finding = finding.because([Evidence::at_def(
                        new,
                        *lacking[0],
                        "this has become required",
                    )]);
                    self.admit(finding, site, Proof::of(new, site, Some(key)), all);
                }
            }
        }
    }

    fn is_loosened(&mut self, shape: Def) -> bool {
        self.new.uses(&[shape]).bound.iter().any(|it| {
            let source = self.source(Side::New, it.site.file).unwrap_or_default();
            let before = source.get(..it.site.reference.at as usize).unwrap_or_default();
            LOOSENERS.iter().any(|word| before.ends_with(word))
        })
    }
}
