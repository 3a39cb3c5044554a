//! The questions that projects decide, and the answers to each that exclude one another.
//!
//! In the tables, a line at the margin names a question, and after `:` gives the words that suggest it. With a `*`
//! it comes up in many places, so that two answers clash only on one topic. The indented lines list its answers,
//! with `,` between them and `/` between the spellings of one. A spelling with `?` is also an everyday word, and
//! one with `@` is only a package's name.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{Stem, split, stem};

const TABLES: [&str; 4] = [
    include_str!("web.txt"),
    include_str!("backend.txt"),
    include_str!("delivery.txt"),
    include_str!("other_fields.txt"),
];

pub(super) struct Question {
    pub name: &'static str,
    /// The last word of its name, if that is all of it: what "no ORM" denies.
    pub kind: Option<Stem>,
    pub cues: FxHashSet<Stem>,
    pub is_common: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Answer {
    pub question: usize,
    /// All its spellings, as the table has them.
    pub spellings: &'static str,
}

pub(super) struct Spelling {
    pub stems: Vec<Stem>,
    pub answer: Answer,
    pub is_everyday: bool,
}

#[derive(Default)]
pub(super) struct Knowledge {
    pub questions: Vec<Question>,
    /// By their first stems.
    pub spellings: FxHashMap<Stem, Vec<Spelling>>,
}

pub(super) static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(|| {
    let mut all = Knowledge::default();
    for line in TABLES.iter().flat_map(|it| it.lines()) {
        match line.split_once(':').filter(|_| !line.starts_with(' ')) {
            Some((name, _)) => all.questions.push(Question {
                name: name.trim_start_matches('*'),
                kind: (!name.contains([' ', '*'])).then(|| stem(name)),
                cues: split(line).map(stem).collect(),
                is_common: name.starts_with('*'),
            }),
            None => line.split(',').for_each(|it| all.add(it.trim())),
        }
    }
    all
});

impl Knowledge {
    fn add(&mut self, spellings: &'static str) {
        let answer = Answer { question: self.questions.len() - 1, spellings };
        for spelling in answer.each_spelling().filter(|it| !it.starts_with('@')) {
            let is_article = |it: &Stem| ARTICLES.contains(it);
            let stems = Vec::from_iter(split(spelling).map(stem).filter(|it| !is_article(it)));
            if let Some(first) = stems.first() {
                let (own, is_everyday) = (self.spellings.entry(*first), spelling.starts_with('?'));
                own.or_default().push(Spelling { stems, answer, is_everyday });
            }
        }
    }
}

/// A phrase is found with or without these inside it.
pub(super) static ARTICLES: LazyLock<[Stem; 5]> =
    LazyLock::new(|| ["a", "an", "the", "its", "their"].map(stem));

impl Answer {
    /// The `/` after a package's scope parts nothing.
    fn each_spelling(self) -> impl Iterator<Item = &'static str> {
        let mut rest = self.spellings;
        std::iter::from_fn(move || {
            let mut ends = rest.match_indices('/').map(|(at, _)| at);
            let end = ends.nth(usize::from(rest.starts_with("@@"))).unwrap_or(rest.len());
            let own = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            (!own.is_empty()).then_some(own)
        })
    }

    pub fn name(self) -> &'static str {
        self.each_spelling().next().unwrap_or_default().trim_start_matches('?')
    }

    pub fn packages(self) -> impl Iterator<Item = String> {
        let bare = |it: &str| it.strip_prefix(['@', '?']).unwrap_or(it).replace(' ', "-");
        self.each_spelling().map(bare)
    }

    /// The tables list packages for it, so it is a thing that is installed under many names.
    pub fn has_packages(self) -> bool {
        self.spellings.contains('@')
    }

    /// Its spellings of one word that are neither everyday words nor only a package's name.
    pub fn proper_names(self) -> impl Iterator<Item = &'static str> {
        self.each_spelling().filter(|it| it.chars().all(char::is_alphanumeric))
    }

    pub fn question(self) -> &'static Question {
        &KNOWLEDGE.questions[self.question]
    }
}
