//! Reads the verdict out of what a test runner, a compiler or a linter printed.

use crate::programs::listed;

/// In each, `*` is any text and `#` a number other than 0. They match a whole line, trimmed.
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    // cargo and nextest
    "test result: FAILED*", "error: could not compile*", "error: test failed*", "error: test run failed*",
    "error[E*]: *", "error: no such command*", "error: could not find `Cargo.toml`*", "Diff in *:",
    "error: no tests to run*", "error: failed to *", "error: unexpected argument*",
    // pytest and unittest
    "no tests ran in *", "FAILED (*=#*)", "NO TESTS RAN*", "*Interrupted: # error*", "*: No module named *",
    // jest, vitest, mocha and node
    "# failing", "\\# fail #", "ℹ fail #", "\\# cancelled #", "ℹ cancelled #",
    "No tests found, exiting with code #",
    "No test files found, exiting with code #",
    // ours
    "jackstay test: FAILED",
    // go
    "FAIL", "FAIL\t*", "--- FAIL: *",
    // Type checkers and linters
    "*error TS#: *", "✖ # problem* (# error*", "Found # error.", "Found # errors.", "Found # error in *",
    "Found # errors in *", "Found # error* (* fixed, # remaining).", "*# file* would be reformatted*",
    "ESLint found too many warnings*",
    // Task runners and build tools
    "make: \\*\\*\\* *", "make[#]: \\*\\*\\* *", "npm ERR! *", "npm error *", "ELIFECYCLE *",
    "error: Recipe `*` failed*",
    "error Command failed with exit code #*", "*BUILD FAILURE", "BUILD FAILED*", "Failed! *- Failed: *",
    "# example*, # failure*",
    // Shells and hosts
    "*: command not found", "*: command not found: *", "*sh: #: *: not found", "*sh: *: No such file or directory",
    "*sh: *: Permission denied", "Segmentation fault*", "Exit code: #", "Exit code #", "Exit Code: #", "exit status #",
    "Process exited with code #", "Command exited with code #", "<exited with exit code #>",
];

#[rustfmt::skip]
const SUCCESSES: &[&str] = &[
    "test result: ok.*", "Finished * target(s) in *", "OK", "OK (*=#*)", "# passing*", "\\# fail 0", "ℹ fail 0",
    "PASS", "ok  \t*", "All checks passed!", "Success: no issues found*", "Found 0 errors*",
    "✖ # problem* (0 errors*",
    "Found # error* (* fixed, 0 remaining).", "*BUILD SUCCESS", "BUILD SUCCESSFUL*", "Passed! *- Failed: *",
    "# example*, 0 failures*", "Exit code: 0", "Exit code 0", "Exit Code: 0", "Process exited with code 0",
    "<exited with exit code 0>", "jackstay test: ok",
];

/// Lines that count tests by their outcome.
const TALLIES: &[&str] = &[
    "# * in *s",
    "# * in *s (*)",
    "Tests: *",
    "Test Suites: *",
    "Tests  *",
    "Test Files  *",
    "Errors  *",
    "Summary [*",
];

/// How hosts say that a command goes on after its result.
#[rustfmt::skip]
const UNFINISHED: &[&str] = &[
    jackstay_model::STILL_RUNNING, "Command running in background*", "Command * moved to the background*",
    "Command was manually backgrounded*", "Process running with session ID *", "Script running with cell ID *",
    "Command moved to background*", "Command is running in background*", "<command started in *background*",
    "<command with * is still running*",
];

/// Tests were there to run, and were left out.
#[rustfmt::skip]
const ALL_LEFT_OUT: &[&str] = &[
    "test result: ok. 0 passed; 0 failed; *; # filtered out*", "ok  \t*[no tests to run]", "# deselected in *",
    "# skipped in *", "Tests: *# skipped, # total", "Tests  *# skipped (#)",
];

/// No summary is longer.
const LONGEST_LINE: usize = 400;

/// Whether the output of tests, a build or a linter says that they failed. None if it does not say.
///
/// One failure outweighs any number of successes.
pub fn reports_failure(output: &str) -> Option<bool> {
    lines(&plain(output)).filter_map(says_failed).max()
}

pub fn is_unfinished(output: &str) -> bool {
    lines(output).any(|line| UNFINISHED.iter().any(|shape| has_shape(line, shape)))
}

/// Whether a filter left no test to run. A project that has no tests is another matter.
pub fn ran_no_test(output: &str) -> bool {
    let output = plain(output);
    let is_left_out = |line: &str| ALL_LEFT_OUT.iter().any(|shape| has_shape(line, shape));
    let has_passed = |line: &str| {
        has_shape(line, "* # passed*")
            || has_shape(line, "# passed*")
            || has_shape(line, "*: ran * (0 failed), replayed #")
            || line.starts_with("ok  \t") && !is_left_out(line)
    };
    lines(&output).any(is_left_out) && !lines(&output).any(has_passed)
}

/// For a `script` such as `make test; echo "exit=$?"`: whether its first command failed.
pub fn echoed_failure(script: &str, output: &str) -> Option<bool> {
    let mut statements = script.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty());
    statements.next().filter(|first| !first.contains('|') && !first.ends_with('&'))?;
    let message =
        statements.next()?.strip_prefix("echo ")?.split("&&").next()?.replace(['"', '\''], "");
    let (before, after) = message.trim().split_once("$?")?;
    let status =
        |line: &str| line.trim().strip_prefix(before)?.strip_suffix(after)?.parse::<u8>().ok();
    output.lines().filter_map(status).map(|status| status != 0).max()
}

fn plain(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}

fn lines(output: &str) -> impl Iterator<Item = &str> {
    let short = output.split(['\n', '\r']).filter(|line| line.len() <= LONGEST_LINE);
    short.map(|line| line.trim_matches([' ', '\t', '=', '\u{2009}']))
}

fn says_failed(line: &str) -> Option<bool> {
    let is_among = |shapes: &[&str]| shapes.iter().any(|shape| has_shape(line, shape));
    if line.ends_with("(ignored)") {
        None
    } else if is_among(FAILURES) {
        Some(true)
    } else if is_among(TALLIES) {
        let words: Vec<&str> = line.split([' ', ',']).filter(|it| !it.is_empty()).collect();
        let counts = |outcomes| {
            let is_some = |count: &str| count.parse::<u64>().is_ok_and(|it| it > 0);
            words.windows(2).any(|pair| is_some(pair[0]) && listed(outcomes, pair[1]))
        };
        if counts("failed error errors timed") {
            Some(true)
        } else {
            counts("passed").then_some(false)
        }
    } else {
        is_among(SUCCESSES).then_some(false)
    }
}

/// Compiling this many regular expressions would cost a hook more than all else that it does.
fn has_shape(line: &str, shape: &str) -> bool {
    let literal = shape.find(['*', '#', '\\']).unwrap_or(shape.len());
    let Some(line) = line.strip_prefix(&shape[..literal]) else { return false };
    let Some((sign, shape)) = shape[literal..].split_at_checked(1) else { return line.is_empty() };
    match sign {
        "#" => {
            let rest = line.trim_start_matches(|it: char| it.is_ascii_digit());
            rest.len() < line.len() && !line.starts_with('0') && has_shape(rest, shape)
        }
        "*" => {
            let next = &shape[..shape.find(['*', '#', '\\']).unwrap_or(shape.len())];
            shape.is_empty()
                || line.match_indices(next).any(|(at, _)| has_shape(&line[at..], shape))
        }
        _ => line.strip_prefix(&shape[..1]).is_some_and(|line| has_shape(line, &shape[1..])),
    }
}
