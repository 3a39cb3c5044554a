//! What is broken, and as much what is not.

use std::collections::BTreeSet;

use jackstay_chart::Binder;

use crate::fixture::{edited, places, with_review};

/// Each finding has to be found again in the newer chart, and to be mended in the older one.
#[track_caller]
pub fn check(project: &str, edits: &[(&str, &str)], expected: &str) {
    with_review(project, &edited(project, edits), |review| {
        let found = review.breakages(&BTreeSet::new()).found;
        let findings = Vec::from_iter(found.iter().map(|it| it.finding.clone()));
        assert_eq!(places(&findings), expected, "after {edits:?}: {findings:#?}");
        for it in found {
            let lines = |chart| {
                Vec::from_iter(it.handle.find(&mut Binder::new(chart)).into_iter().map(|it| it.0))
            };
            assert!(lines(review.new.chart).contains(&it.finding.line), "{:?}", it.finding);
            assert_eq!(lines(review.old.chart), [0; 0], "{:?}", it.finding);
        }
    });
}

const PYTHON: &str = r#"
--- shop/__init__.py
from .tax import rate
--- shop/tax.py
def rate(country, year=0):
    return [country, year]
class Cart:
    def __init__(self, owner): self.owner = owner
    def total(self, items): return len(items)
class Gift(Cart):
    def total(self, items): return 0
--- till.py
from shop import rate
from shop.tax import Cart
def pay(cart: Cart, thing):
    due = rate("nz", 1)
    rate(country="nz")
    thing.total([])
    return cart.total([]), due
def start():
    return Cart("me").owner
"#;

#[test]
fn python_arguments() {
    check(PYTHON, &[("rate(country,", "rate(country, city,")], "till.py:4 till.py:5");
    check(PYTHON, &[(", year=0", "")], "till.py:4");
    check(PYTHON, &[("year=0", "year")], "till.py:5");
    check(PYTHON, &[("year=0", "*, year=0")], "till.py:4");
    check(PYTHON, &[("rate(country,", "rate(land,")], "till.py:5");
    check(PYTHON, &[("(self, owner)", "(self, owner, till)")], "till.py:9");
    check(PYTHON, &[("def __init__", "def start")], "till.py:9");
    check(PYTHON, &[("(self, items)", "(self, items, tax)")], "till.py:7");
    check(PYTHON, &[("year=0", "month=0, year=0")], "till.py:4");
    check(PYTHON, &[("Cart(\"me\")", "Cart()")], "till.py:9");
}

#[test]
fn a_bare_decorator_is_called_with_what_it_decorates() {
    let project = r#"
--- marks.py
def traced(target): return target
class Lazy:
    def __init__(self, getter): pass
class Routes:
    def add(self, view): return view
routes = Routes()
--- views.py
import marks
from marks import Lazy, routes, traced
@traced
def home(): pass
@marks.traced
class Page:
    def own(method): return method
    @Lazy
    def title(self): pass
    @own
    def body(self): pass
@routes.add
def about(): pass
"#;
    check(project, &[("(target)", "(target, label)")], "views.py:3 views.py:5");
    check(project, &[("(target)", "(*, target=None)")], "views.py:3 views.py:5");
    check(project, &[("getter", "getter, name")], "views.py:8");
    check(project, &[("(method)", "(method, name)")], "views.py:10");
    check(project, &[("self, view", "self, path, view")], "views.py:12");
    check(project, &[("(target)", "(target, label=None)")], "");
    check(project, &[("(target): return target", "(thing): return thing")], "");
    check(project, &[("(method)", "(method, name=None)")], "");
}

#[test]
fn a_dataclass_is_called_with_its_fields() {
    let project = "--- a.py\n@dataclass\nclass P:\n    x: int\ndef make(): return P(1)";
    check(project, &[("x: int", "x: int\n    y: int")], "a.py:5");
    check(project, &[("x: int", "x: int\n    y: int = 0")], "");
    let factory = "--- a.py\nclass P:\n def __init__(self, x): pass\n @classmethod\n def one(cls): return cls(1)";
    check(factory, &[("self, x", "self, x, y")], "a.py:4");
    check(project, &[("P(1)", "P(2), P(x=3)")], "");
}

#[test]
fn what_still_fits_is_silent() {
    check(PYTHON, &[("year=0", "year=0, exact=False")], "");
    check(PYTHON, &[("year=0", "*years, **options")], "");
    check(PYTHON, &[("year", "when")], "");
    check(PYTHON, &[("items): return len", "items, tax=0): return len")], "");
    check(PYTHON, &[("def rate(country,", "@adapt\ndef rate(city, country,")], "");
    check(PYTHON, &[("year=0", "year"), ("country=\"nz\"", "**thing")], "");
    check(PYTHON, &[("rate", "duty")], "");
    check(PYTHON, &[("def start", "def later():\n    not_written_yet()\ndef start")], "");
}

