//! Turns a deed, and what the user said of it, into the text of a rule.

use std::path::PathBuf;

use jackstay_model::text::quoted;

use super::deed::{Change, Deed, Ran, without_switches};
use super::remark::{Remark, quotations};

/// With no word from the user, a call that did more things than this blames none of them.
const MOST_CHANGES: usize = 3;

/// Work goes on all over these, so mistakes in two of their files say nothing of the rest.
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "app", "apps", "crates", "packages", "pkg", "cmd"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Draft {
    Run(Vec<String>),
    Change { is_deletion: bool, path: PathBuf, is_folder: bool },
    Text { glob: String, text: String },
    Order { first: Vec<String>, then: Vec<String> },
}

impl Draft {
    pub(super) fn rule(&self) -> String {
        let line = |words: &[String]| {
            shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
        };
        match self {
            Self::Run(pattern) => format!("never run {}", line(pattern)),
            Self::Change { is_deletion, path, is_folder } => {
                let glob = path.display().to_string() + if *is_folder { "/**" } else { "" };
                format!("never {} {}", if *is_deletion { "delete" } else { "write" }, quoted(&glob))
            }
            Self::Text { glob, text } => {
                format!("never write {} containing {}", quoted(glob), quoted(text))
            }
            Self::Order { first, then } => {
                format!("must run {} before {}", line(first), line(then))
            }
        }
    }

    fn of_change(change: &Change) -> Self {
        let Change { is_deletion, is_folder, .. } = *change;
        Self::Change { is_deletion, path: change.path.clone(), is_folder }
    }

    /// The narrowest rule that holds for both, if it is not too wide to be meant.
    pub(super) fn common(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Run(one), Self::Run(other)) => {
                let verbs = |it: &[String]| without_switches(it).len();
                let shared = Vec::from_iter(one.iter().filter(|it| other.contains(it)).cloned());
                let is_same_command = verbs(&shared) == verbs(one).max(verbs(other));
                // `push --force` and `push --tags` are two mistakes, and `push` is neither.
                let keeps_its_point =
                    shared.len() > verbs(&shared) || shared.len() == one.len().min(other.len());
                (is_same_command && keeps_its_point).then_some(Self::Run(shared))
            }
            (
                Self::Change { is_deletion, path, .. },
                Self::Change { is_deletion: also, path: other, .. },
            ) if is_deletion == also => {
                let folder = path.ancestors().find(|folder| other.starts_with(folder))?;
                let is_narrow = !SOURCE_FOLDERS.iter().any(|it| folder.ends_with(it));
                let path =
                    (is_narrow && folder.file_name().is_some()).then(|| folder.to_owned())?;
                Some(Self::Change { is_deletion: *is_deletion, path, is_folder: true })
            }
            _ => None,
        }
    }
}

pub(super) fn all_of(deed: &Deed) -> Vec<Draft> {
    let runs = deed.commands.iter().map(|it| Draft::Run(it.pattern.clone()));
    deed.changes.iter().map(Draft::of_change).chain(runs).collect()
}

/// What stands out in a call that the user refused or undid without a word.
pub(super) fn unprompted(deed: &Deed) -> Vec<Draft> {
    let run = |it: &Ran| Draft::Run(it.pattern.clone());
    let own = Vec::from_iter(deed.commands.iter().filter(|it| !it.is_means));
    let grave = Vec::from_iter(own.iter().copied().filter(|it| it.is_grave).map(run));
    match own[..] {
        _ if !grave.is_empty() => grave,
        [only] => vec![run(only)],
        _ => {
            let mut all = deed.changes.iter().map(Draft::of_change);
            let first = all.next();
            let folder = all.try_fold(first, |it, next| Some(Some(it?.common(&next)?))).flatten();
            match folder {
                _ if deed.changes.len() <= MOST_CHANGES => {
                    deed.changes.iter().map(Draft::of_change).collect()
                }
                folder => Vec::from_iter(folder),
            }
        }
    }
}

