//! Breakage, and its look-alikes, in code that is written in less usual ways.

use crate::breakage::check;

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
