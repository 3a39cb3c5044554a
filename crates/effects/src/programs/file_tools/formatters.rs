//! Formatters and linters that rewrite their operands.

use super::Role::Edit;
use super::{FileTool, tool};

/// With these they only report.
const REPORTS: &str = "--check --check-only --diff --dry-run --stdout --show-config --show-files \
    --print-config --help -h";

/// Options whose value is not a file to rewrite.
const VALUED: &str = "--config --config-path --config-file --settings-path --settings-file \
    --exclude --extend-exclude --force-exclude --include --skip --ignore --ignore-path \
    --ignore-pattern --select --extend-select --line-length --target-version --profile --edition \
    --dialect --rules --rule --ext --format --cache-dir --cache-location --stdin-filename";

const fn formatter(programs: &'static str, example: &'static str) -> FileTool {
    tool(programs, &[Edit], example).without(REPORTS).valued(VALUED)
}

pub static FORMATTERS: &[FileTool] = &[
    tool("black blue", &[Edit], "black -l 99 a => edits a")
        .without("--check --diff -c --code")
        .valued(
            "-l -t --line-length --target-version --config --include --exclude --extend-exclude",
        ),
    formatter("isort", "isort --profile black a => edits a")
        .without("-c --check --check-only --diff -d --stdout --show-config --show-files"),
    formatter("rustfmt", "rustfmt --edition 2024 a => edits a")
        .without("--check --emit --print-config"),
    formatter("pyupgrade stylua ktfmt swiftformat", "stylua a => edits a"),
    formatter("ruff sqlfluff", "sqlfluff fix a => edits a").subcommand("format fix"),
    formatter("ruff", "ruff check --fix a => edits a").subcommand("check").with("--fix --fix-only"),
    formatter("ruff eslint stylelint oxlint standard markdownlint", "eslint --fix a => edits a")
        .with("--fix")
        .reads("-c"),
    formatter("rubocop", "rubocop -A a => edits a")
        .with("-a -A -x --autocorrect --autocorrect-all")
        .reads("-c"),
    formatter("autoflake docformatter", "autoflake -i a => edits a").with("-i --in-place"),
    formatter("pg_format", "pg_format -i a => edits a").with("-i --inplace"),
    formatter("sql-formatter", "sql-formatter --fix a => edits a").with("--fix"),
    formatter("taplo dprint zig", "zig fmt a => edits a").subcommand("fmt"),
    formatter("dart mix", "dart format a => edits a")
        .subcommand("format")
        .without("-o --output --check-formatted --dry-run"),
    tool("prettier biome", &[Edit], "prettier --write a => edits a")
        .with("-w --write")
        .valued("--config --ignore-path --plugin --parser --log-level"),
    tool("gofmt goimports shfmt", &[Edit], "gofmt -w a => edits a")
        .unclustered()
        .with("-w")
        .valued("-i -local -r"),
    tool("clang-format autopep8 yapf", &[Edit], "clang-format -i a => edits a")
        .unclustered()
        .with("-i --in-place"),
];
