//! A command's arguments as named params, and params as a command line again.

use std::any::TypeId;

use clap::{Arg, ArgAction};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Number, Value, json};

use super::fault::Fault;
use super::methods::Method;
use super::rpc::Members;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Flag,
    Integer,
    Number,
    Text,
    Texts,
}

pub struct Param {
    pub name: String,
    pub is_required: bool,
    kind: Kind,
    argument: Arg,
}

impl Param {
    /// `command` is the method's, and has been built.
    pub fn all_of(method: &Method, command: &clap::Command) -> Vec<Self> {
        let is_shown =
            |it: &&Arg| !it.is_hide_set() && !it.is_global_set() && it.get_id() != "help";
        let all = command.get_arguments().filter(is_shown).map(|it| Self::of(method, it));
        all.filter(|it| !method.left_out.contains(&it.name.as_str())).collect()
    }

    fn of(method: &Method, argument: &Arg) -> Self {
        let name = argument.get_long().unwrap_or(argument.get_id().as_str()).replace('-', "_");
        let parsed = argument.get_value_parser().type_id();
        let integers = [TypeId::of::<u16>(), TypeId::of::<u64>(), TypeId::of::<usize>()];
        let kind = match argument.get_action() {
            ArgAction::SetTrue => Kind::Flag,
            ArgAction::Append => Kind::Texts,
            _ if integers.iter().any(|it| parsed == *it) => Kind::Integer,
            _ if parsed == TypeId::of::<f64>() => Kind::Number,
            _ => Kind::Text,
        };
        let is_required = argument.is_required_set() || method.required == Some(&name);
        Self { name, is_required, kind, argument: argument.clone() }
    }

    pub fn description(&self) -> Option<String> {
        self.argument.get_help().map(ToString::to_string)
    }

    fn default(&self) -> Option<String> {
        Some(self.argument.get_default_values().first()?.to_str()?.to_owned())
    }

    pub fn schema(&self) -> Value {
        let words = self.argument.get_possible_values();
        let text = match Vec::from_iter(words.iter().map(|it| it.get_name())) {
            words if words.is_empty() => json!({ "type": "string" }),
            words => json!({ "type": "string", "enum": words }),
        };
        let mut schema = match self.kind {
            Kind::Flag => json!({ "type": "boolean" }),
            Kind::Integer => json!({ "type": "integer", "minimum": 0 }),
            Kind::Number => json!({ "type": "number" }),
            Kind::Text => text,
            Kind::Texts => json!({ "type": "array", "items": text }),
        };
        if let Some(default) = self.default() {
            let typed = serde_json::from_str(&default).ok().filter(|_| self.kind != Kind::Text);
            schema["default"] = typed.unwrap_or(Value::String(default));
        }
        schema
    }

    /// None if it is not given. A flag that is on has one, which is empty.
    fn values(&self, given: &Members) -> Result<Vec<String>, Fault> {
        let values = match given.get(&self.name).filter(|it| it.get() != "null") {
            None => Vec::new(),
            Some(value) => match self.kind {
                Kind::Flag => Vec::from_iter(self.read::<bool>(value)?.then(String::new)),
                Kind::Integer => vec![self.read::<u64>(value)?.to_string()],
                Kind::Number => vec![self.read::<Number>(value)?.to_string()],
                Kind::Text => vec![self.read(value)?],
                Kind::Texts => self.read(value)?,
            },
        };
        if self.is_required && values.is_empty() {
            return Err(Fault::params(format!("`{}` is missing", self.name)));
        }
        Ok(values)
    }

    fn read<T: DeserializeOwned>(&self, value: &RawValue) -> Result<T, Fault> {
        let wanted = match self.kind {
            Kind::Flag => "true or false",
            Kind::Integer => "a whole number, from 0 up",
            Kind::Number => "a number",
            Kind::Text => "a string",
            Kind::Texts => "a list of strings",
        };
        serde_json::from_str(value.get())
            .map_err(|_| Fault::params(format!("`{}` has to be {wanted}", self.name)))
    }
}

/// The words after the command's own. No text can pass for an option: a value is joined to its
/// option by `=`, and operands follow `--`.
pub fn command_line(params: &[Param], given: &Members) -> Result<Vec<String>, Fault> {
    let (mut options, mut operands, mut passed_on) = (Vec::new(), Vec::new(), Vec::new());
    let passes_on = params.iter().any(|it| it.argument.is_last_set());
    let mut skipped: Vec<&Param> = Vec::new();
    for param in params {
        let (name, values) = (&param.name, param.values(given)?);
        match param.argument.get_long() {
            Some(long) => options.extend(values.iter().map(|value| match param.kind {
                Kind::Flag => format!("--{long}"),
                _ => format!("--{long}={value}"),
            })),
            None if param.argument.is_last_set() => passed_on = values,
            None if values.is_empty() => skipped.push(param),
            // In such a command, `--` starts what is passed on.
            None if passes_on && values.iter().any(|it| it.starts_with('-')) => {
                return Err(Fault::params(format!("`{name}` cannot start with `-`")));
            }
            None => {
                for earlier in skipped.drain(..) {
                    let needed = || Fault::params(format!("`{name}` needs `{}`", earlier.name));
                    operands.push(earlier.default().ok_or_else(needed)?);
                }
                operands.extend(values);
            }
        }
    }
    let (before, after) = if passes_on { (operands, passed_on) } else { (Vec::new(), operands) };
    let dashes = Vec::from_iter((!after.is_empty()).then(|| "--".to_owned()));
    Ok([options, before, dashes, after].concat())
}
