//! Parses source text, one module per language.
