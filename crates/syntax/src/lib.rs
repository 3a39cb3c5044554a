//! Parses source text, one module per language.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Perl,
    Ruby,
    Php,
}
