//! The arguments of a call.

use jackstay_syntax::Language;
use jackstay_syntax::tree::{Name, Node};

use super::{Machine, Value};

#[derive(Debug, Clone, Default)]
pub struct Call {
    /// The last part of the name that was called.
    pub name: Name,
    /// For a method, the first is the value that it was called on.
    pub args: Vec<Value>,
    pub named: Vec<(Name, Value)>,
    /// What a parameter gets if there is no argument for it, where we cannot see them all.
    pub filler: Option<Value>,
}

impl Call {
    pub fn with(args: impl IntoIterator<Item = Value>) -> Call {
        Call { args: args.into_iter().collect(), ..Call::default() }
    }

    pub fn arg(&self, position: usize) -> Value {
        self.args.get(position).or(self.filler.as_ref()).cloned().unwrap_or(Value::Null)
    }

    /// An argument that is given at `position` or by one of the space-separated `names`.
    pub fn get(&self, position: usize, names: &str) -> Value {
        self.by_name(names).unwrap_or_else(|| self.arg(position))
    }

    pub fn by_name(&self, names: &str) -> Option<Value> {
        let named = self.named.iter().find(|(name, _)| names.split(' ').any(|it| it == &**name));
        named.map(|(_, value)| value.clone())
    }

    pub fn rest(&self, start: usize) -> &[Value] {
        self.args.get(start..).unwrap_or_default()
    }

    /// The same call without its first `count` arguments.
    pub fn skip(&self, count: usize) -> Call {
        Call { args: self.rest(count).to_vec(), ..self.clone() }
    }

    /// The same call with the arguments at `positions`, in that order.
    pub fn pick<const N: usize>(&self, positions: [usize; N]) -> Call {
        Call { args: positions.map(|position| self.arg(position)).into(), ..self.clone() }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    /// The function or block at the end of the arguments.
    pub fn callback(&self) -> Option<&Value> {
        self.args.last().filter(|last| matches!(last, Value::Function(_)))
    }
}

impl Machine<'_> {
    pub(super) fn gather(&mut self, arguments: &[Node]) -> Call {
        let mut call = Call::default();
        for argument in arguments {
            match argument {
                Node::Pair(name, value) => {
                    let name = self.eval(name);
                    call.named.push((self.text(&name), self.eval(value)));
                }
                Node::Spread(values) => {
                    let values = self.eval(values);
                    self.spread(&mut call, &values);
                }
                _ => call.args.push(self.eval(argument)),
            }
        }
        call
    }

    pub fn spread(&mut self, call: &mut Call, values: &Value) {
        if matches!(values, Value::Map(_)) && !self.is(Language::JavaScript) {
            for (name, value) in self.entries(values).0 {
                call.named.push((self.text(&name), value));
            }
            return;
        }
        let (items, is_exact) = self.items(values);
        if !is_exact {
            call.filler = Some(Value::any_of(items.iter().cloned()));
        }
        call.args.extend(items);
    }

    /// An option that is given by name, or in a map among the arguments.
    pub fn option(&self, call: &Call, names: &str) -> Option<Value> {
        let in_maps = || {
            let maps = call
                .args
                .iter()
                .filter_map(|it| if let Value::Map(id) = it { Some(*id) } else { None });
            maps.flat_map(|id| names.split(' ').filter_map(move |name| self.heap.get(id, name)))
                .next()
        };
        call.by_name(names).or_else(|| in_maps().cloned()).filter(|value| !value.is_null())
    }

    /// Whether an option may be switched on.
    pub fn flag(&self, call: &Call, names: &str) -> bool {
        self.option(call, names).is_some_and(|value| self.truth(&value) != Some(false))
    }

    /// The text of an argument, unless it is missing.
    pub fn given(&mut self, value: &Value) -> Option<Name> {
        match value {
            Value::Null | Value::Function(_) => None,
            _ => Some(self.text(value)),
        }
    }

    /// The texts in `values`, which may be single or in lists. Functions and options are left out.
    pub fn texts(&mut self, values: &[Value]) -> Vec<Name> {
        let mut texts = Vec::new();
        for value in values {
            let items = match value {
                Value::List(_) => self.items(value).0,
                Value::OneOf(choices) if choices.iter().any(|it| matches!(it, Value::List(_))) => {
                    texts.extend(self.texts(choices));
                    continue;
                }
                Value::Map(id) if self.heap[*id].shape == super::Shape::Data => continue,
                _ => vec![value.clone()],
            };
            texts.extend(items.iter().filter_map(|item| self.given(item)));
        }
        self.spend_on(texts.iter().map(|text| text.len()).sum());
        texts
    }
}
