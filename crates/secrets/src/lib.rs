//! Recognises and redacts secrets.
