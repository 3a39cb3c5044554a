//! What a piece's text shows of its habits. Each sign errs towards running a test.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jackstay_chart::Dialect;
use jackstay_chart::facts::{Facts, Reference, Role};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{has_word, is_listed, words};

/// Python's calls, decorators and bases that change nothing but what they make.
pub(crate) const INERT: &str = "ABC Decimal Enum Exception Flag Generic IntEnum KeyError Lock NamedTuple NewType \
    OrderedDict ParamSpec Path Protocol RLock RuntimeError StrEnum TypeError TypeVar TypedDict ValueError \
    abstractmethod asynccontextmanager auto cache cached_property classmethod compile contextmanager dataclass \
    defaultdict deleter deque dict field final float format frozenset getLogger getter int join len list \
    lru_cache namedtuple object overload override partial property range runtime_checkable set setter split \
    staticmethod str timedelta total_ordering tuple wraps";

/// Decorators under which every call still enters the function.
pub(crate) const FORGETFUL: &str = "abstractmethod argument asynccontextmanager classmethod command contextmanager \
    deleter deprecated field_validator final fixture getter group hookimpl model_validator no_type_check \
    option overload override pass_context property route setter staticmethod validator wraps";

/// Whether a Python function may keep a result, so that one test does the work for later ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Memory {
    #[default]
    None,
    /// It stores something that it also looks for.
    Inside,
    /// A decorator may answer in its place.
    Outside,
    Both,
}

pub(super) fn memory(
    word: &str,
    text: &str,
    facts: &Facts,
    references: &[Reference],
    [start, body_at]: [u32; 2],
) -> Memory {
    let mut decorators =
        references.iter().filter(|it| it.at < body_at && it.role() == Role::Decorator);
    let is_wrapped = decorators.any(|it| !is_listed(FORGETFUL, facts.text(it.name)));
    match (stores_what_it_seeks(word, text, facts, references, start), is_wrapped) {
        (false, false) => Memory::None,
        (true, false) => Memory::Inside,
        (false, true) => Memory::Outside,
        (true, true) => Memory::Both,
    }
}

fn stores_what_it_seeks(
    word: &str,
    text: &str,
    facts: &Facts,
    references: &[Reference],
    start: u32,
) -> bool {
    static STORE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"([\w.]+)(\[.*\] *= |(?:: .*)? = |\.(?:setdefault|append|add|update|extend)\()")
            .ok()
    });
    if has_word(text, "global") || has_word(text, "nonlocal") || text.contains("={}") {
        return true;
    }
    let is_test = |line: &&str| {
        ["if ", "elif ", "while "].iter().any(|it| line.trim_start().starts_with(it))
            || [".get(", "attr(", ".setdefault(", " or "].iter().any(|it| line.contains(it))
            || line.contains("return ") && text.contains("except")
    };
    let tested = BTreeSet::from_iter(text.lines().filter(is_test).flat_map(words));
    let is_member =
        |it: &Reference| text.get(..(it.at - start) as usize).is_some_and(|it| it.ends_with('.'));
    let is_kept = |target: &str| {
        let (first, last) = (
            target.split('.').next().unwrap_or_default(),
            target.rsplit('.').next().unwrap_or_default(),
        );
        let is_global = references.iter().any(|it| facts.text(it.name) == first && !is_member(it));
        // What a constructor stores on its object is new each time.
        tested.contains(last)
            && (is_global || first == "cls" || first == "self" && word != "__init__")
    };
    let lines = text
        .lines()
        .filter(|it| it.contains(" = ") || it.contains('('))
        .filter(|_| !tested.is_empty());
    let mut stores = lines
        .filter(|line| words(line).any(|it| tested.contains(it)))
        .flat_map(|line| STORE.iter().flat_map(move |it| it.captures_iter(line)));
    let is_memory = stores.any(|it| {
        // An object that only gathers things is the usual kind, and no cache.
        is_kept(&it[1])
            && !(it[1].starts_with("self.")
                && it[2].starts_with('.')
                && !it[2].contains("setdefault"))
    });
    is_memory || text.contains("setattr(") && text.contains("hasattr(")
}

/// What of a body shows without its being entered: its docstring, and whether it makes a generator.
pub(super) fn seen_without_entering(body: &str, dialect: Dialect) -> Option<(Option<&str>, bool)> {
    let start = body.trim_start_matches(':').trim_start().trim_start_matches('r');
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| start.starts_with(it));
    (dialect == Dialect::Python)
        .then(|| (quotes.and_then(|it| start.split(it).nth(1)), has_word(body, "yield")))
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
    let quoted = whole.split(['"', '\'']).filter(|it| words(it).next() == Some(it));
    let named = ["var(\"", "var_os(\"", ".env."]
        .iter()
        .flat_map(|it| text.split(it).skip(1))
        .filter_map(|rest| words(rest).next());
    let all = BTreeSet::from_iter(words(text).chain(quoted).filter(is_capitals).chain(named));
    all.into_iter().filter(|it| !is_listed("PWD OLDPWD SHLVL _", it)).map(str::to_owned).collect()
}
