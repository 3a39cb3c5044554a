//! One spacing for text that joins commands, so that `a|b` and `a | b` compare equal.
//!
//! This only finds the operators outside quotes. What a command does is for `effects` to say.

/// A span holds at most this many commands, which keeps the work linear.
const MOST_COMMANDS: usize = 8;

/// Words that may stand before a command without being part of it.
const LEAD_INS: [&str; 12] =
    ["if", "then", "elif", "else", "while", "until", "do", "{", "!", "time", "sudo", "env"];

/// The loosest operator in some text. A `*` in a pattern crosses none looser than the pattern's own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Join {
    #[default]
    None,
    Pipe,
    List,
}

/// A command, and the operator after it.
type Piece = (String, &'static str);

pub fn respace(pattern: &str) -> (String, Join) {
    match pieces(pattern).as_slice() {
        [(command, "&")] => in_background(command),
        pieces => joined(pieces),
    }
}

fn in_background(command: &str) -> (String, Join) {
    (format!("{command} &"), Join::List)
}

/// Every run of two or more commands and each one in the background, also without what leads
/// into the first.
pub fn all(script: &str) -> Vec<(String, Join)> {
    let pieces = pieces(script);
    let runs = (2..=MOST_COMMANDS).flat_map(|length| pieces.windows(length));
    let mut spans = Vec::new();
    let background = pieces.iter().filter(|it| it.1 == "&").map(|it| in_background(&it.0));
    for (text, join) in runs.map(joined).chain(background) {
        let substituted =
            text.split_once("$(").map(|(_, inner)| inner.trim().trim_end_matches(')'));
        spans.extend(substituted.map(|inner| (inner.to_owned(), join)));
        let is_lead_in = |word: &&str| LEAD_INS.contains(word) || word.contains('=');
        let bare: Vec<&str> = text.split_whitespace().skip_while(is_lead_in).collect();
        let bare = bare.join(" ");
        spans.extend((bare != text).then_some((bare, join)));
        spans.push((text, join));
    }
    spans
}

fn joined(pieces: &[Piece]) -> (String, Join) {
    let Some(((last, _), earlier)) = pieces.split_last() else { return Default::default() };
    let (mut text, mut join) = (String::new(), Join::None);
    for (command, operator) in earlier {
        text.extend([command, " ", operator, " "]);
        join = join.max(if *operator == "|" { Join::Pipe } else { Join::List });
    }
    (text + last, join)
}

fn pieces(text: &str) -> Vec<Piece> {
    let (mut pieces, mut command) = (Vec::new(), String::new());
    let (mut quote, mut has_document) = (None, false);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let operator = match letter {
            '\\' if quote != Some('\'') => {
                command.extend(
                    letters.next().filter(|it| *it != '\n').into_iter().flat_map(|it| ['\\', it]),
                );
                continue;
            }
            '"' | '\'' if quote.is_none_or(|open| open == letter) => {
                quote = quote.xor(Some(letter));
                None
            }
            _ if quote.is_some() => None,
            '#' if command.chars().next_back().is_none_or(char::is_whitespace) => {
                while letters.next_if(|it| *it != '\n').is_some() {}
                continue;
            }
            '<' => {
                has_document |= command.ends_with('<');
                None
            }
            // The lines of a here-document are data.
            '\n' if has_document => break,
            '|' if letters.next_if_eq(&'|').is_some() => Some("||"),
            '|' => {
                letters.next_if_eq(&'&');
                Some("|")
            }
            '&' if letters.next_if_eq(&'&').is_some() => Some("&&"),
            '&' if command.ends_with(['>', '<']) || letters.peek() == Some(&'>') => None,
            '&' => Some("&"),
            ';' | '\n' => Some(";"),
            // A substitution among a command's arguments stays with that command.
            '(' if command.trim().is_empty() || command.ends_with("=$") => Some(";"),
            ')' if !command.contains('(') => continue,
            _ => None,
        };
        match operator {
            None => command.push(letter),
            Some(_) if command.trim().is_empty() => {}
            Some(operator) => {
                pieces.push((std::mem::take(&mut command).trim().to_owned(), operator))
            }
        }
    }
    pieces.extend((!command.trim().is_empty()).then(|| (command.trim().to_owned(), "")));
    pieces
}
