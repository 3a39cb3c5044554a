//! What a decision says, as far as its words show: what it is about, what it takes, and what it rules out.

use rustc_hash::FxHashMap;

use super::knowledge::{ARTICLES, Answer, KNOWLEDGE, Spelling};
use super::words::{Stem, VOCABULARY, split, stem};

/// After one of these, what follows in the clause is what was not chosen.
const CONTRASTS: [&str; 6] =
    [" instead of ", " rather than ", " in place of ", " replaces ", " replacing ", " away from "];

/// In a denial, what follows one of these is where it holds.
const PLACES: [&str; 2] = ["for", "in"];

#[derive(Default)]
pub(crate) struct Reading {
    /// The topic's words, less those that say nothing.
    pub(super) subject: Vec<Stem>,
    /// The topic has a word such as "library", so one thing is being picked.
    pub(super) is_a_pick: bool,
    /// The topic is put as a question, so its words are less likely to mark off a part of the project.
    pub(super) is_paraphrase: bool,
    pub(super) is_universal: bool,
    /// The choice is a sentence, as one of several rules on a topic would be, and not a name or a value.
    pub(super) is_a_sentence: bool,
    /// The words of the choice, outside its denials.
    pub(super) affirmed: Vec<Stem>,
    pub(super) numbers: Vec<Stem>,
    /// Each word such as `SHA256`, without its digits and with them.
    pub(super) variants: Vec<(Stem, Stem)>,
    /// Its letters and digits alone, and its initials.
    pub(super) letters: String,
    pub(super) first_word_bytes: usize,
    pub(super) initials: String,
    pub(super) answers: Vec<Answer>,
    pub(super) denials: Vec<Denial>,
}

#[derive(Default)]
pub(super) struct Denial {
    pub words: Vec<Stem>,
    /// Those of them that say where it holds.
    pub place: Vec<Stem>,
    pub answers: Vec<Answer>,
    /// It is what the decision opens with.
    pub is_a_ban: bool,
}

/// It keeps the stems that it has worked out.
#[derive(Default)]
pub(crate) struct Reader<'t> {
    stems: FxHashMap<&'t str, Stem>,
}

type Word<'t> = (&'t str, Stem);

fn content(words: &[Word]) -> Vec<Stem> {
    let mut kept = Vec::new();
    for (at, (word, stem)) in words.iter().enumerate() {
        // As in "plan A".
        let is_label = at > 0 && at + 1 == words.len() && word.len() == 1;
        let is_empty = VOCABULARY.fillers.contains(stem) || VOCABULARY.denials.contains(stem);
        if (is_label || !is_empty) && !kept.contains(stem) {
            kept.push(*stem);
        }
    }
    kept
}

fn clauses(choice: &str) -> impl Iterator<Item = &str> {
    let parts = choice.split([';', '(', ')', '\n', '—']).flat_map(|it| it.split(". "));
    parts
        .flat_map(|it| it.split(", "))
        .flat_map(|it| it.split(" but "))
        .flat_map(|it| it.split(": "))
}

