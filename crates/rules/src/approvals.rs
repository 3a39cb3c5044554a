//! A person's saved decisions: one readable file each, in the user's config folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jackstay_model::Level;
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};
use serde::Serialize;

use crate::Finding;
use crate::catalogue::DENIED_BY_USER;
use crate::policy::yaml::{self, Node};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Approval {
    pub id: String,
    pub allow: bool,
    /// The repository's main checkout; None for every project.
    pub project: Option<PathBuf>,
    /// Each effect as `rule: effect`.
    pub effects: Vec<String>,
    pub file: PathBuf,
}

#[derive(Debug, Default, Serialize)]
pub struct Approvals {
    pub saved: Vec<Approval>,
    /// Files that could not be read, and so count for nothing.
    pub broken: Vec<PathBuf>,
}

fn folder(site: &Site) -> PathBuf {
    site.config_dir().join("approvals")
}

impl Approvals {
    pub fn load(site: &Site) -> Self {
        let mut files: Vec<PathBuf> = fs::read_dir(folder(site))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect();
        files.retain(|file| file.extension().is_some_and(|it| it == "yaml") && file.is_file());
        files.sort();
        let mut approvals = Self::default();
        for file in files {
            match Approval::read(&file) {
                Some(approval) => approvals.saved.push(approval),
                None => approvals.broken.push(file),
            }
        }
        approvals
    }

    /// Drops the findings that are allowed, and hardens those that are denied. A deny wins.
    pub fn apply(&self, site: &Site, findings: &mut Vec<Finding>) {
        let here = || self.saved.iter().filter(|saved| saved.holds_in(site));
        findings.retain_mut(|finding| {
            let effect = finding.effect();
            let decision =
                here().filter(|it| it.effects.contains(&effect)).map(|it| it.allow).min();
            match decision.filter(|_| finding.objection.level != Level::Deny) {
                Some(false) => finding.deny(),
                Some(true) => return false,
                None => {}
            }
            true
        });
    }
}

impl Finding {
    /// Turns it into a denial by the user.
    pub fn deny(&mut self) {
        self.objection = DENIED_BY_USER
            .objection(format!("{} The user has denied that.", self.objection.reason));
    }
}

impl Approval {
    pub fn holds_in(&self, site: &Site) -> bool {
        self.project.as_ref().is_none_or(|project| project == site.main_checkout())
    }

    /// Saves a decision, in place of any earlier one on the same effects in the same place.
    pub fn save(
        site: &Site,
        allow: bool,
        project: Option<&Path>,
        effects: &[String],
    ) -> io::Result<Self> {
        let place = project.map(Path::to_string_lossy).unwrap_or_default();
        let id =
            digest(effects.iter().map(String::as_bytes).chain([place.as_bytes()]))[..10].to_owned();
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let mut text = format!(
            "# Delete this file, or run `jackstay approve --remove {id}`, to take it back.\nversion: 1\n"
        );
        text += &format!("decision: {}\n", if allow { "allow" } else { "deny" });
        text += &format!(
            "project: {}\neffects:\n",
            project.map_or("everywhere".to_owned(), |_| quoted(&place))
        );
        text.extend(effects.iter().map(|effect| format!("  - {}\n", quoted(effect))));
        let file = folder(site).join(format!("{id}.yaml"));
        write_private(&file, &text)?;
        Ok(Self {
            id,
            allow,
            project: project.map(Path::to_owned),
            effects: effects.to_vec(),
            file,
        })
    }

    fn read(file: &Path) -> Option<Self> {
        let root = yaml::parse(&fs::read_to_string(file).ok()?).ok()?;
        let text = |name| root.field(name).and_then(Node::text);
        let allow = [("allow", true), ("deny", false)]
            .into_iter()
            .find(|it| text("decision") == Some(it.0) && text("version") == Some("1"))?
            .1;
        Some(Self {
            id: file.file_stem()?.to_str()?.to_owned(),
            allow,
            project: Some(text("project")?).filter(|it| *it != "everywhere").map(PathBuf::from),
            effects: root
                .field("effects")?
                .items()?
                .iter()
                .map(|it| Some(it.text()?.to_owned()))
                .collect::<Option<_>>()?,
            file: file.to_owned(),
        })
    }
}
