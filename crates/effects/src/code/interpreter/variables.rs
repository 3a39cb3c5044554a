//! Reads variables, and assigns to targets of every form.

use jackstay_syntax::Language;
use jackstay_syntax::tree::{Binding, Name, Node};

use super::{Id, Machine, Shape, Value};

impl Machine<'_> {
    fn scopes(&self) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(self.scope), |scope| self.heap[*scope].parent)
    }

    pub(super) fn function_scope(&self) -> Id {
        self.scopes().find(|scope| self.heap[*scope].shape != Shape::Block).unwrap_or(self.scope)
    }

    pub fn module_scope(&self) -> Id {
        self.scopes().find(|scope| self.heap[*scope].shape == Shape::Module).unwrap_or(self.scope)
    }

    pub fn find_variable(&self, name: &str) -> Option<Value> {
        self.scopes().find_map(|scope| self.heap.get(scope, name)).cloned()
    }

    /// A name that the code does not define belongs to the library.
    pub(super) fn read_variable(&mut self, name: &str) -> Value {
        self.find_variable(name).unwrap_or_else(|| {
            let imported =
                self.modules.opened.iter().rev().map(|module| format!("{module}.{name}"));
            let imported = imported.into_iter().find(|name| self.library.mentions(name));
            self.library_value(imported.as_deref().unwrap_or(name))
        })
    }

    pub(super) fn write_variable(&mut self, name: &Name, value: Value, binding: Binding) {
        let function = self.function_scope();
        let holder = || self.scopes().find(|scope| self.heap.get(*scope, name).is_some());
        let scope = match binding {
            Binding::Block => self.scope,
            Binding::Function if !self.heap[function].outer.contains(name) => function,
            Binding::Nearest if self.is(Language::Ruby) && name.starts_with(char::is_lowercase) => {
                holder().unwrap_or(function)
            }
            _ => holder().unwrap_or_else(|| self.module_scope()),
        };
        self.heap.set(scope, name.clone(), value);
    }

    pub(super) fn assign(&mut self, target: &Node, value: Value, binding: Binding) {
        self.descend(|machine| {
            machine.assign_node(target, value, binding);
            Value::Null
        });
    }

    fn assign_node(&mut self, target: &Node, value: Value, binding: Binding) {
        match target {
            Node::Variable(name) => self.write_variable(name, value, binding),
            Node::Member(object, name) => {
                let object = self.eval(object);
                self.set_index(&object, &Value::Text(name.clone()), value);
            }
            Node::Index(object, key) => {
                let (object, key) = (self.eval(object), self.eval(key));
                self.set_index(&object, &key, value);
            }
            Node::Default(target, default) => {
                let value = self.or_else(&value, |machine| machine.eval(default));
                self.assign(target, value, binding);
            }
            Node::Spread(target) => self.assign(target, value, binding),
            Node::List(targets) => self.unpack(targets, &value, binding),
            Node::Map(entries) => {
                for entry in entries {
                    match entry {
                        Node::Pair(key, target) => {
                            let key = self.eval(key);
                            let part = self.index(&value, &key);
                            self.assign(target, part, binding);
                        }
                        rest => self.assign(rest, value.clone(), binding),
                    }
                }
            }
            // A slice, as in `dirs[:] = kept`.
            Node::Call(_, operands) => {
                let operands = self.gather(operands);
                if let Value::List(list) = operands.arg(0) {
                    let copy = self.heap.add(super::Object::default());
                    self.extend(copy, &value);
                    let is_whole = operands.args.iter().skip(1).all(Value::is_null);
                    if is_whole && !self.heap.is_conditional(list) {
                        self.heap[list] = super::Object::default();
                    } else {
                        self.heap.loosen(list, 0);
                    }
                    self.extend(list, &Value::List(copy));
                }
            }
            _ => {}
        }
    }

    /// `value`, with `default` in place of each choice that is missing.
    pub fn or_else(&mut self, value: &Value, default: impl FnOnce(&mut Self) -> Value) -> Value {
        let is_missing = |choice: &Value| choice.is_null() || choice.is_unset();
        if !value.choices().iter().any(is_missing) {
            return value.clone();
        }
        let present = value.choices().iter().filter(|choice| !is_missing(choice)).cloned();
        Value::any_of(present.chain([default(self)]))
    }

    fn unpack(&mut self, targets: &[Node], value: &Value, binding: Binding) {
        let rest = targets.iter().position(|target| matches!(target, Node::Spread(_)));
        for (position, target) in (0..).zip(targets) {
            let from_end = position - targets.len() as i64;
            let part = match rest.map(|rest| position.cmp(&(rest as i64))) {
                None | Some(std::cmp::Ordering::Less) => self.index(value, &Value::Int(position)),
                Some(std::cmp::Ordering::Greater) => self.index(value, &Value::Int(from_end)),
                Some(std::cmp::Ordering::Equal) => {
                    let end = if from_end == -1 { Value::Null } else { Value::Int(from_end + 1) };
                    self.slice(value, &Value::Int(position), &end)
                }
            };
            self.assign(target, part, binding);
        }
    }
}
