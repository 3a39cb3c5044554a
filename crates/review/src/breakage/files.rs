//! Imports whose file has gone, and exports that have gone from a script whose exports are open.
//!
//! The binder cannot call these missing, since a tool may make the file and code may make the export. The
//! change can: it took the thing away, and left the use as it was.

use jackstay_chart::facts::Role;
use jackstay_chart::{Binding, Cause, Chart, Def, Dialect, FileId, Grade, Site};

use super::Group;
use crate::loading::calls_before;
use crate::review::{Side, module_of};
use crate::{Evidence, Finding, FindingKind, Review};

/// More of these in a file may give out a name that is not spelt there.
const SIGNS_OF_EXPORTING: [&str; 5] =
    ["exports[", "module.exports", "defineProperty", "...", "require("];

impl Review<'_> {
    /// For a reference that led into a file which is no longer where the reference looks.
    pub(super) fn lost_file(&mut self, site: Site, group: Group) -> Option<Finding> {
        let (old, new, own) = (self.old.chart, self.new.chart, module_of(site.file));
        let is_lost = self.new.bind(site.file, site.reference) == Binding::Declined(Cause::Dynamic)
            && new.dialect(site.file) != Dialect::Python
            && site.reference.role() == Role::Import;
        let edge = is_lost.then(|| self.older_edge(site, group))??;
        let (before, path) = (self.older(own)?.file, old.path(edge.target.file));
        let cause = match new.file_at(path) {
            None => format!("`{path}` is gone"),
            Some(_) if old.path(before) != new.path(site.file) => {
                format!("this file was moved away from `{path}`")
            }
            Some(_) => return None,
        };
        let sources = |chart: &Chart, file| {
            Vec::from_iter(chart.facts(file).imports.iter().map(|it| it.source))
        };
        let is_unedited =
            sources(old, before) == sources(new, site.file) && self.has_same_code(own);
        let name = new.facts(site.file).text(group.1);
        let at = Evidence::at_site(new, site, format!("`{name}` cannot be found here: {cause}"));
        (is_unedited && edge.grade == Grade::Proven)
            .then(|| Finding::new(FindingKind::BrokenUse, at))
    }

    /// For JavaScript whose reference now leads to a `.d.ts` file alone, and no longer to code that runs.
    pub(super) fn lost_code(&mut self, site: Site, group: Group) -> Option<(Finding, Option<Def>)> {
        let (old, new) = (self.old.chart, self.new.chart);
        let Binding::Bound(now) = self.new.bind(site.file, site.reference) else { return None };
        let is_only_declared = new.dialect(site.file) == Dialect::JavaScript
            && now.targets().all(|it| new.dialect(it.file) == Dialect::Declarations)
            && self.has_same_code(group.0);
        let edge = is_only_declared.then(|| self.older_edge(site, group))??;
        let code = edge.targets().find(|it| old.dialect(it.file) == Dialect::JavaScript);
        let code = code.filter(|it| old.path(it.file) != new.path(site.file))?;
        let path = old.path(code.file);
        let cause = match new.file_at(path) {
            None => format!("`{path}` is gone"),
            Some(_) if self.is_no_longer_exported(code) => format!("`{path}` no longer exports it"),
            Some(_) => return None,
        };
        let name = new.facts(site.file).text(group.1);
        let at = Evidence::at_site(new, site, format!("`{name}` is declared, but {cause}"));
        let finding = Finding::new(FindingKind::BrokenUse, at);
        (edge.grade == Grade::Proven).then_some((finding, now.constructor.or(Some(now.target))))
    }

    /// Whether a CommonJS file, or one with no `export` left, has gained nothing that could give out a name in place of `was`.
    pub(super) fn is_no_longer_exported(&mut self, was: Def) -> bool {
        let (old, module) = (self.old.chart, module_of(was.file));
        let dialect = old.dialect(was.file);
        let is_export =
            dialect.is_script() && dialect != Dialect::Declarations && !old.is_member(was);
        let Some(now) = self.newer(module).filter(|_| is_export) else { return false };
        // What an ES module lacks, the binder calls missing.
        let text = self.source(Side::New, now.file).unwrap_or_default();
        if text.lines().any(|it| it.starts_with("export ") || it.starts_with("import ")) {
            return false;
        }
        let mut signs = |side, file: FileId| {
            let (chart, text) = (self.chart(side), self.source(side, file).unwrap_or_default());
            let counts = SIGNS_OF_EXPORTING.iter().map(|sign| text.matches(sign).count());
            Vec::from_iter(counts.chain([calls_before(chart, file, u32::MAX)]))
        };
        let (before, after) = (signs(Side::Old, was.file), signs(Side::New, now.file));
        after.iter().zip(before).all(|(after, before)| *after <= before)
    }
}
