//! Keeps `docs/openrpc.json` and both clients' types the same as what the server describes.
//! `UPDATE_DOCS=1` rewrites them, unless that would break a client of the same major version.

mod growth;
mod model;
mod python;
mod rust;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use self::model::Wire;
use crate::server::Server;
use crate::user::User;

const NOTICE: &str = "Generated from docs/openrpc.json by `UPDATE_DOCS=1 cargo test`. Do not edit.";
const LINE_WIDTH: usize = 100;

fn comment(opening: &str, text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let options = textwrap::Options::new(LINE_WIDTH - opening.len())
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(&text, options).into_iter().filter(|line| !line.is_empty());
    lines.flat_map(|line| [opening, &line, "\n"].map(str::to_owned)).collect()
}

fn pascal_case(name: &str) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    name.split(['.', '_', '-']).map(capital).collect()
}

fn discover() -> Value {
    let user = User::new();
    Server::start(&user).connect().result("rpc.discover", json!({}))
}

#[test]
fn the_document_and_the_clients_are_up_to_date() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap();
    let document = discover();
    let released = serde_json::from_str(&read("docs/openrpc.json")).unwrap();
    let wire = Wire::of(&document);
    let breaks = growth::breaks(&Wire::of(&released), &wire);
    assert!(breaks.is_empty(), "keep these, or raise the wire's major version: {breaks:#?}");
    for (path, text) in [
        ("docs/openrpc.json", format!("{document:#}\n")),
        ("crates/client/src/methods.rs", rust::methods(&wire)),
        ("crates/client/src/types.rs", rust::types(&wire)),
        ("python/jackstay/client/methods.py", python::methods(&wire)),
        ("python/jackstay/client/types.py", python::types(&wire)),
    ] {
        if std::env::var_os("UPDATE_DOCS").is_some() && read(path) != text {
            fs::write(root.join(path), &text).unwrap();
        }
        assert!(read(path) == text, "{path} is stale; run the tests with UPDATE_DOCS=1");
    }
}

/// The rules of OpenRPC 1.3 that its schema cannot state, and one of ours.
#[test]
fn names_are_distinct_and_required_params_come_first() {
    let wire = Wire::of(&discover());
    let is_distinct = |mut names: Vec<String>| {
        names.sort();
        names.windows(2).all(|pair| pair[0] != pair[1])
    };
    assert!(is_distinct(wire.methods.iter().map(|it| it.name.clone()).collect()));
    assert!(is_distinct(wire.errors.iter().map(|it| it.code.to_string()).collect()));
    for method in &wire.methods {
        assert!(is_distinct(method.params.iter().map(|it| it.name.clone()).collect()));
        assert!(method.params.is_sorted_by_key(|it| !it.is_required), "in {}", method.name);
    }
    for name in wire.types.keys() {
        // That is how a second type of the same name is told from the first.
        assert!(!name.ends_with(char::is_numeric), "give {name} a `#[schemars(rename)]`");
    }
}
