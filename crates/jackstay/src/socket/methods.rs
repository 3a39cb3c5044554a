//! The commands that are methods, each with the type of its result.

use jackstay_engine::{
    Audit, Authorship, Backtest, Captured, ChartDiff, CheckReport, CodePlan, Comparison, Conflict,
    Covenant, Decision, DefinitionEdit, Diagnosis, Edited, FileDiff, Fork, FuzzReport, GateReport,
    Hotspots, ImportReport, Ingested, Interference, LintedFile, LoggedChange, MergedPolicy, Orphan,
    PastRestore, Proposal, Recorded, Replayed, Report, Resolved, Rule, Saved, ScarDetail, ScarList,
    ScopeReport, ShrinkReport, Status, StepDetail, StepSummary, Suggestions, Survey, Suspects,
    TestReport, TraceDifference, Transferred, Trial, UsesReport, Verification, WithScar,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use crate::commands::explain::Explanation;
use crate::commands::restore::RestoreReport;

type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Method {
    pub name: &'static str,
    /// The command's words, if they are not those of the name.
    command: Option<&'static str>,
    /// In place of the command's own.
    pub summary: Option<&'static str>,
    pub result: Describe,
    /// The arguments that are no params: they are for a person, or for a process of its own.
    pub left_out: &'static [&'static str],
    /// A param that the command can do without only by one that is left out.
    pub required: Option<&'static str>,
    pub input: Option<Input>,
}

/// A required param whose JSON the command reads as its input.
pub struct Input {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Describe,
}

fn method<T: JsonSchema>(name: &'static str) -> Method {
    let result = SchemaGenerator::subschema_for::<T>;
    Method {
        name,
        command: None,
        summary: None,
        result,
        left_out: &[],
        required: None,
        input: None,
    }
}

impl Method {
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.command.unwrap_or(self.name).split(['.', ' '])
    }

    fn without(self, left_out: &'static [&'static str]) -> Self {
        Self { left_out, ..self }
    }

    fn requiring(self, param: &'static str) -> Self {
        Self { required: Some(param), ..self }
    }

    /// For a form of a command that has a result of another type.
    fn running(self, command: &'static str, summary: &'static str) -> Self {
        Self { command: Some(command), summary: Some(summary), ..self }
    }

    fn reading<T: JsonSchema>(self, name: &'static str, description: &'static str) -> Self {
        let schema = SchemaGenerator::subschema_for::<T>;
        Self { input: Some(Input { name, description, schema }), ..self }
    }
}

/// How findings are shown.
const SHOWING: &[&str] = &["why", "format"];

pub fn methods() -> Vec<Method> {
    vec![
        method::<Vec<Authorship>>("blame"),
        method::<ChartDiff>("chart.diff"),
        method::<Vec<Edited>>("chart.edit")
            .without(&["name", "hash", "from", "delete"])
            .reading::<Vec<DefinitionEdit>>("edits", "The definitions, each with its new text"),
        method::<Hotspots>("chart.hotspots"),
        method::<Vec<LoggedChange>>("chart.log"),
        method::<Vec<Orphan>>("chart.orphans"),
        method::<Resolved>("chart.resolve"),
        method::<Survey>("chart.survey"),
        method::<CheckReport>("check").without(SHOWING),
        method::<Vec<FileDiff>>("checkpoint.diff"),
        method::<Vec<Saved>>("checkpoint.list"),
        method::<Saved>("checkpoint.save"),
        method::<Vec<Covenant>>("covenant"),
        method::<Audit>("decision.audit"),
        method::<Comparison>("decision.check"),
        method::<Vec<Conflict>>("decision.conflicts"),
        method::<Vec<Decision>>("decision.list"),
        method::<WithScar<Recorded>>("decision.record"),
        method::<Decision>("decision.show"),
        method::<Diagnosis>("doctor"),
        method::<Explanation>("explain")
            .running("explain", "Explain a rule, a term or a scar")
            .requiring("word"),
        method::<Vec<Rule>>("explain.list").running("explain", "List the rules").without(&["word"]),
        method::<Fork>("fork").without(&["launch"]),
        method::<ImportReport>("import"),
        method::<Interference>("interfere"),
        method::<Vec<StepSummary>>("log").without(&["follow"]),
        method::<CheckReport>("plan.drift").without(SHOWING),
        method::<CheckReport>("plan.gate").without(SHOWING),
        method::<CheckReport>("plan.lint").without(SHOWING),
        method::<CodePlan>("plan.new"),
        method::<Backtest>("policy.backtest").without(&["all"]),
        method::<Vec<LintedFile>>("policy.lint"),
        method::<Map<String, Value>>("policy.schema"),
        method::<MergedPolicy>("policy.show"),
        method::<Report>("report").running("report", "Sum up what the agents did"),
        method::<RestoreReport>("rewind").without(&["list"]).requiring("checkpoint"),
        method::<Vec<PastRestore>>("rewind.list")
            .running("rewind --list", "List past rewinds and undos")
            .without(&["checkpoint", "paths", "reason", "before", "list", "yes", "dry_run"]),
        method::<Captured>("scar.capture").without(&["module", "proxied", "url", "port"]),
        method::<FuzzReport>("scar.fuzz"),
        method::<ScarList>("scar.list"),
        method::<Proposal>("scar.propose").without(&["accept", "rule_stdin"]).requiring("rule"),
        method::<Replayed>("scar.replay").without(&["mcp"]).requiring("file"),
        method::<GateReport>("scar.run").without(&["format"]),
        method::<ScarDetail>("scar.show"),
        method::<ShrinkReport>("scar.shrink"),
        method::<Suggestions>("scar.suggest"),
        method::<ScopeReport>("scope"),
        method::<StepDetail>("show"),
        method::<Status>("status"),
        method::<Suspects>("suspects"),
        method::<TestReport>("test").without(&["brief"]),
        method::<Vec<TraceDifference>>("trace.diff"),
        method::<Transferred>("trace.export"),
        method::<Transferred>("trace.import"),
        method::<Ingested>("trace.ingest"),
        method::<Trial>("try"),
        method::<RestoreReport>("undo"),
        method::<UsesReport>("uses").without(&["possible"]),
        method::<Verification>("verify"),
    ]
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use jackstay_model::is_person_only;

    use super::*;
    use crate::cli::{Cli, leaves};

    /// The commands that an agent may run and that are no methods, with the reason.
    const UNSERVED: &[(&str, &str)] = &[
        ("chart watch", "it streams; `chart.diff` from a snapshot gives the same"),
        ("completions", "it prints a script for a shell"),
        ("demo", "it is a show, in a repository of its own"),
        ("man", "it prints the help for `man`"),
        ("mcp", "it serves stdio"),
        ("serve", "it is this server"),
        ("statusline", "it is a host's hook; `status` has its counts"),
    ];

    #[test]
    fn every_command_is_a_method_or_for_a_person_or_has_a_reason() {
        for (words, _) in leaves(&Cli::command(), "") {
            let split = Vec::from_iter(words.split(' '));
            let marks = [
                methods().iter().any(|it| it.words().take(split.len()).eq(split.clone())),
                is_person_only(&split),
                UNSERVED.iter().any(|(command, _)| *command == words),
            ];
            assert_eq!(marks.iter().filter(|it| **it).count(), 1, "mark `{words}` once");
        }
    }
}
