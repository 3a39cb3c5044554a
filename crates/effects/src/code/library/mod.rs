//! The tables of library calls.
//!
//! A row reads `"owners": "names" => action, "example" => "its effects";` and a test runs every
//! example. An owner is a module, `_` for global names, a kind of value such as `<list>`,
//! `<unknown>` for a value whose kind we do not know, or `*` for any receiver. The name `*` matches
//! what no other row does. A name in `CALLS` acts when it is called, and one in `PROPERTIES` when it
//! is mentioned.

/// Examples are left out of the binary.
macro_rules! rows {
    ($($owners:literal: $names:literal => $action:expr, $example:literal => $effects:literal;)*) => {
        &[$(crate::code::library::Row {
            owners: $owners,
            names: $names,
            action: $action,
            #[cfg(test)]
            example: ($example, $effects),
        }),*]
    };
}

mod javascript;
mod perl;
mod php;
mod python;
mod ruby;
mod values;

use std::cell::RefCell;
use std::collections::HashMap;

use jackstay_syntax::Language;

use super::interpreter::{Call, Machine, Value};

pub type Action = fn(&mut Machine, &Call) -> Value;

pub struct Row {
    owners: &'static str,
    names: &'static str,
    action: Action,
    #[cfg(test)]
    pub example: (&'static str, &'static str),
}

pub struct Tables {
    /// Other names for a module, and the one that the rows use.
    aliases: &'static [(&'static str, &'static str)],
    /// Modules in which a call whose name we cannot tell may be a destructive one.
    powerful: &'static str,
    pub calls: &'static [&'static [Row]],
    pub properties: &'static [Row],
}

/// Names that are worth a question when they turn up in code that we could not read.
const DESTRUCTIVE_NAMES: &str = "unlink rmdir rmtree remove_tree rm rm_r rm_f rm_rf remove_dir \
    remove_entry remove_entry_secure truncate system exec spawn qx popen shell_exec passthru \
    proc_open eval syscall";

/// Kinds of handle whose unknown methods lead to more of the same, as `connection.cursor()` does.
const CONNECTIONS: &str = "<database> <documents> <request> <parser> <process>";

/// Methods that call or wrap the function that they are called on.
const INVOKERS: &str = "call apply bind";

const ROUTES: &str = "get post put patch delete all use route";

fn has(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|other| other == word)
}

pub fn is_destructive(name: &str) -> bool {
    has(DESTRUCTIVE_NAMES, name)
}

pub fn is_connection(kind: &str) -> bool {
    has(CONNECTIONS, kind)
}

pub fn is_invoker(method: &str) -> bool {
    has(INVOKERS, method)
}

pub fn is_route(method: &str) -> bool {
    has(ROUTES, method)
}

pub fn tables(language: Language) -> &'static Tables {
    match language {
        Language::Python => &python::TABLES,
        Language::JavaScript | Language::TypeScript => &javascript::TABLES,
        Language::Perl => &perl::TABLES,
        Language::Ruby => &ruby::TABLES,
        Language::Php => &php::TABLES,
    }
}

/// One language's tables. They are searched as they are, and each owner's rows are remembered.
pub struct Library {
    tables: &'static Tables,
    owners: RefCell<HashMap<Box<str>, Owner>>,
}

struct Owner {
    calls: Vec<&'static Row>,
    properties: Vec<&'static Row>,
}

impl Library {
    pub fn new(language: Language) -> Self {
        Library { tables: tables(language), owners: RefCell::default() }
    }

    fn with_owner<T>(&self, name: &str, work: impl FnOnce(&Owner) -> T) -> T {
        let name = if name.is_empty() { "_" } else { name };
        let mut owners = self.owners.borrow_mut();
        if let Some(owner) = owners.get(name) {
            return work(owner);
        }
        let is_owned = |row: &&Row| row.owners.len() >= name.len() && has(row.owners, name);
        let calls = self.tables.calls.iter().copied().chain([values::CALLS]).flatten();
        work(owners.entry(name.into()).or_insert(Owner {
            calls: calls.filter(is_owned).collect(),
            properties: self.tables.properties.iter().filter(is_owned).collect(),
        }))
    }

    pub fn is_powerful(&self, module: &str) -> bool {
        has(self.tables.powerful, module)
    }

    pub fn canonical<'a>(&self, name: &'a str) -> &'a str {
        let alias = self.tables.aliases.iter().find(|(others, _)| has(others, name));
        alias.map_or(name, |(_, canonical)| canonical)
    }

    pub fn method(&self, owner: &str, name: &str) -> Option<Action> {
        self.with_owner(owner, |owner| find(&owner.calls, name))
    }

    /// Node's `rmSync` is its `rm`, unless it has a row of its own.
    pub fn function(&self, owner: &str, name: &str) -> Option<Action> {
        self.method(owner, name).or_else(|| self.method(owner, name.strip_suffix("Sync")?))
    }

    pub fn property(&self, owner: &str, name: &str) -> Option<Action> {
        self.with_owner(owner, |owner| find(&owner.properties, name))
    }

    /// Whether a qualified name is an owner or a member in the tables.
    pub fn mentions(&self, name: &str) -> bool {
        let name = self.canonical(name);
        let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
        self.with_owner(name, |it| !it.calls.is_empty() || !it.properties.is_empty())
            || self.function(owner, member).or_else(|| self.property(owner, member)).is_some()
    }
}

fn find(rows: &[&Row], name: &str) -> Option<Action> {
    let exact = rows.iter().find(|row| row.names.contains(name) && has(row.names, name));
    exact.or_else(|| rows.iter().find(|row| row.names == "*")).map(|row| row.action)
}

#[cfg(test)]
pub use values::CALLS as VALUE_CALLS;
