//! Binary operators.

use std::cmp::Ordering;

use jackstay_syntax::Language;
use jackstay_syntax::tree::{Node, Operator};

use super::{Call, Machine, Object, Value};
use crate::code::actions::{formatting, paths};
use crate::marks;

impl Machine<'_> {
    pub(super) fn binary(&mut self, operator: Operator, left: &Node, right: &Node) -> Value {
        let left = self.eval(left);
        if matches!(operator, Operator::And | Operator::Or | Operator::Coalesce) {
            return self.short_circuit(operator, &left, right);
        }
        let right = self.eval(right);
        match (operator, &left, &right) {
            // Choices that come from a loop need not be all that it would reach.
            (Operator::Equal | Operator::In, Value::OneOf(_), _) => Value::word(),
            _ => self.combine(&left, &right, |it, left, right| it.operate(operator, left, right)),
        }
    }

    fn short_circuit(&mut self, operator: Operator, left: &Value, right: &Node) -> Value {
        let mut outcomes = Vec::new();
        let mut needs_right = false;
        for choice in left.choices() {
            let is_enough = match operator {
                Operator::And => self.truth(choice).map(|truth| !truth),
                _ if choice.is_unset() => Some(false),
                Operator::Or => self.truth(choice),
                _ => self.equals(choice, &Value::Null).map(|is_null| !is_null),
            };
            needs_right |= is_enough != Some(true);
            if is_enough != Some(false) {
                // All that is left of an unknown left side of `and` is that it was false.
                let is_just_false = operator == Operator::And && is_enough.is_none();
                outcomes.push(if is_just_false { Value::Null } else { choice.clone() });
            }
        }
        let kept = (!outcomes.is_empty()).then(|| Some(Value::any_of(outcomes)));
        let arms: Vec<_> = kept.into_iter().chain(needs_right.then_some(None)).collect();
        self.any(&arms, |machine, kept| kept.clone().unwrap_or_else(|| machine.eval(right)))
    }

    fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Value {
        let number = |result: Option<i64>| result.map_or_else(Value::word, Value::Int);
        match (operator, left, right) {
            (Operator::Equal, ..) => Value::maybe(self.equals(left, right)),
            (Operator::In, ..) => Value::maybe(self.contains(right, left)),
            (Operator::Less, ..) => Value::maybe(self.order(left, right).map(Ordering::is_lt)),
            (Operator::Greater, ..) => Value::maybe(self.order(left, right).map(Ordering::is_gt)),
            (Operator::Add, Value::Int(a), Value::Int(b)) => number(a.checked_add(*b)),
            (Operator::Subtract, Value::Int(a), Value::Int(b)) => number(a.checked_sub(*b)),
            (Operator::Multiply, Value::Int(a), Value::Int(b)) => number(a.checked_mul(*b)),
            (Operator::Remainder, Value::Int(a @ 0..), Value::Int(b)) => number(a.checked_rem(*b)),
            _ if left.is_number() && right.is_number() => Value::word(),
            (Operator::Add, Value::List(_), _) | (Operator::Add, _, Value::List(_))
                if !self.is(Language::JavaScript) =>
            {
                let list = self.heap.add(Object::default());
                self.extend(list, left);
                self.extend(list, right);
                Value::List(list)
            }
            (Operator::Add, Value::Path(_), _) | (Operator::Divide, ..)
                if !left.is_number() && !right.is_number() =>
            {
                paths::new_path(self, &Call::with([left.clone(), right.clone()]))
            }
            // The flags of `os.open` are mode letters.
            (Operator::Other, ..) if self.is(Language::Python) && left.known_text().is_some() => {
                self.concatenate(left, right)
            }
            (Operator::Add, ..) => self.concatenate(left, right),
            (Operator::Remainder, Value::Text(_), _) => {
                let mut call = Call::with([left.clone()]);
                match right {
                    Value::List(_) => call.args.extend(self.items(right).0),
                    _ => call.args.push(right.clone()),
                }
                self.apply(formatting::percent, call)
            }
            (Operator::Multiply, Value::Text(text), Value::Int(count @ 0..=200))
                if text.len() < 99 =>
            {
                self.built(text.repeat(*count as usize))
            }
            _ => self.derive(&[left.clone(), right.clone()]),
        }
    }

    /// In a hurry a loop runs just once, so a counter's value proves nothing.
    fn order(&self, left: &Value, right: &Value) -> Option<Ordering> {
        match (left, right) {
            (Value::Int(left), Value::Int(right)) if !self.is_hurried() => Some(left.cmp(right)),
            _ => None,
        }
    }

    pub fn equals(&self, left: &Value, right: &Value) -> Option<bool> {
        let is_vague = |value: &Value| match value {
            Value::Text(text) => !text.is_empty() && text.chars().all(marks::is_mark),
            Value::Library(_) | Value::Method(_) | Value::Handle(_) | Value::OneOf(_) => true,
            _ => false,
        };
        match (left, right) {
            _ if is_vague(left) || is_vague(right) => None,
            (Value::Int(_), Value::Int(_)) => self.order(left, right).map(Ordering::is_eq),
            (Value::Bool(left), Value::Bool(right)) => Some(left == right),
            (Value::Null, Value::Null) => Some(true),
            (Value::Null, other) | (other, Value::Null) => {
                (self.truth(other) != Some(false) || self.is(Language::Python)).then_some(false)
            }
            (Value::Map(left), Value::Map(right)) if left == right => Some(true),
            (Value::Map(_), Value::Map(_)) if self.is(Language::JavaScript) => Some(false),
            _ => Some(left.known_text()? == right.known_text()?),
        }
    }

    pub fn contains(&mut self, container: &Value, item: &Value) -> Option<bool> {
        match container {
            Value::Text(text) | Value::Path(text) => {
                self.spend_on(text.len());
                let is_found = text.contains(item.known_text()?);
                (is_found || marks::is_known(text)).then_some(is_found)
            }
            Value::Map(id) => {
                let map =
                    Some(&self.heap[*id]).filter(|it| it.sure.is_none() && it.bases.is_empty())?;
                Some(map.entries.contains_key(item.known_text()?))
            }
            Value::List(id) => {
                self.spend(self.heap[*id].items.len() / 16);
                let list = &self.heap[*id];
                let mut answer = list.sure.is_none().then_some(false);
                for other in list.items.iter().take(list.sure.unwrap_or(usize::MAX)) {
                    match self.equals(other, item) {
                        Some(true) => return Some(true),
                        Some(false) => {}
                        None => answer = None,
                    }
                }
                answer
            }
            _ => None,
        }
    }
}
