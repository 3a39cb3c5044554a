//! The code's own functions and classes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use jackstay_model::limits;
use jackstay_syntax::Language;
use jackstay_syntax::tree::{Binding, Function, Node};

use super::{Call, Closure, Flow, Id, Machine, Object, Role, Shape, Value};

/// How often a function may be inside itself, each time with other text, as when it walks a tree.
const MAX_RECURSION: usize = 12;

const CONSTRUCTORS: [&str; 4] = ["__init__", "constructor", "initialize", "__construct"];

pub struct Frame {
    code: Rc<Function>,
    signature: u64,
    /// Whether its numbers were made unknown, to stand for all the calls inside it.
    is_widened: bool,
    results: Vec<Value>,
    yielded: Vec<Value>,
}

pub struct Summaries {
    /// How many calls to the code's own functions there have been.
    pub calls: usize,
    /// The result for each signature, which in a hurry stands in for the same call again. The
    /// function is kept so that no other can take its address.
    results: HashMap<u64, (Rc<Function>, Value)>,
}

impl Summaries {
    pub fn new() -> Self {
        Summaries { calls: 0, results: HashMap::new() }
    }
}

impl Machine<'_> {
    pub(super) fn close_over(&mut self, code: Rc<Function>) -> Value {
        let class = Some(self.scope).filter(|scope| self.heap[*scope].shape == Shape::Class);
        // Only in Ruby does a method see its siblings as plain names.
        let hides_class = class.is_some() && !self.is(Language::Ruby) && !code.keeps_this;
        let scope = self.heap[self.scope].parent.filter(|_| hides_class).unwrap_or(self.scope);
        Value::Function(Rc::new(Closure { code, scope, class, this: None, role: Role::Plain }))
    }

    pub(super) fn define_class(&mut self, bases: &[Node], body: &[Node]) -> Value {
        let bases = bases.iter().map(|base| self.eval(base)).collect();
        let parent = Some(self.scope);
        let class =
            self.heap.add(Object { shape: Shape::Class, parent, bases, ..Object::default() });
        self.within(class, |machine| machine.block(body));
        Value::Map(class)
    }

    pub(super) fn instantiate(&mut self, class: Id, call: Call) -> Value {
        let bases = vec![Value::Map(class)];
        let instance = self.heap.add(Object { shape: Shape::Instance, bases, ..Object::default() });
        if let Some(constructor) =
            CONSTRUCTORS.iter().find_map(|it| self.defined_member(instance, it))
        {
            self.call(&constructor, call);
            return Value::Map(instance);
        }
        // Without a constructor it is a record, whose fields are the class's variables.
        let fields =
            self.heap[class].entries.iter().filter(|it| !matches!(it.1, Value::Function(_)));
        let fields: Vec<_> = fields.map(|(name, _)| name.clone()).zip(call.args).collect();
        self.heap[instance].entries.extend(fields.into_iter().chain(call.named));
        Value::Map(instance)
    }

    pub(super) fn call_function(&mut self, closure: &Closure, mut call: Call) -> Value {
        self.summaries.calls += 1;
        let code = &closure.code;
        let signature = self.signature(closure, &call);
        if let Some((_, result)) =
            self.summaries.results.get(&signature).filter(|_| self.is_hurried())
        {
            return result.clone();
        }
        let outer: Vec<_> =
            self.frames.iter().filter(|frame| Rc::ptr_eq(&frame.code, code)).collect();
        let is_too_deep = outer.len() >= if self.is_hurried() { 3 } else { MAX_RECURSION };
        let is_widened = is_too_deep || outer.iter().any(|frame| frame.signature == signature);
        let stands_for_this =
            |it: &&Frame| it.is_widened && (is_too_deep || it.signature == signature);
        if is_widened && outer.iter().any(stands_for_this) {
            return self.derive(&call.args);
        }
        if self.frames.len() >= 2 * limits::NESTING {
            self.refuse(&format!("whose calls nest more than {} deep", 2 * limits::NESTING));
            return Value::Null;
        }
        if is_widened || self.is_hurried() {
            for argument in &mut call.args {
                match argument {
                    Value::Int(_) => *argument = Value::word(),
                    Value::Text(_) | Value::Path(_) if is_too_deep => {
                        *argument = self.below(argument)
                    }
                    _ => {}
                }
            }
        }
        let (results, yielded) = (Vec::new(), Vec::new());
        self.frames.push(Frame { code: Rc::clone(code), signature, is_widened, results, yielded });
        let actions = self.actions;
        let result = self.run_function(closure, call);
        // A call that acted may act on something else next time, so it is never skipped.
        if self.is_hurried() && self.flow == Flow::Normal && self.actions == actions {
            self.summaries.results.insert(signature, (Rc::clone(code), result.clone()));
        }
        result
    }

    /// A text and all that deeper calls might add to it.
    fn below(&mut self, text: &Value) -> Value {
        let longer = self.concatenate(text, &Value::unknown());
        if let Value::Path(_) = text { Value::Path(self.text(&longer)) } else { longer }
    }

    fn run_function(&mut self, closure: &Closure, mut call: Call) -> Value {
        let scope = self.heap.scope(Shape::Function, Some(closure.scope));
        if let Some(this) = closure.this.map(Value::Map) {
            if self.is(Language::Python) {
                call.args.insert(0, this.clone());
            }
            if !closure.code.keeps_this || closure.class.is_some() {
                self.heap.set(scope, "this".into(), this);
            }
        }
        if let Some(class) = closure.class {
            self.heap.set(scope, "<class>".into(), Value::Map(class));
        }
        let outer_jumps = std::mem::take(&mut self.possible_jumps);
        let mut reaches_end = false;
        self.within(scope, |machine| {
            machine.bind_parameters(&closure.code.parameters, call);
            machine.landing(Flow::Return, |machine| {
                machine.eval(&closure.code.body);
                reaches_end = machine.flow < Flow::Return;
                Value::Null
            })
        });
        if self.flow < Flow::Return {
            self.flow = Flow::Normal;
        }
        self.possible_jumps = outer_jumps;
        let Some(frame) = self.frames.pop() else { return Value::Null };
        if !frame.yielded.is_empty() {
            return self.heap.list(frame.yielded, false);
        }
        Value::any_of(frame.results.into_iter().chain(reaches_end.then_some(Value::Null)))
    }

    fn bind_parameters(&mut self, parameters: &[Node], mut call: Call) {
        if self.is(Language::Ruby) && parameters.last() == Some(&Node::Variable("yield".into())) {
            let block = call.args.pop_if(|last| matches!(last, Value::Function(_)));
            call.named.extend(block.map(|block| ("yield".into(), block)));
        }
        // Python lets no argument be missing, so a decorator must have supplied it.
        let missing = if self.is(Language::Python) { Value::unknown() } else { Value::Null };
        let missing = call.filler.clone().unwrap_or(missing);
        let mut args = std::mem::take(&mut call.args).into_iter();
        if self.is(Language::JavaScript) {
            let all = self.heap.list(args.clone().collect(), call.filler.is_none());
            self.heap.set(self.scope, "arguments".into(), all);
        }
        for parameter in parameters {
            let (target, default) = match parameter {
                Node::Default(target, default) => (&**target, Some(&**default)),
                _ => (parameter, None),
            };
            let named = call.named.iter().position(|it| *target == Node::Variable(it.0.clone()));
            let value = match (target, named) {
                (_, Some(position)) => Some(call.named.remove(position).1),
                (Node::Spread(_), _) => {
                    Some(self.heap.list(args.by_ref().collect(), call.filler.is_none()))
                }
                (Node::Map(_), _) if !self.is(Language::JavaScript) => {
                    Some(self.heap.map(std::mem::take(&mut call.named)))
                }
                _ => args.next(),
            };
            match (value, default) {
                (Some(value), _) if self.is(Language::Python) => {
                    self.assign(target, value, Binding::Block)
                }
                (Some(value), _) => self.assign(parameter, value, Binding::Block),
                (None, Some(default)) => {
                    let value =
                        Value::any_of([self.eval(default)].into_iter().chain(call.filler.clone()));
                    self.assign(target, value, Binding::Block);
                }
                (None, None) => self.assign(target, missing.clone(), Binding::Block),
            }
        }
    }

    /// Tells apart calls that could have different effects. Numbers do not count.
    fn signature(&mut self, closure: &Closure, call: &Call) -> u64 {
        let mut hasher = DefaultHasher::new();
        (Rc::as_ptr(&closure.code), closure.scope, closure.this).hash(&mut hasher);
        let mut waiting: Vec<_> = call.values().map(|value| (value, 0)).collect();
        let mut bytes = 0;
        while let Some((value, depth)) = waiting.pop() {
            bytes += 16;
            match value {
                _ if value.is_number() => {}
                Value::Text(text) | Value::Path(text) | Value::Library(text) => {
                    bytes += text.len();
                    text.hash(&mut hasher);
                }
                Value::Bool(truth) => truth.hash(&mut hasher),
                Value::Function(it) => (Rc::as_ptr(&it.code), it.scope).hash(&mut hasher),
                Value::Handle(handle) => handle.text.hash(&mut hasher),
                Value::OneOf(choices) => waiting.extend(choices.iter().map(|it| (it, depth))),
                Value::List(id) | Value::Map(id) if depth == 0 => {
                    let inner = self.heap[*id].items.iter().chain(self.heap[*id].entries.values());
                    waiting.extend(inner.take(64).map(|it| (it, 1)));
                }
                _ => 0.hash(&mut hasher),
            }
        }
        self.spend_on(bytes);
        hasher.finish()
    }

    pub(super) fn give_back(&mut self, value: &Node) -> Value {
        let value = self.eval(value);
        if let (Flow::Normal, Some(frame)) = (self.flow, self.frames.last_mut()) {
            frame.results.push(value);
        }
        self.jump(Flow::Return)
    }

    /// A generator runs to its end when it is called, and gives a list of what it yielded.
    pub(super) fn give_out(&mut self, node: &Node) -> Value {
        let value = self.eval(node);
        let items = if let Node::Spread(_) = node { self.items(&value).0 } else { vec![value] };
        if let Some(frame) = self.frames.last_mut() {
            frame.yielded.extend(items);
        }
        Value::unknown()
    }
}
