//! Turns effects into a verdict.
