//! TypeScript and JavaScript: definitions, hashes and bad input.

use jackstay_chart::facts::Flags;
use jackstay_chart::{Binder, Chart, Def, Problem};

use crate::fixture::hashes;

const SAMPLE: &str = r#"
import { it, expect } from "vitest";
/** Adds. */
export function add(a: number): number;
export function add(a: number, b = 1, ...rest: number[]) { const twice = () => a; return twice(); }
export const { left } = pair(), table = { get: async () => <b a="1">{left} x</b>, size: 2 };
export default abstract class<T> extends Base<T> {
  #count = 0;
  constructor(public name: string) { super(); }
  get count() { return this.#count; }
  abstract run(): void;
}
enum Colour { Red }
type Point = { x: number; move(): Point };
describe("sums", () => {
  it.skip("of none", () => {});
  it.each([1])("of %d", (n) => { expect(add(n)).toBe(1); assert.ok(n); });
  it.effect(`of ${kind}`, () => run());
});
"#;

#[test]
fn definitions() {
    let chart = Chart::of_sources([("a.tsx", SAMPLE)]);
    let (file, mut binder) = (chart.file_at("a.tsx").unwrap(), Binder::new(&chart));
    let listed = Vec::from_iter(chart.facts(file).ids().skip(1).map(|(id, it)| {
        let flags = String::from_iter(
            it.flags
                .difference(Flags::ENTRY | Flags::PRIVATE)
                .iter_names()
                .map(|it| format!(" {}", it.0)),
        );
        let checks = if it.assertions > 0 { format!(" {}", it.assertions) } else { String::new() };
        format!("{} {}{flags}{checks}", it.kind().name(), binder.qualified_name(Def { file, id }))
    }));
    let expected = "function a.add PUBLIC OVERLOAD; function a.add PUBLIC OVERLOAD; function a.add.twice LOCAL; \
        constant a.left PUBLIC; constant a.table PUBLIC; method a.table.get PUBLIC; field a.table.size PUBLIC; \
        class a.default PUBLIC ABSTRACT; field a.default.#count; method a.default.constructor PUBLIC CONSTRUCTOR; \
        field a.default.name PUBLIC; method a.default.count PUBLIC PROPERTY; method a.default.run PUBLIC ABSTRACT; \
        type a.Colour; variant a.Colour.Red; type a.Point; field a.Point.x ABSTRACT; method a.Point.move ABSTRACT; \
        test a.sums; test a.sums.of none SKIPPED; test a.sums.of %d 2; test a.sums.of ${}";
    assert_eq!(listed, Vec::from_iter(expected.split("; ")));
    let facts = chart.facts(file);
    assert!(SAMPLE[facts.definitions[1].start as usize..].starts_with("/** Adds. */\nexport"));
    let parameters = facts.signature(&facts.definitions[2]).unwrap().parameters;
    assert_eq!(Vec::from_iter(parameters.iter().map(|it| it.is_optional)), [false, true, true]);
}

#[test]
fn hashes_are_blind_to_form() {
    for (one, other) in [
        (
            "function f(a) { return g(a, 'x') }",
            "\u{FEFF}/** Doc. */\r\nfunction f(b,) {\r\n return (g(b, \"x\",)); ; }",
        ),
        (
            "const f = a => { let b = a; return { b } }",
            "const f = (c) => { let d = c; return { b: d }; };",
        ),
        (
            "const a = `x\ny`, b = 0xFF, c = { 'k': 1.50 }",
            "const a = `x\r\ny`, b = 0xff, c = { k: 1.5 }",
        ),
        (
            "import a from 'a'; import { c, b } from 'b'",
            "import { b, c } from 'b'; import a from 'a'",
        ),
        ("const a = b && (c && d), e = new F", "const a = b && c && d, e = new F()"),
        ("type A<T> = | (T) | { a: 1, b: 2 }", "type A<U> = U | { a: 1; b: 2; }"),
        ("const a = <p>one two <b/></p>", "const a = (<p>\n  one\n  two{' '}\n  <b></b>\n</p>)"),
        ("function f() { const g = () => 1; g() }", "function f() { const h = () => 1; h() }"),
        (
            "describe('a', () => { let x; it('b', () => x) })",
            "describe('a', () => { let y; it('b', () => y) })",
        ),
    ] {
        let [ours, theirs] = [one, other].map(|text| hashes("a.tsx", text));
        assert_eq!((ours[0], ours.get(1)), (theirs[0], theirs.get(1)), "{one}");
    }
    let [plain, documented] = ["", "/** @param {A} a @returns {B} */"]
        .map(|doc| hashes("a.js", &format!("{doc} function f(a) {{ return {{ a }} }}")));
    assert_eq!(plain, documented);
}

#[test]
fn hashes_see_behaviour() {
    for (one, other) in [
        ("g(a, b)", "g(b, a)"),
        ("a + b", "a - b"),
        ("a++", "++a"),
        ("a ?? b", "a || b"),
        ("a += 1", "a -= 1"),
        ("(a + b) * a", "a + b * a"),
        ("g(1)", "g('1')"),
        ("a?.b.c", "(a?.b).c"),
        ("a.b", "a?.b"),
        ("g(a)", "g(...a)"),
        ("/a/g", "/a/i"),
        ("for (a;;);", "for (;a;);"),
        ("if (a) { g(); h() }", "if (a) { g() } h()"),
        ("let c = 1; g(c)", "let g = 1; g(g)"),
        ("return { a }", "return { b }"),
        ("return { k: 1 }", "return { k: 2 }"),
        ("return { m() { g() } }", "return { m() { h() } }"),
        ("const { c } = a", "const { d } = a"),
        ("const [, c] = a", "const [c] = a"),
        ("[, a] = b", "[a] = b"),
        ("({ a } = g)", "({ b } = g)"),
        ("let c", "var c"),
        ("g(() => a)", "g(async () => a)"),
        ("return <p>a b</p>", "return <p>ab</p>"),
        ("return <p a='1' />", "return <p b='1' />"),
        ("return\na", "return a"),
        ("a.#c", "a['#c']"),
        ("function g() {} function h() { a } g()", "function h() {} function g() { a } g()"),
        ("class C { m() {} }", "class C { n() {} }"),
        ("try { g() } catch { h() }", "try { g() } finally { h() }"),
        ("it('a', () => g())", "it('a', () => h())"),
        ("exports.a = () => 1", "exports.b = () => 1"),
    ] {
        for path in ["a.tsx", "a.js"] {
            let [one, other] = [one, other]
                .map(|body| (hashes(path, &format!("function f(a, b) {{ {body} }}"))[1], body));
            assert_ne!(one.0[0], other.0[0], "{} in {path}", one.1);
            assert_eq!(one.0[1], other.0[1], "{} in {path}", one.1);
        }
    }
    for (one, other) in [
        ("const a = { k: 1 }", "const a = { k: 2 }"),
        ("enum E { A, B }", "enum E { B, A }"),
        ("class C { a = g(); b = h() }", "class C { b = h(); a = g() }"),
    ] {
        assert_ne!(hashes("a.ts", one)[1][0], hashes("a.ts", other)[1][0], "{one}");
    }
    for (one, other) in [
        ("const a = g(); const b = h()", "const b = h(); const a = g()"),
        ("import 'a'; import 'b'", "import 'b'; import 'a'"),
        ("import { a } from 'a'", "import { b as a } from 'a'"),
        ("A.prototype.m = g", "B.prototype.m = g"),
    ] {
        assert_ne!(hashes("a.js", one)[0][0], hashes("a.js", other)[0][0], "{one}");
    }
}

#[test]
fn signatures_and_shapes() {
    let of = |text: &str| hashes("a.ts", text)[1];
    let plain = of("function f(a: { k: 1 }) {}");
    for header in [
        "f(a: { k: 2 })",
        "f(a?: { k: 1 })",
        "f(a: { k: 1 }, b)",
        "f(a: { k: 1 }): void",
        "* f(a: { k: 1 })",
    ] {
        assert_ne!(plain[1], of(&format!("function {header} {{}}"))[1], "{header}");
    }
    assert_ne!(plain[1], of("export function f(a: { k: 1 }) {}")[1]);
    let [one, renamed] = [of("function f() { f() }"), of("function g() { g() }")];
    assert!(one[0] != renamed[0] && one[1..] == renamed[1..]);
    let [one, other] = [of("class C { m() { g() } }"), of("class C { m() { h() } }")];
    assert!(one[0] == other[0] && one[2] != other[2]);
}

#[test]
fn mangled_source_never_panics() {
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(7), 0);
    let old = "/** @typedef {import('./a').B<[é, (C|D)[]]>} A */ var a = module.exports = function B() { this.c = \
        /** @type {A} */ (require('./a').d) }; a.prototype.e = exports.f = { ...a, g() { return this.g().h } }";
    for round in 0..3_000 {
        let (path, text) = [("a.tsx", SAMPLE), ("a.js", old)][round % 2];
        let mut words = Vec::from_iter(text.split_inclusive(|it: char| !it.is_alphanumeric()));
        for _ in 0..random.usize(1..3) {
            let (one, other) = (random.usize(..words.len()), random.usize(..words.len()));
            words[one] = if random.bool() { words[other] } else { "" };
        }
        let chart = Chart::of_sources([(path, words.concat().as_str())]);
        let (file, mut binder) = (chart.file_at(path).unwrap(), Binder::new(&chart));
        parsed += usize::from(chart.problem(file).is_none());
        chart.facts(file).references.iter().for_each(|it| drop(binder.bind(file, it)));
    }
    assert!(parsed > 300, "only {parsed} were whole enough to bind");
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("<a>\n", "</a>\n"),
        ("a =>\n", ""),
        ("if (a)\n", ""),
        ("a.b\n.", ""),
        ("a ? b :\n", ""),
    ] {
        let text =
            format!("{}a{}", open.repeat(5_000), close.repeat(5_000)).replace("((((", "((((\n");
        let chart = Chart::of_sources([("a.tsx", text.as_str())]);
        assert_eq!(
            chart.problem(chart.file_at("a.tsx").unwrap()),
            Some(&Problem::TooDeep),
            "{open}"
        );
    }
}

#[test]
fn a_function_that_reads_its_arguments_takes_anything() {
    let text = "function f() { return () => () => arguments }\nfunction g() { h(function () { arguments }) }\n\
        if (old) { exports.h = () => {} }";
    let chart = Chart::of_sources([("a.js", text)]);
    let facts = chart.facts(chart.file_at("a.js").unwrap());
    let traits = facts.definitions[1..]
        .iter()
        .map(|it| (facts.signature(it).unwrap().is_opaque, it.flags.contains(Flags::CONDITIONAL)));
    assert_eq!(Vec::from_iter(traits), [(true, false), (false, false), (false, true)]);
}