#[test]
fn a_fault_that_is_old_or_meant_is_silent() {
    let broken = edited(PYTHON, &[("year=0", "year")]);
    check(&broken, &[("    due =", "    print(1)\n    due ="), ("def pay", "def charge")], "");
    check(&broken, &[("year)", "year, exact=False)")], "");
    check(PYTHON, &[("Cart(\"me\").owner", "Cart()  # type: ignore")], "");
    check(PYTHON, &[("return Cart(\"me\").owner", "with raises(TypeError):\n        Cart()")], "");
}

#[test]
fn python_names() {
    check(PYTHON, &[("def rate", "def duty")], "shop/__init__.py:1 till.py:1 till.py:4 till.py:5");
    check(PYTHON, &[("from .tax import rate", "")], "till.py:1 till.py:4 till.py:5");
    check(PYTHON, &[("from shop import rate\n", "\n")], "till.py:4 till.py:5");
    check(PYTHON, &[("def total", "def sum")], "till.py:7");
    check(PYTHON, &[("self.owner", "self.user")], "till.py:9");
    check(PYTHON, &[("return len(items)", "return len(items")], "shop/tax.py:5");
}

#[test]
fn python_overrides_and_awaiting() {
    let base = "def total(self, items): return len";
    check(
        PYTHON,
        &[(base, "def total(self): return len"), ("cart.total([])", "0")],
        "shop/tax.py:7",
    );
    check(
        PYTHON,
        &[(base, "def sum(self, items): return len"), ("cart.total", "cart.sum")],
        "shop/tax.py:7",
    );
    check(PYTHON, &[("def rate", "async def rate")], "till.py:4 till.py:5");
    let awaited = "--- a.py\nasync def load(): return 1\nasync def main(): return await load()";
    check(awaited, &[("async def load", "def load")], "a.py:2");
    let handed_on = "--- a.py\nasync def get(): pass\ndef load(): return get()\nrun(load())";
    check(handed_on, &[("def load(): return ", "async def load(): return await ")], "");
}

const RUST: &str = r#"
--- Cargo.toml
[package]
name = "shop"
--- src/lib.rs
mod cart;
use cart::{Cart, Size};
pub fn pay(cart: &Cart) -> u32 {
    let other = Cart { count: 1 };
    let _ = Size::Big(2);
    cart.total(3) + other.count + cart::rate()
}
--- src/cart.rs
pub struct Cart { pub count: u32 }
pub enum Size { Small, Big(u8) }
pub fn rate() -> u32 { 1 }
impl Cart { pub fn total(&self, tax: u32) -> u32 { tax } }
pub trait Priced { fn price(&self) -> u32; }
impl Priced for Cart {
    fn price(&self) -> u32 { 0 }
}
"#;

#[test]
fn rust() {
    check(RUST, &[("tax: u32)", "tax: u32, round: bool)")], "src/lib.rs:6");
    check(RUST, &[("pub count: u32", "pub count: u32, pub owner: u8")], "src/lib.rs:4");
    check(RUST, &[("Big(u8)", "Big(u8, u8)")], "src/lib.rs:5");
    check(RUST, &[(", Big(u8)", "")], "src/lib.rs:5");
    check(RUST, &[("fn total", "fn sum")], "src/lib.rs:6");
    check(RUST, &[("pub count", "pub size")], "src/lib.rs:4 src/lib.rs:6");
    check(RUST, &[("pub fn rate", "fn rate")], "src/lib.rs:6");
    check(RUST, &[("pub fn rate", "pub async fn rate")], "src/lib.rs:6");
    check(RUST, &[("price(&self) -> u32;", "price(&self, n: u8) -> u32;")], "src/cart.rs:7");
    check(RUST, &[("-> u32; }", "-> u32; fn name(&self); }")], "src/cart.rs:6");
    check(RUST, &[("fn price(&self) -> u32; ", "")], "src/cart.rs:7");

    check(RUST, &[("-> u32; }", "-> u32; fn name(&self) {} }")], "");
    check(RUST, &[("pub fn rate", "pub(crate) fn rate")], "");
    check(RUST, &[("{ 1 }", "{ impl Priced for u8 { fn price(&self) -> u32 { 2 } } 1 }")], "");
    check(RUST, &[("pub count: u32", "pub count: u32, #[cfg(windows)] pub owner: u8")], "");
    check(
        RUST,
        &[("pub count: u32", "pub count: u32, pub owner: u8"), ("count: 1", "count: 1, ..*cart")],
        "",
    );
}

