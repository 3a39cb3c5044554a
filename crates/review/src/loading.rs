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

/// How many calls a file makes, as it is loaded, before it comes to `at`.
pub(crate) fn calls_before(chart: &Chart, file: FileId, at: u32) -> usize {
    let earlier = chart.facts(file).references.iter().take_while(|it| it.at < at);
    let calls = earlier.filter(|it| matches!(it.role(), Role::Call | Role::Decorator));
    calls.filter(|reference| runs_on_load(chart, Site { file, reference })).count()
}
