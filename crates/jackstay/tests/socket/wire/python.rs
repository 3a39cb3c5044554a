//! The Python client's types, for Python 3.9, and laid out as Ruff would.

use super::model::{Code, Definition, Field, Form, Method, Shape, Type, Variant, Wire};
use super::{LINE_WIDTH, NOTICE, comment, pascal_case};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with \
    yield";

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|it| it == name)
}

fn identifier(name: &str) -> String {
    name.replace('.', "_") + if is_keyword(name) { "_" } else { "" }
}

/// `module` is the path to the named types.
fn written(of: &Type, module: &str) -> String {
    let inner = |of: &Type| written(of, module);
    match of {
        Type::Any => "Any".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Unsigned | Type::Signed => "int".to_owned(),
        Type::Float => "float".to_owned(),
        Type::Text => "str".to_owned(),
        Type::Constant(word) => format!("Literal[\"{word}\"]"),
        Type::List(of) => format!("list[{}]", inner(of)),
        Type::Map(of) => format!("dict[str, {}]", inner(of)),
        Type::Tuple(all) => format!("tuple[{}]", Vec::from_iter(all.iter().map(inner)).join(", ")),
        Type::Nullable(of) => format!("{} | None", inner(of)),
        Type::Named(name) => format!("{module}{name}"),
    }
}

/// On one line if they fit, and otherwise one a line.
fn listed(indent: &str, opening: &str, items: &[String], closing: &str) -> String {
    let line = format!("{indent}{opening}{}{closing}", items.join(", "));
    if line.len() <= LINE_WIDTH {
        return line + "\n";
    }
    let lines = String::from_iter(items.iter().map(|it| format!("{indent}    {it},\n")));
    format!("{indent}{opening}\n{lines}{indent}{closing}\n")
}

