//! TypeScript and JavaScript: members, by their receiver's type.

use jackstay_chart::{Binder, Binding, Cause, Def};

use crate::fixture::{chart, check};

const USER: &str = "
--- m.ts
export class User { constructor(public name: string) {} get(): this { return this; } save() {} }
export class Box<T> { constructor(readonly held: T) {} map<U>(f: (it: T) => U): Box<U> { return 0 as any; } }
";

fn check_with_user(path: &str, code: &str) {
    check(&format!("{USER}--- {path}\nimport {{ User, Box }} from './m';\n{code}"));
}

#[test]
fn classes() {
    check_with_user(
        "a.ts",
        r#"
class Admin extends User {
  #key = new User(""); static all: Admin[]; late; on = () => this.save(); // => save: ~a.Admin.save
  constructor(private boss: User) { super(""); } // => User: m.User
  get first() { return this.boss; }
  save() { super.save(); } // => save: ~m.User.save
  run() { this.boss.save(); } // => save: ~m.User.save
  open() { this.#key.name; this.first.get(); } // => #key: a.Admin.#key; name: ~m.User.name; get: ~m.User.get
  static make() { this.all[0].get().run(); } // => all: ~a.Admin.all; run: ~a.Admin.run
  loose() { this.gone(); return function () { this.save(); }; } // => gone: missing; save: untyped-receiver
}
Admin.make(); // => make: a.Admin.make
class Failure extends Error { show() { this.stack; } } // => stack: external
"#,
    );
}

#[test]
fn receivers() {
    check_with_user(
        "a.ts",
        r#"
declare function load(): Promise<User[] | null>;
declare function pick(kind: "box"): Box<User>;
declare function pick(kind: "user"): User;
async function f<T extends User>(t: T, map: Map<string, User>, any: any, record: Record<string, User>) {
  t.save(); // => save: ~m.User.save
  map.get("")?.save(); // => get: external; save: ~m.User.save
  any.save(); // => save: untyped-receiver
  (any as User).save(); // => save: ~m.User.save
  for (const it of (await load())!) it.save(); // => save: ~m.User.save
  for (const [, it] of map) it.save(); // => save: ~m.User.save
  Object.values(record).filter((it) => it).map((it) => it.get())[0].save(); // => save: ~m.User.save
  record.save; // => save: dynamic
  load().then((all) => all![0]).then(({ name }) => name); // => name: ~m.User.name
  const [all] = await Promise.all([load(), 1]); all![0].save(); // => save: ~m.User.save
  new Box(1).map(() => new User("")).held.save(); // => save: ~m.User.save
  pick("user").save(); pick("box").held; // => save: ~m.User.save; held: ~m.Box.held
  let late; late = new User(""); late.save(); // => save: ~m.User.save
}
function make() { return { user: new User("") }; }
function g(a: Partial<Pick<User, "save">>, b: Omit<User, "save">, c: ReturnType<typeof make>) {
  a.save; a.get; // => save: ~m.User.save; get: untyped-receiver
  b.save; b.name; // => save: untyped-receiver; name: ~m.User.name
  c.user.get; // => user: ~a.make.user; get: ~m.User.get
}
"#,
    );
}

#[test]
fn conditions_narrow() {
    check_with_user(
        "a.ts",
        r#"
interface A { kind: "a"; id: 1 }
interface B { kind: "b"; id: 2 }
declare function isB(it: unknown): it is B;
function f(it: A | B, any: unknown) {
  if (any instanceof User) any.save(); // => save: ~m.User.save
  any.save(); // => save: untyped-receiver
  const isUser = any instanceof User;
  isUser && any.get(); // => get: ~m.User.get
  assert(any instanceof Box); any.held; // => held: ~m.Box.held
  isB(it) && it.id; // => id: ~a.B.id
  switch (it.kind) { case "b": return it.id; } // => id: ~a.B.id
  if (it.kind === "a") return;
  it.id; // => id: ~a.B.id
}
f({ kind: "b", id: 2 }, { id: 1 }.id); // => kind: ~a.B.kind
"#,
    );
}

#[test]
fn jsx() {
    check_with_user(
        "a.tsx",
        r#"
import React, { useState, type FC } from "react";
interface Props { user: User; onPick(user: User): void }
const Card: FC<Props> = ({ user }) => <b title={user.name} />; // => name: ~m.User.name; title: none; b: none
class Old extends React.Component<Props> { render() { return this.props.user; } } // => user: ~a.Props.user
const Fast = React.memo(Card), Kit = { Card };
function Page() {
  const [user] = useState<User | null>(null); // => useState: external
  user?.save(); // => save: ~m.User.save
  <Card onPick={(it) => it.save()} key="k" />; // => Card: a.Card; onPick: ~a.Props.onPick; save: ~m.User.save; key: none
  <Old user={user} />; // => user: ~a.Props.user
  <Fast onPick={f} />; <Kit.Card />; // => onPick: ~a.Props.onPick; Card: ~a.Kit.Card
}
"#,
    );
}

#[test]
fn jsdoc() {
    check_with_user(
        "a.js",
        r#"
/** @typedef {import("./m").User} Person */
/** @import { User as Member } from './m' */
/** @typedef {object} Options
 * @property {Member[]} people */
/** @param {Options} options @param {?Box<User>} [box] @returns {Promise<User>} */
async function f(options, box, other) {
  options.people[0].save(); // => save: ~m.User.save
  box.held.get(); other.save(); // => get: ~m.User.get; save: untyped-receiver
  /** @type {User} */ (other).name; // => name: ~m.User.name
  /** @type {Map<string, Person>} */
  const all = new Map();
  all.get("").save(); (await f()).name; // => save: ~m.User.save; name: ~m.User.name
}
"#,
    );
}

#[test]
fn cycles_and_long_chains_end() {
    check("--- a.ts\nexport type A = B; type B = A; class C extends C {} const x = y.z, y = x.z;
        declare const a: A; a.m; new C().n; x.o; // => m: untyped-receiver; n: dynamic; o: untyped-receiver");
    let links = String::from_iter((0..5_000).map(|it| format!("const a{} = a{it};\n", it + 1)));
    let chart = chart(&format!("--- a.ts\nconst a0 = {{ m: 1 }};\n{links}a5000.m;"));
    let file = chart.file_at("a.ts").unwrap();
    let bind = || {
        let mut binder = Binder::new(&chart);
        chart.facts(file).references.iter().map(|it| binder.bind(file, it)).last()
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    let last =
        std::thread::scope(|scope| thread.spawn_scoped(scope, bind).unwrap().join().unwrap());
    assert_eq!(last, Some(Binding::Declined(Cause::Limit)));
}

#[test]
fn overriding_and_constructors() {
    let chart = chart(
        "--- a.ts
        interface I { run(): void }
        class A { constructor() {} run() {} static s() {} }
        class B extends A {}
        class C extends B implements I { run() {} static s() {} other() {} }
        const o: I = { run() {} };
        new C();",
    );
    let (file, mut binder) = (chart.file_at("a.ts").unwrap(), Binder::new(&chart));
    let mut found = Vec::new();
    for (id, _) in chart.facts(file).ids() {
        for base in binder.overridden(Def { file, id }) {
            found.push([Def { file, id }, base].map(|it| binder.qualified_name(it)).join(" > "));
        }
    }
    assert_eq!(
        found,
        ["a.C.run > a.I.run", "a.C.run > a.A.run", "a.C.s > a.A.s", "a.o.run > a.I.run"]
    );
    let Binding::Bound(edge) = binder.bind(file, chart.facts(file).references.last().unwrap())
    else {
        panic!("`new C()` is not bound")
    };
    assert_eq!(binder.qualified_name(edge.constructor.unwrap()), "a.A.constructor");
}

#[test]
fn javascript_and_its_declarations_are_one_module() {
    check(
        r#"
--- app.js
module.exports = function app() { return { get() {}, hidden() {} }; };
--- app.d.ts
interface App { get(handler: (request: { url: string }) => void): void }
declare function app(): App;
export = app;
--- use.js
const app = require("./app"); // => default: app.app
app().get((request) => request.url); // => get: ~app.app.get; url: ~app.d.App.get.url
app().hidden(); // => hidden: ~app.app.hidden
"#,
    );
}
