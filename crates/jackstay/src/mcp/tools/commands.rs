//! The tools that run the command of the same name.
//!
//! It runs in a process of its own: a test runner then cannot reach our output, and a call can be cancelled.

use rmcp::schemars::{self, JsonSchema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Call, Effect, Work};

/// An option's value is joined to it, and operands come after `--`, so that no text can pass for an option.
fn command<const N: usize>(
    words: &str,
    options: [(&str, Option<String>); N],
    operand: Option<String>,
) -> Work {
    let options =
        options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    let operand =
        operand.filter(|it| !it.is_empty()).into_iter().flat_map(|it| ["--".to_owned(), it]);
    Work::Command(words.split(' ').map(str::to_owned).chain(options).chain(operand).collect())
}

/// For an operand without which the command could only print its usage.
fn not_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() { Err(D::Error::custom("it is empty")) } else { Ok(text) }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Scope {
    /// Such as Cart.total, or FILE:LINE
    #[serde(alias = "name", deserialize_with = "not_blank")]
    target: String,
    /// In tokens
    budget: Option<u32>,
}

impl Call for Scope {
    const NAME: &str = "scope";
    const ABOUT: &str =
        "Read a definition with what it uses and what uses it. Cheaper than reading files.";

    fn work(self) -> Work {
        command("scope", [("budget", self.budget.map(|it| it.to_string()))], Some(self.target))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Uses {
    #[serde(alias = "target", deserialize_with = "not_blank")]
    name: String,
    depth: Option<u16>,
}

impl Call for Uses {
    const NAME: &str = "uses";
    const ABOUT: &str = "List where a definition is used, and which tests enter it.";

    fn work(self) -> Work {
        command("uses", [("depth", self.depth.map(|it| it.to_string()))], Some(self.name))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// A commit; by default HEAD
    base: Option<String>,
    /// refactor, no-api-change or tested
    claim: Option<String>,
}

impl Call for Check {
    const NAME: &str = "check";
    const ABOUT: &str = "Find what your changes broke: callers, interfaces, weak or missing tests.";

    fn work(self) -> Work {
        // What follows `--` would be for the compiler, and no commit's name starts with a dash.
        let base =
            self.base.map(|it| it.trim_start_matches('-').to_owned()).filter(|it| !it.is_empty());
        let claim = self.claim.filter(|it| !it.is_empty()).map(|it| format!("--claim={it}"));
        Work::Command(["check".to_owned()].into_iter().chain(claim).chain(base).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Test {
    all: Option<bool>,
    dry_run: Option<bool>,
}

impl Call for Test {
    const NAME: &str = "test";
    const ABOUT: &str = "Run the tests that your changes can reach.";
    const EFFECT: Effect = Effect::RunsTheProject;

    fn work(self) -> Work {
        let flag = |is_on: Option<bool>, word| if is_on == Some(true) { word } else { "" };
        command(
            &format!(
                "test --brief{}{}",
                flag(self.all, " --all"),
                flag(self.dry_run, " --dry-run")
            ),
            [],
            None,
        )
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Suspects {
    #[serde(deserialize_with = "not_blank")]
    test: String,
}

impl Call for Suspects {
    const NAME: &str = "suspects";
    const ABOUT: &str =
        "List what changed in a failing test's reach since it passed, and who changed it.";

    fn work(self) -> Work {
        command("suspects", [], Some(self.test))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Interfere {
    /// By default, the other worktrees
    branch: Option<String>,
}

impl Call for Interfere {
    const NAME: &str = "interfere";
    const ABOUT: &str = "Find other agents' work that does not go with yours.";

    fn work(self) -> Work {
        command("interfere", [], self.branch)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProposeScar {
    /// Such as: never run git push --force; never write "migrations/**"; must run pytest before git push
    rule: String,
    why: String,
    /// The mistake has not been made yet
    preventive: Option<bool>,
}

impl Call for ProposeScar {
    const NAME: &str = "propose_scar";
    const ABOUT: &str =
        "Propose a rule against a mistake that the user corrected. Only they can accept it.";
    const EFFECT: Effect = Effect::Records;

    fn work(self) -> Work {
        let words = if self.preventive == Some(true) {
            "scar propose --preventive"
        } else {
            "scar propose"
        };
        command(words, [("rule", Some(self.rule)), ("why", Some(self.why))], None)
    }
}
