//! What the user's words about a mistake point to.

use std::path::Path;

use crate::scars::correction::sentences;

/// A clause that starts so names the remedy, which is not to be forbidden.
const REMEDIES: &[&str] =
    &["use", "run", "try", "always", "prefer", "put", "add", "create", "switch"];
const LEAD_INS: &[&str] =
    &["no", "please", "just", "and", "so", "then", "instead", "we", "you", "should"];

const CHANGES: &[&str] = &[
    "edit",
    "touch",
    "modif",
    "chang",
    "writ",
    "wrote",
    "overwr",
    "rewr",
    "alone",
    "limits",
    "updat",
    "alter",
    "mess",
    "generated",
    "readonly",
];
const REMOVALS: &[&str] = &["delet", "remov", "wip", "eras", "rm", "touch", "alone", "nuk", "back"];

pub(super) struct Remark {
    /// The user's own sentences, with their letter case.
    pub(super) text: String,
    /// The clauses that blame, each as its words in lower case.
    blame: Vec<Vec<String>>,
    pub(super) quotations: Vec<String>,
}

/// "Run `first` before you `then`", in the user's words.
pub(super) struct Order {
    pub first: String,
    pub then: Remark,
}

impl Remark {
    pub(super) fn new(said: &str) -> Self {
        let text = Vec::from_iter(sentences(said)).join("\n");
        let mut clauses = text.replace(" instead of ", "\nnot ").replace(" not ", "\nnot ");
        for end in [", ", "; ", " - ", "—"] {
            clauses = clauses.replace(end, "\n");
        }
        let blames = |clause: &&str| {
            let first = words(clause).into_iter().find(|it| !LEAD_INS.contains(&it.as_str()));
            first.is_some_and(|it| !REMEDIES.contains(&it.as_str()))
        };
        let blame = Vec::from_iter(clauses.lines().filter(blames));
        let quotations = blame.iter().flat_map(|clause| quotations(clause)).collect();
        Self { blame: blame.into_iter().map(words).collect(), quotations, text }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.blame.iter().flatten().map(String::as_str)
    }

    /// Whether it has this word of a command, in any form: "force-pushed" has `push` and `--force`.
    pub(super) fn mentions(&self, word: &str) -> bool {
        let bare = word.trim_start_matches('-').to_lowercase();
        let is_form = |said: &str| {
            let ending = said.strip_prefix(bare.strip_suffix('e').unwrap_or(&bare));
            said == bare
                || ending.is_some_and(|it| {
                    ["s", "es", "ed", "ing", "ted", "ting", "ped", "ping"].contains(&it)
                })
        };
        let has =
            |said: &str| is_form(said) || !said.starts_with('-') && said.split('-').any(is_form);
        self.words()
            .any(|said| said == word || bare.len() > 2 && has(said.trim_start_matches("--")))
    }

    /// Whether it speaks of a program as a whole, and not of one of its subcommands.
    pub(super) fn names_whole(&self, program: &str) -> bool {
        const AFTER: &[&str] = &["again", "anymore", "here", "in", "for", "to", "on", "ever", "at"];
        self.blame.iter().any(|clause| {
            let at = clause.iter().position(|word| word == program);
            at.is_some_and(|at| {
                clause.get(at + 1).is_none_or(|next| AFTER.contains(&next.as_str()))
            })
        })
    }

    pub(super) fn names_file(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.split('.').next().filter(|stem| stem.len() >= 4);
        let is_lockfile = name.ends_with(".lock") || name.contains("-lock.");
        self.words().any(|word| {
            word.rsplit('/').next() == Some(&name)
                || Some(word) == stem
                || is_lockfile && matches!(word, "lockfile" | "lockfiles" | "lock")
        })
    }

    pub(super) fn names_folder(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let singular =
            |word: &str| word.trim_end_matches(['/', '*']).trim_end_matches('s').to_owned();
        let is_it = |word: &str| singular(word).rsplit('/').next() == Some(&singular(&name));
        !name.is_empty() && self.words().any(is_it)
    }

    /// Naming a file is not enough: "no, foo.ts needs a test" forbids nothing.
    pub(super) fn objects_to(&self, is_deletion: bool) -> bool {
        let stems = if is_deletion { REMOVALS } else { CHANGES };
        self.words().any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    }

    pub(super) fn order(&self) -> Option<Order> {
        self.text.lines().find_map(|sentence| {
            let lower = sentence.to_ascii_lowercase();
            let around = |word: &str| {
                lower.find(word).map(|at| (&sentence[..at], &sentence[at + word.len()..]))
            };
            let (first, then) = match (around(" without "), around("before ")) {
                (Some((then, first)), _) => (first, then),
                (_, Some((start, rest))) if !start.to_ascii_lowercase().contains("run") => {
                    rest.split_once(", ").map(|(then, first)| (first, then))?
                }
                (_, found) => found?,
            };
            let lower = first.to_ascii_lowercase();
            let verb = ["running ", "run "].iter().find_map(|it| Some(lower.rfind(it)? + it.len()));
            let first = first[verb.unwrap_or(0)..].split([',', ';']).next()?;
            let first = first.trim_end_matches(['.', '!', ' ']).trim_end_matches(" first");
            let then = then.split(", ").find(|it| it.len() > 4).unwrap_or(then);
            Some(Order {
                first: first.to_owned(),
                then: Self::new(then.trim_start_matches(['`', '"', ' '])),
            })
        })
    }
}

fn words(clause: &str) -> Vec<String> {
    let words = clause.split(|c: char| c.is_whitespace() || "`\"“”(),;!?".contains(c));
    let bare = words.map(|it| it.trim_matches('\'').trim_end_matches(['.', ':']).to_lowercase());
    bare.filter(|it| !it.is_empty()).collect()
}

pub(super) fn quotations(clause: &str) -> Vec<String> {
    // An apostrophe inside a word opens nothing.
    let marked = format!(" {clause} ").replace(" '", " `").replace("' ", "` ").replace("'.", "`.");
    let mark = if marked.contains('`') { &['`'][..] } else { &['"', '“', '”'] };
    let parts = Vec::from_iter(marked.split(mark));
    let closed = parts[..parts.len() - 1].iter().skip(1).step_by(2);
    closed.filter(|it| it.trim().len() >= 3).map(|it| (*it).to_owned()).collect()
}