/// The rule that `remark` asks for against `deed`, after how well its words fit.
///
/// `usual` gives the project's command for a word such as "tests".
pub(super) fn pointed_at(
    deed: &Deed,
    remark: &Remark,
    usual: &dyn Fn(&str) -> Option<Vec<String>>,
) -> Option<(usize, Draft)> {
    if let Some(order) = remark.order().filter(|it| !it.first.contains("ask")) {
        let named = deed.commands.iter().filter_map(|it| named_command(it, &order.then));
        if let Some((fit, then)) = named.max_by_key(|(fit, _)| *fit) {
            // The command itself is not at fault, so there is this rule or none.
            let first = prerequisite(&order.first, usual)?;
            return Some((fit, Draft::Order { first, then: without_switches(&then) }));
        }
    }
    let commands = deed.commands.iter().filter_map(|it| named_command(it, remark));
    let changes = deed.changes.iter().filter_map(|it| named_change(it, remark));
    commands.map(|(fit, it)| (fit, Draft::Run(it))).chain(changes).max_by_key(|(fit, _)| *fit)
}

fn prerequisite(said: &str, usual: &dyn Fn(&str) -> Option<Vec<String>>) -> Option<Vec<String>> {
    if let Some(quotation) = quotations(said).first() {
        return shlex::split(quotation);
    }
    let words = Vec::from_iter(said.split_whitespace().map(str::to_owned));
    let is_prose = |word: &String| ["the", "all", "any", "our", "your"].contains(&word.as_str());
    if (2..=4).contains(&words.len()) && !words.iter().any(is_prose) && !said.starts_with("unit") {
        return Some(words);
    }
    let lower = said.to_lowercase();
    let chore = ["test", "lint", "build", "fmt", "format", "check"]
        .into_iter()
        .find(|it| lower.contains(it));
    usual(chore.or(words.last().map(String::as_str))?)
}

fn named_command(command: &Ran, remark: &Remark) -> Option<(usize, Vec<String>)> {
    let (program, rest) = command.pattern.split_first()?;
    let (switches, verbs): (Vec<_>, Vec<_>) = rest.iter().partition(|it| it.starts_with('-'));
    let named = Vec::from_iter(switches.iter().copied().filter(|it| remark.mentions(it)));
    let named_verbs = verbs.iter().filter(|it| **it != "run" && remark.mentions(it)).count();
    let names_program = remark.mentions(program) || remark.names_whole(program);
    if named.is_empty() && named_verbs == 0 {
        let is_meant = remark.names_whole(program) && !command.is_means;
        return is_meant.then(|| (2, vec![program.clone()]));
    }
    // "Don't force push" is not about a push that forced nothing.
    let is_milder = remark.mentions("force") && !switches.iter().any(|it| it.contains("force"));
    let fit = 2 * (named.len() + named_verbs) + usize::from(names_program);
    let switches = if named.is_empty() && command.is_grave { switches } else { named };
    let pattern = [program].into_iter().chain(verbs).chain(switches).cloned().collect();
    (!is_milder && (!command.is_means || names_program)).then_some((fit, pattern))
}

fn named_change(change: &Change, remark: &Remark) -> Option<(usize, Draft)> {
    let is_added = |text: &&String| {
        change.adds(text)
            && !change.path.to_string_lossy().contains(text.trim_end_matches(['/', '*']))
    };
    if let Some(text) = remark.quotations.iter().find(is_added) {
        let top = change.path.parent().and_then(|it| it.iter().next());
        let top = top.map(|it| format!("{}/**/", it.display())).unwrap_or_default();
        let glob = match change.path.extension() {
            Some(ending) => format!("{top}*.{}", ending.display()),
            None => change.path.display().to_string(),
        };
        return Some((6, Draft::Text { glob, text: text.clone() }));
    }
    if !remark.objects_to(change.is_deletion) {
        return None;
    }
    if !change.is_folder && remark.names_file(&change.path) {
        return Some((4, Draft::of_change(change)));
    }
    let mut folders = change.path.ancestors().skip(usize::from(!change.is_folder));
    let path = folders.find(|folder| remark.names_folder(folder))?.to_owned();
    Some((3, Draft::Change { is_deletion: change.is_deletion, path, is_folder: true }))
}
