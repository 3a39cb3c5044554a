//! Reads the plain cases of Perl, Ruby and PHP.

use crate::tree::Node;
use crate::{Language, ParseError};

pub fn parse(_language: Language, source: &str) -> Result<Node, ParseError> {
    let words = source.split(|c: char| !c.is_alphanumeric() && c != '_').map(Into::into).collect();
    Ok(Node::Unread { line: 1, words })
}
