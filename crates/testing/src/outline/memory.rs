//! Whether a Python function may keep a result, so that one test does the work for later ones.

use std::sync::LazyLock;

use jackstay_chart::facts::{Facts, Reference, Role};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{has_word, hash_of, is_listed, words};

/// Decorators under which every call still enters the function.
pub(crate) const FORGETFUL: &str = "abstractmethod argument asynccontextmanager classmethod command contextmanager \
    deleter deprecated field_validator final fixture getter group hookimpl model_validator no_type_check \
    option overload override pass_context property route setter staticmethod validator wraps";

/// What is stored to, and how.
static STORE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let ways = r"\[.*\] *=[^=]|(?:: .*)? = |=[^=]|\.(?:setdefault|append|add|update|extend)\(";
    Regex::new(&format!(r"([\w.]+)({ways})")).ok()
});

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// It keeps something, by a means that has no name to follow.
    pub is_evident: bool,
    /// A decorator may answer in its place.
    pub is_wrapped: bool,
    /// The hashed names of the attributes and globals that it stores to, and of those that it branches on.
    pub stores: Vec<u32>,
    pub tests: Vec<u32>,
}

impl Memory {
    /// `text` starts at `start`, and `references` are those in it.
    pub(super) fn of(
        word: &str,
        text: &str,
        facts: &Facts,
        references: &[Reference],
        [start, body_at]: [u32; 2],
    ) -> Self {
        let is_member = |it: &&Reference| {
            text.get(..(it.at - start) as usize).is_some_and(|it| it.ends_with('.'))
        };
        let globals = Vec::from_iter(
            references.iter().filter(|it| !is_member(it)).map(|it| facts.text(it.name)),
        );
        let is_lasting = |chain: &str| {
            let first = chain.split('.').next().unwrap_or_default();
            // What a constructor stores on its object is new each time.
            first == "cls" || first == "self" && word != "__init__" || globals.contains(&first)
        };
        let is_test = |line: &&str| {
            ["if ", "elif ", "while "].iter().any(|it| line.trim_start().starts_with(it))
                || [".get(", "attr(", ".setdefault(", " or "].iter().any(|it| line.contains(it))
                || line.contains("return ") && text.contains("except")
        };
        let mut tests = Vec::new();
        for line in text.lines().filter(is_test) {
            let chains = line.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
            let is_by_name = line.contains("attr(") || line.contains("__dict__");
            tests.extend(chains.filter(|it| is_by_name || is_lasting(it)).flat_map(words));
        }
        let lines = text.lines().filter(|it| it.contains(['=', '('])).filter(|line| {
            words(line).any(|it| it == "self" || it == "cls" || globals.contains(&it))
        });
        let stores = lines.flat_map(|line| STORE.iter().flat_map(move |it| it.captures_iter(line)));
        let stores = stores.filter_map(|found| {
            let (target, way) = (found.get(1)?.as_str(), &found[2]);
            // An object that only gathers things is the usual kind, and no cache.
            let gathers =
                target.starts_with("self.") && way.starts_with('.') && !way.contains("setdefault");
            let is_argument = way.starts_with('=') && !target.contains('.');
            target.rsplit('.').next().filter(|_| is_lasting(target) && !gathers && !is_argument)
        });
        let mut decorators =
            references.iter().filter(|it| it.at < body_at && it.role() == Role::Decorator);
        Self {
            is_evident: has_word(text, "global")
                || has_word(text, "nonlocal")
                || text.contains("={}")
                || text.contains("setattr(") && text.contains("hasattr("),
            is_wrapped: decorators.any(|it| !is_listed(FORGETFUL, facts.text(it.name))),
            stores: hashed(stores),
            tests: hashed(tests.into_iter()),
        }
    }

    /// Whether it may do without what it, or a function that it calls, has stored under one of these names.
    pub fn finds_any_of(&self, stored: &[u32]) -> bool {
        self.is_evident
            || self.tests.iter().any(|it| self.stores.contains(it) || stored.contains(it))
    }

    pub(super) fn join(&mut self, twin: Self) {
        self.is_evident |= twin.is_evident;
        self.is_wrapped |= twin.is_wrapped;
        self.stores.extend(twin.stores);
        self.tests.extend(twin.tests);
    }
}

fn hashed<'t>(names: impl Iterator<Item = &'t str>) -> Vec<u32> {
    let mut all =
        Vec::from_iter(names.filter(|it| !is_listed("self cls", it)).map(|it| hash_of(it) as u32));
    all.sort_unstable();
    all.dedup();
    all
}
