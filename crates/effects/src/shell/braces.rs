//! Brace expansion: `{a,b}` and `{1..3}`.

use super::tree::{Part, Word};
use crate::marks;

/// A longer sequence stands as one unknown name.
const LONGEST_SEQUENCE: u64 = 100;
const MOST_WORDS: usize = 10_000;
const MOST_ATOMS: usize = 1 << 21;

#[derive(Clone, Copy)]
enum Atom<'w> {
    Character(char),
    Other(&'w Part),
}

pub fn has_braces(word: &Word) -> bool {
    word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')))
}

/// The words that `word` stands for, or None if they are too many.
pub fn expand_braces(word: &Word) -> Option<Vec<Word>> {
    let mut atoms = Vec::new();
    for part in word {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Character)),
            other => atoms.push(Atom::Other(other)),
        }
    }
    let (mut words, mut pending, mut work) = (Vec::new(), vec![atoms], 0);
    while let Some(atoms) = pending.pop() {
        let Some((open, close, choices)) = first_group(&atoms) else {
            words.push(to_word(&atoms));
            continue;
        };
        work += atoms.len() * choices.len();
        if work > MOST_ATOMS || words.len() + pending.len() > MOST_WORDS {
            return None;
        }
        pending.extend(
            choices.iter().rev().map(|it| [&atoms[..open], it, &atoms[close + 1..]].concat()),
        );
    }
    Some(words)
}

/// The first pair of braces to close on a list or a sequence, and its choices.
fn first_group<'w>(atoms: &[Atom<'w>]) -> Option<(usize, usize, Vec<Vec<Atom<'w>>>)> {
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    for (position, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Character('{') => open.push((position, Vec::new())),
            Atom::Character(',') => open.last_mut().into_iter().for_each(|it| it.1.push(position)),
            Atom::Character('}') => {
                let Some((start, commas)) = open.pop() else { continue };
                let choices = if commas.is_empty() {
                    sequence(&atoms[start + 1..position])
                } else {
                    let bounds = [&[start], commas.as_slice(), &[position]].concat();
                    Some(bounds.windows(2).map(|it| atoms[it[0] + 1..it[1]].to_vec()).collect())
                };
                if let Some(choices) = choices {
                    return Some((start, position, choices));
                }
            }
            _ => {}
        }
    }
    None
}

fn sequence<'w>(inside: &[Atom]) -> Option<Vec<Vec<Atom<'w>>>> {
    const LONGEST_RANGE: usize = 64;
    let character = |atom: &Atom| if let Atom::Character(it) = atom { Some(*it) } else { None };
    let text: String = inside.iter().take(LONGEST_RANGE).map(character).collect::<Option<_>>()?;
    let mut ends = text.split("..");
    let (from, to) = (ends.next()?, ends.next()?);
    let items: Vec<String> = match (from.parse::<i64>(), to.parse::<i64>()) {
        (Ok(a), Ok(b)) if a.abs_diff(b) > LONGEST_SEQUENCE => vec![marks::NAME.into()],
        (Ok(a), Ok(b)) => {
            let width = if from.starts_with('0') { from.len() } else { 0 };
            (a.min(b)..=a.max(b)).map(|number| format!("{number:0width$}")).collect()
        }
        _ => match (from.as_bytes(), to.as_bytes()) {
            (&[a], &[b]) => (a.min(b)..=a.max(b)).map(|letter| char::from(letter).into()).collect(),
            _ => return None,
        },
    };
    Some(items.iter().map(|item| item.chars().map(Atom::Character).collect()).collect())
}

fn to_word(atoms: &[Atom]) -> Word {
    let mut word = Word::new();
    for atom in atoms {
        match (atom, word.last_mut()) {
            (Atom::Character(character), Some(Part::Bare(text))) => text.push(*character),
            (Atom::Character(character), _) => word.push(Part::Bare(character.to_string())),
            (Atom::Other(part), _) => word.push((*part).clone()),
        }
    }
    word
}
