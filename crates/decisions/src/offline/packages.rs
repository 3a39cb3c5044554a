//! The packages by which a choice would be installed.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::knowledge::Answer;
use super::read;
use super::reading::{Reader, Reading};
use super::words::split;
use crate::decision::Decision;

/// A choice of at most this many words may be the name of a package that the tables lack.
const LONGEST_NAME: usize = 3;

/// A shorter name says too little as a part of another.
const SHORTEST_PART: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Packages {
    /// Whole names.
    #[serde(rename = "packages")]
    names: Vec<String>,
    /// A name that starts with one of these is of its family, as `webpack-cli` is.
    first_parts: Vec<String>,
    /// These may come anywhere, as in `spring-boot-starter-data-mongodb`.
    any_parts: Vec<String>,
    /// Members of those families that are left out.
    spared: Vec<String>,
}

impl Packages {
    fn of(answers: impl Iterator<Item = Answer>, own_name: Option<String>) -> Self {
        let mut all = Self { names: Vec::from_iter(own_name), ..Self::default() };
        for answer in answers {
            all.names.extend(answer.packages());
            let parts =
                if answer.has_packages() { &mut all.any_parts } else { &mut all.first_parts };
            let is_telling = |it: &&str| it.len() >= SHORTEST_PART && !answer.question().is_common;
            parts.extend(answer.proper_names().filter(is_telling).map(str::to_owned));
        }
        all
    }

    /// For each of them, what it takes and what it rules out.
    pub(crate) fn taken_and_denied<'d>(decisions: &[&'d Decision]) -> Vec<(Self, Self)> {
        let mut reader = Reader::default();
        let each = |decision: &'d Decision| {
            let reading = reader.read(&decision.topic, &decision.choice);
            let denied = Self::of(ruled_out(&reading), None);
            (Self::of(reading.answers.iter().copied(), own_name(decision, &reading)), denied)
        };
        decisions.iter().copied().map(each).collect()
    }

    /// Those of `decision` for which `rivals` have another answer, or which they rule out.
    pub(crate) fn in_dispute(decision: &Decision, rivals: &[&Decision]) -> Self {
        let own = read(&decision.topic, &decision.choice);
        let rivals = Vec::from_iter(rivals.iter().map(|it| read(&it.topic, &it.choice)));
        let is_disputed = |answer: &Answer| {
            rivals.iter().any(|rival| {
                let mut theirs = rival.answers_to(answer.question).peekable();
                theirs.peek().is_some() && theirs.all(|it| !own.answers.contains(&it))
                    || rival.denials.iter().any(|it| it.answers.contains(answer))
            })
        };
        let (name, mut disputed) = (own_name(decision, &own), own.answers.clone());
        disputed.retain(is_disputed);
        // The words do not show what the dispute is about, but the choice names only one thing.
        let names_one = own.answers.windows(2).all(|it| it[0].name() == it[1].name());
        if disputed.is_empty() && names_one && (name.is_some() || rivals.is_empty()) {
            disputed = own.answers;
        }
        Self::of(disputed.into_iter(), name)
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &String> {
        self.names.iter().chain(&self.first_parts).chain(&self.any_parts)
    }

    pub(crate) fn leave_out(&mut self, names: &FxHashSet<&String>) {
        for list in [&mut self.names, &mut self.first_parts, &mut self.any_parts] {
            list.retain(|it| !names.contains(it));
        }
        if !self.first_parts.is_empty() || !self.any_parts.is_empty() {
            self.spared =
                names.iter().filter(|it| self.include(it)).map(|it| (*it).clone()).collect();
        }
    }

    /// `package` is in lower case, with no version. Its last part counts too, as in `@nestjs/mongoose`.
    pub fn include(&self, package: &str) -> bool {
        let last = package.rsplit('/').next().unwrap_or(package);
        let parts = || package.split(['@', '/', '-', '.']).filter(|it| !it.is_empty());
        let is_named = self.names.iter().any(|it| it == package || it == last);
        let is_kin = self.first_parts.iter().any(|it| parts().next() == Some(it))
            || self.any_parts.iter().any(|it| parts().any(|part| part == it));
        (is_named || is_kin) && self.spared.iter().all(|it| it != package)
    }
}

fn own_name(decision: &Decision, reading: &Reading) -> Option<String> {
    let words = Vec::from_iter(split(&decision.choice).map(str::to_lowercase));
    (words.len() <= LONGEST_NAME && reading.denials.is_empty()).then(|| words.join("-"))
}

/// What it denies everywhere.
fn ruled_out(reading: &Reading) -> impl Iterator<Item = Answer> {
    let everywhere = reading.denials.iter().filter(|it| it.place.is_empty());
    everywhere.flat_map(|it| &it.answers).copied().filter(|it| !reading.answers.contains(it))
}
