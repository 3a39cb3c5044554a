//! TypeScript and JavaScript: what scopes, imports and exports prove.

use crate::fixture::check;

#[test]
fn imports_and_exports() {
    check(
        r#"
--- a.ts
export function f() {}
export default class Main {}
const hidden = 1, kept = 2;
export { kept as shown };
export type Both = string;
export const Both = 1;
export interface Record { x: 1 }
--- barrel/index.ts
export * from "../a.js";
export * from "./loop";
export * as all from "../a";
export { default as Main } from "../a";
--- barrel/loop.ts
export * from ".";
export const looped = 1;
--- use.ts
import Other, { f as g, shown } from "./a"; // => default: a.Main; f: a.f; shown: a.kept
import { hidden } from "./a"; // => hidden: missing
import { all, Main, looped, absent } from "./barrel"; // => all: a; Main: a.Main; looped: barrel/loop.looped; absent: missing
import first from "./barrel"; // => default: missing
import * as Array from "./a";
import { map } from "lodash"; // => map: external
import { gone } from "./gone"; // => gone: missing
import style from "./a.css"; // => default: dynamic
g(); new Other(); all.f(); // => g: a.f; Other: a.Main; f: a.f
let list: Array<1> = Array.shown; // => shown: a.kept
let other: Array<1>; // => Array: external
let both: import("./a").Both; // => Both: a.Both
async function later(g: () => void) {
  g(); // => g: none
  const { f } = await import("./a"); // => f: ~a.f
  inner(); // => inner: use.later.inner
  function inner() {}
}
"#,
    );
}

#[test]
fn a_module_that_is_not_fully_known_misses_nothing() {
    check(
        r#"
--- open.ts
export * from "outside";
--- broken.ts
export const = ;
--- one.ts
export const twice = 1;
--- two.ts
export const twice = 2;
--- both.ts
export * from "./one";
export * from "./two";
--- hiding.ts
export * from "./both";
export const twice = 3;
--- outer.ts
export * from "./hiding";
--- old.js
module.exports = make();
--- use.ts
import { a } from "./open"; // => a: external
import { b } from "./broken"; // => b: dynamic
import { twice } from "./both"; // => twice: ambiguous
import { twice as once } from "./outer"; // => twice: hiding.twice
import { c } from "./old"; // => c: dynamic
import { d } from "./generated/client"; // => d: dynamic
"#,
    );
}

#[test]
fn commonjs() {
    check(
        r#"
--- lib/tools.js
function add() {}
exports.sub = function () { exports.plus(); }; // => plus: lib/tools.add
module.exports.plus = add;
exports.a = exports.b = () => {};
const all = exports.list = [];
exports.text = {};
exports.text.trim = function () {};
--- lib/shape.js
function Shape(size) { this.size = size; }
Shape.prototype.area = function () { return this.size; }; // => size: ~lib/shape.Shape.size
Shape.unit = function () { return new Shape(1); };
module.exports = Shape;
--- lib/index.js
const Shape = require("./shape");
module.exports = { Shape, ...require("./tools"), inline() {}, fs: require("fs") };
--- old.ts
function old() {}
namespace old { export const version = 1; }
export = old;
--- use.js
const { Shape, sub: minus } = require("./lib"); // => Shape: lib/shape.Shape; sub: lib/tools.sub
const lib = require("./lib/");
minus(); lib.inline(); lib.a(); // => minus: lib/tools.sub; inline: lib/index.inline; a: lib/tools.b
Shape.unit().area(); // => unit: lib/shape.Shape.unit; area: ~lib/shape.Shape.area
lib.list; lib.text.trim(); // => list: lib/tools.all; trim: lib/tools.text.trim
function Square() {}
require("util").inherits(Square, Shape);
new Square().area(); // => area: ~lib/shape.Shape.area
function own(require) { require("./lib").inline(); } // => inline: untyped-receiver
--- use2.ts
import old = require("./old");
import Shape from "./lib/shape"; // => default: lib/shape.Shape
old(old.version); // => version: old.old.version
"#,
    );
}

