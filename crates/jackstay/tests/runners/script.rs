use crate::project::{Edit, PYTHON, Project};
use crate::user::installed;
use crate::user::shows;

const SCRIPT: &str = include_str!("projects/script.txt");
const CART: &str = "src/cart.js";

#[rustfmt::skip]
const EDITS: &[Edit] = &[
    (CART, "sum + price", "sum - price", "total"),
    (CART, "+ \"!\"", "+ \"?\"", "label"),
    (CART, "return null", "return 1", ""),
    (CART, "return 0", "return 1", ""),
    (CART, "export class", "// A cart.\nexport class", ""),
    (CART, "export class", "Array.prototype.reduce = null;\nexport class", "label tax total"),
    ("src/limit.js", "= 10", "= 1", "limit"),
    ("src/greet.js", "hello", "bye", "child"),
    ("src/rates.json", "2", "3", "tax"),
    ("src/unknown.csv", "", "a,b", "*"),
    ("test/tax.test.js", "2", "3", "tax"),
    ("package.json", "\"type\"", "\"private\": true, \"type\"", "*"),
    ("README.md", "shop", "store", ""),
];

fn files(script: &str, module: &str) -> String {
    let manifest = format!("{{\"type\": \"module\", \"scripts\": {{\"test\": \"{script}\"}}}}");
    format!("{}--- package.json\n{manifest}\n", SCRIPT.replace("node:test", module))
}

fn project(script: &str, module: &str) -> Project {
    let project = Project::new(&files(script, module));
    let packages = project.user.repo.join("node_modules");
    std::fs::create_dir(&packages).unwrap();
    for name in ["vitest", "jest"] {
        std::os::unix::fs::symlink(installed("node_modules").join(name), packages.join(name))
            .unwrap();
    }
    project
}

fn selects_by_every_kind_of_edit(mut project: Project) {
    assert_eq!(project.ran(""), "child label limit tax total");
    assert_eq!(project.ran(""), "");
    project.selects(EDITS);
    project.edit(CART, "sum + price", "sum - price");
    assert_eq!(project.ran(""), "total ! total");
    project.edit(CART, "sum - price", "sum + price");
    project.add(&format!("--- test/new.test.js\n{}", project.user.read("test/label.test.js")));
    project.variables.push(("SHOP_LIMIT", "1".to_owned()));
    assert_eq!(project.ran(""), "limit new total ! limit");
}

#[test]
fn node_selects_by_every_kind_of_edit() {
    selects_by_every_kind_of_edit(project("node --test", "node:test"));
}

#[test]
fn so_does_vitest() {
    selects_by_every_kind_of_edit(project("vitest", "vitest"));
}

#[test]
fn and_jest() {
    let script = "NODE_OPTIONS=--experimental-vm-modules jest";
    selects_by_every_kind_of_edit(project(script, "@jest/globals"));
}

#[test]
fn typescript_is_followed_through_its_compiler() {
    let project = project("vitest run", "vitest");
    project.add(
        "--- src/unit.ts\nexport interface Unit { name: string }\nexport enum Size { Small = 1 }\n\
         export function small(): number {\n  return Size.Small;\n}\n\
         export function other(unit: Unit) {\n  return unit.name;\n}\n\
         --- test/unit.test.ts\nimport { expect, test } from 'vitest';\nimport { small } from '../src/unit';\n\
         test('small', () => expect(small()).toBe(1));",
    );
    project.ran("");
    project.selects(&[
        ("src/unit.ts", "return Size.Small", "return 2", "unit"),
        ("src/unit.ts", "Small = 1", "Small = 2", "unit"),
        ("src/unit.ts", "unit.name;", "unit;", ""),
        ("src/unit.ts", "name: string", "name: number", ""),
    ]);
}

#[test]
fn a_variable_whose_name_is_built_may_be_any() {
    let mut project = project("node --test", "node:test");
    project.edit("src/limit.js", "env.SHOP_LIMIT", "env[\"shop_limit\".toUpperCase()]");
    project.ran("");
    project.variables.push(("SHOP_LIMIT", "1".to_owned()));
    assert_eq!(project.ran(""), "limit ! limit");
}

#[test]
fn several_runners_share_a_repository() {
    let web = files("node --test", "node:test").replace("--- ", "--- web/");
    let project = Project::new(&format!("{}{web}", PYTHON.replace("--- ", "--- api/")));
    shows(
        &project.run("test"),
        &["pytest in api: ran 14 tests", "node in web: ran 5 tests", "exit 0"],
    );
    project.edit("web/src/limit.js", "= 10", "= 11");
    assert_eq!(project.ran(""), "limit");
    project.edit("api/shop/cart.py", "min(names)", "max(names)");
    assert_eq!(project.ran("--runner node"), "");
    assert_eq!(project.ran(""), "thread ! thread");
    shows(
        &project.run("test -- -q"),
        &["could be for any of pytest in api, node in web", "exit 2"],
    );
    shows(&project.run("test --runner jest"), &["jest is not installed", "exit 2"]);
}

#[test]
fn a_name_that_looks_like_a_pattern_is_run() {
    let mut project = Project::new(
        "--- package.json\n{\"scripts\": {\"test\": \"node --test 2>&1; echo done\"}}\n\
         --- (shop)/[id].test.js\nrequire('node:test')('fails', () => { throw 1; });",
    );
    let moved = project.user.home.join("app [1]");
    std::fs::rename(&project.user.repo, &moved).unwrap();
    project.user.repo = moved;
    assert_eq!(project.ran(""), "[id] ! [id]");
}

#[test]
fn a_file_stays_in_its_shard_when_others_are_skipped() {
    let project = project("node --test", "node:test");
    assert_eq!(project.ran("-- --test-shard 1/2"), "child limit total");
    assert_eq!(project.ran("-- --test-shard=2/2"), "label tax");
    project.edit("src/rates.json", "2", "3");
    assert_eq!(project.ran("-- --test-shard=1/2"), "");
    assert_eq!(project.ran("-- --test-shard=2/2"), "tax ! tax");
}
