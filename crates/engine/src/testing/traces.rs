//! Traces from other tools, and from other machines.

use std::path::Path;

pub use jackstay_testing::{Coverage, Ingested, ObservedUse, TraceDifference, Transferred};
use jackstay_testing::{Present, diff_traces, export, import, ingest};
use jackstay_worktree::Site;

use crate::chart::{ChartError, ask};

/// `test` names the one test that the report is of.
pub fn ingest_coverage(
    kind: Coverage,
    report: &Path,
    test: Option<&str>,
    site: &Site,
    cwd: &Path,
) -> Result<Ingested, ChartError> {
    ask(site, |store| Ok(ingest(kind, report, test, cwd, &Present::new(site, store)?)?))
}

pub fn export_traces(folder: &Path, site: &Site) -> Result<Transferred, ChartError> {
    Ok(export(folder, site)?)
}

pub fn import_traces(path: &Path, site: &Site) -> Result<Transferred, ChartError> {
    Ok(import(path, site)?)
}

/// Between two exports, or between one and this worktree's traces.
pub fn trace_diff(
    before: &Path,
    after: Option<&Path>,
    site: &Site,
) -> Result<Vec<TraceDifference>, ChartError> {
    Ok(diff_traces(before, after, site)?)
}
