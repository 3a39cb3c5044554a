//! Runs a tree over values that may be partly unknown.
//!
//! A branch whose test is known takes one arm; otherwise both run and their variables are merged.
//! Work is bounded twice: past [`HURRY_STEPS`] precision is traded for speed, and only past the
//! world's own budget is the call refused.

mod arguments;
mod calls;
mod control;
mod conversions;
mod functions;
mod heap;
mod iteration;
mod members;
mod modules;
mod operators;
mod value;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use jackstay_model::Unknown;
use jackstay_syntax::tree::{Name, Node};
use jackstay_syntax::{Language, MAX_DEPTH};

pub use arguments::Call;
pub use control::Flow;
pub use heap::{Heap, Id, Object, Shape};
pub use value::{Closure, Role, Value};

use super::actions::streams::OpenFile;
use super::library::Library;
use super::{Script, World};

/// Steps after which long loops and repeated calls are summarised rather than followed.
const HURRY_STEPS: usize = 60_000;

/// Levels of expressions, across calls and imports.
const MAX_LEVELS: usize = MAX_DEPTH + 500;

/// Enough for `MAX_LEVELS`.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 96 << 20 } else { 24 << 20 };

/// Bytes of text that cost as much as one step.
const BYTES_PER_STEP: usize = 256;

pub struct Machine<'a> {
    world: &'a mut dyn World,
    pub script: &'a Script<'a>,
    /// TypeScript counts as JavaScript.
    pub language: Language,
    pub heap: Heap,
    pub scope: Id,
    pub flow: Flow,
    /// The jumps that some earlier arm took, but not all of them.
    possible_jumps: control::Jumps,
    frames: Vec<functions::Frame>,
    summaries: functions::Summaries,
    modules: modules::Modules,
    library: Library,
    /// The absolute paths that a listing has shown to exist.
    pub listed: HashSet<String>,
    pub files: Vec<OpenFile>,
    /// The positions in `files` of those with text that the world has not seen yet.
    pub unflushed: Vec<usize>,
    /// The positions of those that were emptied by being opened, by their absolute paths.
    pub emptied: HashMap<PathBuf, usize>,
    /// The variables and objects that belong to no module, such as `sys.argv`.
    pub globals: Id,
    steps: usize,
    levels: usize,
    /// How many loops are running.
    loops: usize,
    /// How many times the world has been asked to act.
    actions: usize,
    /// Whether a limit has ended the run.
    is_spent: bool,
}

pub fn run<'a>(script: &'a Script<'a>, world: &'a mut dyn World) {
    let language = match script.language {
        Language::TypeScript => Language::JavaScript,
        other => other,
    };
    let mut heap = Heap::default();
    let globals = heap.scope(Shape::Module, None);
    let mut machine = Machine {
        world,
        script,
        language,
        heap,
        scope: globals,
        flow: Flow::Normal,
        possible_jumps: control::Jumps::default(),
        frames: Vec::new(),
        summaries: functions::Summaries::new(),
        modules: modules::Modules::default(),
        library: Library::new(language),
        listed: HashSet::new(),
        files: Vec::new(),
        unflushed: Vec::new(),
        emptied: HashMap::new(),
        globals,
        steps: 0,
        levels: 0,
        loops: 0,
        actions: 0,
        is_spent: false,
    };
    let result = machine.run_main();
    if script.prints_result {
        let text = machine.text(&result);
        machine.print(&format!("{text}\n"));
    }
    machine.run_deferred();
    machine.close_files();
}

