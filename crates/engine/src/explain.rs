//! What each rule is for, and what each word means.

use jackstay_rules::{RULES, Rule};
use serde::Serialize;

use crate::glossary::{Term, term_for, terms};
use crate::names::{self, UnknownName};

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Explained {
    Rule(&'static Rule),
    Term(&'static Term),
}

pub fn rules() -> &'static [&'static Rule] {
    RULES
}

/// Where a rule and a word have one name, both.
pub fn explain(word: &str) -> Result<Vec<Explained>, UnknownName> {
    let name = |it: Explained| match it {
        Explained::Rule(rule) => rule.id,
        Explained::Term(term) => term.word,
    };
    let rule = RULES.iter().find(|rule| rule.id == word).map(|rule| Explained::Rule(rule));
    let found = Vec::from_iter(rule.into_iter().chain(term_for(word).map(Explained::Term)));
    if !found.is_empty() {
        return Ok(found);
    }
    let all = RULES.iter().map(|rule| Explained::Rule(rule)).chain(terms().map(Explained::Term));
    names::find("rule or term", word, &all.collect::<Vec<_>>(), name).map(|it| vec![it])
}
