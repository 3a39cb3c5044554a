//! Weak tests, clones, interfaces, stored types and interference.

use jackstay_chart::Chart;
use jackstay_review::{Encoding, Evidence, Finding, Review, interference};

use crate::fixture::{edited, files, places, with_review};

#[track_caller]
fn check(ask: impl Fn(&mut Review) -> Vec<Finding>, project: &str, cases: &[(&str, &str, &str)]) {
    for (from, to, expected) in cases {
        let found = with_review(project, &edited(project, &[(from, to)]), &ask);
        assert_eq!(places(&found), *expected, "after `{from}` to `{to}`: {found:#?}");
    }
}

#[test]
fn weak_tests() {
    let python =
        "--- test_a.py\ndef same(a):\n    assert a\ndef test_it():\n    assert 1\n    assert 2\n";
    check(
        |it| it.weak_tests(),
        python,
        &[
            ("    assert 2\n", "", "test_a.py:3"),
            ("    assert 2\n", "    same(2)\n", ""),
            ("def test_it", "@pytest.mark.skip\ndef test_it", "test_a.py:4"),
            ("assert 2\n", "assert 2\ndef test_new():\n    print(1)\n", "test_a.py:6"),
            ("assert 2\n", "assert 2\ndef test_new():\n    same(1)\n", ""),
        ],
    );
    let script =
        "--- a.test.ts\ndescribe('a', () => {\n  it('b', () => { expect(1).toBe(1); });\n});";
    check(
        |it| it.weak_tests(),
        script,
        &[
            ("describe(", "describe.skip(", "a.test.ts:1"),
            ("expect(1).toBe(1);", "run();", "a.test.ts:2"),
            ("toBe(1)", "toBe(2)", ""),
        ],
    );
    let rust = "--- a.rs\n#[test]\nfn it() { assert!(true); }";
    check(
        |it| it.weak_tests(),
        rust,
        &[("#[test]", "#[test] #[ignore]", "a.rs:2"), ("assert!(true);", "", "a.rs:2")],
    );
}

#[test]
fn clones() {
    let original = "def mean(values):\n    kept = [it for it in values if it is not None]\n    \
        total = sum(kept)\n    return total / len(kept)\n";
    let copy = original.replace("mean", "average").replace("kept", "rest");
    let project = format!("--- a.py\n{original}--- b.py\nSPARE = 1\n");
    check(
        |it| it.clones(),
        &project,
        &[("SPARE = 1", &copy, "b.py:1"), ("SPARE = 1", &copy.replace('/', "*"), "")],
    );
    assert_eq!(with_review(&project, &format!("--- b.py\n{original}"), |it| it.clones()), []);
}

#[test]
fn an_interface_move_fails_where_others_may_depend_on_it() {
    let application = "--- a.py\ndef rate(country): pass\ndef _own(a): pass";
    let library = format!("{application}\n--- pyproject.toml\n[build-system]");
    let moves = |it: &mut Review| it.interface_moves(&|_| false);
    check(
        moves,
        &library,
        &[("(country)", "()", "a.py:1"), ("(country)", "(country, year=0)", ""), ("(a)", "()", "")],
    );
    check(moves, application, &[("(country)", "()", "")]);
    let cases = [
        ("(country)", "(country, year=0)", "a.py:1"),
        ("def _own", "def own", "a.py:2"),
        ("pass", "return", ""),
    ];
    check(|it| it.api_changes(), application, &cases);
}

