//! What a shell remembers between commands.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::tree::Command;
use crate::marks;

/// Past this many possible values a variable is simply unknown.
const MOST_ALTERNATIVES: usize = 8;

/// The working directory is a variable too, under a name that no script can assign.
pub const CWD: &str = ".";

/// A string is an array of one. An array of none leaves the name to the host's environment.
pub type Value = Rc<Vec<String>>;

/// The maps are shared until written, since every branch and subshell starts from a copy.
#[derive(Clone, Default)]
pub struct State {
    /// Each variable's possible values: more than one after branches that disagree.
    variables: Rc<BTreeMap<String, Vec<Value>>>,
    exported: Rc<BTreeSet<String>>,
    pub functions: Rc<BTreeMap<String, Rc<Command>>>,
    pub aliases: Rc<BTreeMap<String, String>>,
    pub script_name: String,
    pub arguments: Value,
    /// The present function's local variables, with the values that they hide.
    pub hidden: Vec<(String, Option<Vec<Value>>)>,
    pub directory_stack: Vec<String>,
    /// Where we still are if the last `cd`, to a folder that is not there, failed.
    pub dir_before_failed_cd: Option<String>,
    /// What runs when the shell ends or is signalled.
    pub traps: Vec<String>,
    /// `allexport`, `errexit`, `pipefail`, `xtrace`, `dotglob` and `nullglob`, where switched on.
    pub options: Vec<&'static str>,
    pub status: Status,
    pub flow: Flow,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    Succeeded,
    Failed,
    /// An ordinary command: it may fail, but what is chained to it with `&&` is meant to run.
    #[default]
    Presumed,
    /// A test that could go either way.
    Undecided,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    #[default]
    Onward,
    Continue,
    Break,
    Return,
    Exit,
}

impl Status {
    pub fn of(outcome: Option<bool>) -> Self {
        match outcome {
            Some(true) => Status::Succeeded,
            Some(false) => Status::Failed,
            None => Status::Undecided,
        }
    }

    pub fn outcome(self) -> Option<bool> {
        match self {
            Status::Succeeded => Some(true),
            Status::Failed => Some(false),
            Status::Presumed | Status::Undecided => None,
        }
    }
}

impl State {
    pub fn alternatives(&self, name: &str) -> Option<&[Value]> {
        self.variables.get(name).map(Vec::as_slice)
    }

    /// The variable's value, which is unknown while it has several.
    pub fn value(&self, name: &str) -> Option<Value> {
        Some(match self.alternatives(name)? {
            [only] => Rc::clone(only),
            several => unknown_among(several),
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str).filter(|name| *name != CWD)
    }

    pub fn set(&mut self, name: &str, text: impl Into<String>) {
        self.restore(name, Some(vec![Rc::new(vec![text.into()])]));
    }

    pub fn set_array(&mut self, name: &str, items: Vec<String>) {
        self.restore(name, Some(vec![Rc::new(items)]));
    }

    pub fn saved(&self, name: &str) -> Option<Vec<Value>> {
        self.variables.get(name).cloned()
    }

    pub fn restore(&mut self, name: &str, alternatives: Option<Vec<Value>>) {
        let variables = Rc::make_mut(&mut self.variables);
        match alternatives {
            Some(alternatives) => variables.insert(name.to_owned(), alternatives),
            None => variables.remove(name),
        };
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options.contains(&name)
    }

    /// How much there is to copy when a variable is next written.
    pub fn size(&self) -> usize {
        self.variables.len()
    }

    /// The state after either this branch or `other` ran. A branch that left has no say.
    pub fn merged(mut self, other: State) -> State {
        let leaves = |state: &State| state.flow == Flow::Exit;
        match (leaves(&self), leaves(&other)) {
            (true, false) => return other,
            (false, true) => return self,
            _ => {}
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let sides = [(&self, &other), (&other, &self)];
            let one_sided: Vec<String> = sides
                .iter()
                .flat_map(|(with, without)| {
                    with.names().filter(|name| without.saved(name).is_none())
                })
                .map(str::to_owned)
                .collect();
            self.admit_values_of(&other, |_| true);
            for name in one_sided {
                self.admit(&name, &[Value::default()]);
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            for (name, body) in other.functions.iter() {
                Rc::make_mut(&mut self.functions).entry(name.clone()).or_insert(Rc::clone(body));
            }
        }
        for trap in other.traps {
            if !self.traps.contains(&trap) {
                self.traps.push(trap);
            }
        }
        self.options
            .retain(|it| !matches!(*it, "errexit" | "pipefail") || other.options.contains(it));
        if self.arguments != other.arguments {
            self.arguments = unknown_among(&[self.arguments, other.arguments]);
        }
        if self.status != other.status {
            self.status = Status::Undecided;
        }
        self.flow = self.flow.min(other.flow);
        self
    }

    /// Adds `other`'s values as alternatives of the `wanted` variables.
    pub fn admit_values_of(&mut self, other: &State, wanted: impl Fn(&str) -> bool) {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        for (name, theirs) in other.variables.iter().filter(|(name, _)| wanted(name)) {
            if self.variables.get(name) != Some(theirs) {
                self.admit(name, theirs);
            }
        }
    }

    pub fn admit(&mut self, name: &str, values: &[Value]) {
        let ours = Rc::make_mut(&mut self.variables).entry(name.to_owned()).or_default();
        for value in values {
            if !ours.contains(value) {
                ours.push(Rc::clone(value));
            }
        }
        if ours.len() > MOST_ALTERNATIVES {
            *ours = vec![unknown_among(ours)];
        }
    }

    pub fn exported(&self) -> impl Iterator<Item = &str> {
        self.names().filter(|name| self.exported.contains(*name))
    }

    pub fn export(&mut self, name: &str) {
        if !self.exported.contains(name) {
            Rc::make_mut(&mut self.exported).insert(name.to_owned());
        }
    }

    /// The state in which a child shell starts. `inherited` says which names came from outside.
    pub fn for_child(&self, inherited: impl Fn(&str) -> bool) -> State {
        let passes = |name: &str| name == CWD || self.exported.contains(name) || inherited(name);
        let mut variables = BTreeMap::clone(&self.variables);
        variables.retain(|name, _| passes(name));
        State {
            variables: Rc::new(variables),
            exported: Rc::clone(&self.exported),
            functions: Rc::clone(&self.functions),
            ..State::default()
        }
    }
}

fn unknown_among(values: &[Value]) -> Value {
    Rc::new(vec![marks::derived(values.iter().flat_map(|value| value.iter().map(String::as_str)))])
}
