//! This language's projects and its oracle.

use super::Language;

pub const LANGUAGE: Language = Language {
    name: "typescript",
    projects: &[],
    least_bound: 85.0,
    fetch: |_, _| anyhow::bail!("there is no way to fetch it"),
    ask: |_| anyhow::bail!("there is no oracle"),
};
