//! Runs the script, the local modules that it imports, and text that it executes.

use std::collections::HashMap;

use jackstay_model::{Unknown, limits};
use jackstay_syntax::tree::{Name, Node};
use jackstay_syntax::{Language, MAX_BRACKETS, MAX_DEPTH, ParseError};

use super::{Flow, Id, Machine, Shape, Value};
use crate::code::actions::paths;
use crate::marks;

/// Local modules that are followed. Past these an import counts as an unknown library.
const MAX_MODULES: usize = 64;

/// The same for modules that the script does not import itself.
const MAX_INDIRECT_MODULES: usize = 12;

#[derive(Default)]
pub struct Modules {
    /// Each path that was tried, with its module if there is one.
    tried: HashMap<String, Option<Id>>,
    count: usize,
    /// How many imports and executed texts are running inside each other.
    depth: usize,
    /// Libraries all of whose names were imported.
    pub opened: Vec<Name>,
}

impl Machine<'_> {
    pub(super) fn run_main(&mut self) -> Value {
        let scope = self.new_module("__main__", self.script.file);
        let module = self.heap.get(scope, "module").cloned().unwrap_or(Value::Null);
        self.heap.set(self.globals, "<main>".into(), module);
        self.scope = scope;
        if let Some(file) = self.script.file {
            self.modules.tried.insert(file.to_owned(), Some(scope));
        }
        match self.parse(self.script.language, self.script.source, None) {
            Some(tree) => self.eval(&tree),
            None => Value::unknown(),
        }
    }

    fn parse(&mut self, language: Language, source: &str, file: Option<&str>) -> Option<Node> {
        if source.len() > limits::CODE_BYTES {
            self.refuse(&format!("of more than {} bytes", limits::CODE_BYTES));
            return None;
        }
        self.spend_on(source.len());
        match jackstay_syntax::parse(language, source) {
            Ok(tree) => return Some(tree),
            Err(ParseError::TooDeep) => self.refuse(&format!(
                "that nests more than {MAX_BRACKETS} brackets or {MAX_DEPTH} levels deep, or too \
                 deeply for its length"
            )),
            Err(ParseError::Syntax { line, message }) => {
                let place = file.map(|file| format!(" of {file}")).unwrap_or_default();
                let what = format!(
                    "{} code with a syntax error on line {line}{place}: {message}",
                    language.name()
                );
                self.world.unknown(Unknown::Code, &what);
            }
        }
        None
    }

    fn new_module(&mut self, name: &str, file: Option<&str>) -> Id {
        let scope = self.heap.scope(Shape::Module, Some(self.globals));
        let dir = file.map_or_else(|| self.current_dir(), |file| paths::parent_of(file).to_owned());
        let mut variables = vec![("<dir>", Value::text(dir))];
        variables.extend(file.map(|file| ("<file>", Value::text(file))));
        match self.language {
            Language::Python => variables.push(("__name__", Value::text(name))),
            Language::JavaScript => {
                let exports = self.heap.map::<&str>([]);
                variables.push(("module", self.heap.map([("exports", exports.clone())])));
                variables.push(("exports", exports));
            }
            _ => {}
        }
        for (name, value) in variables {
            self.heap.set(scope, name.into(), value);
        }
        scope
    }

    /// The folder of the module that is running.
    pub fn module_dir(&mut self) -> Name {
        let dir = self.find_variable("<dir>").unwrap_or_else(Value::unknown);
        self.text(&dir)
    }

    /// Runs the first of `candidates` that exists, once, and gives its scope.
    pub fn load(&mut self, name: &str, candidates: &[String]) -> Option<Id> {
        for path in candidates.iter().filter(|path| marks::is_known(path)) {
            match self.modules.tried.get(path) {
                Some(Some(scope)) => return Some(*scope),
                Some(None) => continue,
                None => {}
            }
            let limit = if self.modules.depth == 0 { MAX_MODULES } else { MAX_INDIRECT_MODULES };
            if self.modules.count >= limit {
                continue;
            }
            let source = self.world().module_source(path);
            let scope = source.as_ref().map(|_| self.new_module(name, Some(path)));
            self.modules.tried.insert(path.clone(), scope);
            if let Some((scope, source)) = scope.zip(source) {
                self.modules.count += 1;
                let is_typed = [".ts", ".mts", ".cts", ".tsx"].iter().any(|it| path.ends_with(it));
                let language = if is_typed { Language::TypeScript } else { self.language };
                self.within(scope, |machine| machine.run_text(language, &source, Some(path)));
                return Some(scope);
            }
        }
        None
    }

    /// Executes text as code, in the present scope.
    pub fn execute(&mut self, code: &str) -> Value {
        self.run_text(self.script.language, code, None)
    }

    fn run_text(&mut self, language: Language, code: &str, file: Option<&str>) -> Value {
        if self.modules.depth >= limits::NESTING {
            self.refuse(&format!("that executes itself more than {} levels deep", limits::NESTING));
        }
        let is_admitted = self.is_running() && self.world().admit_code(code);
        let Some(tree) = is_admitted.then(|| self.parse(language, code, file)).flatten() else {
            return Value::text(marks::derived([code]));
        };
        self.modules.depth += 1;
        let value = self.landing(Flow::Return, |machine| machine.eval(&tree));
        self.modules.depth -= 1;
        // Its failure may come from something that we got wrong, so what follows still counts.
        self.flow = Flow::Normal;
        value
    }

    /// Makes all the names of a module visible in the present scope.
    pub fn open_module(&mut self, module: &Value) {
        match module {
            Value::Library(name)
                if !self.modules.opened.contains(name) && self.library.mentions(name) =>
            {
                self.modules.opened.push(name.clone());
            }
            Value::Map(id) => {
                self.spend(self.heap[*id].entries.len() / 8);
                for (name, value) in self.heap[*id].entries.clone() {
                    if !name.starts_with(['_', '<']) {
                        self.heap.set(self.scope, name, value);
                    }
                }
            }
            _ => {}
        }
    }
}
