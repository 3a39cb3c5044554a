//! What runs as a file is loaded.

use jackstay_chart::facts::Role;
use jackstay_chart::{Chart, Def, Dialect, FileId, Site};

use crate::review::{definition, is_callable, outwards};

/// Whether it is worked out when its file is loaded, rather than when something is called.
pub(crate) fn runs_on_load(chart: &Chart, site: Site) -> bool {
    let mut around = outwards(chart, Def { file: site.file, id: site.reference.owner });
    chart.dialect(site.file) != Dialect::Rust
        && site.reference.role() != Role::Import
        && !around
            .any(|it| is_callable(chart, it) && definition(chart, it).body_at <= site.reference.at)
}

/// The places of the calls that a file makes as it is loaded, in order.
pub(crate) fn calls_on_load(chart: &Chart, file: FileId) -> impl Iterator<Item = u32> {
    let all = chart.facts(file).references.iter();
    let calls = all.filter(|it| matches!(it.role(), Role::Call | Role::Decorator));
    calls.filter(move |reference| runs_on_load(chart, Site { file, reference })).map(|it| it.at)
}

/// How many of those come before `at`.
pub(crate) fn calls_before(chart: &Chart, file: FileId, at: u32) -> usize {
    calls_on_load(chart, file).take_while(|it| *it < at).count()
}