impl Machine<'_> {
    /// The world, once it has seen all that was written so far.
    pub fn world(&mut self) -> &mut dyn World {
        self.actions += 1;
        for position in std::mem::take(&mut self.unflushed) {
            if let Some(file) = self.files.get_mut(position) {
                file.flush(self.world);
            }
        }
        self.world
    }

    pub fn print(&mut self, text: &str) {
        self.spend_on(text.len());
        self.world.print(text);
    }

    pub fn variable(&self, name: &str) -> String {
        self.world.variable(name)
    }

    pub fn current_dir(&self) -> String {
        self.world.current_dir()
    }

    pub fn is(&self, language: Language) -> bool {
        self.language == language
    }

    pub fn is_hurried(&self) -> bool {
        self.steps > HURRY_STEPS
    }

    /// Whether there is time to spare for counting through a range.
    pub fn is_leisurely(&self) -> bool {
        self.steps < HURRY_STEPS / 10 && self.loops < 2
    }

    /// Whether the tables know the library that a dotted name starts with.
    pub fn is_library(&self, name: &str) -> bool {
        self.library.mentions(name.split('.').next().unwrap_or(name))
    }

    pub fn is_running(&self) -> bool {
        self.flow == Flow::Normal && !self.is_spent
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps += steps;
        self.is_spent = self.is_spent || !(0..steps).all(|_| self.world.step());
    }

    pub fn spend_on(&mut self, bytes: usize) {
        self.spend(bytes / BYTES_PER_STEP);
    }

    fn refuse(&mut self, what: &str) {
        if !std::mem::replace(&mut self.is_spent, true) {
            self.world
                .unknown(Unknown::Limit, &format!("{} code {what}", self.script.language.name()));
        }
    }

    /// Runs `work` one level down, unless the code has stopped or is past a limit.
    fn descend(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.spend(1);
        if self.levels >= MAX_LEVELS {
            self.refuse(&format!("that nests more than {MAX_DEPTH} levels deep"));
        }
        if !self.is_running() {
            return Value::Null;
        }
        self.levels += 1;
        let value = work(self);
        self.levels -= 1;
        value
    }

    pub fn eval(&mut self, node: &Node) -> Value {
        self.descend(|machine| machine.eval_node(node))
    }

    fn eval_node(&mut self, node: &Node) -> Value {
        match node {
            Node::Null => Value::Null,
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Int(number) => Value::Int(*number),
            Node::Text(text) => Value::Text(text.clone()),
            Node::Template(parts) => parts.iter().fold(Value::text(""), |text, part| {
                let part = self.eval(part);
                self.concatenate(&text, &part)
            }),
            Node::Opaque(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.eval(part)).collect();
                self.derive(&parts)
            }
            Node::Unread { line, words } => self.skip_unread(*line, words),
            Node::Variable(name) => self.read_variable(name),
            Node::Library(name) => Value::Library(name.clone()),
            Node::List(items) => self.build_list(items),
            Node::Map(entries) => self.build_map(entries),
            Node::Pair(..) => self.build_map(std::slice::from_ref(node)),
            Node::Spread(inner) | Node::Default(inner, _) => self.eval(inner),
            Node::Member(object, name) => {
                let object = self.eval(object);
                self.member(&object, name)
            }
            Node::Index(object, key) => {
                let (object, key) = (self.eval(object), self.eval(key));
                self.index(&object, &key)
            }
            Node::Call(callee, arguments) => {
                let callee = self.eval(callee);
                let call = self.gather(arguments);
                self.call(&callee, call)
            }
            Node::Binary(operator, left, right) => self.binary(*operator, left, right),
            Node::Not(operand) => {
                let operand = self.eval(operand);
                Value::maybe(self.truth(&operand).map(|truth| !truth))
            }
            Node::Assign { target, value, binding } => {
                let value = self.eval(value);
                self.assign(target, value.clone(), *binding);
                value
            }
            Node::Outer(name) => {
                let scope = self.function_scope();
                self.heap[scope].outer.push(name.clone());
                Value::Null
            }
            Node::Function(code) => self.close_over(Rc::clone(code)),
            Node::Class { bases, body } => self.define_class(bases, body),
            Node::Block(body) => self.block(body),
            Node::Scope(body) => {
                let scope = self.heap.scope(Shape::Block, Some(self.scope));
                self.within(scope, |machine| machine.block(body))
            }
            Node::If { test, then, otherwise } => self.branch(test, then, otherwise),
            Node::For { target, items, body } => self.for_loop(target, items, body),
            Node::While { test, body, step } => self.while_loop(test, body, step),
            Node::Try { body, handlers, finally } => self.attempt(body, handlers, finally),
            Node::Return(value) => self.give_back(value),
            Node::Yield(value) => self.give_out(value),
            Node::Throw(error) => {
                self.eval(error);
                self.jump(Flow::Throw)
            }
            Node::Break => self.jump(Flow::Break),
            Node::Continue => self.jump(Flow::Continue),
        }
    }

    fn block(&mut self, body: &[Node]) -> Value {
        let mut last = Value::Null;
        for node in body {
            if !self.is_running() {
                break;
            }
            last = self.eval(node);
        }
        last
    }

    fn within(&mut self, scope: Id, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = std::mem::replace(&mut self.scope, scope);
        let value = work(self);
        self.scope = outer;
        value
    }

    fn build_list(&mut self, items: &[Node]) -> Value {
        let list = self.heap.add(Object::default());
        for item in items {
            let value = self.eval(item);
            match item {
                Node::Spread(_) => self.extend(list, &value),
                _ => self.heap[list].items.push(value),
            }
        }
        Value::List(list)
    }

    fn build_map(&mut self, entries: &[Node]) -> Value {
        let map = Value::Map(self.heap.add(Object::default()));
        for entry in entries {
            if let Node::Pair(key, value) = entry {
                let (key, value) = (self.eval(key), self.eval(value));
                self.set_index(&map, &key, value);
            } else {
                let other = self.eval(entry);
                self.update(&map, &other);
            }
        }
        map
    }

    fn skip_unread(&mut self, line: usize, words: &[Name]) -> Value {
        if let Some(word) = words.iter().find(|word| super::library::is_destructive(word)) {
            let language = self.language.name();
            let what =
                format!("{language} code that we cannot follow uses `{word}` on line {line}");
            self.world.unknown(Unknown::Code, &what);
        }
        Value::unknown()
    }
}
