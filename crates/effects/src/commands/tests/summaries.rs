use super::super::reports_failure;

#[test]
fn summaries_are_read() {
    let failures = [
        "test result: ok. 1 passed; 0 failed\ntest result: \x1b[31mFAILED\x1b[0m. 0 passed; 1 failed;",
        "     Summary [   0.021s] 3 tests run: 2 passed, 1 failed, 0 skipped",
        "===== 1 failed, 2 passed in 0.03s =====\r\n",
        "2 passed, 1 error in 63.10s (0:01:03)",
        "Ran 1 test in 0.000s\n\nFAILED (failures=1)",
        "Tests:       1 failed, 4 passed, 5 total",
        " Test Files  1 failed | 1 passed (2)",
        "  3 passing (8ms)\n  1 failing",
        "# pass 0\n# fail 1",
        "FAIL\texample.test/a [build failed]",
        "a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.",
        "✖ 2 problems (1 error, 1 warning)",
        "Found 10 errors in 2 files (checked 3 source files)",
        "make: *** [Makefile:2: test] Error 1",
        "npm error Missing script: \"test\"",
        "[INFO] BUILD FAILURE",
        "bash: line 1: pytest: command not found",
        "sh: 1: jest: not found",
        "Process exited with code 101",
    ];
    let successes = [
        "test result: ok. 3 passed; 0 failed; 0 ignored",
        "     Summary [   0.021s] 3 tests run: 3 passed, 0 skipped",
        "3 passed, 1 xfailed in 0.03s",
        "Ran 2 tests in 0.000s\n\nOK (skipped=1)",
        "Tests:       0 failed, 5 passed, 5 total",
        "ℹ pass 2\nℹ fail 0",
        "ok  \texample.test/a\t0.002s",
        "✖ 1 problem (0 errors, 1 warning)",
        "Found 2 errors (2 fixed, 0 remaining).",
        "make: [Makefile:2: a] Error 1 (ignored)\nBUILD SUCCESSFUL in 2s",
        "Exit code: 0",
    ];
    let silent =
        ["", "test handles_failed_login ... ok", "the build failed last week", "3 files in docs"];
    for (outputs, expected) in
        [(&failures[..], Some(true)), (&successes, Some(false)), (&silent, None)]
    {
        outputs.iter().for_each(|it| assert_eq!(reports_failure(it), expected, "{it}"));
    }
}
