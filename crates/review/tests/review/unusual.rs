//! Breakage, and its look-alikes, in code that is written in less usual ways.

use jackstay_review::Review;

use crate::breakage::check;
use crate::fixture::with_review;

#[test]
fn a_result_that_is_waited_for_without_await_is_silent() {
    let python = |call: &str| format!("--- a.py\ndef f(): return 1\nasync def g():\n    {call}");
    let edit = [("def f", "async def f")];
    check(&python("print(f() + 1)"), &edit, "a.py:3");
    for call in ["asyncio.run(f())", "d = f(); await d", "all = [f()]\n    await gather(*all)"] {
        check(&python(call), &edit, "");
    }
    let script = |call: &str| {
        format!("--- a.ts\nfunction f() {{ return 1 }}\nasync function g() {{\n{call}\n}}")
    };
    let edit = [("function f", "async function f")];
    check(&script("console.log(f() + 1)"), &edit, "a.ts:3");
    for call in ["void f()", "f().catch(log)", "const p = f()\nreturn await p"] {
        check(&script(call), &edit, "");
    }
}

#[test]
fn a_future_may_go_by_any_name() {
    let project = "--- src/lib.rs\nasync fn f() -> u8 { 1 }\nasync fn g() { f().await; }";
    check(project, &[("async fn f", "fn f")], "src/lib.rs:2");
    check(project, &[("async fn f() -> u8", "fn f() -> Later")], "");
}

#[test]
fn a_commonjs_export_is_missed_unless_code_may_make_it() {
    let project =
        "--- a.js\nfunction f() {}\nmodule.exports = { f }\n--- b.js\nconst { f } = require('./a')";
    check(project, &[("= { f }\n", "= {}\n")], "b.js:1");
    check(project, &[("= { f }\n", "= gather(f)\n")], "");
    let project = "--- a.js\nexports.f = function () {}\n--- b.js\nconst a = require('./a')\na.f()";
    check(project, &[("exports.f", "exports.g")], "b.js:2");
    check(project, &[("exports.f", "exports[name]")], "");
}

#[test]
fn a_file_is_missed_when_either_end_has_left() {
    let script = "--- a.ts\nexport function f() {}\n--- b.ts\nimport { f } from './a'\nexport const g = () => f()";
    check(script, &[("--- a.ts", "--- u/a.ts")], "b.ts:1 b.ts:2");
    check(script, &[("--- b.ts", "--- u/b.ts")], "u/b.ts:1");
    check(script, &[("--- a.ts", "--- a/index.ts")], "");
    let rust = "--- src/a.rs\npub fn f() {}\n--- src/main.rs\nmod a;\nfn main() { a::f() }";
    check(rust, &[("src/a.rs", "src/b.rs")], "src/main.rs:1");
    check(rust, &[("src/a.rs", "src/a/mod.rs")], "");
}

#[test]
fn a_method_that_is_one_no_longer() {
    let rust = "--- src/lib.rs\nstruct S;\nimpl S { fn m(&self) {} }\nfn g(s: S) { s.m() }";
    check(rust, &[("&self", "")], "src/lib.rs:3");
    let python = "--- a.py\nclass A:\n def m(self): return 1\ndef g(a: A): a.m()";
    check(python, &[(" def m", " @property\n def m")], "a.py:4");
    check(python, &[(" def m(self): return 1", " @property\n def m(self): return self.inner")], "");
}

#[test]
fn what_only_looks_like_a_fault_is_silent() {
    let merged = "--- a.ts\ninterface I { m(): void }\ninterface C { n: number }\nclass C implements I { m() {} }";
    check(merged, &[("{ m(): void", "{ n: number; m(): void")], "");
    let test = "--- test_a.py\ndef f(a): pass\ndef test_it():\n with raises(Exception):\n  f(1)";
    check(test, &[("f(a)", "f(a, b)")], "");
    check(test, &[("def test_it", "def test_new(): fails(lambda: f())\ndef test_it")], "");
    let made = "--- a.py\ndef g(base):\n class A(base): pass\n return A()";
    check(made, &[("A()", "A(1)")], "");
    let rust = "--- src/lib.rs\nstruct S { a: u8 }\nfn g() { visit!(S { a }); }";
    check(rust, &[("a: u8", "a: u8, b: u8")], "");
}

#[test]
fn a_receiver_may_have_a_default() {
    let project =
        "--- a.py\nclass A:\n    def f(self=None): pass\nclass B(A):\n    def f(self): pass";
    check(project, &[("def f(self):", "def f(self, a=1):")], "");
}

#[test]
fn python_calls_special_methods_by_itself() {
    let project = "--- a.py\nclass Lines:\n def __len__(self): return 0\n def __getitem__(self, at): pass\n \
        def __exit__(self, *error): pass\n def __call__(self): pass";
    check(project, &[("__len__(self", "__len__(self, unit")], "a.py:2");
    check(project, &[("self, at", "self")], "a.py:3");
    check(project, &[("*error", "error")], "a.py:4");
    check(project, &[("def __len__", "async def __len__")], "a.py:2");
    check(project, &[("__len__(self", "__len__(self, unit=1"), ("self, at", "self, key")], "");
    check(project, &[("def __getitem__", "async def __getitem__")], "");
    check(project, &[("def __call__(self", "async def __call__(self, more")], "");
}

