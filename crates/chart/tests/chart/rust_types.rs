//! Rust: what depends on the type of a receiver.

use jackstay_chart::{Binder, Def};

use crate::fixture::{chart, check};

const ITEMS: &str = r#"
--- Cargo.toml
package = { name = "a", edition = "2021" }
dependencies = { other = "1" }
--- src/lib.rs
use std::{cell::RefCell, collections::HashMap, pin::Pin, rc::Rc, sync::{Arc, Mutex}};
#[derive(Clone)] pub struct Item { next: Option<Box<Item>> }
impl Item {
    fn new() -> Self { todo!() }
    fn get(&self) {}
    fn len(&self) {}
    async fn load() -> std::io::Result<Self> { todo!() }
}
struct Wrap<T>(T);
impl<T> std::ops::Deref for Wrap<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
impl<T> Wrap<T> { fn with<R>(&self, f: impl FnOnce(&T) -> R) -> R { todo!() } }
macro_rules! some { ($e:expr) => { match $e { Some(it) => it, None => return } } }
macro_rules! odd { ($e:expr) => { match $e { Some(it) => 1, None => return } } }
type Shared<T> = Arc<Mutex<T>>;
"#;

#[track_caller]
fn check_get(expected: &str, functions: &[&str]) {
    let lines = functions.iter().map(|it| format!("async fn f{it} // => get: {expected}\n"));
    check(&(ITEMS.to_owned() + &lines.collect::<String>()));
}

#[test]
fn receivers_are_typed() {
    check_get(
        "~a::Item::get",
        &[
            "(x: &Item) { x.get() }",
            "() { Item::new().clone().get() }",
            "() { Item::load().await?.get() }",
            "(x: Item) { x.next.as_ref().unwrap().get() }",
            "(x: Pin<Box<Rc<Wrap<Item>>>>) { x.get() }",
            "(x: Shared<Item>) { x.lock().unwrap().get() }",
            "(x: other::Mutex<Item>) { x.lock().await.get() }",
            "(x: Arc<Item>) { Arc::clone(&x).get() }",
            "(x: impl Into<Item>) { x.into().get() }",
            "(x: Option<Item>) { some!(x).get() }",
            "(x: Rc<RefCell<Item>>) { x.borrow_mut().get() }",
            "(x: Vec<Item>) { x[1..][0].get() }",
            "(x: HashMap<u8, Item>) { for (_, it) in &x { it.get() } }",
            "(x: &[Item]) { x.iter().enumerate().filter(|(_, it)| it.get()); }",
            "(x: &[u8]) { let v: Vec<_> = x.iter().map(|_| Item::new()).collect(); v[0].get() }",
            "(x: Option<Item>) { x.map(Wrap).unwrap().0.len(); let Some(y) = x else { return }; y.get() }",
            "(x: Wrap<Item>) { x.with(|it| it).get() }",
            "(x: ((u8, Item), u8)) { x.0.1.get() }",
            "(x: impl Iterator<Item = Item>) { x.last()?.get() }",
            "<F>(x: F) where F: Fn() -> Item { x().get() }",
            "() { let mut v = Vec::new(); v.push(Item::new()); v[0].get() }",
            "(x: u8) { match x { 0 => return, _ => Item::new() }.get() }",
        ],
    );
}

#[test]
fn a_method_of_the_same_name_is_not_taken() {
    check_get(
        "external",
        &[
            "(x: Vec<Item>) { x.get(0) }",
            "(x: HashMap<u8, Item>) { x.get(0) }",
            "(x: std::cell::Cell<Item>) { x.get() }",
            "(x: other::Holder<Item>) { x.get() }",
            "<T: other::Get>(x: T) { x.get() }",
            "(x: Item) { (&raw const x).get() }",
        ],
    );
    check_get(
        "untyped-receiver",
        &[
            "() { other::make().get() }",
            "(x: Option<Item>) { odd!(x).get() }",
            "(x: Item) { let x = other::make(); x.get() }",
            "() { |x| x.get(); }",
        ],
    );
}

#[test]
fn methods_are_found_in_the_compilers_order() {
    check(
        r#"
--- Cargo.toml
package = { name = "a", edition = "2021" }
--- src/lib.rs
mod run { pub trait Run { type Out; fn run(&self); fn stop(&self) {} } }
mod ext { pub trait Ext { fn twice(&self) {} } impl<T: crate::run::Run> Ext for T {} }
use run::Run;
pub struct A; pub struct B; pub struct C;
impl A { fn run(&self) {} }
impl Run for A { type Out = B; fn run(&self) {} }
impl Run for B { type Out = A; fn run(&self) -> Self::Out {} } // => Out: a::run::Run::Out
impl From<A> for C { fn from(_: A) -> C {} }
impl From<B> for C { fn from(_: B) -> C {} }
impl Default for C { fn default() -> C {} }
impl Clone for C { fn clone(&self) -> C {} }
fn a() { A.run() } // => run: ~a::A::run
fn b() { B.run(); B.stop() } // => run: ~a::B(Run)::run; stop: ~a::run::Run::stop
fn c() { Run::run(&A) } // => run: ~a::A(Run)::run
fn d() { A::run(&A) } // => run: a::A::run
fn e(x: Box<dyn Run>) { x.run() } // => run: ~a::run::Run::run
fn f<T: Run>(x: T) { T::run(&x) } // => run: a::run::Run::run
fn g() { use ext::Ext as _; B.twice() } // => twice: ~a::ext::Ext::twice
fn h() { use ext::Ext; C.twice() } // => twice: dynamic
fn i() { B.twice() } // => twice: dynamic
fn j() { C::from(B) } // => from: ~a::C(From<B>)::from
fn k() { C::from(unknown!()) } // => from: ambiguous
fn l(x: &C) { x.clone() } // => clone: ~a::C(Clone)::clone
fn m(x: std::rc::Rc<C>) { x.clone() } // => clone: external
fn n() { let x: C = Default::default(); } // => default: ~a::C(Default)::default
fn o(x: <A as Run>::Out) { x.run() } // => run: ~a::B(Run)::run
fn p() { C.gone(); C.to_string() } // => gone: missing; to_string: external
mod far { use crate::C as D; impl D { pub fn far(&self) {} } }
impl std::ops::Deref for A { type Target = B; }
impl std::ops::DerefMut for A { fn deref_mut(&mut self) -> &mut Self::Target {} } // => Target: external
trait Wait { fn wait(&self); }
impl Wait for std::process::Child { fn wait(&self) { self.wait() } } // => wait: ambiguous
#[cfg(windows)] fn r() { C.gone(); C.lost } // => gone: dynamic; lost: dynamic
fn q() { C.far() } // => far: ~a::far::D::far
"#,
    );
}

#[test]
fn a_member_of_an_impl_overrides_the_traits() {
    let chart = chart("--- lib.rs\ntrait T { fn f(); } struct S; impl T for S { fn f() {} }");
    let (file, mut binder) = (chart.file_at("lib.rs").unwrap(), Binder::new(&chart));
    let overridden =
        chart.facts(file).ids().flat_map(|(id, _)| binder.overridden(Def { file, id }));
    let overridden = Vec::from_iter(overridden);
    assert_eq!(
        Vec::from_iter(overridden.into_iter().map(|it| binder.qualified_name(it))),
        ["crate::T::f"]
    );
}
