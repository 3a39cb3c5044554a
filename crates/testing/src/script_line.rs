//! Reads the line of shell in a package's script, as far as is needed to find its runner.

use crate::text::{has_word, is_listed};

/// The last words of the options about coverage that take no value.
const COVERAGE_SWITCHES: &str = "coverage enabled all clean cleanOnRerun skipFull perFile \
    autoUpdate reportOnFailure allowExternal excludeAfterRemap ignoreEmptyLines 100";

/// The words of each command, up to its first redirection.
pub(crate) fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut pieces, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = line.char_indices();
    while let Some((at, character)) = characters.next() {
        match (character, quote) {
            ('\\', None | Some('"')) => _ = characters.next(),
            (_, Some(open)) => quote = (character != open).then_some(open),
            ('\'' | '"', None) => quote = Some(character),
            (';' | '&' | '|' | '\n' | '<' | '>', None) => {
                let piece = &line[start..at];
                let without_descriptor = piece.strip_suffix(" 2").or(piece.strip_suffix(" 1"));
                pieces.push(without_descriptor.filter(|_| character == '>').unwrap_or(piece));
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&line[start..]);
    pieces.into_iter().filter_map(shlex::split).filter(|words| !words.is_empty()).collect()
}

/// A runner's arguments, without those that would watch or measure coverage.
pub(crate) fn for_one_run(arguments: &[String]) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), arguments.iter().peekable());
    while let Some(word) = words.next() {
        let is_for_coverage = word.starts_with('-') && has_word(word, "coverage");
        if !is_for_coverage && !is_listed("run watch --run --watch --watchAll --test --ui", word) {
            kept.push(word.clone());
        } else if !word.contains('=') {
            // A value that stayed behind would be taken for a filter.
            let last = word.rsplit(['.', '-']).next().unwrap_or(word);
            let takes_value = is_for_coverage && !is_listed(COVERAGE_SWITCHES, last);
            words.next_if(|it| takes_value && !it.starts_with('-') || is_listed("true false", it));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_gets_only_its_own_arguments() {
        for (line, expected) in [
            ("jest; echo done", "jest|echo done"),
            ("tsc&&jest -w 2 > log", "tsc|jest -w 2|log"),
            ("jest 2>&1 | tee log", "jest|1|tee log"),
            (r#"jest -t 'a|b' "c;\"d" e\&f"#, r#"jest -t a|b c;"d e&f"#),
            ("vitest run --coverage.provider v8 --coverage src", "vitest src"),
            ("vitest --coverage.enabled true --watch false a", "vitest a"),
            ("node --test --test-coverage-lines 80 --test-coverage-include=a b", "node b"),
        ] {
            let all = Vec::from_iter(commands(line).iter().map(|it| for_one_run(it).join(" ")));
            assert_eq!(all.join("|"), expected, "for `{line}`");
        }
    }
}
