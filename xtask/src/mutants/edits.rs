//! Small seeded edits, of each kind that a selection of tests could overlook.

use std::ops::Range;

use anyhow::Result;
use jackstay_chart::facts::{DefId, Flags, Kind};
use jackstay_chart::{Chart, Dialect, FileId};
use regex_lite::Regex;

pub(super) const BODY: &str = "body";

/// They are made in turn, so about half are of bodies.
pub(super) const KINDS: [&str; 10] = [
    BODY,
    "constant",
    BODY,
    "class variable",
    "default",
    BODY,
    "macro",
    "import",
    BODY,
    "data file",
];

#[rustfmt::skip]
const SWAPS: [(&str, &str); 17] = [
    (" == ", " != "), (" != ", " == "), (" === ", " !== "), (" !== ", " === "), (" < ", " >= "), (" > ", " <= "),
    (" + ", " - "), (" - ", " + "), (" && ", " || "), (" || ", " && "), (" and ", " or "), (" not ", " "),
    ("true", "false"), ("false", "true"), ("True", "False"), ("False", "True"), (" is None", " is not None"),
];

/// Where an edit of some kind can be made.
pub(super) struct Spot {
    pub kind: &'static str,
    pub path: String,
    bytes: Range<usize>,
}

pub(super) struct Editor {
    tokens: Regex,
    names: Regex,
}

fn is_with_tests(path: &str) -> bool {
    path.split(['/', '.', '_']).any(|it| ["test", "tests"].contains(&it))
}

pub(super) fn spots_in(chart: &Chart, file: FileId) -> Vec<Spot> {
    let (facts, path) = (chart.facts(file), chart.path(file));
    let spot = |kind, start: u32, end: u32| Spot {
        kind,
        path: path.to_owned(),
        bytes: start as usize..end as usize,
    };
    let mut all = Vec::from_iter(facts.imports.iter().map(|it| spot("import", it.start, it.end)));
    for (_, it) in facts.ids().skip(1).filter(|(_, it)| !it.flags.contains(Flags::LOCAL)) {
        let holder = facts.definition(it.parent).filter(|_| it.parent != DefId::MODULE);
        let is_member = holder.is_some_and(|it| it.kind() != Kind::Module);
        match it.kind() {
            Kind::Function | Kind::Method if !is_with_tests(path) => all
                .extend([spot(BODY, it.body_at, it.end), spot("default", it.name_at, it.body_at)]),
            Kind::Constant | Kind::Variable | Kind::Field | Kind::Variant => all.push(spot(
                if is_member { "class variable" } else { "constant" },
                it.name_at,
                it.end,
            )),
            Kind::Macro => all.push(spot("macro", it.name_at, it.end)),
            _ => {}
        }
    }
    all
}

pub(super) fn data_spot(path: &str) -> Option<Spot> {
    let is_code = Dialect::of(path.as_bytes()).is_some_and(|it| it.language().is_some());
    let is_near_code = is_with_tests(path) || path.starts_with("src/");
    (is_near_code && !is_code).then(|| Spot {
        kind: "data file",
        path: path.to_owned(),
        bytes: 0..usize::MAX,
    })
}

impl Editor {
    pub fn new() -> Result<Self> {
        let swaps = SWAPS.map(|(old, _)| {
            if old.starts_with(' ') { regex_lite::escape(old) } else { format!(r"\b{old}\b") }
        });
        // Comments and docstrings are matched so that they are passed over.
        let passed = r#"(?s:""".*?"""|/\*.*?\*/)|(?:# |//|#\[).*"#;
        let tokens = format!(r#"({passed})|"(?:[^"\\\n]|\\.)*"|\b\d+\b|{}"#, swaps.join("|"));
        Ok(Self {
            tokens: Regex::new(&tokens)?,
            names: Regex::new(r"(\w+),\s+(\w+)\b(\s*[,})]|\s*$)")?,
        })
    }

    /// The file's new text, if the spot has anything to change.
    pub fn edit(&self, spot: &Spot, text: &str, random: &mut fastrand::Rng) -> Option<String> {
        let own = text.get(spot.bytes.start..spot.bytes.end.min(text.len()))?;
        let (bytes, new) = match spot.kind {
            "import" => match self.names.captures(own) {
                Some(it) => (
                    it.get(0)?.range(),
                    format!("{0} as {1}, {1} as {0}{2}", &it[1], &it[2], &it[3]),
                ),
                None => (0..own.len(), String::new()),
            },
            "data file" => {
                let letters = own.match_indices(|it: char| it.is_ascii_alphanumeric());
                let (at, _) = random.choice(Vec::from_iter(letters))?;
                (at..at, "7".to_owned())
            }
            _ => {
                let tokens = self.tokens.captures_iter(own).filter(|it| it.get(1).is_none());
                let token = random.choice(Vec::from_iter(tokens.filter_map(|it| it.get(0))))?;
                let swapped = SWAPS.iter().find(|(old, _)| *old == token.as_str());
                let new = match (swapped, token.as_str().parse::<u64>()) {
                    (Some((_, new)), _) => (*new).to_owned(),
                    (_, Ok(number)) => (number ^ 1).to_string(),
                    _ => format!("\"x{}", &token.as_str()[1..]),
                };
                (token.range(), new)
            }
        };
        let start = spot.bytes.start;
        Some([&text[..start + bytes.start], &new, &text[start + bytes.end..]].concat())
    }
}
