use std::process::Stdio;
use std::time::Duration;

use crate::project::{Edit, PYTHON, Project};
use crate::user::installed;
use crate::user::shows;

const ALL: &str =
    "basket cache1 cache2 child currency fee half label limit stock1 stock2 tax thread total";
const CART: &str = "shop/cart.py";

#[rustfmt::skip]
const EDITS: &[Edit] = &[
    (CART, "sum(prices)", "max(prices)", "basket total"),
    (CART, "return sum(prices)", "# Adds.\n        return sum( prices )", ""),
    (CART, "return 0", "return 1", ""),
    (CART, "LIMIT = 10", "LIMIT = 9", "limit"),
    (CART, "fee = 1", "fee = 2", "basket fee total"),
    (CART, "mark=\"!\"", "mark=\"?\"", "label"),
    (CART, "round(function", "abs(function", "half"),
    (CART, "return wrapper", "return function", "*"),
    (CART, "6 * 7", "6 * 6", "cache1 cache2"),
    (CART, "tea\": 3", "tea\": 4", "cache1 cache2"),
    (CART, "return 12", "return 13", "cache1 cache2"),
    (CART, "LIMIT = 10\nDOUBLE_LIMIT = LIMIT * 2", "DOUBLE_LIMIT = LIMIT * 2\nLIMIT = 10", "*"),
    (CART, "[\"tea\"]", "[]", "stock1 stock2"),
    (CART, "\"hello\"", "\"bye\"", "child"),
    (CART, "min(names)", "max(names)", "thread"),
    (CART, "    pass", "    def total(self, prices):\n        return 0", "basket total"),
    (CART, "def stock", "def sum(prices):\n    return 0\n\n\ndef stock", "basket total"),
    (CART, "def stock", "os.chdir('/')\n\n\ndef stock", "*"),
    (CART, "def stock(", "def stock((", "*"),
    ("shop/rates.json", "2", "3", "tax"),
    ("shop/unknown.csv", "", "a,b", "*"),
    ("README.md", "shop", "store", ""),
    ("tests/test_cart.py", "half(8) == 4", "half(6) == 3", "half"),
    ("tests/conftest.py", "cart.stock()", "cart.stock()[:1]", "stock1 stock2"),
    ("pyproject.toml", "pythonpath", "xfail_strict = true\npythonpath", "*"),
];

fn selects_by_every_kind_of_edit(python: &str, options: &str) {
    let mut project = Project::new(PYTHON);
    project.variables.push(("JACKSTAY_PYTHON", installed(python).display().to_string()));
    assert_eq!(project.ran(options), ALL);
    assert_eq!(project.ran(options), "");
    project.selects(EDITS);
    project.variables.push(("SHOP_CURRENCY", "USD".to_owned()));
    assert_eq!(project.ran(options), "currency ! currency");
}

#[test]
fn a_new_python_selects_by_every_kind_of_edit() {
    selects_by_every_kind_of_edit("new-python/bin/python", "");
}

#[test]
fn an_old_python_does_too() {
    selects_by_every_kind_of_edit("old-python/bin/python", "");
}

#[test]
fn and_so_does_xdist() {
    selects_by_every_kind_of_edit("new-python/bin/python", "-- -n 2");
}

#[test]
fn a_failure_runs_again_first_until_it_passes() {
    let project = Project::new(PYTHON);
    shows(&project.run("test"), &["14 passed", "ran 14 tests (0 failed), replayed 0", "exit 0"]);
    project.edit(CART, "min(names)", "max(names)");
    shows(
        &project.run("test"),
        &["failed: tests/test_cart.py::test_thread", "test: FAILED", "exit 3"],
    );
    project.edit(CART, "sum(prices)", "0 + sum(prices)");
    let output = project.run("test -- -v");
    assert!(output.find("test_thread FAILED").unwrap() < output.find("test_total PASSED").unwrap());
    project.edit(CART, "max(names)", "min(names)");
    assert_eq!(project.ran(""), "thread");
    assert_eq!(
        project.run("test"),
        "pytest: ran 0 tests (0 failed), replayed 14\njackstay test: ok\nexit 0"
    );
    assert_eq!(project.ran("--all"), ALL);
}

#[test]
fn traces_follow_the_code_and_new_tests_are_found() {
    let project = Project::new(PYTHON);
    project.ran("");
    project.edit(CART, "name + mark", "name + mark * (forgotten() + 1)");
    assert_eq!(project.ran(""), "label");
    project.edit(CART, "return 0", "return 1");
    assert_eq!(project.ran(""), "label ! label");
    project.edit(CART, "return 1\n", "return 0\n");
    project.add("--- tests/test_new.py\ndef test_new():\n    assert True");
    assert_eq!(project.ran(""), "label new");
    std::fs::remove_file(project.user.repo.join("tests/test_new.py")).unwrap();
    shows(&project.run("test"), &["ran 0 tests (0 failed), replayed 14", "exit 0"]);
}

#[test]
fn a_run_of_some_tests_vouches_for_no_others() {
    let project = Project::new(PYTHON);
    assert_eq!(project.ran("-- -k total"), "total");
    assert_eq!(project.ran(""), ALL);
    project.edit(CART, "sum(prices)", "sum(prices) + 1");
    assert_eq!(project.ran("-- -x"), "total ! total");
    assert_eq!(project.ran(""), "basket total ! basket total");
}

