//! Lists, maps and scopes, with a trail that lets one arm of a branch be undone.
//!
//! Objects refer to each other by index, so cycles and deep nesting cost nothing to drop.

use std::ops::{Index, IndexMut};

use indexmap::IndexMap;
use jackstay_syntax::tree::Name;

use super::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(usize);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Data,
    Instance,
    Class,
    Block,
    Function,
    Module,
}

#[derive(Default)]
pub struct Object {
    pub shape: Shape,
    pub items: Vec<Value>,
    pub entries: IndexMap<Name, Value>,
    /// `None` if the contents are exactly these. Otherwise there may be more or fewer, and only
    /// this many leading items are sure of their place.
    pub sure: Option<usize>,
    /// The scope around a scope; for `super`, the instance that it stands for.
    pub parent: Option<Id>,
    pub bases: Vec<Value>,
    /// Names that a function has declared to be outside it.
    pub outer: Vec<Name>,
}

/// What an arm left in the entries that it set.
pub type Changes = IndexMap<(Id, Name), Value>;

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    trail: Vec<(Id, Name, Option<Value>)>,
    /// Objects below this are older than the innermost arm that may not run.
    watermark: usize,
}

pub struct Checkpoint {
    trail: usize,
    watermark: usize,
}

impl Heap {
    pub fn add(&mut self, object: Object) -> Id {
        self.objects.push(object);
        Id(self.objects.len() - 1)
    }

    pub fn list(&mut self, items: Vec<Value>, is_exact: bool) -> Value {
        Value::List(self.add(Object { items, sure: (!is_exact).then_some(0), ..Object::default() }))
    }

    pub fn map<K: Into<Name>>(&mut self, entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Value::Map(self.add(Object { entries, ..Object::default() }))
    }

    pub fn scope(&mut self, shape: Shape, parent: Option<Id>) -> Id {
        self.add(Object { shape, parent, ..Object::default() })
    }

    pub fn get(&self, id: Id, key: &str) -> Option<&Value> {
        self[id].entries.get(key)
    }

    pub fn set(&mut self, id: Id, key: Name, value: Value) {
        let old = self[id].entries.insert(key.clone(), value);
        if self.is_conditional(id) {
            self.trail.push((id, key, old));
        }
    }

    /// Whether a change to this object now is one that may not happen.
    pub fn is_conditional(&self, id: Id) -> bool {
        id.0 < self.watermark
    }

    /// Gives up knowing what the object holds past its first `sure` items.
    pub fn loosen(&mut self, id: Id, sure: usize) {
        let object = &mut self[id];
        object.sure = Some(sure.min(object.sure.unwrap_or(object.items.len())));
    }

    pub fn begin(&mut self) -> Checkpoint {
        let watermark = std::mem::replace(&mut self.watermark, self.objects.len());
        Checkpoint { trail: self.trail.len(), watermark }
    }

    pub fn undo(&mut self, checkpoint: Checkpoint) -> Changes {
        self.watermark = checkpoint.watermark;
        let mut changes = Changes::new();
        for (id, key, old) in self.trail.split_off(checkpoint.trail).into_iter().rev() {
            let latest = match old {
                Some(old) => self[id].entries.insert(key.clone(), old),
                None => self[id].entries.shift_remove(&key),
            };
            changes.entry((id, key)).or_insert(latest.unwrap_or(Value::Null));
        }
        changes
    }

    /// Sets each entry to any of what the arms left in it.
    pub fn merge(&mut self, arms: &[&Changes]) {
        let places: indexmap::IndexSet<_> = arms.iter().flat_map(|arm| arm.keys().rev()).collect();
        for place @ (id, key) in places {
            let before = self.get(*id, key);
            if before.is_none() && arms.iter().any(|arm| !arm.contains_key(place)) {
                self.loosen(*id, 0);
            }
            let before = self.get(*id, key);
            let value =
                Value::any_of(arms.iter().filter_map(|arm| arm.get(place).or(before)).cloned());
            self.set(*id, key.clone(), value);
        }
    }
}

impl Index<Id> for Heap {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.objects[id.0]
    }
}

impl IndexMut<Id> for Heap {
    fn index_mut(&mut self, id: Id) -> &mut Object {
        &mut self.objects[id.0]
    }
}