#[test]
fn a_member_of_an_open_type_is_missed_unless_something_may_stand_in() {
    let rust = "--- a.rs\nuse outside::Ext;\nstruct A;\nimpl A { fn size(&self) {} fn count(&self) {} }\n\
        fn f(a: A) { a.size(); a.count(); }\nimpl Drop for A { fn drop(&mut self) {} }";
    check(rust, &[("fn size", "fn width")], "a.rs:4");
    check(rust, &[("fn drop(&mut self) {}", "")], "a.rs:5");
    check(&format!("{rust}\nimpl Iterator for A {{}}"), &[("fn count(&self) {}", "")], "");
    check(rust, &[("fn size(&self) {}", "delegate!(size);")], "");
    check(rust, &[("fn size(&self) {}", "} impl Ext for A {} impl A {")], "");
    let python = "--- a.py\nfrom typing import NamedTuple\nclass A(NamedTuple):\n def size(self): pass\n\
        def f(a: A): a.size()";
    check(python, &[("def size", "def width")], "a.py:4");
    check(&edited(python, &[("NamedTuple", "Model")]), &[("def size", "def width")], "");
}

const SCRIPT: &str = r#"
--- src/cart.ts
export function rate(country: string, year?: number) { return 1; }
export interface Priced { price(n: number): number; }
export class Cart implements Priced {
  price(n: number) { return n + helper(); }
  clear() {}
}
function helper() { return 1; }
--- src/index.ts
export * from "./cart";
--- src/till.ts
import { rate, Cart } from "./index";
export function pay(cart: Cart) {
  cart.clear();
  return 1 + rate("nz");
}
"#;

#[test]
fn typescript() {
    check(SCRIPT, &[("year?:", "year:")], "src/till.ts:4");
    check(SCRIPT, &[("export function rate", "function rate")], "src/till.ts:1 src/till.ts:4");
    check(
        SCRIPT,
        &[("export * from \"./cart\";", "export { Cart } from \"./cart\";")],
        "src/till.ts:1 src/till.ts:4",
    );
    check(SCRIPT, &[("function helper", "function aide")], "src/cart.ts:4");
    check(SCRIPT, &[("  clear() {}", "")], "src/till.ts:3");
    check(SCRIPT, &[("  clear() {}", "  private clear() {}")], "src/till.ts:3");
    check(SCRIPT, &[("export function rate", "export async function rate")], "src/till.ts:4");
    check(SCRIPT, &[("price(n: number): number;", "price(): number;")], "src/cart.ts:4");
    check(SCRIPT, &[("): number; }", "): number; name(): string; }")], "src/cart.ts:3");
    check(SCRIPT, &[("--- src/cart.ts", "--- src/basket.ts")], "src/index.ts:1 src/till.ts:1");

    check(SCRIPT, &[("): number; }", "): number; name?(): string; }")], "");
    check(SCRIPT, &[("(n: number): number;", "(n: number, m: number): number;")], "");
    check(SCRIPT, &[("  clear() {}", "  async clear() {}")], "");
    check(
        SCRIPT,
        &[("year?:", "year:"), ("  return 1 + ", "  // @ts-expect-error\n  return 1 + ")],
        "",
    );
    check(SCRIPT, &[("function helper() { return 1; }", "import { helper } from 'aid';")], "");
}

#[test]
fn a_literal_or_an_element_needs_a_new_required_member() {
    let project = "--- a.tsx
export interface Options { size: number; }
function Box(options: Options) { return options.size; }
Box({ size: 1 });
const element = <Box size={2} />;
Box({ size: 3, ...rest });";
    check(project, &[("number;", "number; unit: string;")], "a.tsx:3 a.tsx:4");
    check(project, &[("number;", "number; unit?: string;")], "");
    check(
        project,
        &[("number;", "number; unit: string;"), ("1 }", "1, unit }"), ("{2}", "{2} unit='m'")],
        "",
    );
    check(
        project,
        &[("number;", "number; unit: string;"), (": Options", ": Partial<Options>")],
        "",
    );
}

#[test]
fn in_javascript_a_parameter_is_required_if_it_is_relied_on() {
    let project =
        "--- a.js\nexports.add = function (a) { return a; };\n--- b.js\nrequire('./a').add(1);";
    check(project, &[("(a) { return a", "(a, b) { return a + b")], "b.js:1");
    check(project, &[("(a) { return a", "(a, b) { return a + (b || 0)")], "");
    check(project, &[("(a) { return a", "(a, options) { return send(a, options)")], "");
    check(project, &[("add(1)", "add()")], "");
}

#[test]
fn new_code_is_held_to_what_earlier_edits_changed() {
    let new = edited(PYTHON, &[("def start():", "def start():\n    subtotal()")]);
    let found = |recent: &[&str]| {
        let recent = recent.iter().map(|it| it.to_string()).collect();
        with_review(PYTHON, &new, |review| review.breakages(&recent).found.len())
    };
    assert_eq!([found(&[]), found(&["subtotal"])], [0, 1]);
}

#[test]
fn what_cannot_be_shown_is_possible() {
    let new = edited(PYTHON, &[("(self, items)", "(self, items: list)")]);
    with_review(PYTHON, &new, |review| {
        let all = review.breakages(&BTreeSet::new());
        assert!(all.found.is_empty() && all.possible.iter().any(|it| it.place() == "till.py:6"));
        assert_eq!(all.unproven[0].1[0].place(), "till.py:7");
    });
}