/// `rest` is lines that are indented already.
fn docstring(indent: &str, summary: &str, rest: &str) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace(r#"""""#, r#"\"\"\""#);
    let text = comment(indent, &format!(r#""""{}"#, escaped(summary)));
    if !rest.is_empty() {
        format!("{text}\n{}{indent}\"\"\"\n", escaped(rest))
    } else if text.len() + 2 <= LINE_WIDTH && text.lines().count() == 1 {
        format!("{}\"\"\"\n", text.trim_end())
    } else {
        format!("{text}{indent}\"\"\"\n")
    }
}

fn class(heading: &str, doc: &str, fields: &[&Field]) -> String {
    let line = |it: &&Field| {
        comment("    #: ", &it.doc) + &format!("    {}: {}\n", it.name, written(&it.of, ""))
    };
    let doc = if doc.is_empty() { String::new() } else { docstring("    ", doc, "") };
    let parts = [doc, fields.iter().map(line).collect()];
    let body = Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("\n");
    format!("class {heading}:\n{}", if body.is_empty() { "    pass\n" } else { &body })
}

/// Before 3.11, the keys of one class are all required or all not; and a keyword is no attribute.
fn typed_dict(name: &str, doc: &str, fields: &[Field]) -> Vec<String> {
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|it| it.is_required);
    let (base, total) =
        (format!("_{name}"), if optional.is_empty() { "" } else { ", total=False" });
    let first = if required.iter().any(|it| is_keyword(&it.name)) {
        let entry = |it: &&Field| {
            // In quotes, a type can name one that is defined later.
            let quote = if matches!(it.of, Type::Constant(_)) { "" } else { "\"" };
            let of = format!("{quote}{}{quote}", written(&it.of, ""));
            comment("        #: ", &it.doc) + &format!("        \"{}\": {of},\n", it.name)
        };
        let entries = String::from_iter(required.iter().map(entry));
        format!("{base} = TypedDict(\n    \"{base}\",\n    {{\n{entries}    }},\n)\n")
    } else if required.is_empty() || optional.is_empty() {
        return vec![class(
            &format!("{name}(TypedDict{total})"),
            doc,
            &[required, optional].concat(),
        )];
    } else {
        class(&format!("{base}(TypedDict)"), "", &required)
    };
    vec![first, class(&format!("{name}({base}{total})"), doc, &optional)]
}

/// The classes of the objects that have a variant's name for their one key, and the alias.
fn union(name: &str, variants: &[Variant]) -> (Vec<String>, String) {
    let (mut classes, mut words, mut members) = (Vec::new(), Vec::new(), Vec::new());
    for Variant { name: key, form, .. } in variants {
        match form {
            Form::Word => words.push(format!("\"{key}\"")),
            Form::Tagged { of, .. } | Form::Bare(of) => members.push(written(of, "")),
            Form::Keyed(of) => {
                let (class, doc) = (format!("Keyed{name}{}", pascal_case(key)), String::new());
                let field = Field { name: key.clone(), doc, of: of.clone(), is_required: true };
                classes.extend(typed_dict(&class, "", &[field]));
                members.push(class);
            }
        }
    }
    if members.is_empty() {
        return (classes, listed("", &format!("{name} = Literal["), &words, "]"));
    }
    members.extend((!words.is_empty()).then(|| format!("Literal[{}]", words.join(", "))));
    (classes, listed("", &format!("{name} = Union["), &members, "]"))
}

pub fn types(wire: &Wire) -> String {
    // An alias is evaluated at once, so they follow the classes.
    let (mut classes, mut aliases) = (Vec::new(), Vec::new());
    for (name, Definition { doc, shape }) in &wire.types {
        let (more, alias) = match shape {
            Shape::Object(fields) => (typed_dict(name, doc, fields), None),
            Shape::Alias(of) => (Vec::new(), Some(format!("{name} = {}\n", written(of, "")))),
            Shape::Union(variants) => {
                let (classes, alias) = union(name, variants);
                (classes, Some(alias))
            }
        };
        classes.extend(more);
        aliases.extend(alias.map(|it| comment("#: ", doc) + &it));
    }
    let kind = |it: &Code| {
        comment("    #: ", &it.doc) + &format!("    {} = {}\n", it.name.to_uppercase(), it.code)
    };
    let (major, kinds) = (wire.major, String::from_iter(wire.errors.iter().map(kind)));
    let (classes, aliases) = (classes.join("\n\n"), aliases.join("\n"));
    format!(
        r#""""The types of the results. A tuple comes as a list, and a newer server may send more.

{NOTICE}
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, Literal, TypedDict, Union

WIRE_MAJOR = {major}


class ErrorKind(IntEnum):
    """What an error's code means."""

{kinds}

{classes}

{aliases}"#
    )
}

fn method(Method { name, doc, params, result }: &Method) -> String {
    let indent = " ".repeat(8);
    let parameter = |it: &Field| {
        let default = match it.of {
            _ if it.is_required => "",
            Type::Bool => " = False",
            _ => " | None = None",
        };
        format!("{}: {}{default}", identifier(&it.name), written(&it.of, "types."))
    };
    let opening = ["self", "*"].into_iter().take(1 + params.len()).map(str::to_owned);
    let parameters = Vec::from_iter(opening.chain(params.iter().map(parameter)));
    let (title, result) = (format!("def {}(", identifier(name)), written(result, "types."));
    let signature = listed("    ", &title, &parameters, &format!(") -> {result}:"));
    let described = params.iter().filter(|it| !it.doc.is_empty());
    let help = described
        .map(|it| comment(&indent, &format!(":param {}: {}", identifier(&it.name), it.doc)));
    let doc = docstring(&indent, &format!("{doc}."), &help.collect::<String>());
    let entries = Vec::from_iter(
        params.iter().map(|it| format!("\"{}\": {}", it.name, identifier(&it.name))),
    );
    let given = listed(&indent, "params: dict[str, object] = {", &entries, "}");
    let call = format!("result: {result} = self.call(\"{name}\", params)");
    format!("\n{signature}{doc}{given}{indent}{call}\n{indent}return result\n")
}

pub fn methods(wire: &Wire) -> String {
    let methods = String::from_iter(wire.methods.iter().map(method));
    format!(
        r#""""A method for each of the server's. A name that is a keyword ends with `_`.

{NOTICE}
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from . import types


class Methods(ABC):
    @abstractmethod
    def call(self, method: str, params: Mapping[str, object]) -> Any: ...
{methods}"#
    )
}
