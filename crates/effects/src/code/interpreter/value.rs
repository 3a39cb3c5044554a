//! What an expression may come to.

use std::rc::Rc;

use jackstay_syntax::tree::{self, Name};

use super::heap::Id;
use crate::marks;

/// Choices that a value keeps apart before its texts are blurred into one.
const MAX_CHOICES: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// A value of which we know nothing, not even its type, is a text that is all marks.
    Text(Name),
    Path(Name),
    List(Id),
    /// A dictionary, an instance, a class or a local module.
    Map(Id),
    Function(Rc<Closure>),
    /// A qualified name that the code does not define, such as `os.path`.
    Library(Name),
    /// A member that the code does not define, with the value that it belongs to.
    Method(Rc<(Value, Name)>),
    Handle(Rc<Handle>),
    OneOf(Rc<[Value]>),
}

#[derive(Debug, Clone)]
pub struct Closure {
    pub code: Rc<tree::Function>,
    pub scope: Id,
    /// The class that defines it.
    pub class: Option<Id>,
    pub this: Option<Id>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Static,
    ClassMethod,
    Getter,
}

/// Something that a library made, such as a file or a connection.
#[derive(Debug, PartialEq)]
pub struct Handle {
    /// The owner under which the tables list its methods.
    pub kind: &'static str,
    /// Its path or address.
    pub text: Name,
    pub detail: Value,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.code, &other.code) && self.scope == other.scope && self.this == other.this
    }
}

impl Value {
    pub fn unknown() -> Value {
        Value::mark(marks::UNKNOWN)
    }

    /// A number or a short word that we do not know.
    pub fn word() -> Value {
        Value::mark(marks::NAME)
    }

    pub fn mark(mark: char) -> Value {
        Value::text(mark.encode_utf8(&mut [0; 4]))
    }

    pub fn text(text: impl AsRef<str>) -> Value {
        Value::Text(text.as_ref().into())
    }

    pub fn path(path: impl AsRef<str>) -> Value {
        Value::Path(path.as_ref().into())
    }

    pub fn handle(kind: &'static str, text: &str, detail: Value) -> Value {
        Value::Handle(Rc::new(Handle { kind, text: text.into(), detail }))
    }

    pub fn maybe(truth: Option<bool>) -> Value {
        truth.map_or_else(Value::word, Value::Bool)
    }

    pub fn count(count: usize) -> Value {
        i64::try_from(count).map_or_else(|_| Value::word(), Value::Int)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) | Value::Path(text) => Some(text),
            _ => None,
        }
    }

    pub fn known_text(&self) -> Option<&str> {
        self.as_text().filter(|text| marks::is_known(text))
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_handle(&self, kind: &str) -> Option<&Handle> {
        match self {
            Value::Handle(handle) if handle.kind == kind => Some(handle),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Int(_)) || self.is_only(marks::NAME)
    }

    /// Whether this is a variable that we do not see set.
    pub fn is_unset(&self) -> bool {
        self.is_only(marks::UNSET)
    }

    fn is_only(&self, mark: char) -> bool {
        self.as_text().and_then(|text| text.strip_prefix(mark)) == Some("")
    }

    pub fn choices(&self) -> &[Value] {
        match self {
            Value::OneOf(choices) => choices,
            _ => std::slice::from_ref(self),
        }
    }

    /// The owner under which the tables list this value's methods.
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Path(_) => "<path>",
            Value::List(_) => "<list>",
            Value::Map(_) => "<map>",
            Value::Function(_) => "<function>",
            Value::Library(_) => "*",
            Value::Handle(handle) => handle.kind,
            _ => "<text>",
        }
    }

    /// A value that stands for any of `values`.
    pub fn any_of(values: impl IntoIterator<Item = Value>) -> Value {
        let mut choices: Vec<Value> = Vec::new();
        let mut is_blurred = false;
        for value in values {
            for choice in value.choices() {
                let similar = choices.iter_mut().find(|other| {
                    *other == choice
                        || (other.is_number() && choice.is_number())
                        || (is_blurred && other.as_text().is_some() && choice.as_text().is_some())
                });
                match similar {
                    Some(other) => *other = other.blur(choice),
                    None => choices.push(choice.clone()),
                }
                if choices.len() > MAX_CHOICES {
                    is_blurred = true;
                    blur_texts(&mut choices);
                }
            }
        }
        match choices.as_slice() {
            [] => Value::unknown(),
            [only] => only.clone(),
            _ => Value::OneOf(choices.into()),
        }
    }

    fn blur(&self, other: &Value) -> Value {
        match (self, other, self.as_text().zip(other.as_text())) {
            _ if self == other => self.clone(),
            _ if self.is_number() && other.is_number() => Value::word(),
            (Value::Path(first), Value::Path(second), _) => Value::path(blur(first, second)),
            (.., Some((first, second))) => Value::text(blur(first, second)),
            _ => Value::unknown(),
        }
    }
}

/// Leaves one text, and room for more choices even if the others are not texts.
fn blur_texts(choices: &mut Vec<Value>) {
    let texts = choices.extract_if(.., |choice| choice.as_text().is_some());
    let mut text = texts.reduce(|all, text| all.blur(&text));
    if choices.len() > 4 * MAX_CHOICES {
        choices.truncate(4 * MAX_CHOICES);
        text = Some(text.unwrap_or_else(Value::unknown).blur(&Value::unknown()));
    }
    choices.extend(text);
}

/// What two texts start and end with, around a hole.
pub fn blur(first: &str, second: &str) -> String {
    if first == second {
        return first.to_owned();
    }
    fn shared(first: impl Iterator<Item = char>, second: impl Iterator<Item = char>) -> usize {
        let pairs = first.zip(second).take_while(|(a, b)| a == b && !marks::is_mark(*a));
        pairs.map(|(character, _)| character.len_utf8()).sum()
    }
    let (start, rest) = first.split_at(shared(first.chars(), second.chars()));
    let end = shared(rest.chars().rev(), second[start.len()..].chars().rev());
    format!("{start}{}{}", marks::derived([first, second]), &rest[rest.len() - end..])
}
