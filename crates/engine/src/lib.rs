//! The hook pipeline and each operation.
