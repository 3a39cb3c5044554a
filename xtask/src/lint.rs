//! Checks the glue against the hosts' own types, and lints it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::tools;

const PACKAGES: &[&str] = &[
    "typescript@7.1.2",
    "oxlint@1.100.0",
    "prettier@3.10.3",
    crate::oracle::script::COMPILER,
    "@types/node@22.20.8",
    "@earendil-works/pi-coding-agent@1.11.0",
    "@modelcontextprotocol/sdk@1.32.3",
    "@opencode-ai/plugin@1.19.6",
    crate::runners::VITEST[0],
    crate::runners::VITEST[1],
];

const GLUE: &[&str] = &[
    "crates/hosts/glue/opencode.js",
    "crates/chart/src/bind/script/prelude.d.ts",
    "crates/testing/glue/script/jest-runner.cjs",
    "crates/testing/glue/script/jest-sequencer.cjs",
    "crates/testing/glue/script/plan.cjs",
    "crates/testing/glue/script/preload.cjs",
    "crates/testing/glue/script/recorder.cjs",
    "crates/testing/glue/script/vitest-reporter.mjs",
    "crates/testing/glue/script/vitest-setup.mjs",
    "crates/testing/glue/script/world.cjs",
    "xtask/glue/mcp_client.ts",
    "xtask/src/oracle/script.mjs",
];
const TSC: &str = "--noEmit --strict --allowJs --checkJs --erasableSyntaxOnly --skipLibCheck \
    --allowImportingTsExtensions --module preserve --target es2023 --types node";
const TSC_FOR_PAGE: &str = "--noEmit --strict --allowJs --checkJs --module preserve --target es2023 \
    --lib es2023,dom";
const PAGE: &str = "crates/jackstay/page";
const BROWSER_TESTS: &str = "xtask/browser";
const OXLINT: &str = "--deny-warnings --no-ignore -D correctness -D suspicious -D perf";

pub fn run() -> Result<()> {
    crate::audit::check()?;
    crate::fuzz::lint()?;
    crate::python::lint()?;
    let folder = tools::target_dir().join("lint");
    tools::install_once(&folder, PACKAGES, || tools::npm_install(&folder, PACKAGES))?;
    // An import is resolved from its file's folder, so copies go beside the packages.
    let flat = GLUE.iter().filter_map(|path| Some((path.rsplit('/').next()?, *path)));
    let files = Vec::from_iter(flat.chain(crate::dist::npm::SCRIPTS));
    for (name, path) in &files {
        tools::copy(&tools::workspace().join(path), &folder.join(name))?;
    }
    let names = Vec::from_iter(files.iter().map(|(name, _)| name));
    for (program, options) in [("tsc", TSC), ("oxlint", OXLINT)] {
        let mut check = Command::new(folder.join("node_modules/.bin").join(program));
        tools::run(check.args(options.split_whitespace()).args(&names).current_dir(&folder))?;
    }
    lint_viewer(&folder.join("node_modules/.bin"))
}

/// The page imports no package, so it is checked where it is.
fn lint_viewer(programs: &Path) -> Result<()> {
    let check = |program, options: &str, files: &[&str]| {
        let mut check = Command::new(programs.join(program));
        tools::run(
            check.args(options.split_whitespace()).args(files).current_dir(tools::workspace()),
        )
    };
    check("tsc", TSC_FOR_PAGE, &[&format!("{PAGE}/app.js")])?;
    // A small function that one view uses reads best inside that view.
    check("oxlint", OXLINT, &["-A", "consistent-function-scoping", PAGE, BROWSER_TESTS])?;
    check("prettier", "--check --print-width=100", &[PAGE, BROWSER_TESTS, "!**/api.d.ts"])
}
