//! Secrets in a column of CSV or TSV.

use std::ops::Range;

use crate::context::is_name_byte;
use crate::labels::is_labelled;
use crate::names_a_secret;

const DELIMITERS: [u8; 3] = [b',', b'\t', b';'];

struct Header<'t> {
    delimiter: u8,
    names: Vec<&'t str>,
}

/// Whether the word at `word` may name a column of secrets. It is asked of every word.
pub(crate) fn may_name_column(text: &str, word: Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let is_edge = |at: usize| {
        bytes.get(at).is_none_or(|it| matches!(it, b',' | b'\t' | b';' | b'"' | b'\r' | b'\n'))
    };
    word.len() >= 3
        && is_edge(word.end)
        && bytes[word.start].is_ascii_alphabetic()
        && names_a_secret(&text[word])
}

/// Adds the secrets below the line that `at` is in, if that is a header, and gives the end of what
/// it has read. A table ends at the first line with another number of cells.
pub(crate) fn read(text: &str, at: usize, spans: &mut Vec<Range<usize>>) -> usize {
    let mut end = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let mut lines = text[end..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    end += first.len();
    let Some(header) = header(first.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']))
    else {
        return end;
    };
    for line in lines {
        let row = cells(line.trim_end_matches(['\r', '\n']), header.delimiter);
        if row.len() != header.names.len() {
            break;
        }
        for (name, cell) in header.names.iter().zip(row) {
            if is_labelled(name, &line[cell.clone()]) {
                spans.push(end + cell.start..end + cell.end);
            }
        }
        end += line.len();
    }
    end
}

fn header(line: &str) -> Option<Header<'_>> {
    let is_plain = |it: u8| is_name_byte(it) || DELIMITERS.contains(&it) || b" \"".contains(&it);
    if line.starts_with([' ', '\t']) || !line.bytes().all(is_plain) {
        return None;
    }
    let delimiter = line.bytes().find(|it| DELIMITERS.contains(it))?;
    let names = Vec::from_iter(cells(line, delimiter).into_iter().map(|cell| &line[cell]));
    // A sentence or `import a, token` has commas too.
    let is_name = |name: &&str| !name.is_empty() && name.matches(' ').count() < 3;
    let is_spaced = line.contains(", ") && names.iter().any(|name| name.contains(' '));
    (!is_spaced && names.iter().all(is_name) && names.iter().any(|name| names_a_secret(name)))
        .then_some(Header { delimiter, names })
}

/// The places of a line's cells, without their quotes. A CSV reader would not give places.
fn cells(line: &str, delimiter: u8) -> Vec<Range<usize>> {
    let (mut is_quoted, mut end) = (false, 0);
    let pieces = line.as_bytes().split(|byte| {
        is_quoted ^= *byte == b'"';
        *byte == delimiter && !is_quoted
    });
    let place = |piece: &[u8]| {
        let cell = &line[end..end + piece.len()];
        let start = end + cell.len() - cell.trim_start_matches([' ', '"']).len();
        end += piece.len() + 1;
        start..start + cell.trim_matches([' ', '"']).len()
    };
    pieces.map(place).collect()
}
