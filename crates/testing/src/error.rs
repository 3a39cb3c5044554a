//! What keeps tests from being run, or traces from being read.

use jackstay_chart::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{message}")]
    Unusable { message: String, fix: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(crate) type Result<T, E = TestError> = std::result::Result<T, E>;

pub(crate) fn unusable(message: impl Into<String>, fix: impl Into<String>) -> TestError {
    TestError::Unusable { message: message.into(), fix: fix.into() }
}
