//! What a piece's text shows of its habits. Each sign errs towards running a test.

use std::collections::BTreeSet;

use jackstay_chart::Dialect;

use crate::record::{ALL_VARIABLES, VOLATILE_VARIABLES};
use crate::text::{has_word, is_listed, words};

/// Python's calls, decorators and bases that change nothing but what they make.
pub(crate) const INERT: &str = "ABC Decimal Enum Exception Flag Generic IntEnum KeyError Lock NamedTuple NewType \
    OrderedDict ParamSpec Path Protocol RLock RuntimeError StrEnum TypeError TypeVar TypedDict ValueError \
    abstractmethod asynccontextmanager auto cache cached_property classmethod compile contextmanager dataclass \
    defaultdict deleter deque dict field final float format frozenset getLogger getter int join len list \
    lru_cache namedtuple object overload override partial property range runtime_checkable set setter split \
    staticmethod str timedelta total_ordering tuple wraps";

/// What of a body shows without its being entered: its docstring, and whether it makes a generator.
pub(super) fn seen_without_entering(body: &str, dialect: Dialect) -> Option<(Vec<&str>, bool)> {
    let start = body.trim_start_matches(':').trim_start().trim_start_matches('r');
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| start.starts_with(it));
    // Python reads either kind of line end as the same.
    let docstring = quotes.map(|it| start.split(it).take(2).flat_map(|it| it.split('\n')));
    let lines = docstring.into_iter().flatten().map(|it| it.strip_suffix('\r').unwrap_or(it));
    (dialect == Dialect::Python).then(|| (lines.collect(), has_word(body, "yield")))
}

/// Whether it compiles other code, or takes in files by a pattern.
pub(super) fn is_blind(text: &str, dialect: Dialect) -> bool {
    let signs: &[&str] = match dialect {
        Dialect::Rust => &[
            "TestCases::new",
            "compiletest",
            "ui_test",
            "new(\"cargo\")",
            "new(\"rustc\")",
            "\"CARGO\"",
        ],
        Dialect::Python => &[],
        _ => &["import.meta.glob", "require.context"],
    };
    signs.iter().any(|it| text.contains(it))
}

/// For the languages in which reading a variable is not seen as it happens. `whole` is the file's text.
pub(super) fn variables(text: &str, whole: &str, dialect: Dialect) -> Vec<String> {
    if dialect == Dialect::Python
        || !(has_word(text, "env") || text.contains("var(\"") || text.contains("var_os("))
    {
        return Vec::new();
    }
    let is_capitals = |word: &&str| {
        word.len() > 1
            && word.starts_with(|it: char| it.is_ascii_uppercase())
            && !word.contains(|it: char| it.is_lowercase())
    };
    let mut arguments =
        ["env::var(", "env::var_os(", "process.env["].iter().flat_map(|it| text.split(it).skip(1));
    let is_literal = |rest: &str| {
        rest.split_once([')', ']'])
            .is_some_and(|(it, _)| words(it).count() == 1 && it.ends_with(['"', '\'']))
    };
    let is_unnamed = arguments.any(|it| !is_literal(it))
        || ["env::vars", "keys(process.env)", "entries(process.env)", "in process.env"]
            .iter()
            .any(|it| text.contains(it));
    let quoted = whole.split(['"', '\'']).filter(|it| words(it).next() == Some(it));
    let named = ["var(\"", "var_os(\"", ".env."]
        .iter()
        .flat_map(|it| text.split(it).skip(1))
        .filter_map(|rest| words(rest).next());
    let all = BTreeSet::from_iter(
        words(text)
            .chain(quoted)
            .filter(is_capitals)
            .chain(named)
            .chain(is_unnamed.then_some(ALL_VARIABLES)),
    );
    all.into_iter().filter(|it| !is_listed(VOLATILE_VARIABLES, it)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_docstring_shows_but_its_line_ends_do_not() {
        let seen = |body| seen_without_entering(body, Dialect::Python);
        assert_eq!(seen(":\n  '''a\n  b\n'''"), seen(":\r\n  '''a\r\n  b\r\n'''"));
        assert_ne!(seen(":\n  '''a\n  b\n'''"), seen(":\n  '''a\n  b'''"));
    }
}