#[test]
fn a_declaration_does_not_stand_in_for_javascript() {
    let project = "--- package.json\n{\"main\": \"index.js\", \"types\": \"types/index.d.ts\"}\n\
        --- index.js\nfunction make() {}\nmodule.exports.make = make\n\
        --- types/index.d.ts\nexport function make(): void\n\
        --- test/a.js\nconst { make } = require('..')\nmake()";
    check(project, &[("--- index.js", "--- main.js")], "test/a.js:1 test/a.js:2");
    check(project, &[("exports.make", "exports.build")], "test/a.js:1 test/a.js:2");
    check(project, &[("module.exports.make = make", "")], "test/a.js:1 test/a.js:2");
    check(project, &[("index.js", "main.js")], "");
    let typed =
        project.to_owned() + "\nconst types = require('../types')\nconst fs = require('node:fs')";
    check(
        &typed,
        &[("function make() {}", "function make() { 1 }"), ("\nmake()", "\nmake(); 1")],
        "",
    );
    check(project, &[("module.exports.make = make", "module.exports = require('made')")], "");
}

#[test]
fn a_commonjs_export_may_get_another_name() {
    let project = "--- a.js\nfunction one() {}\nexports.one = one\n--- b.js\nrequire('./a').one()";
    check(project, &[("exports.one", "exports.first")], "b.js:1");
    check(project, &[("exports.one = one", "module.exports = { one }")], "");
    check(project, &[("exports.one = one", "Object.assign(exports, made(one))")], "");
    let local = "--- a.js\nfunction aid() {}\nexport function one() { aid() }";
    check(local, &[("function aid() {}", "import { aid } from 'aid'")], "");
}

#[test]
fn a_file_may_lose_its_last_export() {
    let project = "--- a.ts\n/** One. */\nexport function one() {}\n--- b.ts\nimport { one } from './a'\none()";
    check(project, &[("export ", "")], "b.ts:1 b.ts:2");
    check(project, &[("export function one() {}", "module.exports = made()")], "");
    let project = project.replace("/** One. */", "import { old } from 'old'");
    let passed_on = ("export function one() {}", "export { one }");
    check(&project, &[passed_on, ("{ old } from 'old'", "{ one } from 'new'")], "");
}

#[test]
fn a_literal_may_have_methods_with_rest_parameters() {
    let project = "--- a.ts\ninterface Clock { start(...all: number[]): void; name: string }\n\
        const clock: Clock = { start(...all) {}, name: '' }";
    let more = ("string }", "string; stop(): void }");
    check(project, &[more], "a.ts:2");
    check(project, &[more, ("name: ''", "name: '', stop() {}")], "");
    check(&project.replace("name: ''", "name: '', ...base"), &[more], "");
}

#[test]
fn a_call_lacks_the_parameter_that_is_new() {
    let project = "--- a.py\ndef show(text, out): pass\nshow('a', 1)";
    with_review(project, &project.replace("text, out", "text, bold, out"), |review| {
        let found = review.breakages(&Default::default()).found;
        let expected = "this call of `show(text, bold, out)` does not pass `bold`";
        assert_eq!(found[0].finding.message, expected);
    });
}

#[test]
fn finished_work_imports_only_what_there_is() {
    let project = "--- shop/__init__.py\n--- shop/tax.py\ndef rate(): pass\n--- till.py\n";
    let project = project.replace(".py\n---", ".py\n\n---");
    for (line, count) in [
        ("from shop.tax import rate, duty", 1),
        ("from shop.tax import duty as due", 1),
        ("from shop import _version", 0),
        ("from shop.made_pb2 import Order", 0),
    ] {
        with_review(&project, &format!("{project}{line}\n"), |review| {
            assert!(review.breakages(&Default::default()).found.is_empty(), "{line}");
            let mut finished =
                Review::new(review.old.chart, review.new.chart, &|_, _| None).of_finished_work();
            assert_eq!(finished.breakages(&Default::default()).found.len(), count, "{line}");
        });
    }
}

#[test]
fn a_definition_may_give_way_to_what_is_required() {
    let project = "--- a.js\nfunction fail() {}\nfunction one() { fail() }";
    for line in ["var fail = require('aid')", "const { default: fail } = require('aid')"] {
        check(project, &[("function fail() {}", line)], "");
    }
    check(project, &[("function fail() {}", "var other = require('aid')")], "a.js:2");
}

#[test]
fn a_method_may_become_static() {
    let project =
        "--- a.py\nclass A:\n def same(self, one, two): pass\n def go(self): self.same(1, 2)";
    check(
        project,
        &[("def same(self, one, two): pass", "@staticmethod\n def same(one, two): return")],
        "",
    );
}

#[test]
fn javascript_passes_over_an_argument_that_never_counted() {
    let project = "--- a.js\nfunction log(text, level, tag) { say(text, level) }\nlog('a', 1, 2)";
    check(project, &[(", tag", "")], "");
    check(project, &[(", level, tag", ""), (", level)", ")")], "a.js:2");
    let later = ("function log(text, level, tag) { say(text, level) }", "let log = () => {}");
    check(project, &[later], "");
}

#[test]
fn a_function_may_give_way_to_a_method_of_its_name() {
    let project = "--- a.js\nfunction write(it) {}\nfunction draw() { write(1) }\nrequire('b')";
    check(project, &[("function write(it) {}", ""), ("write(1)", "process.stdout.write(1)")], "");
}

#[test]
fn a_new_fixture_may_be_broken_on_purpose() {
    let project = "--- a.js\nrun()";
    check(project, &[("run()", "run()\n--- test/fixtures/b.js\nimport")], "");
    check(project, &[("run()", "run()\n--- test/b.js\nimport")], "test/b.js:1");
}
