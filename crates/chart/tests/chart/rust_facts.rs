//! Rust: definitions, hashes and bad input.

use jackstay_chart::facts::Flags;
use jackstay_chart::{Binder, Chart, Def, Problem};

use crate::fixture::hashes;

const SAMPLE: &str = r#"
/// A shape.
pub enum Shape { Dot, Line { length: u8 }, Pair(u8) }
pub trait Area { const SIDES: u8; fn area(&self) -> u8 { 0 } }
impl<T: Clone> Area for &mut Vec<T> { const SIDES: u8 = 1; }
cfg_rt! { static COUNT: u8 = 0; }
macro_rules! twice { ($e:expr) => { $crate::main($e, "{x}") }; }
fn main() { fn inner((a, _): (u8, u8)) { for b in [a].iter().map(|c| c.0.1) { twice!(b); } } }
#[tokio::test] #[ignore] async fn waits() { assert!(true); assert_eq!(1, 1, "{COUNT:é$}"); }
proptest! { #[test] fn holds(a in 0..9) { prop_assert!(matches!(a, 1 | 2)); select! { b = a => {} } } }
"#;

#[test]
fn definitions() {
    let chart = Chart::of_sources([("lib.rs", SAMPLE)]);
    let (file, mut binder) = (chart.file_at("lib.rs").unwrap(), Binder::new(&chart));
    let found = Vec::from_iter(chart.facts(file).ids().skip(1).map(|(id, it)| {
        let flags = String::from_iter(
            (it.flags - jackstay_chart::facts::Flags::PRIVATE)
                .iter_names()
                .map(|(name, _)| format!(" {name}")),
        );
        format!("{} {}{flags}", it.kind().name(), binder.qualified_name(Def { file, id }))
    }));
    let expected = [
        "type crate::Shape PUBLIC",
        "variant crate::Shape::Dot PUBLIC",
        "variant crate::Shape::Line PUBLIC",
        "field crate::Shape::Line::length PUBLIC",
        "variant crate::Shape::Pair PUBLIC",
        "field crate::Shape::Pair::0 PUBLIC",
        "trait crate::Area PUBLIC",
        "constant crate::Area::SIDES PUBLIC ABSTRACT",
        "method crate::Area::area PUBLIC",
        "impl crate::Vec(impl Area for &mut)",
        "constant crate::Vec(Area for &mut)::SIDES ENTRY",
        "variable crate::COUNT CONDITIONAL",
        "macro crate::twice",
        "function crate::main ENTRY",
        "function crate::main::inner LOCAL",
        "test crate::waits SKIPPED",
        "test crate::holds",
    ];
    assert_eq!(found, expected);
    let all = chart.facts(file).definitions;
    assert_eq!(
        &SAMPLE[all[1].start as usize..all[1].body_at as usize],
        "/// A shape.\npub enum Shape "
    );
    assert_eq!(all.iter().find(|it| it.flags.contains(Flags::SKIPPED)).unwrap().assertions, 2);
}

fn all_hashes(text: &str) -> Vec<[u64; 3]> {
    let is_statement = text.starts_with("> ");
    let text = if is_statement {
        format!("fn f(a: u8, b: u8) {{ {} }}", &text[2..])
    } else {
        text.to_owned()
    };
    hashes("lib.rs", &text)
}

#[test]
fn hashes_are_blind_to_form() {
    for (one, other) in [
        ("/// One.\nfn f() { g(1, 2) }", "\u{FEFF}fn f()\r\n{ // Two.\r\n g((1), 2,) }"),
        ("fn f<'a, T>(a: &'a T) -> P { P { a } }", "fn f<'b, U>(b: &'b U) -> P { P { a: b } }"),
        ("use a::{b, c}; mod x; mod y;", "mod y; use a::c; use a::{b}; mod x;"),
        ("#[derive(A)] #[derive(B)] struct S;", "#[derive(A, B,)] struct S;"),
        (
            "macro_rules! m { () => { f(a, S { b }) } }",
            "macro_rules! m { () => { f(a, S { b, },) } }",
        ),
        ("extern fn f() {}", "extern \"C\" fn f() {}"),
        ("> \"one\ntwo\"", "> \"one\r\ntwo\""),
        (r##"> r#"a"\"#"##, r#"> "a\"\\""#),
        ("> |x| x + 1", "> |y| { y + 1 }"),
        ("> match a { | 1 => return, _ => b }", "> match a { 1 => { return; } _ => { b } }"),
        ("> let x = 1; println!(\"{x:?}\")", "> let y = 1; println![\"{y:?}\",]"),
        ("> 'x: loop { break 'x }", "> 'y: loop { break 'y; }"),
    ] {
        assert_eq!(all_hashes(one), all_hashes(other), "{one} and {other}");
    }
}

#[test]
fn hashes_see_behaviour() {
    let bodies = |text| Vec::from_iter(all_hashes(text).into_iter().map(|it| it[0]));
    for (one, other) in [
        ("> a - b", "> b - a"),
        ("> a < b", "> a <= b"),
        ("> (a + b) * 2", "> a + b * 2"),
        ("> g(a)", "> g(a);"),
        ("> (a)", "> (a,)"),
        ("> [a, 2]", "> [a; 2]"),
        ("> vec![a, 2]", "> vec![a; 2]"),
        ("> a..", "> ..a"),
        ("> (a.g)()", "> a.g()"),
        ("> a.0.1", "> a.1.0"),
        ("> || a", "> move || a"),
        ("> let c = 1; a", "> let a = 1; a"),
        ("> let c = 1; format!(\"{a}\")", "> let a = 1; format!(\"{a}\")"),
        ("> let c = 1; odd!(a => \"x\")", "> let a = 1; odd!(a => \"x\")"),
        ("> let c = 1; stringify!(c)", "> let d = 1; stringify!(d)"),
        ("> let c = 1; assert_eq!(c, \"{c}\")", "> let d = 1; assert_eq!(d, \"{d}\")"),
        ("> let P { c } = a; c", "> let P { d } = a; d"),
        ("> let (A(c, d) | B(c, d)) = a; c", "> let (A(c, d) | B(d, c)) = a; c"),
        ("> P { a, ..b }", "> P { a, b }"),
        ("> select! { biased; c = a => {} }", "> select! { c = a => {} }"),
        ("> r\"\\n\"", "> \"\\n\""),
        ("struct S { a: u8, b: u8 }", "struct S { b: u8, a: u8 }"),
        ("enum E { A = 1 }", "enum E { A = 2 }"),
        ("static A: u8 = 1;", "static mut A: u8 = 1;"),
        ("use a::b;", "use c::b;"),
        ("use a::b;", "pub use a::b;"),
        ("mod x;", "#[path = \"y.rs\"] mod x;"),
        ("#[cfg(a)] fn f() {}", "#[cfg(b)] fn f() {}"),
        ("cfg_a! { fn f() {} } cfg_b! {}", "cfg_a! {} cfg_b! { fn f() {} }"),
        ("macro_rules! m { ($a:tt) => { $a + 1 } }", "macro_rules! m { ($a:tt) => { $a - 1 } }"),
        ("macro_rules! m { () => { (a) + b } }", "macro_rules! m { () => { (a + b) } }"),
    ] {
        assert_ne!(bodies(one), bodies(other), "{one} and {other}");
    }
}

#[test]
fn a_function_changes_when_the_items_in_it_swap_names() {
    let one = all_hashes("> fn c() { 1 } fn d() { 2 } c()");
    assert_ne!(one[1], all_hashes("> fn d() { 1 } fn c() { 2 } c()")[1]);
}

#[test]
fn the_signature_and_the_shape_stand_apart_from_the_body() {
    let same = |other| {
        let (ours, theirs) = (all_hashes("fn f(a: u8) { f(a) }")[1], all_hashes(other)[1]);
        [0, 1, 2].map(|at| ours[at] == theirs[at])
    };
    assert_eq!(same("fn g(a: u8) { g(a) }"), [false, true, true]);
    assert_eq!(same("fn f(a: u8) { f(1) }"), [false, true, false]);
    assert_eq!(same("fn f(a: u16) { f(a) }"), [false; 3]);
    assert_eq!(same("pub async fn f(a: u8) { f(a) }"), [false; 3]);
}

fn bind_all(text: &str) -> Option<Problem> {
    let chart = Chart::of_sources([("lib.rs", text)]);
    let (file, mut binder) = (chart.file_at("lib.rs").unwrap(), Binder::new(&chart));
    chart.facts(file).references.iter().rev().for_each(|it| _ = binder.bind(file, it));
    chart.problem(file).cloned()
}

#[test]
fn deep_nesting_is_refused() {
    for level in ["(", "!", "&", "|a, b| ", "a = ", "m!(", "if a {} else ", "a.b().", "A::<B, "] {
        let problem = bind_all(&format!("fn f() {{ {} a }}", level.repeat(300_000)));
        assert_eq!(problem, Some(Problem::TooDeep), "{level}");
    }
    for level in ["!", "|a, b| ", "a = ", "if a {} else ", "a.b()."] {
        let problem = bind_all(
            &format!("fn f() {{ {} {{ a }} }}", level.repeat(9_000)).replace(". {", ".c; {"),
        );
        assert_eq!(problem, Some(Problem::TooDeep), "{level}");
    }
    assert_eq!(
        bind_all(&format!("fn f() {{ {}{} }}", "m!(a, ".repeat(300), ")".repeat(300))),
        None
    );
}

#[test]
fn cycles_and_long_chains_end() {
    let doubling = "let a = (a, a).clone();".repeat(3_000);
    for text in [
        "type A = B; type B = A; fn f(a: A) { a.g() }",
        "use a as b; use b as a; trait T: T {} fn f(t: &dyn T) { t.g(); a() }",
        "struct A<T>(T); impl<T> std::ops::Deref for A<T> { type Target = A<A<T>>; } fn f() { A(1).g() }",
        "trait T { fn g(&self); } impl<X> T for X where Box<X>: T, X: T {} fn f() { 1.g() }",
        &format!("fn f(a: u8) {{ {doubling} a.g() }}"),
    ] {
        assert_eq!(bind_all(text), None);
    }
}

#[test]
fn mangled_source_never_panics() {
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(7), 0);
    let pieces = Vec::from_iter(SAMPLE.split_inclusive(|it: char| !it.is_alphanumeric()));
    for _ in 0..2_000 {
        let mut mangled = pieces.clone();
        for _ in 0..random.usize(1..4) {
            let other = if random.bool() { "" } else { pieces[random.usize(..pieces.len())] };
            mangled[random.usize(..pieces.len())] = other;
        }
        parsed += usize::from(bind_all(&mangled.concat()).is_none());
    }
    assert!(parsed > 100, "only {parsed} reached the binder");
}