#[test]
fn a_package_answers_only_for_what_its_entry_points_give_out() {
    let package = r#"--- package.json
{"exports": {".": "./index.ts", "./package.json": "./package.json"}}
--- index.ts
export { named as renamed, make } from './util';
export * from './all';
export * as tools from './tools';
import { called, held } from './util';
export function run() { called(); }
export const table = { held };
--- all.ts
export function starred(a1) {}
--- tools.ts
export function spaced(a2) {}
--- util.ts
export function named(a3) {}
export function called(a4?) {}
export function held(a5) {}
export function make() { return new Made(); }
export class Made { go(a6) {} }
export class Inner { go(a7) {} }"#;
    let cases = [
        ("(a1)", "(a1, b)", "all.ts:1"),
        ("(a2)", "(a2, b)", "tools.ts:1"),
        ("(a3)", "(a3, b)", "util.ts:1"),
        ("(a4?)", "()", ""),
        ("(a5)", "(a5, b)", "util.ts:3"),
        ("(a6)", "(a6, b)", "util.ts:5"),
        ("(a7)", "(a7, b)", ""),
    ];
    check(|it| it.interface_moves(&|_| false), package, &cases);
    check(|it| it.api_changes(), package, &cases);
    let open = package.replace(r#""./package.json": "./package.json""#, r#""./*": "./*.ts""#);
    check(|it| it.interface_moves(&|_| false), &open, &[("(a7)", "(a7, b)", "util.ts:6")]);
}

fn stored(encoding: Encoding) -> impl Fn(&mut Review) -> Vec<Finding> {
    move |review| {
        let root = review.old.resolve("Save", "").unwrap()[0];
        review.persisted(root, encoding, &Evidence::at_def(review.old.chart, root, "declared"))
    }
}

#[test]
fn stored_types() {
    let rust = "--- a.rs\nstruct Save {\n level: u16,\n mode: Mode,\n}\nenum Mode { Easy, Hard }";
    check(
        stored(Encoding::ByName),
        rust,
        &[
            (" mode: Mode,", " mode: Mode, lives: u8,", "a.rs:3"),
            (" mode: Mode,", " mode: Mode, lives: Option<u8>,", ""),
            (" mode: Mode,", " mode: Mode, #[serde(default)] lives: u8,", ""),
            ("level", "stage", "a.rs:1 a.rs:2"),
            ("level", "#[serde(alias = \"level\")] stage", ""),
            ("u16", "String", "a.rs:2"),
            ("u16", "u32", ""),
            ("mode: Mode", "mode: std::sync::Arc<Mode>", ""),
            ("u16,\n mode: Mode,\n}", "Id,\n mode: Mode,\n}\ntype Id = u16;", ""),
            ("u16,\n mode: Mode,\n}", "Id,\n mode: Mode,\n}\ntype Id = bool;", "a.rs:2"),
            ("Easy, ", "", "a.rs:5"),
            ("Easy, Hard", "Hard, Easy, Mad", ""),
            ("Mode", "Setting", ""),
            ("struct", "#[serde(rename_all = \"UPPERCASE\")] struct", "a.rs:1"),
        ],
    );
    check(
        stored(Encoding::ByPlace),
        rust,
        &[
            (" mode: Mode,", " mode: Mode, lives: Option<u8>,", "a.rs:3"),
            ("level", "stage", ""),
            ("u16", "u32", "a.rs:2"),
            ("Easy, Hard", "Hard, Easy", "a.rs:5"),
            ("Easy, Hard", "Easy, Hard, Mad", ""),
        ],
    );
    let python = "--- a.py\n@dataclass\nclass Save:\n    level: int\n";
    check(
        stored(Encoding::ByName),
        python,
        &[
            ("int\n", "int\n    lives: int\n", "a.py:4"),
            ("int\n", "int\n    lives: int = 3\n", ""),
            ("int\n", "int | None\n", ""),
        ],
    );
    let script = "--- a.ts\ninterface Save { mode: Mode; }\ntype Mode = 'easy' | 'hard';";
    check(
        stored(Encoding::ByName),
        script,
        &[
            ("Mode; }", "Mode; lives: number }", "a.ts:1"),
            ("Mode; }", "Mode; lives?: number }", ""),
            (" | 'hard'", "", "a.ts:2"),
            (" | 'hard'", " | 'hard' | 'mad'", ""),
        ],
    );
}

#[test]
fn interference_is_found_from_either_side() {
    let base = "--- a.py\ndef rate(country): return 1\n--- b.py\nfrom a import rate\ndef old(): return rate(1)\n";
    let (call, signature) =
        (("def old", "def new(): return rate(2)\ndef old"), ("(country)", "(country, year)"));
    let cases = [
        (signature, call, 1),
        (("def rate(country): return 1", ""), call, 1),
        (("def rate", "def duty"), call, 1),
        (("return 1", "return 2"), ("return 1", "return 3"), 1),
        (("(country)", "(country, year=0)"), call, 0),
        (("return 1", "return 2"), call, 0),
        (signature, ("return rate(1)", "return rate(1) + 1"), 0),
        (signature, signature, 0),
    ];
    for (one, other, count) in cases {
        let texts = [base.to_owned(), edited(base, &[one]), edited(base, &[other])];
        let [base, a, b] = texts.each_ref().map(|it| Chart::of_sources(files(it)));
        for (ours, theirs) in [(&a, &b), (&b, &a)] {
            let [mut ours, mut theirs] =
                [ours, theirs].map(|it| Review::new(&base, it, &|_, _| None));
            assert_eq!(
                interference(&mut ours, &mut theirs, "there").len(),
                count,
                "{one:?} and {other:?}"
            );
        }
    }
}
