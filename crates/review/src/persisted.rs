//! Changes to a stored type that would stop its old bytes from loading.
//!
//! What a field is called in the bytes, and whether it may be absent, is read from its text: serde's
//! attributes and `Option` in Rust, a default in Python, and `?` or a default in TypeScript.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jackstay_chart::facts::Kind;
use jackstay_chart::{Def, Dialect, Grade};
use regex_lite::Regex;

use crate::review::{Side, ancestors_of, definition, members_of, name_of};
use crate::text::has_word;
use crate::{Evidence, Finding, FindingKind, Review};

/// How a format tells one field from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// As JSON does.
    ByName,
    /// As bincode does.
    ByPlace,
}

/// The options of serde's that decide the names or the layout of all of a type's fields.
const LAYOUT_OPTIONS: [&str; 7] = [
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "transparent",
    "deny_unknown_fields",
];

/// A field or a variant, as a format sees it.
struct Part {
    def: Def,
    /// The name that it is written under, and then those that it is also read from.
    names: Vec<String>,
    /// Its type, or the value of an enum's member, without white space.
    form: String,
    is_variant: bool,
    may_be_absent: bool,
    holds_no_value: bool,
}

/// What the attributes and decorators before a name say, as `key` or `key = "value"`.
fn options(header: &str) -> Vec<(&str, &str)> {
    static OPTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(\w+)(?:\s*=\s*"([^"]*)")?"#).ok());
    let lists = header.split("serde(").skip(1).filter_map(|rest| rest.split(")]").next());
    let found = lists.flat_map(|list| OPTION.iter().flat_map(move |it| it.captures_iter(list)));
    found
        .filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).map_or("", |it| it.as_str()))))
        .collect()
}

fn squeezed(text: &str) -> String {
    let code = text
        .lines()
        .map(|line| line.split(" #").next().and_then(|it| it.split("//").next()).unwrap_or(line));
    code.flat_map(str::split_whitespace)
        .collect::<String>()
        .replace('\'', "\"")
        .trim_end_matches([',', ';'])
        .to_owned()
}

/// One spelling for the types that are written as the same bytes.
fn as_stored(form: &str) -> String {
    const ALIKE: [(&str, &str); 6] = [
        (r"\b(?:std|core|alloc)::(?:\w+::)*|\btyping\.", ""),
        (r"\b(?:Box|Rc|Arc)<str>", "String"),
        (r"\b(?:Box|Rc|Arc)<\[([^;\]]+)\]>", "Vec<$1>"),
        (r"\b(?:Box|Rc|Arc)<(\w+)>", "$1"),
        (r"\bVecDeque<", "Vec<"),
        (r"\bBTree(Map|Set)<", "Hash$1<"),
    ];
    static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        ALIKE.iter().filter_map(|(from, to)| Some((Regex::new(from).ok()?, *to))).collect()
    });
    PATTERNS
        .iter()
        .fold(form.to_owned(), |form, (from, to)| from.replace_all(&form, *to).into_owned())
}

/// Whether every value of the type `old` is one of `new`, as far as their text shows.
fn takes_in(new: &str, old: &str) -> bool {
    let members = |text: &str| {
        let inner = ["Option<", "Optional["]
            .iter()
            .find_map(|it| text.strip_prefix(it)?.get(..text.len().checked_sub(it.len() + 1)?));
        let text = inner.map_or(text.to_owned(), |inner| format!("{inner}|None"));
        BTreeSet::from_iter(text.split('|').filter(|it| !it.is_empty()).map(str::to_owned))
    };
    let width = |text: &str| {
        Some((text.starts_with('i'), text.strip_prefix(['u', 'i'])?.parse::<u32>().ok()?))
    };
    let is_wider =
        width(old).zip(width(new)).is_some_and(|(old, new)| new.0 >= old.0 && new.1 > old.1);
    is_wider || members(old).is_subset(&members(new))
}

