//! A certificate is given for renames, moves, formatting and comments, and for nothing else.

use jackstay_review::{Certificate, Evidence, Surroundings};

use crate::fixture::{edited, files, with_review};

struct Texts<'t>(&'t str);

impl Surroundings for Texts<'_> {
    fn other_change(&self) -> Option<String> {
        None
    }

    fn search(&self, look: &mut dyn FnMut(&str, &str) -> Option<Evidence>) -> Option<Evidence> {
        files(self.0).into_iter().find_map(|(path, text)| look(path, text))
    }
}

fn certify(old: &str, new: &str) -> Result<Certificate, Evidence> {
    with_review(old, new, |review| review.certify(&Texts(new)))
}

type Edit = &'static [(&'static str, &'static str)];

struct Subject {
    project: &'static str,
    /// Any of these may be combined, in this order.
    refactorings: &'static [Edit],
    /// Each changes behaviour.
    changes: &'static [Edit],
}

/// What all three have in common.
const CHANGES: &[Edit] = &[
    &[("17", "18")],
    &[(" - ", " + ")],
    &[(" * ", " / ")],
    &[("(high, low)", "(low, high)")],
    &[("(first, 17)", "(17, first)")],
    &[("\"due\"", "\"owed\"")],
    &[("scale(first", "spread(first")],
    // The function comes to have a variable's name, or another function's.
    &[("scale", "first")],
    &[("spread", "low")],
];

const SUBJECTS: [Subject; 3] = [
    Subject {
        project: r#"
--- sums.py
from math import floor
def spread(a, b):
    gap = a - b
    return gap
def scale(a, b): return floor(a * b)
--- till.py
from sums import scale, spread
class Till:
    def pay(self, first):
        high, low = scale(first, 17), 2
        return spread(high, low), "due"
def main(till: Till): return till.pay(abs(1))
"#,
        refactorings: &[
            &[
                ("from math import floor\ndef spread", "def spread"),
                ("def scale", "--- more.py\nfrom math import floor\ndef scale"),
                ("import scale, spread", "import spread\nfrom more import scale"),
            ],
            &[("spread", "width")],
            &[("pay", "charge")],
            &[("Till", "Desk")],
            &[("gap", "between")],
            &[("sums", "maths")],
            &[("\ndef ", "\n\n# So.\ndef  ")],
        ],
        changes: &[
            &[("from math", "from cmath")],
            &[("scale", "floor")],
            &[("main(till", "abs(till")],
            &[("def spread(a, b)", "def spread(b, a)")],
            &[("\nclass ", "\nimport signals\nclass ")],
            &[("pay", "__bool__")],
        ],
    },
    Subject {
        project: r#"
--- Cargo.toml
[package]
name = "shop"
--- src/sums.rs
use std::cmp::max;
pub fn spread(a: u8, b: u8) -> u8 { let gap = a - b; return gap; }
pub fn scale(a: u8, b: u8) -> u8 { max(a * b, 1) }
--- src/lib.rs
mod sums;
use sums::{scale, spread};
pub struct Till { count: u8 }
impl Till {
    fn pay(&self, first: u8) -> (u8, &str) {
        let low = self.count;
        let high = scale(first, 17);
        return (spread(high, low), "due");
    }
}
pub fn run(till: Till) { drop(till.pay(1)); }
"#,
        refactorings: &[
            &[
                ("use std::cmp::max;\n", ""),
                ("pub fn scale", "--- src/more.rs\nuse std::cmp::max;\npub fn scale"),
                ("use sums::{scale, spread}", "mod more;\nuse more::scale;\nuse sums::spread"),
            ],
            &[("spread", "width")],
            &[("pay", "charge")],
            &[("Till", "Desk")],
            &[("Till { count", "Till { amount"), ("self.count", "self.amount")],
            &[("gap", "between")],
            &[("sums", "maths")],
            &[("return ", "/* So. */ return\n")],
        ],
        changes: &[
            &[("cmp::max", "cmp::min as max")],
            &[("fn run", "fn drop")],
            &[("mod sums", "#[cfg(test)]\nmod sums")],
            &[("spread(a: u8, b: u8)", "spread(b: u8, a: u8)")],
        ],
    },
    Subject {
        project: r#"
--- sums.ts
import { floor } from "lodash";
export function spread(a: number, b: number) { const gap = a - b; return gap; }
export function scale(a: number, b: number) { return floor(a * b); }
--- till.ts
import { scale, spread } from "./sums";
export class Till {
  pay(first: number) {
    const low = 2, high = scale(first, 17);
    return [spread(high, low), "due"];
  }
}
export function main(till: Till) { return till.pay(parseInt("1")); }
"#,
        refactorings: &[
            &[
                ("import { floor } from \"lodash\";\n", ""),
                (
                    "export function scale",
                    "--- more.ts\nimport { floor } from \"lodash\";\nexport function scale",
                ),
                (
                    "import { scale, spread }",
                    "import { scale } from \"./more\";\nimport { spread }",
                ),
            ],
            &[("spread", "width")],
            &[("pay", "charge")],
            &[("Till", "Desk")],
            &[("gap", "between")],
            &[("sums", "maths")],
            &[("return ", "/* So. */ return  ")],
        ],
        changes: &[
            &[("lodash", "mathjs")],
            &[("{ floor }", "{ ceil as floor }")],
            &[("main", "parseInt")],
            &[("pay", "toString")],
            &[("spread(a: number, b: number)", "spread(b: number, a: number)")],
        ],
    },
];

