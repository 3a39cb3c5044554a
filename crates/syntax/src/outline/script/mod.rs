//! The facts of a file in this language.

use crate::ParseError;
use crate::facts::{Builder, NodeId};

pub(super) fn outline(_dialect: super::Dialect, source: &str) -> Result<Vec<u8>, ParseError> {
    Ok(Builder::new(source).finish(NodeId::NONE))
}
