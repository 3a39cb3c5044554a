//! What keeps a decision from being read or made.

#[derive(Debug, thiserror::Error)]
pub enum DecisionError {
    #[error("{message}")]
    Unusable { message: String, fix: String },
    #[error("the decisions cannot be kept: {0}")]
    Store(#[from] std::io::Error),
}

pub(crate) type Result<T, E = DecisionError> = std::result::Result<T, E>;

pub(crate) fn unusable(message: impl Into<String>, fix: impl Into<String>) -> DecisionError {
    DecisionError::Unusable { message: message.into(), fix: fix.into() }
}