/// An edit is left out if an earlier one has taken its text away.
fn with_some(project: &str, edits: &[Edit], random: &mut fastrand::Rng) -> String {
    let chosen = edits.iter().filter(|_| random.bool());
    chosen.fold(project.to_owned(), |text, edit| {
        if edit.iter().all(|(from, _)| text.contains(from)) { edited(&text, edit) } else { text }
    })
}

#[test]
fn any_mix_of_refactorings_is_certified() {
    let mut random = fastrand::Rng::with_seed(1);
    for Subject { project, refactorings, .. } in SUBJECTS {
        for edit in refactorings {
            assert_eq!(certify(project, &edited(project, edit)).err(), None, "{edit:?}");
        }
        for _ in 0..40 {
            let new = with_some(project, refactorings, &mut random);
            assert_eq!(certify(project, &new).err(), None, "{new}");
        }
    }
}

#[test]
fn no_change_of_behaviour_is_certified_however_it_is_disguised() {
    let mut random = fastrand::Rng::with_seed(2);
    for Subject { project, refactorings, changes } in SUBJECTS {
        for change in CHANGES.iter().chain(changes) {
            let changed = edited(project, change);
            for new in (0..12)
                .map(|_| with_some(&changed, refactorings, &mut random))
                .chain([changed.clone()])
            {
                assert!(certify(project, &new).is_err(), "{change:?} in {new}");
            }
        }
    }
}

#[test]
fn a_name_or_an_order_that_is_behaviour_is_not_certified() {
    let cases: [(&str, Edit); 18] = [
        ("a.py\ndef f(): pass\ndef g(it): return getattr(it, 'f')", &[("def f", "def h")]),
        ("a.py\nclass A:\n def m(self): pass\ndef g(it): it.m()", &[("def m", "def n")]),
        ("a.py\nclass A(Model):\n def save(self): pass", &[("save", "keep")]),
        (
            "a.py\nclass A:\n def m(self): pass\nclass B(A):\n def n(self): return 1",
            &[("def n", "def m")],
        ),
        ("a.py\n@route\ndef index(): pass", &[("index", "home")]),
        (
            "a.py\ndef f(x): return x\n--- b.py\nfrom a import f\nf(x=1)",
            &[("(x): return x", "(y): return y")],
        ),
        ("a.py\ndef f(): pass\nf()\n", &[("def f(): pass\nf()", "f()\ndef f(): pass")]),
        ("a.py\nclass P:\n x: int\n y: int\n", &[(" x: int\n y: int", " y: int\n x: int")]),
        ("test_a.py\ndef test_it(): assert 1", &[("test_it", "check_it")]),
        (
            "a.js\nfunction f() {}\nexport const all = () => send({ f });",
            &[("f(", "g("), ("{ f }", "{ g }")],
        ),
        ("a.rs\n#[derive(Serialize)]\nstruct A { x: u8 }", &[("x:", "y:")]),
        (
            "a.rs\n#[derive(Debug)]\nstruct Foo;\nfn f() { print!(\"{:?}\", Foo) }",
            &[("Foo", "Bar")],
        ),
        ("a.rs\n#[derive(Parser)]\nstruct A {\n/// One\nx: u8 }", &[("One", "Two")]),
        ("a.py\n@command\ndef f():\n '''One'''", &[("One", "Two")]),
        ("a.py\n# coding: utf-8\nx = 1", &[("utf-8", "latin-1")]),
        ("a.py\n#!/bin/python\nx = 1", &[("python", "python -O")]),
        ("a.tsx\n/** @jsx h */\nconst x = <a />", &[("jsx h", "jsx k")]),
        ("a.rs\nenum A { X, Y }", &[("X, Y", "Y, X")]),
    ];
    for (project, edit) in cases {
        assert!(certify(project, &edited(project, edit)).is_err(), "{edit:?} in {project}");
    }
}
