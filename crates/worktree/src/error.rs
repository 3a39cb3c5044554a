//! Why a question about a repository could not be answered.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a question about a repository could not be answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot read {what} `{}`: {cause}", path.display())]
    Unreadable { what: &'static str, path: PathBuf, cause: String },
    #[error("the repository `{}` uses {feature}, which Jackstay cannot read", path.display())]
    Unsupported { feature: String, path: PathBuf },
}

impl Error {
    pub(crate) fn unreadable(what: &'static str, path: &Path, cause: impl Display) -> Self {
        Self::Unreadable { what, path: path.to_owned(), cause: cause.to_string() }
    }
}