impl<'t> Reader<'t> {
    fn words(&mut self, text: &'t str) -> Vec<Word<'t>> {
        split(text).map(|it| (it, self.stem(it))).collect()
    }

    fn stem(&mut self, word: &'t str) -> Stem {
        *self.stems.entry(word).or_insert_with(|| stem(word))
    }

    /// The longest spellings that are in `words`. `context` may show that an everyday word is meant as a name.
    fn answers(&mut self, words: &[Word<'t>], context: &[Stem], is_short: bool) -> Vec<Answer> {
        let is_kept = |it: &&Word| !ARTICLES.contains(&it.1);
        let (words, mut found, mut at) =
            (Vec::from_iter(words.iter().filter(is_kept)), Vec::new(), 0);
        while let Some(&&(word, own)) = words.get(at) {
            let unversioned = || word.trim_end_matches(|it: char| it.is_ascii_digit());
            let known = KNOWLEDGE.spellings.get(&own).or_else(|| {
                KNOWLEDGE.spellings.get(&self.stem(Some(unversioned()).filter(|it| it.len() > 2)?))
            });
            let is_name = is_short || at > 0 && word.starts_with(char::is_uppercase);
            let fits = |it: &&Spelling| {
                let rest = words[at + 1..].iter().map(|it| &it.1).take(it.stems.len() - 1);
                let is_cued = || context.iter().any(|cue| it.answer.question().cues.contains(cue));
                rest.eq(&it.stems[1..]) && (!it.is_everyday || is_name || is_cued())
            };
            let mut fitting = Vec::from_iter(known.into_iter().flatten().filter(fits));
            // As a linter, Ruff says nothing of which formatter is used.
            let cues = |it: &Spelling| {
                context.iter().filter(|cue| it.answer.question().cues.contains(cue)).count()
            };
            let most_cues = fitting.iter().map(|it| cues(it)).max();
            fitting.retain(|it| !it.is_everyday || Some(cues(it)) == most_cues);
            let longest = fitting.iter().map(|it| it.stems.len()).max().unwrap_or(1);
            found.extend(fitting.iter().filter(|it| it.stems.len() == longest).map(|it| it.answer));
            at += longest;
        }
        found
    }

    pub fn read(&mut self, topic: &'t str, choice: &'t str) -> Reading {
        let topic = self.words(topic);
        let (context, mut reading) = (content(&topic), Reading::default());
        reading.subject =
            context.iter().copied().filter(|it| !VOCABULARY.plain.contains(it)).collect();
        // A "metrics backend" is a pick, where a "backend language" is for a part of the project.
        if reading.subject.len() == 2 && matches!(topic[..], [_, ("backend", _)]) {
            reading.subject.pop();
        }
        reading.is_a_pick = reading.subject.len() < context.len();
        if reading.subject.is_empty() {
            reading.subject = topic.iter().map(|it| it.1).collect();
        }
        reading.is_paraphrase = topic.len() > 2
            && !["for", "of", "in"].contains(&topic[1].0)
            && topic.first().is_some_and(|(word, _)| {
                word.ends_with("ing")
                    || ["how", "what", "where", "when", "which", "who"]
                        .iter()
                        .any(|it| word.eq_ignore_ascii_case(it))
            });
        for clause in clauses(choice) {
            let contrast = CONTRASTS.iter().find_map(|it| clause.split_once(it));
            let (own, rejected) = contrast.unwrap_or((clause, ""));
            let (words, rejected) = (self.words(own), self.words(rejected));
            let denied_from =
                words.iter().position(|it| VOCABULARY.denials.contains(&it.1)).map(|at| {
                    let is_whole = VOCABULARY.whole_denials.contains(&words[at].1);
                    let has_subject = at > 0 && VOCABULARY.fillers.contains(&words[at - 1].1);
                    if is_whole && has_subject { 0 } else { at }
                });
            let (taken, denied) = words.split_at(denied_from.unwrap_or(words.len()));
            let stems = content(taken);
            reading.is_universal |= words.iter().any(|it| VOCABULARY.universals.contains(&it.1));
            reading.answers.extend(self.answers(taken, &context, stems.len() <= 2));
            reading.affirmed.extend(stems);
            for (word, stem) in taken {
                let is_number = word.eq_ignore_ascii_case("one")
                    || is_small_number(*stem)
                    || word.starts_with(|it: char| it.is_ascii_digit());
                reading.numbers.extend(is_number.then_some(*stem));
                let family = word.trim_end_matches(|it: char| it.is_ascii_digit());
                if !is_number && family != *word {
                    reading.variants.push((self.stem(family), *stem));
                }
                reading.letters.extend(word.chars().flat_map(char::to_lowercase));
                if reading.initials.is_empty() {
                    reading.first_word_bytes = reading.letters.len();
                }
                reading.initials.extend(word.chars().take(1).flat_map(char::to_lowercase));
            }
            for words in [denied, &rejected].into_iter().filter(|it| !content(it).is_empty()) {
                let place = words
                    .iter()
                    .position(|it| PLACES.contains(&it.0))
                    .map_or(&[][..], |at| &words[at..]);
                let (what, stems) = (&words[..words.len() - place.len()], content(words));
                let answers = self.answers(what, &context, content(what).len() <= 2);
                reading.denials.push(Denial {
                    words: stems,
                    place: content(place),
                    answers,
                    is_a_ban: reading.affirmed.is_empty(),
                });
            }
        }
        let all = self.words(choice);
        let fillers = all.iter().filter(|it| VOCABULARY.fillers.contains(&it.1)).count();
        reading.is_a_sentence = all.len() >= 5 && fillers >= 2;
        // As in "Redis: do not use it".
        let opens_with_a_denial = all.iter().take(3).any(|it| VOCABULARY.denials.contains(&it.1));
        if opens_with_a_denial
            && reading.answers.is_empty()
            && reading.denials.iter().all(|it| it.answers.is_empty())
        {
            let answers = self.answers(&topic, &context, true);
            let place = reading.denials.first().map(|it| it.place.clone()).unwrap_or_default();
            reading.denials.extend((!answers.is_empty()).then_some(Denial {
                words: context,
                place,
                answers,
                is_a_ban: true,
            }));
        }
        reading
    }
}

/// Whether in digits or in letters.
fn is_small_number(stem: Stem) -> bool {
    static SPELT: std::sync::LazyLock<Vec<Stem>> = std::sync::LazyLock::new(|| {
        (2..=10).map(|it| super::words::stem(&it.to_string())).collect()
    });
    SPELT.contains(&stem)
}

impl Reading {
    /// Its topic, what it takes, and the kinds of thing that those are.
    pub(super) fn says(&self, word: &Stem) -> bool {
        self.subject.contains(word) || self.takes(word)
    }

    pub(super) fn takes(&self, word: &Stem) -> bool {
        self.affirmed.contains(word)
            || self.answers.iter().any(|it| it.question().kind == Some(*word))
    }

    pub(super) fn answers_to(&self, question: usize) -> impl Iterator<Item = Answer> + Clone {
        self.answers.iter().copied().filter(move |it| it.question == question)
    }

    /// Two decisions that share none of these have nothing to do with each other.
    pub(super) fn keys(&self) -> Vec<Stem> {
        let denied = self.denials.iter().flat_map(|it| &it.words);
        let answers = self.answers.iter().chain(self.denials.iter().flat_map(|it| &it.answers));
        let questions =
            answers.flat_map(|it| [Some(it.question as Stem), it.question().kind]).flatten();
        let mut keys = Vec::from_iter(
            self.subject.iter().chain(&self.affirmed).chain(denied).copied().chain(questions),
        );
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