#[test]
fn namespaces_and_globals() {
    check(
        r#"
--- a.ts
export namespace N { export const one = 1; const own = 2; }
export namespace N { export namespace M.K { export const two = one; } } // => one: a.N.one
export enum E { A, B = A } // => A: a.E.A
N.M.K.two; N.own; E.B; E.C; // => two: a.N.M.K.two; own: missing; B: a.E.B; C: missing
export interface I { first: 1 }
declare global { var debug: boolean; interface Window { app: I } }
--- b.ts
import { I } from "./a";
import { inside } from "virtual"; // => inside: env.d.virtual.inside
declare module "./a" { interface I { second: 2 } }
window.app.second; debug; // => app: ~a.Window.app; second: ~b../a.I.second; debug: a.debug
window.alert; VERSION; console; // => alert: external; VERSION: env.d.VERSION; console: external
let options: Tool.Options; // => Options: more.d.Tool.Options
--- env.d.ts
declare const VERSION: string;
declare module "virtual" { function inside(): Other; } // => Other: more.d.virtual.Other
declare namespace Tool { let all: Options; } // => Options: more.d.Tool.Options
--- more.d.ts
declare module "virtual" { interface Other {} }
declare namespace Tool { interface Options {} }
--- page.js
function shared() {}
function twice() {}
--- page2.js
function twice() {}
--- page3.js
shared(); twice(); // => shared: ~page.shared; twice: ambiguous
"#,
    );
}

#[test]
fn configured_paths() {
    check(
        r##"
--- tsconfig.base.json
{ "compilerOptions": { /* note */ "baseUrl": "app", "paths": { "@/*": ["none/*", "src/*"], "@/x/*": ["x/*"], } } }
--- app/tsconfig.json
{ "extends": "../tsconfig.base" }
--- app/package.json
{ "name": "app", "imports": { "#own/*": "./src/*.js" }, "exports": { "./a": "./src/a.ts" } }
--- app/src/a.ts
export const a = 1;
--- app/x/b/index.tsx
export const b = 1;
--- app/src/use.ts
import { a } from "@/a"; // => a: app/src/a.a
import { b } from "@/x/b"; // => b: app/x/b/index.b
import { a as c } from "src/a"; // => a: app/src/a.a
import { a as d } from "#own/a"; // => a: app/src/a.a
import { a as e } from "app/a"; // => a: app/src/a.a
--- elsewhere.ts
import { a } from "@/a"; // => a: dynamic
"##,
    );
}

#[test]
fn workspaces() {
    for (path, text) in [
        ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
        (
            "pnpm-workspace.yaml",
            "packages:\r\n  - 'packages/*' # all\r\ncatalog:\r\n  - fixtures/*",
        ),
    ] {
        check(&format!(
            "--- {path}\n{text}{}",
            r#"
--- packages/core/package.json
{ "name": "@x/core", "exports": { ".": { "types": "./out/main.d.ts" }, "./p/*": "./out/parts/*.js" } }
--- packages/core/tsconfig.json
{ "compilerOptions": { "outDir": "out", "rootDir": "code" } }
--- packages/core/code/main.ts
export const main = 1;
--- packages/core/code/parts/p.ts
export const part = 1;
--- packages/ui/package.json
{ "name": "ui", "main": "dist/index.js" }
--- packages/ui/src/index.ts
export const ui = 1;
--- fixtures/lodash/package.json
{ "name": "lodash" }
--- fixtures/lodash/index.js
exports.map = 1;
--- packages/app/use.ts
import { main } from "@x/core"; // => main: packages/core/code/main.main
import { part } from "@x/core/p/p"; // => part: packages/core/code/parts/p.part
import { ui } from "ui"; // => ui: ~packages/ui/src/index.ui
import { map } from "lodash"; // => map: external
"#
        ));
    }
}
