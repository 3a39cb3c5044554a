//! Members, items and slices.

use std::rc::Rc;

use jackstay_syntax::Language;
use jackstay_syntax::tree::Name;

use super::{Call, Closure, Id, Machine, Role, Shape, Value};
use crate::marks;

/// Classes that are searched for one member.
const MAX_ANCESTORS: usize = 32;

/// Longer than any qualified name in the tables.
const MAX_NAME_BYTES: usize = 200;

impl Machine<'_> {
    /// What a qualified name stands for.
    pub fn library_value(&mut self, name: &str) -> Value {
        if name.len() > MAX_NAME_BYTES || !marks::is_known(name) {
            return Value::text(marks::derived([name]));
        }
        let name = self.library.canonical(name);
        let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
        match self.library.property(owner, member) {
            Some(action) => action(self, &Call { name: member.into(), ..Call::default() }),
            None => Value::Library(name.into()),
        }
    }

    pub fn member(&mut self, object: &Value, name: &Name) -> Value {
        match object {
            Value::OneOf(choices) => {
                let present = choices.iter().filter(|choice| !choice.is_null());
                Value::any_of(present.map(|choice| self.member(choice, name)))
            }
            Value::Library(owner) if owner.is_empty() => self.library_value(name),
            Value::Library(_) if matches!(&**name, "default" | "__dict__") => object.clone(),
            Value::Library(owner) => self.library_value(&format!("{owner}.{name}")),
            Value::Map(id) => self.map_member(*id, name),
            // Asking a connection for a part of it, as in `client.shop.users`, keeps its kind.
            Value::Method(method) => {
                let owner = match &method.0 {
                    Value::Handle(handle) if handle.kind != "<environment>" => method.0.clone(),
                    Value::Function(_) => method.0.clone(),
                    _ => self.derive(std::slice::from_ref(object)),
                };
                self.member(&owner, name)
            }
            _ => self.library_member(object, name),
        }
    }

    fn library_member(&mut self, object: &Value, name: &Name) -> Value {
        match self.library.property(object.kind(), name) {
            Some(action) => {
                action(self, &Call { name: name.clone(), ..Call::with([object.clone()]) })
            }
            None => Value::Method(Rc::new((object.clone(), name.clone()))),
        }
    }

    fn map_member(&mut self, id: Id, name: &Name) -> Value {
        let shape = self.heap[id].shape;
        if shape == Shape::Class && &**name == "new" && self.is(Language::Ruby) {
            return Value::Map(id);
        }
        let is_javascript = self.is(Language::JavaScript);
        if shape != Shape::Data || is_javascript || self.is(Language::Php) {
            if let Some(value) = self.defined_member(id, name) {
                return value;
            }
            // A subclass of a library's thread or process.
            if let Some(run) =
                (&**name == "start").then(|| self.defined_member(id, "run")).flatten()
            {
                return run;
            }
            let is_method = self.library.method("<map>", name).is_some();
            if shape == Shape::Data && !is_method && &**name != "size" {
                return self.missing_entry(id);
            }
        }
        let object = if shape == Shape::Data { Value::Map(id) } else { Value::unknown() };
        self.library_member(&object, name)
    }

    /// A member that the code itself gave to an object or to one of its classes.
    pub fn defined_member(&mut self, id: Id, name: &str) -> Option<Value> {
        let mut waiting = vec![id];
        for _ in 0..MAX_ANCESTORS {
            let holder = waiting.pop()?;
            if let Some(value) = self.heap.get(holder, name).cloned() {
                let is_method =
                    self.heap[holder].shape == Shape::Class || !self.is(Language::Python);
                return Some(if is_method { self.bind(value, id) } else { value });
            }
            let bases = self.heap[holder].bases.iter().rev();
            waiting.extend(
                bases.filter_map(|it| if let Value::Map(id) = it { Some(*id) } else { None }),
            );
        }
        None
    }

    fn bind(&mut self, member: Value, object: Id) -> Value {
        let Value::Function(closure) = &member else { return member };
        let is_instance = self.heap[object].shape == Shape::Instance;
        let this = self.heap[object].parent.filter(|_| is_instance).unwrap_or(object);
        let is_unbound = self.is(Language::Python)
            && (closure.role == Role::Static || !is_instance && closure.role != Role::ClassMethod);
        if is_unbound || closure.this.is_some() {
            return member;
        }
        let bound =
            Value::Function(Rc::new(Closure { this: Some(this), ..Closure::clone(closure) }));
        if closure.role == Role::Getter { self.call(&bound, Call::default()) } else { bound }
    }

    /// What a map gives for a key that we have not seen put in it.
    fn missing_entry(&mut self, id: Id) -> Value {
        let map = &self.heap[id];
        if map.sure.is_none() && map.bases.is_empty() {
            return Value::Null;
        }
        self.heap.get(id, &marks::UNKNOWN.to_string()).cloned().unwrap_or_else(Value::unknown)
    }

    pub fn index(&mut self, object: &Value, key: &Value) -> Value {
        self.combine(object, key, |machine, object, key| match (object, key) {
            (Value::Null, _) => Value::Null,
            (Value::List(id), _) if key.known_text().is_none() => machine.item(*id, key.as_int()),
            (Value::Text(_), Value::Int(at)) => {
                let end = if *at == -1 { Value::Null } else { Value::Int(at.saturating_add(1)) };
                machine.slice(object, key, &end)
            }
            _ => {
                let key = machine.text(key);
                machine.entry(object, &key)
            }
        })
    }

    fn entry(&mut self, object: &Value, key: &Name) -> Value {
        let is_javascript = self.is(Language::JavaScript);
        match object {
            Value::Handle(handle) if handle.kind == "<environment>" => self.environment_entry(key),
            Value::Map(id) if !marks::is_known(key) => {
                self.spend(self.heap[*id].entries.len() / 8);
                let map = &self.heap[*id];
                let other = map.sure.map(|_| Value::unknown());
                Value::any_of(map.entries.values().cloned().chain(other))
            }
            Value::Map(id) if !is_javascript => {
                self.heap.get(*id, key).cloned().unwrap_or_else(|| self.missing_entry(*id))
            }
            Value::Library(name) if !marks::is_known(key) => self.computed_member(name),
            Value::Library(_) => self.member(object, key),
            _ if is_javascript => self.member(object, key),
            Value::Handle(_) => object.clone(),
            Value::Method(method) if matches!(method.0, Value::Handle(_)) => method.0.clone(),
            _ => self.derive(std::slice::from_ref(object)),
        }
    }

    /// A member of a library whose name is only known when the code runs.
    pub fn computed_member(&mut self, owner: &str) -> Value {
        Value::handle("<computed>", owner, Value::Null)
    }

    pub fn environment_entry(&mut self, name: &str) -> Value {
        if marks::is_known(name) {
            return Value::text(self.variable(name));
        }
        Value::text(marks::derived([self.world.environment().as_str()]))
    }

    fn item(&mut self, list: Id, position: Option<i64>) -> Value {
        let object = &self.heap[list];
        let sure = object.sure.unwrap_or(usize::MAX);
        let first_possible = match position {
            Some(at @ 0..) if (at as usize) < sure => {
                return object.items.get(at as usize).cloned().unwrap_or(Value::Null);
            }
            Some(at) if object.sure.is_none() => {
                let at = object.items.len().checked_sub(at.unsigned_abs() as usize);
                return at.and_then(|at| object.items.get(at)).cloned().unwrap_or(Value::Null);
            }
            Some(0..) => sure,
            _ => 0,
        };
        let count = object.items.len();
        let value = Value::any_of(object.items.iter().skip(first_possible).cloned());
        self.spend(count / 4);
        value
    }

    pub fn slice(&mut self, object: &Value, start: &Value, end: &Value) -> Value {
        let range = |length: usize| {
            let place = |bound: &Value, default| match bound {
                Value::Null => Some(default),
                Value::Int(at @ 0..) => Some((*at as usize).min(length)),
                Value::Int(at) => Some(length.saturating_sub(at.unsigned_abs() as usize)),
                _ => None,
            };
            let start = place(start, 0)?;
            Some(start..place(end, length)?.max(start))
        };
        if let Value::List(id) = object {
            let (mut items, is_exact) = self.items(object);
            let Some(range) = range(items.len()) else { return self.heap.list(items, false) };
            let sure = self.heap[*id].sure.unwrap_or(usize::MAX);
            if is_exact {
                items.truncate(range.end);
            }
            let skipped =
                if is_exact || start.as_int() > Some(0) { range.start.min(sure) } else { 0 };
            let slice = self.heap.list(items.split_off(skipped.min(items.len())), is_exact);
            if let (Value::List(id), false, true) = (&slice, is_exact, end.is_null()) {
                self.heap[*id].sure = Some(if skipped == range.start { sure - skipped } else { 0 });
            }
            return slice;
        }
        let text = object.known_text().unwrap_or_default();
        self.spend_on(text.len());
        match range(text.chars().count()).filter(|_| object.known_text().is_some()) {
            Some(range) => {
                Value::text(text.chars().take(range.end).skip(range.start).collect::<String>())
            }
            None => self.derive(std::slice::from_ref(object)),
        }
    }

    pub fn set_index(&mut self, object: &Value, key: &Value, value: Value) {
        match object {
            Value::OneOf(choices) => {
                self.any(choices, |machine, choice| {
                    machine.set_index(choice, key, value.clone());
                    Value::Null
                });
            }
            Value::Map(id) => {
                let key = self.text(key);
                if marks::is_known(&key) {
                    return self.heap.set(*id, key, value);
                }
                let key = Name::from(marks::UNKNOWN.to_string());
                let value =
                    Value::any_of(self.heap.get(*id, &key).cloned().into_iter().chain([value]));
                self.heap.set(*id, key, value);
                self.heap.loosen(*id, 0);
            }
            Value::List(id) => {
                let is_certain = !self.heap.is_conditional(*id) && self.heap[*id].sure.is_none();
                let position = key.as_int().and_then(|at| usize::try_from(at).ok());
                match position.and_then(|at| self.heap[*id].items.get_mut(at)) {
                    Some(item) if is_certain => *item = value,
                    Some(item) => *item = Value::any_of([item.clone(), value]),
                    None => {
                        self.heap.loosen(*id, 0);
                        self.push(*id, value);
                    }
                }
            }
            Value::Handle(handle) if handle.kind == "<environment>" => {
                if let Some(name) = key.known_text() {
                    let value = self.contents(&value);
                    self.world.set_variable(name, &value);
                }
            }
            // As in `request.body = secret`.
            Value::Handle(handle)
                if handle.kind == "<request>" && key.as_text() == Some("body") =>
            {
                crate::code::actions::network::send(self, &Call::with([object.clone(), value]));
            }
            Value::Library(owner) if owner.is_empty() => {
                let key = self.text(key);
                self.heap.set(self.globals, key, value);
            }
            _ => {}
        }
    }
}
