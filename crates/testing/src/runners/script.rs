//! vitest, jest and `node --test`, traced by V8's own counts of calls. A test is a whole file.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use indexmap::IndexSet;

use super::arguments::asks_for_coverage;
use super::{Ending, Launch, folders_up, node_files};
use crate::error::{Result, unusable};
use crate::log::{Line, Read, read_all};
use crate::record::Record;
use crate::suites::Runner;
use crate::text::file_name;

const TRACER: [(&str, &str); 8] = [
    ("jest-runner.cjs", include_str!("../../glue/script/jest-runner.cjs")),
    ("jest-sequencer.cjs", include_str!("../../glue/script/jest-sequencer.cjs")),
    ("plan.cjs", include_str!("../../glue/script/plan.cjs")),
    ("preload.cjs", include_str!("../../glue/script/preload.cjs")),
    ("recorder.cjs", include_str!("../../glue/script/recorder.cjs")),
    ("vitest-reporter.mjs", include_str!("../../glue/script/vitest-reporter.mjs")),
    ("vitest-setup.mjs", include_str!("../../glue/script/vitest-setup.mjs")),
    ("world.cjs", include_str!("../../glue/script/world.cjs")),
];

const VARIABLES: &str = "NODE_ENV NODE_OPTIONS NODE_PATH LANG LC_ALL TZ";

/// Each package manager rewrites one of these when it installs.
const INSTALLED: &str = "node_modules/.package-lock.json node_modules/.pnpm/lock.yaml node_modules/.yarn-integrity \
    node_modules/.yarn-state.yml .env .env.local .env.test";

fn entry_of(launch: &Launch, package: &str, entry: &str) -> Result<PathBuf> {
    let folder = launch.present.root().join(&launch.suite.folder);
    let found = folder
        .ancestors()
        .map(|it| it.join("node_modules").join(package).join(entry))
        .find(|it| it.is_file());
    found.ok_or_else(|| {
        unusable(
            format!("{package} is not installed in `{}`", folder.display()),
            "install the project's packages, as with `npm install`",
        )
    })
}

fn command(launch: &Launch, tracer: &Path) -> Command {
    let mut command = launch.command(launch.program);
    let preload = format!("--require {}", serde_json::json!(tracer.join("preload.cjs")));
    command.env("NODE_OPTIONS", launch.prefixed("NODE_OPTIONS", &preload, " "));
    // As a package's script would have it.
    let programs =
        folders_up(launch.suite, launch.present).into_iter().map(|it| it.join("node_modules/.bin"));
    let programs = std::env::join_paths(programs).unwrap_or_default();
    command.env("PATH", launch.prefixed("PATH", &programs.to_string_lossy(), ":"));
    command
}

pub(super) fn run(launch: Launch) -> Result<Ending> {
    let tracer = launch.unpack(&TRACER)?;
    let glue = |option: &str, name: &str| format!("{option}={}", tracer.join(name).display());
    let (arguments, has_coverage) =
        ([&launch.suite.arguments, launch.arguments].concat(), asks_for_coverage(launch.arguments));
    let mut command = self::command(&launch, &tracer);
    let status = match launch.suite.runner {
        Runner::Vitest => {
            let entry = entry_of(&launch, "vitest", "vitest.mjs")?;
            let has_reporter = arguments.iter().any(|it| it.starts_with("--reporter"));
            command.arg(&entry).arg("run").args(&arguments).env("JACKSTAY_RUNNER", entry);
            command
                .args((!has_reporter).then_some("--reporter=default"))
                .arg(glue("--reporter", "vitest-reporter.mjs"));
            launch.start(
                &launch.plan,
                command.args((!has_coverage).then_some("--coverage.enabled=false")),
            )?
        }
        Runner::Jest => {
            let entry = entry_of(&launch, "jest", "bin/jest.js")?;
            command
                .arg(&entry)
                .arg(glue("--testRunner", "jest-runner.cjs"))
                .env("JACKSTAY_RUNNER", entry);
            command
                .arg(glue("--testSequencer", "jest-sequencer.cjs"))
                .args((!has_coverage).then_some("--coverage=false"));
            command.args((!launch.plan.skip.is_empty()).then_some("--passWithNoTests"));
            launch.start(&launch.plan, command.args(&arguments))?
        }
        _ => return run_node(&launch, &tracer, &arguments),
    };
    Ok(ending(&launch, status, Line::default()))
}

fn run_node(launch: &Launch, tracer: &Path, arguments: &[String]) -> Result<Ending> {
    let node = node_files::Abilities::of(launch);
    let (mut options, files) = node_files::split(arguments, launch, &node);
    let trouble = files.is_empty().then(|| "node found no test files".to_owned());
    let files = node_files::keep_own_shard(&mut options, files);
    let mut worst = ExitStatus::default();
    for plan in launch.passes() {
        let is_wanted = plan.wants();
        let wanted = files
            .iter()
            .filter(|it| is_wanted(it))
            .flat_map(|it| it.strip_prefix(&launch.suite.folder));
        let wanted = Vec::from_iter(wanted.map(|it| node.argument(it)));
        if !wanted.is_empty() && worst.code().is_some() {
            let status = launch
                .start(&plan, command(launch, tracer).arg("--test").args(&options).args(wanted))?;
            worst = if status.success() { worst } else { status };
        }
    }
    Ok(ending(launch, worst, Line { listed: files, trouble, ..Line::default() }))
}

fn ending(launch: &Launch, status: ExitStatus, mut own: Line) -> Ending {
    let (present, mut logs) = (launch.present, read_all(launch.folder));
    own.reads.extend(launch.surroundings(VARIABLES, INSTALLED).reads);
    own.reads.push((Read::File, launch.program.to_string_lossy().into_owned(), None));
    let packages = folders_up(launch.suite, present).into_iter().map(|it| it.join("node_modules"));
    own.reads.extend(packages.map(|it| (Read::Folder, it.to_string_lossy().into_owned(), None)));
    own.blind = asks_for_coverage(launch.arguments)
        .then(|| "coverage was measured at the same time".to_owned());

    // The runner's own process loads the settings, and all that they import.
    let shared = logs.iter().flatten().filter(|it| it.scope.is_empty()).flat_map(|it| &it.reads);
    let settings = present
        .files
        .listed
        .iter()
        .map(|(path, _)| path)
        .filter(|it| launch.suite.is_setting(it) && file_name(it).contains(".config."));
    let shared = shared.map(|(_, path, _)| present.relative(path));
    let (mut loaded, mut next) = (IndexSet::<_>::from_iter(shared.chain(settings.cloned())), 0);
    while let Some(path) = loaded.get_index(next) {
        if let Some(outline) = present.outline(path, &Record::default()) {
            loaded.extend(outline.imports.iter().flat_map(|it| &it.loads).cloned());
        }
        next += 1;
    }
    own.reads.extend(loaded.into_iter().map(|path| (Read::File, path, None)));
    logs.push(vec![own]);
    let trouble =
        status.code().is_none().then(|| format!("{} did not finish", launch.suite.runner.name()));
    Ending { status, trouble, logs }
}
