//! How two decisions stand to each other. It calls a conflict only where the words show one.

use super::knowledge::{Answer, Question};
use super::reading::{Denial, Reading};
use super::words::{Stem, VOCABULARY};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Relation {
    Unrelated,
    Agrees,
    /// They may bear on each other, and words cannot tell how.
    Unsure,
    Conflicts {
        confidence: f32,
        rationale: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topics {
    Same,
    /// One has all the other's words, and more.
    Nested,
    /// They share a word, and each has one of its own.
    Forked,
    Apart,
}

fn conflict(confidence: f32, rationale: impl Into<String>) -> Relation {
    Relation::Conflicts { confidence, rationale: rationale.into() }
}

fn shared(a: &[Stem], b: &[Stem]) -> usize {
    a.iter().filter(|it| b.contains(it)).count()
}

fn topics(a: &Reading, b: &Reading) -> Topics {
    let count = shared(&a.subject, &b.subject);
    let are_empty = |x: &Reading, y: &Reading| {
        x.subject.iter().all(|it| y.subject.contains(it) || VOCABULARY.attributes.contains(it))
    };
    let has_attribute =
        |it: &Reading| it.subject.iter().any(|it| VOCABULARY.attributes.contains(it));
    let is_attribute = |it: &Stem| b.subject.contains(it) && VOCABULARY.attributes.contains(it);
    match count {
        0 => Topics::Apart,
        // As with "minimum OS version" and "minimum OS level", but not "log level" and "log format".
        2.. if are_empty(a, b)
            && are_empty(b, a)
            && has_attribute(a)
            && has_attribute(b)
            && a.subject.iter().any(is_attribute) =>
        {
            Topics::Same
        }
        count if count == a.subject.len().max(b.subject.len()) => Topics::Same,
        count if count == a.subject.len().min(b.subject.len()) => Topics::Nested,
        _ => Topics::Forked,
    }
}

pub(crate) fn relation(a: &Reading, b: &Reading) -> Relation {
    let topics = topics(a, b);
    let both = [(a, b), (b, a)].into_iter();
    let mut denied =
        both.flat_map(|(x, y)| x.denials.iter().map(move |it| against_denial(x, it, y)));
    let mut doubt = Relation::Unrelated;
    let by_answers = a.answers.iter().map(|it| between_answers(*it, a, b, topics));
    for found in denied.by_ref().chain(by_answers) {
        match found {
            Relation::Conflicts { .. } => return found,
            Relation::Unsure => doubt = found,
            _ => {}
        }
    }
    let has_common_answer = a.answers.iter().any(|it| b.answers.contains(it));
    match topics {
        Topics::Same => on_one_topic(a, b, has_common_answer),
        _ if doubt == Relation::Unsure => doubt,
        Topics::Apart => Relation::Unrelated,
        _ => Relation::Unsure,
    }
}

/// Whether `other` does what `own` rules out in `denial`.
fn against_denial(own: &Reading, denial: &Denial, other: &Reading) -> Relation {
    let denies_too = |it: &Denial| {
        2 * shared(&it.words, &denial.words) >= it.words.len().min(denial.words.len()).max(1)
    };
    if other.denials.iter().any(denies_too) {
        return Relation::Unrelated;
    }
    let is_there = denial.place.is_empty() || denial.place.iter().any(|it| other.says(it));
    let is_parallel = topics(own, other) == Topics::Forked
        && own.subject.len() == other.subject.len()
        && !other.is_paraphrase;
    let is_elsewhere = have_other_scopes(&own.subject, &other.subject)
        || is_parallel && !own.affirmed.is_empty() && !own.is_paraphrase && own.subject.len() > 2;
    let taken =
        denial.answers.iter().find(|it| other.answers.contains(it) && !own.answers.contains(it));
    if let Some(answer) = taken {
        let is_related = !answer.question().is_common
            || own.subject.iter().any(|it| other.says(it))
            || !denial.place.is_empty();
        return match is_there && is_related && !is_elsewhere {
            true => {
                conflict(0.9, format!("one rules out {}, and the other takes it", answer.name()))
            }
            false => Relation::Unsure,
        };
    }
    let words = Vec::from_iter(denial.words.iter().filter(|it| !VOCABULARY.plain.contains(it)));
    let said = words.iter().filter(|it| other.says(it)).count();
    let is_taken = words.iter().any(|it| other.takes(it) && !own.affirmed.contains(it));
    let is_kind = |word: &&Stem| other.answers.iter().any(|it| it.question().kind == Some(**word));
    let is_related = own.subject.iter().any(|it| other.says(it) && !denial.words.contains(it));
    let is_named = |it: &&Stem| {
        !own.subject.contains(it)
            && !VOCABULARY.scopes.contains_key(it)
            && !denial.place.contains(it)
    };
    let named = Vec::from_iter(words.iter().copied().filter(is_named));
    let is_enough = match (said, words.len()) {
        (1, 1) => {
            denial.is_a_ban || is_related || words.iter().all(is_kind) || own.affirmed.is_empty()
        }
        _ if denial.is_a_ban
            && named.len() == 1
            && other.takes(named[0])
            && (is_there || own.is_universal) =>
        {
            true
        }
        (said, all) => said >= 2 && 2 * said >= all,
    };
    match (is_taken, is_enough && !is_elsewhere) {
        (true, true) => conflict(0.7, "one does what the other rules out"),
        (true, false) if said > 1 || is_related => Relation::Unsure,
        _ => Relation::Unrelated,
    }
}

fn scopes(words: &[Stem]) -> Vec<usize> {
    words.iter().filter_map(|it| VOCABULARY.scopes.get(it).copied()).collect()
}

/// Whether each names a part of the project that the other does not.
fn have_other_scopes(a: &[Stem], b: &[Stem]) -> bool {
    let (a, b) = (scopes(a), scopes(b));
    a.iter().any(|it| !b.contains(it)) && b.iter().any(|it| !a.contains(it))
}

/// The words of its topic that neither name the question nor are the other's too.
fn qualifiers(own: &Reading, other: &Reading, question: &Question) -> Vec<Stem> {
    let is_own = |it: &Stem| !question.cues.contains(it) && !other.says(it);
    own.subject.iter().copied().filter(is_own).collect()
}

fn between_answers(answer: Answer, a: &Reading, b: &Reading, topics: Topics) -> Relation {
    let (question, mut theirs) = (answer.question(), b.answers_to(answer.question));
    let Some(other) = theirs.clone().next().filter(|_| !theirs.any(|it| a.answers.contains(&it)))
    else {
        return Relation::Unrelated;
    };
    let is_asked = |it: &Reading| it.subject.iter().any(|word| question.cues.contains(word));
    let leads = |it: &Reading| it.answers.first().is_some_and(|it| it.question == answer.question);
    let [ours, theirs] = [qualifiers(a, b, question), qualifiers(b, a, question)];
    let is_scoped = !scopes(&ours).is_empty() || !scopes(&theirs).is_empty();
    let is_for_all = ours.is_empty() && a.is_universal || theirs.is_empty() && b.is_universal;
    let has_paraphrase = a.is_paraphrase || b.is_paraphrase;
    let is_sure = match (topics, ours.is_empty(), theirs.is_empty()) {
        (Topics::Same, ..) => true,
        _ if have_other_scopes(&a.subject, &b.subject)
            && (!has_paraphrase || topics == Topics::Forked) =>
        {
            return Relation::Unrelated;
        }
        (_, true, true) => topics != Topics::Forked || has_paraphrase || !question.is_common,
        (Topics::Forked, false, false) if !has_paraphrase => return Relation::Unrelated,
        _ if question.is_common => {
            let is_linked = |x: &Reading, y: &Reading| x.subject.iter().any(|it| y.says(it));
            if !is_linked(a, b) && !is_linked(b, a) {
                return Relation::Unrelated;
            }
            has_paraphrase
                || !is_scoped && (topics == Topics::Apart || shared(&a.subject, &b.subject) > 1)
        }
        _ if !(is_asked(a) || is_asked(b) || leads(a) && leads(b)) => false,
        (Topics::Nested | Topics::Forked, ..) => is_for_all || has_paraphrase,
        (_, false, false) => has_paraphrase || !is_scoped && is_asked(a) && is_asked(b),
        _ => has_paraphrase || is_for_all || !is_scoped,
    };
    let rationale =
        format!("{} and {} are alternatives ({})", answer.name(), other.name(), question.name);
    match is_sure {
        true => conflict(if topics == Topics::Same { 0.95 } else { 0.75 }, rationale),
        false => Relation::Unsure,
    }
}

/// As "Wasm" does "WebAssembly".
fn may_abbreviate(short: &Reading, long: &Reading) -> bool {
    let (first, mut letters) = (&short.letters[..short.first_word_bytes], long.letters.chars());
    (3..long.first_word_bytes.saturating_sub(3)).contains(&first.len())
        && first.chars().next() == long.letters.chars().next()
        && first.chars().all(|wanted| letters.any(|it| it == wanted))
}

/// With no known alternatives between them.
fn on_one_topic(a: &Reading, b: &Reading, has_common_answer: bool) -> Relation {
    let own_words = |it: &Reading| {
        Vec::from_iter(it.affirmed.iter().copied().filter(|word| !it.subject.contains(word)))
    };
    let (ours, theirs) = (own_words(a), own_words(b));
    let (common, fewest) = (shared(&ours, &theirs), ours.len().min(theirs.len()));
    let differ = || conflict(0.7, "they give different answers on one topic");
    let spells = |x: &Reading, y: &Reading| {
        x.letters.len() > 2
            && y.letters.starts_with(&x.letters)
            && x.numbers.is_empty()
            && !x.letters.ends_with(|it: char| it.is_ascii_digit())
            || x.letters.len() > 1 && y.initials.contains(&x.letters)
            || x.letters == y.letters
    };
    let has_other_numbers = !a.numbers.is_empty()
        && !b.numbers.is_empty()
        && shared(&a.numbers, &b.numbers) < a.numbers.len().min(b.numbers.len());
    let lacks_variant = |x: &Reading, y: &Reading| {
        let has_family = |family| y.variants.iter().any(|it| it.0 == family);
        x.variants.iter().any(|it| has_family(it.0) && !y.variants.contains(it))
    };
    let has_other_variant = lacks_variant(a, b) && lacks_variant(b, a);
    let share_a_denial =
        a.denials.iter().any(|x| b.denials.iter().any(|y| shared(&x.words, &y.words) > 0));
    let is_broad =
        !a.is_a_pick && !b.is_a_pick && a.subject.iter().all(|it| VOCABULARY.broad.contains(it));
    let is_reordered = ours != theirs && common == ours.len().max(theirs.len()) && common > 2;
    if is_reordered || has_other_variant || has_other_numbers && (common > 0 || fewest <= 2) {
        return differ();
    } else if has_common_answer
        || share_a_denial
        || fewest > 0 && (common == fewest || spells(a, b) || spells(b, a))
    {
        return Relation::Agrees;
    }
    let is_parallel = common + 1 == fewest && ours.len() == theirs.len()
        || ours.first() == theirs.first() && 2 * common <= fewest;
    let has_one_value = [a, b]
        .iter()
        .any(|it| it.is_a_pick || it.subject.iter().any(|it| VOCABULARY.attributes.contains(it)));
    let is_sure = match (a.answers.is_empty(), b.answers.is_empty()) {
        _ if fewest == 0 || is_broad || may_abbreviate(a, b) || may_abbreviate(b, a) => false,
        _ if (a.is_a_sentence || b.is_a_sentence) && !has_one_value && !is_parallel => false,
        // Each is a known answer, to another question.
        (false, false) => a.is_a_pick && b.is_a_pick && common == 0,
        (true, true) => is_parallel || 3 * common < fewest,
        (is_unknown, _) => {
            let unknown = if is_unknown { &ours } else { &theirs };
            3 * common < fewest
                && (a.is_a_pick || b.is_a_pick || a.subject.len() > 1 || unknown.len() == 1)
        }
    };
    if is_sure { differ() } else { Relation::Unsure }
}
