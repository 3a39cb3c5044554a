//! `jackstay check`, `plan`, `covenant` and `interfere`

pub mod covenant;
pub mod interfere;
mod markdown;
pub mod plan;
mod sarif;
mod showing;

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{CheckRequest, Claim, Environment, FindingKind, check};

use self::showing::Showing;
use crate::commands::{current_dir, one_of, site};
use crate::error::Error;
use crate::terminal::Terminal;

pub const HELP: &str = "\
Examples:
  jackstay check --quick
  jackstay check main... --claim no-api-change --format markdown
  jackstay check --compile -- --all-targets

Exits with 3 on a finding.";

#[derive(clap::Args)]
pub struct Arguments {
    /// A commit or a snapshot; `main...` is where the head left `main` [default: HEAD]
    base: Option<String>,
    /// The same [default: the files as they are]
    head: Option<String>,
    /// Look only for what is broken, and for changed signatures that nothing has compiled
    #[arg(long)]
    quick: bool,
    /// Leave out the files that git does not track, as before a commit
    #[arg(long)]
    tracked: bool,
    /// Also hold the change to this plan
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Fail unless the change is as claimed; repeatable
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = one_of(&Claim::ALL, Claim::name))]
    claim: Vec<Claim>,
    /// Report this kind of finding without failing; repeatable
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of(&FindingKind::ALL, FindingKind::name))]
    allow: Vec<FindingKind>,
    /// First run the project's compiler or type checker, and record the result
    #[arg(long)]
    compile: bool,
    /// For the compiler, in place of its usual ones
    #[arg(last = true, requires = "compile", value_name = "ARGS")]
    arguments: Vec<String>,
    #[command(flatten)]
    showing: Showing,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { base, head, quick, tracked, plan, claim, allow, compile, arguments, showing } =
        arguments;
    let compile = compile.then_some(arguments);
    let doing = if compile.is_some() { "compiling" } else { "checking" };
    let request = CheckRequest {
        base,
        head,
        is_quick: quick,
        is_tracked_only: tracked,
        plan,
        claims: claim,
        compile,
        allowed: allow,
    };
    let (site, cwd) = (site(env)?, current_dir()?);
    showing.show(&terminal.during(doing, || check(&request, &site, &cwd))?, terminal)
}