impl Review<'_> {
    /// The text of a definition before its name, and after it.
    fn halves(&mut self, side: Side, def: Def) -> (String, String) {
        let (it, text) =
            (definition(self.chart(side), def), self.text_of(side, def).unwrap_or_default());
        let (before, rest) =
            text.split_at_checked(it.name_at.saturating_sub(it.start) as usize).unwrap_or_default();
        (
            before.to_owned(),
            rest.strip_prefix(name_of(self.chart(side), def)).unwrap_or(rest).to_owned(),
        )
    }

    fn parts(&mut self, side: Side, owner: Def) -> Vec<Part> {
        let (chart, (header, rest)) = (self.chart(side), self.halves(side, owner));
        let (dialect, has_defaults) =
            (chart.dialect(owner.file), options(&header).iter().any(|it| it.0 == "default"));
        let bases = rest.lines().next().unwrap_or_default();
        let is_enum = dialect == Dialect::Python && bases.contains("Enum");
        let is_partial = bases.replace(' ', "").contains("total=False");
        let is_data = |def: &Def| {
            matches!(
                definition(chart, *def).kind(),
                Kind::Field | Kind::Variant | Kind::Variable | Kind::Constant
            )
        };
        let mut holders = if dialect == Dialect::Rust {
            Vec::new()
        } else {
            ancestors_of(self.binder(side), owner).0
        };
        holders.insert(0, owner);
        let members = holders.into_iter().rev().flat_map(|it| members_of(chart, it));
        let part = |def: Def| {
            let (header, rest) = self.halves(side, def);
            let (options, rest) = (options(&header), squeezed(&rest));
            let values =
                |key| options.iter().filter(move |it| it.0 == key).map(|it| it.1.to_owned());
            let has = |keys: &[&str]| options.iter().any(|it| keys.contains(&it.0));
            let own = values("rename").next().unwrap_or(name_of(chart, def).to_owned());
            let is_variant = is_enum || definition(chart, def).kind() == Kind::Variant;
            let (declared, default) = rest.split_once('=').unwrap_or((&rest, ""));
            let is_set_by_code = dialect == Dialect::Python && header.ends_with('.');
            let is_required = default.contains("ield(") && !default.contains("default");
            Part {
                def,
                names: [own].into_iter().chain(values("alias")).collect(),
                form: if is_variant {
                    default
                } else {
                    declared.trim_start_matches(['?', '!', ':'])
                }
                .to_owned()
                    + &String::from_iter(values("with")),
                is_variant,
                may_be_absent: has_defaults
                    || is_partial
                    || has(&["default"])
                    || [":Option<", "?", ":NotRequired["].iter().any(|it| rest.starts_with(it))
                    || !default.is_empty() && !is_required && !is_set_by_code,
                holds_no_value: has(&["skip"])
                    || has_word(declared, "ClassVar")
                    || has_word(&header, "static"),
            }
        };
        members.filter(is_data).map(part).filter(|it| !it.holds_no_value).collect()
    }

    /// `root` is in the older chart. The types of its fields are held to the same.
    pub fn persisted(
        &mut self,
        root: Def,
        encoding: Encoding,
        declared: &Evidence,
    ) -> Vec<Finding> {
        let (old, mut found) = (self.old.chart, Vec::new());
        let (mut types, mut next) = (vec![root], 0);
        while let Some(was) = types.get(next).copied() {
            next += 1;
            let mut faults = Vec::new();
            match self.newer(was) {
                Some(now) => self.compare_types([was, now], encoding, &mut faults),
                None if was == root => faults.push(Evidence::at_def(
                    old,
                    was,
                    format!("`{}` is gone", name_of(old, was)),
                )),
                None => {}
            }
            found.extend(faults.into_iter().map(|at| {
                let text =
                    format!("{}, so stored `{}` values may not load", at.text, name_of(old, root));
                let finding = Finding::new(FindingKind::Persisted, Evidence { text, ..at });
                finding.graded(Grade::Modeled).because([declared.clone()])
            }));
            let holders = Vec::from_iter(self.parts(Side::Old, was).into_iter().map(|it| it.def));
            let holders = if holders.is_empty() { vec![was] } else { holders };
            for (used, _) in
                holders.into_iter().flat_map(|it| self.old.used_by(it)).collect::<Vec<_>>()
            {
                let is_type =
                    matches!(definition(old, used).kind(), Kind::Type | Kind::Class | Kind::Trait);
                types.extend(Some(used).filter(|it| is_type && !types.contains(it)));
            }
        }
        found
    }

    fn compare_types(
        &mut self,
        [was, now]: [Def; 2],
        encoding: Encoding,
        faults: &mut Vec<Evidence>,
    ) {
        let (new, name) = (self.new.chart, name_of(self.new.chart, now));
        let ((old_header, old_rest), (header, rest)) =
            (self.halves(Side::Old, was), self.halves(Side::New, now));
        let layout = |header| {
            BTreeSet::from_iter(
                options(header).into_iter().filter(|it| LAYOUT_OPTIONS.contains(&it.0)),
            )
        };
        let mut fault = |def: Def, text: String| faults.push(Evidence::at_def(new, def, text));
        if layout(&old_header) != layout(&header) {
            fault(now, format!("the serde options of `{name}` changed"));
        }
        let (olds, news) = (self.parts(Side::Old, was), self.parts(Side::New, now));
        let is_alias = olds.is_empty() && news.is_empty() && rest.trim_start().starts_with('=');
        if is_alias && !takes_in(&squeezed(&rest)[1..], squeezed(&old_rest).trim_start_matches('='))
        {
            fault(now, format!("`{name}` no longer takes all that it did"));
        }

        // A tuple's fields are told by their place in any format.
        let is_tuple = olds.first().is_some_and(|it| it.names[0] == "0");
        let by_place = encoding == Encoding::ByPlace || is_tuple;
        let mut inner = Vec::new();
        for (at, old) in olds.iter().enumerate() {
            let has_value = old.is_variant && !old.form.is_empty();
            let is_it = |it: &&Part| {
                if has_value { it.form == old.form } else { it.names.contains(&old.names[0]) }
            };
            let (own, named) = (&old.names[0], news.iter().position(|it| is_it(&it)));
            let found =
                if by_place && !has_value { news.get(at) } else { named.map(|at| &news[at]) };
            match found {
                None => fault(now, format!("`{name}` no longer has `{own}`")),
                Some(part) if by_place && !has_value && named.is_some_and(|place| place != at) => {
                    fault(part.def, format!("`{own}` of `{name}` has changed its place"))
                }
                Some(part) if old.is_variant => inner.push([old.def, part.def]),
                Some(part) if self.is_retyped(old, part, encoding) => {
                    fault(part.def, format!("`{own}` of `{name}` has another type"))
                }
                Some(part) if old.may_be_absent && !part.may_be_absent && !by_place => {
                    fault(part.def, format!("`{own}` of `{name}` may no longer be absent"))
                }
                Some(_) => {}
            }
        }
        let is_known = |it: &Part| olds.iter().any(|old| it.names.contains(&old.names[0]));
        for (at, part) in news.iter().enumerate().filter(|(_, it)| !it.is_variant) {
            let is_new =
                if by_place { at >= olds.len() } else { !part.may_be_absent && !is_known(part) };
            if is_new {
                fault(part.def, format!("`{name}` now needs `{}`", part.names[0]));
            }
        }
        inner.into_iter().for_each(|variants| self.compare_types(variants, encoding, faults));
    }

    /// A field's type, with the aliases that it uses spelt out.
    fn unaliased(&mut self, side: Side, part: &Part) -> String {
        let (chart, mut form) = (self.chart(side), part.form.clone());
        for (used, _) in self.binder(side).used_by(part.def) {
            let meaning = squeezed(&self.halves(side, used).1);
            if let Some(meaning) =
                meaning.strip_prefix('=').filter(|_| definition(chart, used).kind() == Kind::Type)
            {
                form = form.replace(name_of(chart, used), meaning);
            }
        }
        as_stored(&form)
    }

    fn is_retyped(&mut self, old: &Part, new: &Part, encoding: Encoding) -> bool {
        // A type that was only renamed is compared by itself.
        let mut form = old.form.clone();
        for (used, _) in self.old.used_by(old.def) {
            let now = self.newer(used).map(|it| name_of(self.new.chart, it));
            form = now.map_or(form.clone(), |now| form.replace(name_of(self.old.chart, used), now));
        }
        let (was, now) = (self.unaliased(Side::Old, old), self.unaliased(Side::New, new));
        as_stored(&form) != as_stored(&new.form)
            && was != now
            && (encoding == Encoding::ByPlace
                || !takes_in(&now, &was) && !takes_in(&new.form, &form))
    }
}
