//! A value as text, as a truth, or as the origin of another.

use jackstay_model::limits;
use jackstay_syntax::Language;
use jackstay_syntax::tree::Name;

use super::{Machine, Shape, Value, value};
use crate::code::Sought;
use crate::marks;

/// Values that are looked at to find where a nested one came from.
const MAX_INSPECTED: usize = 4_000;

impl Machine<'_> {
    pub fn text(&mut self, value: &Value) -> Name {
        let is_python = self.is(Language::Python);
        match value {
            Value::Text(text) | Value::Path(text) => text.clone(),
            Value::Int(number) => number.to_string().into(),
            Value::Null if is_python => "None".into(),
            Value::Null if self.is(Language::JavaScript) => "undefined".into(),
            Value::Null => "".into(),
            Value::Bool(truth) if is_python => if *truth { "True" } else { "False" }.into(),
            Value::Bool(truth) => truth.to_string().into(),
            Value::Handle(handle)
                if matches!(handle.kind, "<file>" | "<entry>" | "<temp>" | "<process>") =>
            {
                handle.text.clone()
            }
            Value::OneOf(choices) => {
                let texts = choices.iter().filter(|it| !it.is_null()).map(|it| self.text(it));
                texts.reduce(|all, text| value::blur(&all, &text).into()).unwrap_or_default()
            }
            _ => self.derived_text(std::slice::from_ref(value)).into(),
        }
    }

    /// What a value gives to something that consumes it: a file is read, and a text is itself.
    pub fn contents(&mut self, value: &Value) -> Name {
        match value {
            Value::Null => "".into(),
            Value::Handle(handle) if handle.kind == "<file>" => self.read(&handle.text).into(),
            Value::Handle(handle) if handle.kind == "<stdin>" => self.world().stdin().into(),
            _ => self.text(value),
        }
    }

    pub fn read(&mut self, path: &str) -> String {
        self.flush_emptied(path);
        let text = self.world().read(path);
        self.spend_on(text.len());
        text
    }

    /// As [`crate::code::World::substituted`]. Open files stay unflushed, since none is looked at.
    pub fn substituted(&mut self, text: &str, old: Sought, new: &str, all: bool) -> Option<Value> {
        self.world.substituted(text, old, new, all).map(Value::text)
    }

    /// An unknown value that comes from where `inputs` came from.
    pub fn derive(&mut self, inputs: &[Value]) -> Value {
        Value::text(self.derived_text(inputs))
    }

    pub fn derived_text(&mut self, inputs: &[Value]) -> String {
        let mut texts: Vec<Name> = Vec::new();
        let mut waiting = inputs.to_vec();
        let mut seen = Vec::new();
        let mut inspected = 0;
        while let Some(value) = waiting.pop().filter(|_| inspected < MAX_INSPECTED) {
            inspected += 1;
            match &value {
                Value::Text(text) | Value::Path(text) => texts.push(text.clone()),
                Value::List(id) | Value::Map(id) if !seen.iter().take(64).any(|it| it == id) => {
                    seen.push(*id);
                    let object = &self.heap[*id];
                    // An instance that holds a login does not show it by being passed around.
                    if object.shape == Shape::Data {
                        let inner = object.items.iter().chain(object.entries.values());
                        waiting.extend(inner.take(MAX_INSPECTED - inspected).cloned());
                    }
                }
                Value::OneOf(choices) => waiting.extend_from_slice(choices),
                Value::Method(method) => waiting.push(method.0.clone()),
                Value::Handle(handle) => match handle.kind {
                    "<environment>" => texts.push(self.world.environment().into()),
                    "<process>" => texts.push(handle.text.clone()),
                    "<file>" | "<stdin>" if !self.is_output(&value) => {
                        texts.push(self.contents(&value))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        self.spend((inspected + waiting.len()) / 16);
        self.spend_on(texts.iter().map(|text| text.len() / 8).sum());
        marks::derived(texts.iter().map(|text| &**text))
    }

    /// A text that was just built. One that has outgrown any real use keeps only its start.
    pub fn built(&mut self, text: String) -> Value {
        self.spend_on(text.len());
        let limit = if self.is_hurried() { 4 << 10 } else { limits::CODE_BYTES };
        if text.len() <= limit {
            return Value::text(text);
        }
        let start = &text[..text.floor_char_boundary(1 << 10)];
        Value::text(format!("{start}{}", marks::derived([text.as_str()])))
    }

    pub fn concatenate(&mut self, left: &Value, right: &Value) -> Value {
        self.combine(left, right, |machine, left, right| {
            let (left, right) = (machine.text(left), machine.text(right));
            let repeats_hole = left.ends_with(&*right) && right.chars().all(marks::is_mark);
            machine.built([&*left, if repeats_hole { "" } else { &right }].concat())
        })
    }

    /// Applies an operation without effects to each pair of choices.
    pub fn combine(
        &mut self,
        left: &Value,
        right: &Value,
        mut operation: impl FnMut(&mut Self, &Value, &Value) -> Value,
    ) -> Value {
        if let ([left], [right]) = (left.choices(), right.choices()) {
            return operation(self, left, right);
        }
        self.spend(left.choices().len() * right.choices().len());
        let pairs = left.choices().iter().flat_map(|a| right.choices().iter().map(move |b| (a, b)));
        Value::any_of(pairs.map(|(left, right)| operation(self, left, right)))
    }

    pub fn truth(&self, value: &Value) -> Option<bool> {
        let counts_as_object = matches!(self.language, Language::JavaScript | Language::Ruby);
        match value {
            Value::Null => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Int(number) => Some(*number != 0 || self.is(Language::Ruby)),
            Value::Text(text) if text.is_empty() => Some(self.is(Language::Ruby)),
            Value::Text(text) if &**text == "0" => {
                Some(!matches!(self.language, Language::Perl | Language::Php))
            }
            Value::Text(text) => text.chars().any(|it| !marks::is_mark(it)).then_some(true),
            Value::List(_) | Value::Map(_) if counts_as_object => Some(true),
            Value::List(id) | Value::Map(id) => {
                let object = &self.heap[*id];
                let is_filled = !object.items.is_empty() || !object.entries.is_empty();
                match object.sure {
                    None if object.shape == Shape::Data => Some(is_filled),
                    sure => sure.is_some_and(|sure| sure > 0).then_some(true),
                }
            }
            Value::Path(_) | Value::Function(_) => Some(true),
            Value::Library(_) | Value::Method(_) | Value::Handle(_) => None,
            Value::OneOf(choices) => {
                choices.iter().map(|it| self.truth(it)).reduce(|a, b| a.filter(|_| a == b))?
            }
        }
    }
}
