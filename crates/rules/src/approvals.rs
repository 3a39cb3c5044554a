//! A person's saved decisions: one readable file each, in the user's config folder.

use std::io;
use std::path::{Path, PathBuf};

use jackstay_model::text::quoted;
use jackstay_model::{Level, SCAR_PREFIX};
use jackstay_secrets::digest;
use jackstay_worktree::{LaterVersion, Site, files_of_kind, read_text, write_private};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Finding;
use crate::catalogue::{DENIED_BY_USER, RULES};
use crate::policy::Problem;
use crate::policy::store::LARGEST_FILE;
use crate::policy::yaml::{self, Node};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Approval {
    pub id: String,
    pub allow: bool,
    /// The repository's main checkout; None for every project.
    pub project: Option<PathBuf>,
    /// Each effect as `rule: effect`.
    pub effects: Vec<String>,
    pub file: PathBuf,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Approvals {
    pub saved: Vec<Approval>,
    /// Files that could not be read, and so count for nothing.
    pub broken: Vec<(PathBuf, Problem)>,
}

fn folder(site: &Site) -> PathBuf {
    site.config_dir().join("approvals")
}

impl Approvals {
    pub fn load(site: &Site) -> Self {
        let mut approvals = Self::default();
        for file in files_of_kind(&folder(site), &["yaml", "yml"]) {
            match Approval::read(&file) {
                Ok(approval) => approvals.saved.push(approval),
                Err(problem) => approvals.broken.push((file, problem)),
            }
        }
        approvals
    }

    /// Drops the findings that are allowed, and hardens those that are denied. A deny wins.
    pub fn apply(&self, site: &Site, findings: &mut Vec<Finding>) {
        let here = || self.saved.iter().filter(|saved| saved.holds_in(site));
        findings.retain_mut(|finding| {
            let effect = finding.effect();
            let decision = here().filter(|it| it.covers(&effect)).map(|it| it.allow).min();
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

    /// A deny of deleting a folder is also for what is in it.
    fn covers(&self, effect: &str) -> bool {
        fn deleted(effect: &str) -> Option<&Path> {
            effect.split_once(": ")?.1.strip_prefix("deletes ").map(Path::new)
        }
        let is_inside = |(folder, path): (&Path, &Path)| {
            path.starts_with(folder)
                || folder == Path::new("the project")
                    && path.is_relative()
                    && !path.starts_with("~")
        };
        self.effects.iter().any(|saved| {
            saved == effect
                || !self.allow && deleted(saved).zip(deleted(effect)).is_some_and(is_inside)
        })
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
        LaterVersion::spare(&file, yaml::VERSION)?;
        write_private(&file, &text)?;
        Ok(Self {
            id,
            allow,
            project: project.map(Path::to_owned),
            effects: effects.to_vec(),
            file,
        })
    }

    fn read(file: &Path) -> Result<Self, Problem> {
        let text = read_text(file, LARGEST_FILE).map_err(|error| {
            Problem::new(1, format!("it cannot be read: {error}"), "delete the file")
        })?;
        let root = yaml::parse(&text)?;
        root.refuse_later()?;
        let mistake = |name: &str, fix: &str| match root.field(name) {
            Some(node) => Problem::new(
                node.line,
                format!("`{name}` is wrong, so this decision does not count"),
                fix,
            ),
            None => Problem::new(
                1,
                format!("`{name}` is missing, so this decision does not count"),
                fix,
            ),
        };
        let text = |name| root.field(name).and_then(Node::text);
        if text("version") != Some("1") {
            return Err(mistake("version", "write `version: 1`"));
        }
        let allow = match text("decision") {
            Some("allow") => true,
            Some("deny") => false,
            _ => return Err(mistake("decision", "write `decision: allow` or `decision: deny`")),
        };
        let project = match text("project") {
            Some("everywhere") => None,
            Some(path) if path.starts_with('/') => Some(PathBuf::from(path)),
            _ => {
                return Err(mistake(
                    "project",
                    "write `project: everywhere`, or the repository's full path",
                ));
            }
        };
        let effects = root.field("effects").and_then(Node::items).filter(|it| !it.is_empty());
        let effects = effects.ok_or_else(|| mistake("effects", "list them under `effects:`"))?;
        Ok(Self {
            id: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            allow,
            project,
            effects: effects.iter().map(read_effect).collect::<Result<_, _>>()?,
            file: file.to_owned(),
        })
    }
}

fn read_effect(node: &Node) -> Result<String, Problem> {
    let text = node.text().unwrap_or_default();
    let ids = RULES.iter().map(|rule| rule.id);
    match text.split_once(": ") {
        Some((rule, _)) if rule.starts_with(SCAR_PREFIX) || ids.clone().any(|id| id == rule) => {
            Ok(text.to_owned())
        }
        Some((rule, _)) => Err(Problem::unknown(node.line, "rule", rule, ids)),
        None => Err(Problem::new(
            node.line,
            "this is not an effect",
            "write it as `- \"rule: effect\"`, with the quotes",
        )),
    }
}