#[test]
fn why_gives_the_reason_and_runs_nothing() {
    let project = Project::new(PYTHON);
    shows(&project.run("test --dry-run"), &["all would run: none has a trace", "exit 0"]);
    project.ran("");
    project.edit(CART, "LIMIT = 10", "LIMIT = 1");
    assert_eq!(
        project.run("test --why test_limit"),
        "run\ttests/test_cart.py::test_limit\t`LIMIT` in shop/cart.py changed, and the test entered \
            `is_allowed`\nexit 0"
    );
    shows(&project.run("test --why test_tax"), &["replay\t", "exit 0"]);
    shows(&project.run("test --why nothing"), &["no traced test has `nothing`", "exit 2"]);
}

#[test]
fn the_network_an_untraced_program_and_a_setting_make_tests_run() {
    let project = Project::new(PYTHON);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    project.add(&format!(
        "--- tests/test_outside.py\nimport socket, subprocess\n\n\
         def test_network():\n    socket.create_connection(('127.0.0.1', {})).close()\n\n\
         def test_program():\n    subprocess.check_call(['cat', 'shop/cart.py'])\n\
         --- .jackstay/config.toml\n[test]\nalways = ['*::test_half']",
        server.local_addr().unwrap().port()
    ));
    project.ran("");
    assert_eq!(project.ran(""), "half network");
    project.edit(CART, "return 0", "return 1");
    assert_eq!(project.ran(""), "half network program");
}

#[test]
fn a_search_of_the_environment_depends_on_all_of_it() {
    let mut project = Project::new(
        "--- test_a.py\nimport os\n\n\
         def test_search():\n    assert all(it != 'NEW' for it, _ in os.environ.items())\n\n\
         def test_copy():\n    assert os.environ.copy() and dict(os.environ)",
    );
    project.ran("");
    project.variables.push(("NEW", "1".to_owned()));
    assert_eq!(project.ran(""), "search ! search");
}

#[test]
fn an_opposite_verdict_on_the_same_code_is_nondeterministic() {
    let project = Project::new(PYTHON);
    let coin = project.user.temp.join("coin");
    project.add(&format!(
        "--- tests/test_coin.py\nimport os\n\ndef test_coin():\n    assert not os.path.exists({coin:?})"
    ));
    assert!(!project.run("test").contains("nondeterministic"));
    std::fs::write(&coin, "").unwrap();
    shows(
        &project.run("test --all"),
        &["nondeterministic: tests/test_coin.py::test_coin", "exit 3"],
    );
    std::fs::remove_file(&coin).unwrap();
    shows(&project.run("test"), &["nondeterministic: tests/test_coin.py::test_coin", "exit 0"]);
}

#[test]
fn a_run_that_goes_wrong_records_no_pass() {
    let mut project = Project::new(PYTHON);
    project.add("--- tests/test_broken.py\nimport missing");
    for _ in 0..2 {
        shows(&project.run("test"), &["`tests/test_broken.py` could not be collected", "exit 3"]);
    }
    let started = project.user.temp.join("started");
    project.add(&format!(
        "--- tests/test_broken.py\n--- tests/test_zzz.py\nimport time\n\n\
         def test_slow():\n    open({started:?}, 'w')\n    time.sleep(600)"
    ));
    let mut child =
        project.command("test").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !started.exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    std::process::Command::new("kill").arg(child.id().to_string()).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    project.add("--- tests/test_zzz.py");
    assert_eq!(project.ran(""), ALL);

    let bare = project.user.temp.join("bare");
    let mut python = std::process::Command::new(installed("new-python/bin/python"));
    assert!(python.args(["-m", "venv", "--without-pip"]).arg(&bare).status().unwrap().success());
    project.variables.push(("JACKSTAY_PYTHON", bare.join("bin/python").display().to_string()));
    shows(&project.run("test"), &["pytest is not installed", "pip install pytest", "exit 2"]);
    shows(&Project::new("--- a.txt").run("test"), &["no tests were found", "exit 2"]);
}

#[test]
fn damaged_traces_mean_a_full_run() {
    let project = Project::new(PYTHON);
    project.ran("");
    let mut find = project
        .user
        .program("find", &["..", "-name", "*.trace", "-exec", "truncate", "-s", "99", "{}", "+"]);
    assert!(find.status().unwrap().success());
    assert_eq!(project.ran(""), ALL);
}

#[test]
fn a_run_of_another_worktrees_code_is_no_pass() {
    let mut project = Project::new(
        "--- .gitignore\n__pycache__/\n--- src/tax.py\ndef rate(): return 1\n\
         --- test_tax.py\nimport tax\ndef test_rate(): assert tax.rate() == 1",
    );
    project.user.git(&["worktree", "add", "../other"]);
    project.edit("src/tax.py", "1", "2 - 1");
    project.variables.push(("PYTHONPATH", format!("{}/other/src", project.user.home.display())));
    shows(&project.run("test"), &["`~/other/src/tax.py` from another worktree", "exit 3"]);
    project.variables.push(("PYTHONPATH", "src".to_owned()));
    assert_eq!(project.ran(""), "rate");
}

#[test]
fn text_that_looks_like_a_comment_and_a_file_opened_for_update_are_inputs() {
    let project = Project::new(
        "--- .gitignore\n__pycache__/\n--- data.txt\none\n--- test_a.py\n\
         def test_title():\n    def last(text):\n        return text.split()[-1]\n\
         \x20   assert last('''\n# Title\n''') == 'Title'\n\
         def test_read():\n    assert open('data.txt').read()\n\
         def test_update():\n    assert open('data.txt', 'r+').read() == 'one\\n'",
    );
    assert_eq!(project.ran(""), "read title update");
    project.selects(&[
        ("test_a.py", "# Title", "# Other", "title"),
        ("data.txt", "one", "two", "read update"),
    ]);
}
