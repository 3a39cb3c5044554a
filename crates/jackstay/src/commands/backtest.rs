//! `jackstay policy backtest`

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use jackstay_engine::{Backtest, Retrial, Site, backtest};
use jackstay_model::text::shorten;

use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

const CALL_BYTES: usize = 200;

/// On a terminal, the undetermined calls are only counted unless `all` is set.
pub fn run(
    site: Site,
    draft: Option<&Path>,
    all: bool,
    terminal: &Terminal,
) -> Result<ExitCode, Error> {
    let result = terminal.during("judging the recorded calls", || backtest(site, draft))?;
    match terminal.format() {
        Format::Json => terminal.json(&result)?,
        Format::Records => records(&result, terminal)?,
        Format::Person => show(&result, all, terminal)?,
    }
    if terminal.format() != Format::Json {
        result.warnings.iter().for_each(|warning| terminal.warn(warning));
    }
    if result.total == 0 {
        terminal.hint("the journal holds no calls yet; `jackstay import` brings in past sessions");
    }
    Ok(exit_code(result.stopped > 0))
}

/// The level or `undetermined`, the rule or the doubt, and the reason.
fn finding(call: &Retrial) -> (String, &str, &str) {
    match (call.objections.strictest(), call.undetermined) {
        (Some(objection), _) => (objection.level.to_string(), &objection.rule, &objection.reason),
        (None, doubt) => {
            let (name, why) = doubt.map(|it| (it.name(), it.explanation())).unwrap_or_default();
            ("undetermined".to_owned(), name, why)
        }
    }
}

fn records(result: &Backtest, terminal: &Terminal) -> Result<(), Error> {
    for call in &result.calls {
        let (verdict, rule, reason) = finding(call);
        let step = call.step.short();
        terminal.record(&["call", &verdict, rule, &step, &call.agent.host, &call.call, reason])?;
    }
    for it in &result.rules {
        terminal.record(&["rule", &it.level.to_string(), &it.rule, &it.calls.to_string()])?;
    }
    let [total, stopped, undetermined, passed] =
        [result.total, result.stopped, result.undetermined, result.passed].map(|it| it.to_string());
    terminal.record(&["total", &total, &stopped, &undetermined, &passed])
}

fn show(result: &Backtest, all: bool, terminal: &Terminal) -> Result<(), Error> {
    for call in result.calls.iter().filter(|call| all || call.undetermined.is_none()) {
        let (verdict, rule, reason) = finding(call);
        let step = terminal.paint(DIM, &call.step.short());
        let text = terminal.paint(BOLD, &shorten(&call.call, CALL_BYTES));
        terminal.hanging(&format!("{} {step} ", terminal.verdict(&verdict)), &text)?;
        terminal.prose("  ", &format!("{rule}: {reason}"))?;
    }
    let Backtest { total, stopped, undetermined, passed, .. } = result;
    let gap = if *stopped > 0 || all && *undetermined > 0 { "\n" } else { "" };
    let summary = format!(
        "Calls: {total}. Stopped: {stopped}. Undetermined: {undetermined}. Passed: {passed}."
    );
    terminal.line(format_args!("{gap}{}", terminal.paint(BOLD, &summary)))?;
    for it in &result.rules {
        terminal.line(format_args!("{:>6}  {} ({})", it.calls, it.rule, it.level))?;
    }
    let mut doubts = BTreeMap::<_, usize>::new();
    for doubt in result.calls.iter().filter_map(|call| call.undetermined) {
        *doubts.entry(doubt).or_default() += 1;
    }
    for (doubt, calls) in doubts {
        terminal
            .hanging(&format!("{calls:>6}  "), &format!("undetermined. {}", doubt.explanation()))?;
    }
    if !all && *undetermined > 0 {
        terminal.hint("`--all` lists the undetermined calls too");
    }
    Ok(())
}
