//! Finds the policy files and merges them: the user's, then the repository's.

use std::path::{Path, PathBuf};

use jackstay_worktree::Site;

use super::config::{self, ConfigFile};
use super::rules_file::{Reader, RulesFile};
use super::{Key, Policy, PolicyFile, Problem, Trust, store};

const GUARDME: &str = ".pi/agent/guardme.yaml";

/// What one version of one file says.
enum Contents {
    Rules(RulesFile),
    Config(ConfigFile),
}

impl Policy {
    pub fn load(site: &Site) -> Self {
        Self::load_with(site, None)
    }

    /// As if `draft` were the repository's policy file, and trusted. It is for trying a policy out,
    /// and must never decide a live call.
    pub fn load_with(site: &Site, draft: Option<&Path>) -> Self {
        let (user, repository) = (site.config_dir(), site.project().join(".jackstay"));
        let own = [site.home().join(GUARDME), user.join("policy.yaml"), user.join("config.toml")];
        let shared = [
            site.project().join(GUARDME),
            repository.join("policy.yaml"),
            repository.join("config.toml"),
        ];
        let mut policy = Self::default();
        for path in &own {
            policy.add_file(site, path, true);
        }
        // A repository cannot switch the guard back on for a user who has switched it off.
        if policy.mode != super::Mode::Off {
            for path in shared.iter().filter(|path| !own.contains(path)) {
                if draft.is_none() || !path.ends_with("policy.yaml") {
                    policy.add_file(site, path, false);
                }
            }
        }
        if let Some(path) = draft
            && let Some(Ok(text)) = store::read_policy(site, path)
        {
            policy.apply(site, Contents::read(site, path, &text), true);
        }
        policy
    }

    fn add_file(&mut self, site: &Site, path: &Path, is_own: bool) {
        let Some(read) = store::read_policy(site, path) else { return };
        let (text, mut problems) =
            read.map_or_else(|problem| (String::new(), vec![problem]), |text| (text, Vec::new()));
        let mut contents = Contents::read(site, path, &text);
        problems.append(contents.problems());
        let is_trusted = |text: &str| is_own || store::is_trusted(site, path, text);
        let mut trust = match contents.loosens(self) {
            _ if is_own => Trust::Own,
            false => Trust::NotNeeded,
            true if is_trusted(&text) => Trust::Trusted,
            true => Trust::Untrusted,
        };
        let mut uses_last_good = false;
        if problems.is_empty() {
            store::keep_as_last_good(site, path, &text);
            self.apply(site, contents, matches!(trust, Trust::Own | Trust::Trusted));
        } else {
            if let Some(good) = store::last_good(site, path) {
                uses_last_good = true;
                self.apply(site, Contents::read(site, path, &good), is_trusted(&good));
            }
            self.apply(site, contents, false);
            trust = if trust == Trust::Trusted { Trust::Untrusted } else { trust };
        }
        self.files.push(PolicyFile {
            path: path.to_owned(),
            trust,
            problems,
            uses_last_good,
            text,
        });
    }

    fn apply(&mut self, site: &Site, contents: Contents, is_trusted: bool) {
        fn settle<T: Ord + Copy>(current: &mut T, wanted: Option<T>, is_trusted: bool) {
            *current = wanted.filter(|wanted| is_trusted || wanted > current).unwrap_or(*current);
        }
        match contents {
            Contents::Rules(file) => {
                settle(&mut self.profile, file.profile, is_trusted);
                self.lifted.extend(file.lifted.into_iter().filter(|_| is_trusted));
                self.rules.extend(
                    file.rules.into_iter().map(|rule| super::PolicyRule { is_trusted, ..rule }),
                );
            }
            Contents::Config(file) => {
                settle(&mut self.mode, file.mode, is_trusted);
                for (name, is_on) in file.features {
                    let switch = match name {
                        "guard" => &mut self.features.guard,
                        "coach" => &mut self.features.coach,
                        "checkpoints" => &mut self.features.checkpoints,
                        _ => &mut self.features.journal,
                    };
                    settle(switch, Some(is_on), is_trusted);
                }
                for (name, wanted) in file.retention {
                    let limit = match name {
                        "step_days" => &mut self.retention.step_days,
                        "checkpoint_days" => &mut self.retention.checkpoint_days,
                        _ => &mut self.retention.checkpoint_megabytes,
                    };
                    settle(limit, Some(wanted), is_trusted);
                }
                let roots = file.roots.iter().filter(|_| is_trusted).map(|root| place(site, root));
                self.roots.extend(roots.filter_map(|root| root.canonicalize().ok()));
            }
        }
    }
}

fn place(site: &Site, written: &str) -> PathBuf {
    written
        .strip_prefix("~/")
        .map_or_else(|| site.project().join(written), |rest| site.home().join(rest))
}

impl Contents {
    fn read(site: &Site, path: &Path, text: &str) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") {
            return Self::Config(config::read(text));
        }
        let may_lift = path == site.config_dir().join("policy.yaml");
        Self::Rules(
            Reader { path, home: site.home(), project: site.project(), may_lift }.read(text),
        )
    }

    fn problems(&mut self) -> &mut Vec<Problem> {
        match self {
            Self::Rules(file) => &mut file.problems,
            Self::Config(file) => &mut file.problems,
        }
    }

    /// Whether trusting it would let through anything that `policy` stops.
    fn loosens(&self, policy: &Policy) -> bool {
        match self {
            Self::Rules(file) => {
                let is_strict =
                    policy.profile.max(file.profile.unwrap_or_default()) == super::Profile::Strict;
                file.profile.is_some_and(|profile| profile < policy.profile)
                    || file
                        .rules
                        .iter()
                        .any(|it| it.key.only_allows() || is_strict && it.key == Key::ReadOnlyPaths)
            }
            Self::Config(file) => {
                file.mode.is_some_and(|mode| mode < policy.mode)
                    || !file.roots.is_empty()
                    || file.features.iter().any(|(_, is_on)| !is_on)
                    || policy.retention.each().iter().any(|(limit, now)| {
                        file.retention.iter().any(|(name, wanted)| name == limit && wanted < now)
                    })
            }
        }
    }
}

/// The problems of a file that need not be in any of the usual places. None if it does not exist.
pub fn check_file(site: &Site, path: &Path) -> Option<Vec<Problem>> {
    Some(match store::read_policy(site, path)? {
        Ok(text) => std::mem::take(Contents::read(site, path, &text).problems()),
        Err(problem) => vec![problem],
    })
}
