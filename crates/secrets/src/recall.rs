//! Finds the words of a text that carry a secret which is known only by its fingerprints.

use std::borrow::Cow;
use std::sync::Arc;

/// Gives the tags of the secrets that a text carries, bare, in part or encoded.
pub type Recogniser = Arc<dyn Fn(&str) -> Vec<String> + Send + Sync>;

/// What a text is cut at: first into lines and quotations, and then into words.
const DELIMITERS: [&str; 2] = ["\n\"'`", " \t\r(){}[]<>,;|"];

/// No fingerprint is of less.
const SHORTEST: usize = 6;

/// `text` with `stand_in` of the tags in place of the smallest pieces that carry a secret.
pub(crate) fn without_recognised<'a>(
    text: Cow<'a, str>,
    recognise: &Recogniser,
    stand_in: &dyn Fn(&[String]) -> String,
) -> Cow<'a, str> {
    narrowed(&text, &DELIMITERS, recognise, stand_in).map_or(text, Cow::Owned)
}

/// None if `text` carries nothing.
fn narrowed(
    text: &str,
    delimiters: &[&str],
    recognise: &Recogniser,
    stand_in: &dyn Fn(&[String]) -> String,
) -> Option<String> {
    let tags = (text.len() >= SHORTEST).then(|| recognise(text)).filter(|it| !it.is_empty())?;
    let Some((marks, finer)) = delimiters.split_first() else {
        let label = Some(label_of(text)).filter(|it| recognise(it).is_empty());
        return Some(label.unwrap_or_default().to_owned() + &stand_in(&tags));
    };
    let is_mark = |it: char| marks.contains(it);
    let (mut kept, mut is_found) = (String::new(), false);
    for piece in text.split_inclusive(is_mark) {
        let inside = piece.trim_end_matches(is_mark);
        let replaced = narrowed(inside, finer, recognise, stand_in);
        is_found |= replaced.is_some();
        kept.extend([replaced.as_deref().unwrap_or(inside), &piece[inside.len()..]]);
    }
    // Otherwise it is spread over several pieces, as a passphrase or wrapped base64 is.
    Some(if is_found { kept } else { stand_in(&tags) })
}

/// The start of a word that says where its value goes: a host, or an option.
fn label_of(word: &str) -> &str {
    let end = match word.split_once("://") {
        Some((scheme, rest)) => rest.find(['/', '?']).map(|at| scheme.len() + "://".len() + at),
        None => word.find('=').filter(|_| word.starts_with("--")),
    };
    end.map_or("", |end| &word[..=end])
}
