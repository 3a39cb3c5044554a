//! Fits a definition's new text to its place in a file.

use std::ops::Range;

use jackstay_chart::Chart;

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The span to replace, and `text` with the indentation and the line ends of its place.
pub(super) fn fitted(
    path: &str,
    source: &str,
    span: Range<usize>,
    text: &str,
) -> (Range<usize>, String) {
    let (before, after) = (&source[..span.start], &source[span.end..]);
    let line = before.rsplit(['\n', '\u{FEFF}']).next().unwrap_or_default();
    let lines = text.trim_start_matches('\u{FEFF}').trim_end().lines();
    let lines = Vec::from_iter(lines.skip_while(|it| it.trim().is_empty()));
    let Some(first) = lines.first() else {
        // An item of a list takes its comma with it.
        let end = span.end + usize::from(after.starts_with(','));
        let rest = source[end..].split_inclusive('\n').next().unwrap_or_default();
        let has_own_lines = line.trim().is_empty() && rest.trim().is_empty();
        let span =
            if has_own_lines { span.start - line.len()..end + rest.len() } else { span.start..end };
        return (span, String::new());
    };
    let (given, wanted) = (indent_of(first), indent_of(line));
    let ending = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let joined = |kept: &[usize], padded: Range<usize>| {
        let moved = |(at, line): (usize, &&str)| {
            let start = format!("{}{ending}", if padded.contains(&at) { " " } else { "" });
            match line.strip_prefix(given).filter(|_| !line.is_empty() && !kept.contains(&at)) {
                Some(rest) => format!("{start}{wanted}{rest}"),
                None => start + line,
            }
        };
        first.trim_start().to_owned()
            + &String::from_iter(lines.iter().enumerate().skip(1).map(moved))
    };

    // A line starts inside a string if a space at the end of the one before it changes the code.
    let code = |padded| {
        Chart::of_sources([(path, &*[before, &joined(&[], padded), after].concat())]).snapshot()
    };
    let (plain, mut inside) = (code(0..0), Vec::new());
    let mut doubtful = Vec::from_iter((given != wanted).then_some(1..lines.len()));
    while let Some(some) = doubtful.pop() {
        match some.len() {
            _ if some.is_empty() || code(some.clone()) == plain => {}
            1 => inside.push(some.start),
            count => doubtful
                .extend([some.start..some.start + count / 2, some.start + count / 2..some.end]),
        }
    }
    (span, joined(&inside, 0..0))
}
