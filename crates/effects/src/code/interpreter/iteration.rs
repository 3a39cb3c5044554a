//! Goes through the items of a value, and adds to lists and maps.

use jackstay_syntax::Language;

use super::{Flow, Id, Machine, Value};
use crate::code::actions::listing;
use crate::marks;

/// Items that a loop still visits one by one in a hurry.
const HURRIED_ITEMS: usize = 12;

/// Steps after which even an outer loop is summarised. A summary of files blurs their names, so
/// this is far above the point of hurry.
const SUMMARY_STEPS: usize = 600_000;

/// Items past which a list is not worth keeping exactly.
const MAX_ITEMS: usize = 100_000;

impl Machine<'_> {
    /// The items of a value, and whether they are exactly those.
    pub fn items(&mut self, value: &Value) -> (Vec<Value>, bool) {
        let (items, is_exact) = match value {
            Value::Null => (Vec::new(), true),
            Value::List(id) => (self.heap[*id].items.clone(), self.heap[*id].sure.is_none()),
            Value::Map(id) if self.heap[*id].bases.is_empty() => {
                let map = &self.heap[*id];
                (map.entries.keys().cloned().map(Value::Text).collect(), map.sure.is_none())
            }
            Value::OneOf(choices) => {
                (choices.iter().flat_map(|choice| self.items(choice).0).collect(), false)
            }
            Value::Handle(handle) if handle.kind == "<walk>" => {
                let mut folders = Vec::new();
                listing::walk(self, &handle.text, &mut |_, folder| folders.push(folder));
                (folders, true)
            }
            Value::Handle(handle) if handle.kind == "<environment>" => (vec![Value::word()], false),
            Value::Handle(handle) if handle.kind == "<cloud>" => (vec![value.clone()], false),
            Value::Handle(handle) if matches!(handle.kind, "<file>" | "<stdin>") => {
                let text = self.contents(value);
                let lines = self.lines(&text);
                return self.items(&lines);
            }
            Value::Text(text) if text.len() <= 64 && marks::is_known(text) => {
                (text.chars().map(|it| Value::text(it.to_string())).collect(), true)
            }
            _ => (Vec::new(), false),
        };
        self.spend(items.len() / 8);
        if items.is_empty() && !is_exact {
            return (vec![self.derive(std::slice::from_ref(value))], false);
        }
        (items, is_exact)
    }

    /// Runs a loop's body for the items of a value.
    pub fn each(&mut self, value: &Value, body: &mut dyn FnMut(&mut Self, Value)) {
        let mut round = |machine: &mut Self, item: Value| {
            machine.landing(Flow::Continue, |machine| {
                body(machine, item);
                Value::Null
            })
        };
        self.in_loop(|machine| {
            if let Some(walk) = value.as_handle("<walk>") {
                return listing::walk(machine, &walk.text, &mut |it, folder| {
                    drop(round(it, folder))
                });
            }
            let (items, is_exact) = machine.items(value);
            let mut items = items.into_iter();
            let is_single = items.len() == 1;
            while machine.is_running() {
                if machine.should_summarise(items.len()) {
                    let rest = Value::any_of(items);
                    return machine.perhaps(|machine| round(machine, rest.clone()));
                }
                let Some(item) = items.next() else { return };
                machine.spend(1);
                match (is_exact, is_single) {
                    (true, _) => drop(round(machine, item)),
                    (false, true) => machine.perhaps_repeat(|it| round(it, item.clone())),
                    (false, false) => machine.perhaps(|it| round(it, item.clone())),
                }
            }
        });
    }

    fn should_summarise(&self, items_left: usize) -> bool {
        match self.loops {
            _ if !self.is_hurried() => false,
            0..=2 => items_left > HURRIED_ITEMS && self.steps > SUMMARY_STEPS,
            3 => items_left > HURRIED_ITEMS || (items_left > 1 && self.steps > SUMMARY_STEPS),
            _ => items_left > 1,
        }
    }

    /// A list of what `change` makes of each item; it drops an item by giving `None`.
    pub fn collect(
        &mut self,
        value: &Value,
        change: &mut dyn FnMut(&mut Self, Value) -> Option<Value>,
    ) -> Value {
        let list = self.heap.add(super::Object::default());
        self.each(value, &mut |machine, item| {
            if let Some(item) = change(machine, item) {
                machine.push(list, item);
            }
        });
        Value::List(list)
    }

    pub fn push(&mut self, list: Id, item: Value) {
        if self.heap.is_conditional(list) || self.may_have_jumped() {
            self.heap.loosen(list, usize::MAX);
        }
        let object = &mut self.heap[list];
        let is_full = object.items.len() >= MAX_ITEMS;
        match object.items.last_mut() {
            Some(last) if is_full => {
                *last = Value::any_of([last.clone(), item]);
                self.heap.loosen(list, 0);
            }
            // An unknown item that may repeat says all there is to say.
            Some(last) if object.sure.is_some() && *last == item && item.known_text().is_none() => {
            }
            _ => object.items.push(item),
        }
    }

    pub fn extend(&mut self, list: Id, more: &Value) {
        let (mut items, is_exact) = self.items(more);
        if !is_exact {
            let sure = if let Value::List(id) = more { self.heap[*id].sure } else { None };
            let rest = items.split_off(sure.unwrap_or(0).min(items.len()));
            for item in std::mem::replace(&mut items, rest) {
                self.push(list, item);
            }
            self.heap.loosen(list, usize::MAX);
        }
        for item in items {
            self.push(list, item);
        }
    }

    /// The keys and values of a map, and whether they are exactly those.
    pub fn entries(&mut self, value: &Value) -> (Vec<(Value, Value)>, bool) {
        match value {
            Value::Null => (Vec::new(), true),
            Value::Map(id) => {
                self.spend(self.heap[*id].entries.len() / 8);
                let map = &self.heap[*id];
                let entries =
                    map.entries.iter().map(|(key, it)| (Value::Text(key.clone()), it.clone()));
                let mut entries: Vec<_> = entries.collect();
                if entries.is_empty() && map.sure.is_some() {
                    entries.push((Value::unknown(), Value::unknown()));
                }
                (entries, map.sure.is_none())
            }
            Value::List(_) => {
                let (items, is_exact) = self.items(value);
                let is_python = self.is(Language::Python);
                let entries =
                    items.into_iter().enumerate().map(|(position, item)| match is_python {
                        true => {
                            (self.index(&item, &Value::Int(0)), self.index(&item, &Value::Int(1)))
                        }
                        false => {
                            (if is_exact { Value::count(position) } else { Value::word() }, item)
                        }
                    });
                (entries.collect(), is_exact)
            }
            _ => (vec![(Value::unknown(), self.derive(std::slice::from_ref(value)))], false),
        }
    }

    pub fn update(&mut self, map: &Value, other: &Value) {
        let (entries, is_exact) = self.entries(other);
        for (key, value) in entries {
            self.set_index(map, &key, value);
        }
        if let (Value::Map(id), false) = (map, is_exact) {
            self.heap.loosen(*id, 0);
        }
    }

    /// The lines of a text, with their ends. Those of a long text are not told apart.
    pub fn lines(&mut self, text: &str) -> Value {
        self.pieces(text, text.split_inclusive('\n'))
    }

    /// A list of the `pieces` that `text` was cut into.
    pub fn pieces<'t>(&mut self, text: &str, pieces: impl Iterator<Item = &'t str>) -> Value {
        const MAX_PIECES: usize = 1_000;
        self.spend_on(text.len());
        let pieces: Vec<_> = pieces.take(MAX_PIECES + 1).map(Value::text).collect();
        self.spend(pieces.len() / 8);
        if pieces.len() > MAX_PIECES {
            return self.heap.list(vec![Value::text(marks::derived([text]))], false);
        }
        let list = self.heap.list(pieces, true);
        if let (Value::List(id), false) = (&list, marks::is_known(text)) {
            let sure =
                self.heap[*id].items.iter().take_while(|it| it.known_text().is_some()).count();
            self.heap.loosen(*id, sure);
        }
        list
    }
}
