//! Files that are not followed piece by piece: data, settings, and code that comes, goes or does not parse.

use jackstay_chart::Dialect;

use super::{Seek, Spread};
use crate::error::Result;
use crate::present::is_code;
use crate::record::{Part, Source};
use crate::text::{file_name, folder_of, is_listed, module_word};

/// No test is taken to read these, unless it is seen to or its code names them.
fn is_documentation(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
    let top = path.split('/').next().unwrap_or_default();
    is_listed(
        ".github .gitlab .jackstay .vscode .idea .claude .codex .gemini .cursor .opencode .pi .windsurf doc docs",
        top,
    ) || is_listed(
        "authors changelog changes contributing licence license readme",
        stem.split('-').next().unwrap_or(stem),
    ) || is_listed(".editorconfig .gitattributes .pre-commit-config.yaml", &name)
        || folder_of(path).is_empty() && is_listed("md rst", extension)
}

impl Spread<'_> {
    pub(super) fn bytes_changed(
        &mut self,
        source: &Source,
        [was_there, is_there]: [bool; 2],
        is_outlined: bool,
    ) -> Result<()> {
        let (path, reach) = (source.name(), self.reach(source));
        self.hit(source, |it| matches!(it, Part::Bytes | Part::ReadBy(..)));
        for (part, units) in reach.iter() {
            if let Part::ReadBy(path, name) = part {
                self.follow_caches_from(path, name, units.below(self.units.len()).collect())?;
            }
        }
        if !matches!(source, Source::File(_)) {
            return Ok(());
        }
        let (dialect, is_covered) = (self.suite.runner.dialect(), self.record.key.covers(path));
        let is_loaded = reach.iter().any(|(it, _)| !matches!(it, Part::Bytes | Part::ReadBy(..)));
        if self.suite.is_setting(path)
            && (!is_covered || was_there != is_there || dialect != Dialect::Python)
        {
            self.hit_everything("it sets up the tests");
        } else if is_covered && dialect == Dialect::Rust && is_loaded && !is_outlined {
            self.hit_everything("it cannot be outlined");
        } else if is_covered && (is_loaded || dialect != Dialect::Rust) {
            if !is_outlined || !is_there {
                self.hit_file(path);
            }
            if !was_there {
                self.file_added(path, dialect);
            }
        } else if reach.is_empty() && self.may_be_read_unseen(path, was_there)? {
            self.hit_everything("it is not known which tests read it");
        }
        Ok(())
    }

    /// It may be found in place of a file that was loaded.
    fn file_added(&mut self, path: &str, dialect: Dialect) {
        let (word, record) = (module_word(path), self.record);
        if path.contains("__mocks__/") {
            self.hit_everything("it is a mock");
        } else if dialect == Dialect::Python {
            self.seek(word, Seek::Data, path, "");
        } else {
            let home = |path| {
                folder_of(path).trim_end_matches('/').trim_end_matches(word).trim_end_matches('/')
            };
            let others = record.entries.iter().map(|it| it.source.name());
            others
                .filter(|it| module_word(it) == word && home(it) == home(path))
                .for_each(|it| self.hit_load(it));
        }
    }

    fn may_be_read_unseen(&mut self, path: &str, was_there: bool) -> Result<bool> {
        let is_inside = path.starts_with(&self.suite.folder);
        if self.suite.runner.dialect() != Dialect::Rust {
            // Reading is seen, but not by native code, and nor is asking whether a file is there.
            return Ok(is_inside && !is_documentation(path) && !is_code(path));
        } else if !was_there && path.ends_with(".rs") {
            let folder = folder_of(path);
            let is_with_code =
                ["src/", "tests/", "examples/", "benches/"].iter().any(|it| folder.ends_with(it));
            return Ok(!is_with_code
                && !folder.contains("src/")
                && !self.is_named_as_a_module(path)?);
        } else if !is_documentation(path) && (is_inside || !is_code(path)) && !path.ends_with(".rs")
        {
            return Ok(true);
        }
        // What is left is taken to be read only if some code spells its name, or its folder's.
        let chart = self.chart()?;
        let folder = file_name(folder_of(path).trim_end_matches('/'));
        let mut signs = vec![format!("{}\"", file_name(path))];
        let starts = ['"', '/'].into_iter().filter(|_| !folder.is_empty() && folder != "src");
        signs
            .extend(starts.flat_map(|start| ['"', '/'].map(|end| format!("{start}{folder}{end}"))));
        let is_spelt = |text: &str| {
            let code =
                text.lines().filter(|it| it.contains('"') && !it.trim_start().starts_with("//"));
            code.into_iter().any(|line| signs.iter().any(|it| line.contains(it)))
        };
        let sources =
            chart.files().map(|it| chart.path(it)).filter(|it| self.record.key.covers(it));
        Ok(sources.into_iter().any(|it| is_spelt(&self.present.text(it))))
    }

    fn is_named_as_a_module(&self, path: &str) -> Result<bool> {
        let (chart, declaration) = (self.chart()?, format!("mod {};", module_word(path)));
        Ok(chart
            .files_naming(module_word(path))
            .any(|it| self.present.text(chart.path(it)).contains(&declaration)))
    }
}
