//! Fills in format strings.

use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// `printf` and Python's `%`.
pub fn percent(m: &mut Machine, call: &Call) -> Value {
    let format = m.text(&call.arg(0));
    let mut values = call.rest(1).iter();
    let (mut text, mut rest) = (String::new(), &*format);
    while let Some((before, field)) = rest.split_once('%').filter(|_| m.is_running()) {
        let keyed = field.strip_prefix('(').and_then(|field| field.split_once(')'));
        let field = keyed.map_or(field, |(_, field)| field);
        let after_width =
            field.trim_start_matches(|it: char| it.is_ascii_digit() || "-+.# ".contains(it));
        let mut after = after_width.chars();
        let value = match (after.next(), keyed) {
            (Some('%') | None, _) => Value::text("%"),
            (_, Some((key, _))) => m.index(&call.arg(1), &Value::text(key)),
            _ => values.next().cloned().unwrap_or_else(Value::unknown),
        };
        text.push_str(before);
        text.push_str(&shown(m, &value, after_width.len() == field.len()));
        rest = after.as_str();
    }
    text.push_str(rest);
    finish(m, call, text)
}

/// Python's `str.format`.
pub fn braces(m: &mut Machine, call: &Call) -> Value {
    let format = m.text(&call.arg(0));
    let mut values = call.rest(1).iter();
    let (mut text, mut rest) = (String::new(), &*format);
    while let Some((before, field)) = rest.split_once('{').filter(|_| m.is_running()) {
        text.push_str(&before.replace("}}", "}"));
        if let Some(after) = field.strip_prefix('{') {
            text.push('{');
            rest = after;
            continue;
        }
        let (field, after) = field.split_once('}').unwrap_or((field, ""));
        let key = field.split([':', '!']).next().unwrap_or(field);
        let value = match key.parse() {
            _ if key.is_empty() => values.next().cloned(),
            Ok(position) => call.rest(1).get::<usize>(position).cloned(),
            Err(_) => call.by_name(key),
        };
        let value = value.unwrap_or_else(|| m.derive(call.rest(1)));
        text.push_str(&shown(m, &value, !field.contains(':')));
        rest = after;
    }
    text.push_str(&rest.replace("}}", "}"));
    finish(m, call, text)
}

/// Python's `format(value, spec)`.
pub fn one_value(m: &mut Machine, call: &Call) -> Value {
    Value::text(shown(m, &call.arg(0), call.arg(1).is_null()))
}

/// A width or a precision changes a number in a way that is not followed.
fn shown(m: &mut Machine, value: &Value, is_plain: bool) -> String {
    let text =
        if is_plain || !value.is_number() { m.text(value).to_string() } else { marks::NAME.into() };
    m.spend(1);
    m.spend_on(text.len());
    text
}

/// A hole in the format may hide fields that take the other values.
fn finish(m: &mut Machine, call: &Call, mut text: String) -> Value {
    if call.arg(0).as_text().is_none_or(|format| format.contains(marks::UNKNOWN)) {
        text.push_str(&m.derived_text(call.rest(1)));
    }
    m.built(text)
}
