//! The cassettes of scars, ready to be played.

use std::path::{Path, PathBuf};

use jackstay_replay::{Cassette, Scrubber};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Admission, Scar, Scars};

use super::{ReplayError, Stage};
use crate::scars::{read_cassette, read_files};

pub(super) struct ScarFile {
    pub file: PathBuf,
    pub scar: Result<Scar, Problem>,
}

pub(super) struct Case<'s> {
    /// The scar's id, and which of its cassettes this is if it has several.
    pub name: String,
    pub line: usize,
    pub admission: &'s Admission,
    pub is_control: bool,
    pub cassette: Result<Cassette, Problem>,
}

pub(super) fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

impl Stage {
    /// Those at `path`, or else those in force. The damaged are among them.
    pub(super) fn scar_files(&self, path: Option<&Path>) -> Result<Vec<ScarFile>, ReplayError> {
        let Some(typed) = path else {
            let scars = Scars::load(&self.site);
            let damaged = scars.damaged.iter().filter(|it| !it.is_proposal());
            let mut files: Vec<_> = damaged
                .map(|it| ScarFile { file: it.file.clone(), scar: Err(it.problem.clone()) })
                .collect();
            // Where a file was edited, the accepted version comes first, and the file's own after it.
            for known in scars.in_force().collect::<Vec<_>>().into_iter().rev() {
                let file = known.shared_file.as_ref().unwrap_or(&known.file).clone();
                let is_listed = |it: &ScarFile| it.file.file_stem() == file.file_stem();
                if !files.iter().any(is_listed) {
                    files.push(ScarFile { file, scar: Ok(known.scar.clone()) });
                }
            }
            files.sort_by(|a, b| a.file.file_stem().cmp(&b.file.file_stem()));
            return Ok(files);
        };
        let files = read_files(&self.cwd.join(typed), &self.site).ok_or_else(|| {
            let message = format!("`{}` does not exist", typed.display());
            ReplayError::unusable(message, "name a scar's file, or a folder of them")
        })?;
        Ok(files.into_iter().map(|(file, scar)| ScarFile { file, scar }).collect())
    }

    pub(super) fn cases<'s>(&self, scar: &'s Scar) -> Vec<Case<'s>> {
        let mut cases = Vec::new();
        for (number, test) in (1..).zip(&scar.tests) {
            let suffix = if scar.tests.len() > 1 { format!("#{number}") } else { String::new() };
            for (control, embedded) in
                [&test.cassette].into_iter().chain(&test.controls).enumerate()
            {
                let mut cassette = read_cassette(embedded);
                cassette.iter_mut().for_each(|it| Scrubber::new(self.redactor()).cassette(it));
                let role = if control > 0 { format!(" control {control}") } else { String::new() };
                cases.push(Case {
                    name: format!("{}{suffix}{role}", scar.id),
                    line: embedded.line,
                    admission: &test.admission,
                    is_control: control > 0,
                    cassette,
                });
            }
        }
        cases
    }
}
