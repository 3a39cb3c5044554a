//! Finds the policy files and merges them: the user's, then the repository's.

use std::path::{Path, PathBuf};

use jackstay_worktree::Site;

use super::config::{self, ConfigFile};
use super::rules_file::{Reader, RulesFile};
use super::{Key, Policy, PolicyFile, Problem, Trust, dead, store};

const GUARDME: &str = ".pi/agent/guardme.yaml";

/// What one version of one file says.
enum Contents {
    Rules(RulesFile),
    Config(ConfigFile),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    User,
    Repository,
    /// Its rules stand in for those that a linked worktree lacks.
    MainCheckout,
}

impl Policy {
    pub fn load(site: &Site) -> Self {
        Self::load_with(site, None)
    }

    /// As if `draft` were the repository's policy file, and trusted. It is for trying a policy out,
    /// and must never decide a live call.
    pub fn load_with(site: &Site, draft: Option<&Path>) -> Self {
        let files = |base: &Path, folder: PathBuf| {
            [vec![base.join(GUARDME)], store::files_in(&folder)].concat()
        };
        let shared = |checkout: &Path| files(checkout, checkout.join(".jackstay"));
        let own = files(site.home(), site.config_dir());
        let mut policy = Self::default();
        for path in &own {
            policy.add_file(site, path, Owner::User);
        }
        // A repository cannot switch the guard back on for a user who has switched it off.
        let is_on = policy.mode != super::Mode::Off;
        let counts = |path: &&PathBuf| {
            let is_replaced = draft.is_some() && !is_config(path) && !path.ends_with(GUARDME);
            is_on && !own.contains(path) && !is_replaced
        };
        for path in shared(site.project()).iter().filter(counts) {
            policy.add_file(site, path, Owner::Repository);
        }
        let has_rules = |file: &PolicyFile| {
            file.trust != Trust::Own && !is_config(&file.path) && file.says_anything()
        };
        if site.main_checkout() != site.project() && !policy.files.iter().any(has_rules) {
            for path in
                shared(site.main_checkout()).iter().filter(counts).filter(|it| !is_config(it))
            {
                policy.add_file(site, path, Owner::MainCheckout);
            }
        }
        if let Some(path) = draft
            && let Some((text, None)) = store::read_policy(site, path)
        {
            policy.apply(site, Contents::read(site, path, &text), true);
        }
        policy
    }

    /// With the problems that take a search of the disk, for which a hook has no time.
    pub fn load_and_check(site: &Site) -> Self {
        let mut policy = Self::load(site);
        for file in policy.files.iter_mut().filter(|file| !file.uses_last_good) {
            let rules = policy.rules.iter().filter(|rule| rule.source.file == file.path);
            file.problems.extend(rules.filter_map(|rule| dead::slip_on_disk(site, rule)));
        }
        policy
    }

    fn add_file(&mut self, site: &Site, path: &Path, owner: Owner) {
        let Some((text, problem)) = store::read_policy(site, path) else { return };
        let mut problems = Vec::from_iter(problem);
        let mut contents = Contents::read(site, path, &text);
        problems.append(contents.problems());
        if let Contents::Config(ConfigFile { auto_accept: Some((is_on, line)), .. }) = contents {
            if owner == Owner::User || !is_on {
                self.auto_accept = is_on && problems.is_empty();
            } else {
                let fix = "move it to config.toml in your own config folder";
                problems.push(Problem::new(
                    line,
                    "a repository cannot switch on `auto_accept`",
                    fix,
                ));
            }
        }
        let is_trusted = |text: &str| {
            owner == Owner::User
                || owner == Owner::Repository && store::is_trusted(site, path, text)
        };
        let mut trust = match contents.loosens(self) {
            _ if owner == Owner::User => Trust::Own,
            _ if owner == Owner::MainCheckout => Trust::NotNeeded,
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
                self.chart_exclusions.extend(file.chart_exclusions);
                self.tests_always_run.extend(file.tests_always_run);
                // The user's file comes first, and they pay for the judge.
                self.judge = std::mem::take(&mut self.judge).or(file.judge);
                for (name, switch) in self.features.each_mut() {
                    settle(switch, given(&file.features, name), is_trusted);
                }
                for (name, limit) in self.retention.each_mut() {
                    settle(limit, given(&file.retention, name), is_trusted);
                }
                let roots = file.roots.iter().filter(|_| is_trusted).map(|root| place(site, root));
                self.roots.extend(roots.filter_map(|root| root.canonicalize().ok()));
            }
        }
    }
}

fn given<T: Copy>(settings: &[(&str, T)], name: &str) -> Option<T> {
    settings.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

fn is_config(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn place(site: &Site, written: &str) -> PathBuf {
    written
        .strip_prefix("~/")
        .map_or_else(|| site.project().join(written), |rest| site.home().join(rest))
}

impl Contents {
    fn read(site: &Site, path: &Path, text: &str) -> Self {
        if is_config(path) {
            return Self::Config(config::read(text));
        }
        let may_lift = path.parent() == Some(&site.config_dir());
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
                    || policy.retention.each().iter().any(|(name, now)| {
                        given(&file.retention, name).is_some_and(|wanted| wanted < *now)
                    })
            }
        }
    }
}

/// The problems of a file that need not be in any of the usual places. None if it does not exist.
pub fn check_file(site: &Site, path: &Path) -> Option<Vec<Problem>> {
    let (text, problem) = store::read_policy(site, path)?;
    let mut contents = Contents::read(site, path, &text);
    let mut problems = Vec::from_iter(problem);
    problems.append(contents.problems());
    if let Contents::Rules(file) = &contents {
        problems.extend(file.rules.iter().filter_map(|rule| dead::slip_on_disk(site, rule)));
    }
    Some(problems)
}
