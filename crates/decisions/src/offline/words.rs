//! Text as stems, so that spellings of one word are one.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

/// The hash of a word's stem, or of that of its first synonym.
pub(super) type Stem = u64;

pub(super) struct Vocabulary {
    /// These say nothing.
    pub fillers: FxHashSet<Stem>,
    /// In a topic, these only say that one thing is being picked.
    pub plain: FxHashSet<Stem>,
    /// A topic with one of these has a single value.
    pub attributes: FxHashSet<Stem>,
    /// A topic this wide has room for many decisions.
    pub broad: FxHashSet<Stem>,
    pub denials: FxHashSet<Stem>,
    /// These deny what stands before them too.
    pub whole_denials: FxHashSet<Stem>,
    pub universals: FxHashSet<Stem>,
    /// The parts of a project, each with the number of its group.
    pub scopes: FxHashMap<Stem, usize>,
}

fn section(name: &str) -> impl Iterator<Item = &'static str> {
    let heading = format!("[{name}]");
    let lines = include_str!("knowledge/words.txt").lines().skip_while(move |it| *it != heading);
    lines.skip(1).take_while(|it| !it.is_empty())
}

fn bare_stem(word: &str) -> Stem {
    xxhash_rust::xxh3::xxh3_64(Stemmer::create(Algorithm::English).stem(word).as_bytes())
}

static SYNONYMS: LazyLock<FxHashMap<Stem, Stem>> = LazyLock::new(|| {
    let group = |line: &'static str| {
        let first = bare_stem(line.split(' ').next().unwrap_or_default());
        line.split(' ').map(move |word| (bare_stem(word), first))
    };
    section("synonyms").flat_map(group).collect()
});

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let set = |name| section(name).flat_map(split).map(stem).collect();
    let scopes = section("scopes").enumerate();
    Vocabulary {
        fillers: set("filler"),
        plain: set("plain"),
        attributes: set("attribute"),
        broad: set("broad"),
        denials: set("denial"),
        whole_denials: set("whole denial"),
        universals: set("universal"),
        scopes: scopes.flat_map(|(at, line)| split(line).map(move |it| (stem(it), at))).collect(),
    }
});

pub(super) fn stem(word: &str) -> Stem {
    let own = bare_stem(&word.to_lowercase().replace(['\'', '’'], ""));
    SYNONYMS.get(&own).copied().unwrap_or(own)
}

/// In Chinese and Japanese, which have no spaces, each character is a word.
pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    let is_ideograph = |it: char| ('\u{2E80}'..'\u{A000}').contains(&it);
    let runs = text.split(|it: char| !it.is_alphanumeric() && !"+#'’".contains(it));
    let words = runs.flat_map(move |it| it.split_inclusive(is_ideograph));
    let parted = words.flat_map(move |word| {
        let (before, last) = word.split_at(word.trim_end_matches(is_ideograph).len());
        [before.trim_end_matches("'s").trim_matches(['\'', '’']), last]
    });
    parted.filter(|it| it.contains(char::is_alphanumeric))
}
