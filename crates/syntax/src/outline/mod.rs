//! From a source file's bytes to its [`Facts`](crate::facts::Facts), one module for each language.

pub mod python;
pub mod rust;
pub mod script;

use serde::{Deserialize, Serialize};

use crate::ParseError;
use crate::facts::Builder;

pub const LARGEST_FILE: u64 = 4 << 20;

/// A file of at least this size whose lines are this long on average is minified.
const MINIFIED_BYTES: usize = 4 << 10;
const MINIFIED_LINE_BYTES: usize = 500;

/// A generator's mark is looked for this far into a file.
const HEADER_BYTES: usize = 600;

/// The files that say how names are found. Their facts are their text.
const MANIFESTS: [&str; 6] = [
    "Cargo.toml",
    "package.json",
    "pnpm-workspace.yaml",
    "jsconfig.json",
    "pyproject.toml",
    "setup.cfg",
];

/// How a file is parsed, which its name decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Python,
    Rust,
    /// With JSX, as a module or as CommonJS.
    JavaScript,
    TypeScript,
    Tsx,
    /// `.d.ts`
    Declarations,
    Manifest,
}

/// Why a file gives no facts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    Syntax { line: usize, message: String },
    TooLarge,
    TooDeep,
    Generated,
    Minified,
    NotUtf8,
    Unreadable,
}

impl Dialect {
    pub fn of(path: &[u8]) -> Option<Self> {
        let name = path.rsplit(|byte| *byte == b'/').next()?;
        let (stem, extension) = name.split_at(name.iter().rposition(|byte| *byte == b'.')?);
        let is = |names: &[&str]| {
            names.iter().any(|it| extension[1..].eq_ignore_ascii_case(it.as_bytes()))
        };
        Some(match () {
            () if is(&["py", "pyi"]) => Self::Python,
            () if is(&["rs"]) => Self::Rust,
            () if is(&["js", "jsx", "mjs", "cjs"]) => Self::JavaScript,
            () if is(&["ts", "mts", "cts"]) && stem.ends_with(b".d") => Self::Declarations,
            () if is(&["ts", "mts", "cts"]) => Self::TypeScript,
            () if is(&["tsx"]) => Self::Tsx,
            () if is(&["json"]) && stem.starts_with(b"tsconfig") => Self::Manifest,
            () if MANIFESTS.iter().any(|it| it.as_bytes() == name) => Self::Manifest,
            () => return None,
        })
    }

    /// JavaScript or TypeScript, in any of their forms.
    pub fn is_script(self) -> bool {
        self.family() == Self::TypeScript.family()
    }

    /// A bit that is the same for dialects whose code can refer to each other's.
    pub fn family(self) -> u8 {
        match self {
            Self::Manifest => 0,
            Self::Python => 1,
            Self::Rust => 2,
            _ => 4,
        }
    }

    /// None for a manifest.
    pub fn language(self) -> Option<&'static str> {
        match self {
            Self::Python => Some("Python"),
            Self::Rust => Some("Rust"),
            Self::JavaScript => Some("JavaScript"),
            Self::TypeScript | Self::Tsx | Self::Declarations => Some("TypeScript"),
            Self::Manifest => None,
        }
    }
}

impl Problem {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Syntax { .. } => "syntax-error",
            Self::TooLarge => "too-large",
            Self::TooDeep => "too-deep",
            Self::Generated => "generated",
            Self::Minified => "minified",
            Self::NotUtf8 => "not-utf8",
            Self::Unreadable => "unreadable",
        }
    }
}

impl From<ParseError> for Problem {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::Syntax { line, message } => Self::Syntax { line, message },
            ParseError::TooDeep => Self::TooDeep,
        }
    }
}

/// Places in the facts are offsets into `bytes`, byte-order mark and carriage returns included.
pub fn outline(dialect: Dialect, bytes: &[u8]) -> Result<Vec<u8>, Problem> {
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Problem::TooLarge);
    }
    let source = str::from_utf8(bytes).map_err(|_| Problem::NotUtf8)?;
    let lines = 1 + memchr::memchr_iter(b'\n', bytes).count();
    Ok(match dialect {
        Dialect::Manifest => manifest(source),
        _ if is_generated(source) => return Err(Problem::Generated),
        Dialect::Python => python::outline(source)?,
        Dialect::Rust => rust::outline(source)?,
        _ if bytes.len() >= MINIFIED_BYTES && bytes.len() / lines > MINIFIED_LINE_BYTES => {
            return Err(Problem::Minified);
        }
        _ => script::outline(dialect, source)?,
    })
}

fn is_generated(source: &str) -> bool {
    let is_comment =
        |line: &&str| line.trim_start_matches('\u{FEFF}').trim_start().starts_with(['#', '/', '*']);
    let mut comments =
        source[..source.floor_char_boundary(HEADER_BYTES)].lines().filter(is_comment);
    comments.any(|line| {
        line.contains(concat!("@", "generated"))
            || line.contains("DO NOT EDIT") && line.to_lowercase().contains("generated")
    })
}

fn manifest(source: &str) -> Vec<u8> {
    let (mut builder, text) = (Builder::new(source), source.trim_start_matches('\u{FEFF}'));
    builder.token(&text.split_whitespace().collect::<String>());
    let root = builder.node(&text);
    builder.finish(root)
}
