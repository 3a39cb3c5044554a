//! The Rust client's types, laid out as rustfmt would.

use super::model::{Code, Definition, Field, Form, Method, Shape, Type, Variant, Wire};
use super::{NOTICE, comment, pascal_case};

const KEYWORDS: &str = "as async await break const continue dyn else enum fn for gen if impl in let \
    loop match mod move mut pub ref return static struct trait try type use where while yield";

const DERIVES: &str = "Debug, Clone, PartialEq, Serialize, Deserialize";

/// `module` is the path to the named types.
fn written(of: &Type, module: &str) -> String {
    let inner = |of: &Type| written(of, module);
    match of {
        Type::Any => "serde_json::Value".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Unsigned => "u64".to_owned(),
        Type::Signed => "i64".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::Text | Type::Constant(_) => "String".to_owned(),
        Type::List(of) => format!("Vec<{}>", inner(of)),
        Type::Map(of) => format!("BTreeMap<String, {}>", inner(of)),
        Type::Tuple(all) => format!("({})", Vec::from_iter(all.iter().map(inner)).join(", ")),
        Type::Nullable(of) => format!("Option<{}>", inner(of)),
        Type::Named(name) => format!("{module}{name}"),
    }
}

fn field(Field { name, doc, of, is_required }: &Field, module: &str) -> String {
    let (plain, raw) = (written(of, module), KEYWORDS.split(' ').any(|it| it == name));
    let (of, is_absent) = match of {
        _ if *is_required => (plain, None),
        Type::List(_) => (plain, Some("Vec::is_empty")),
        Type::Nullable(_) => (plain, Some("Option::is_none")),
        _ => (format!("Option<{plain}>"), Some("Option::is_none")),
    };
    let skip =
        is_absent.map(|it| format!("    #[serde(default, skip_serializing_if = \"{it}\")]\n"));
    let opening = comment("    /// ", doc) + &skip.unwrap_or_default();
    format!("{opening}    pub {}{name}: {of},\n", if raw { "r#" } else { "" })
}

fn structure(name: &str, fields: &[Field], module: &str) -> String {
    // The enum around a variant reads and writes its tag.
    let own = fields.iter().filter(|it| !matches!(it.of, Type::Constant(_)));
    match String::from_iter(own.map(|it| field(it, module))) {
        body if body.is_empty() => format!("pub struct {name} {{}}\n"),
        body => format!("pub struct {name} {{\n{body}}}\n"),
    }
}

fn variant(Variant { name, doc, form }: &Variant) -> String {
    let rename = format!("    #[serde(rename = \"{name}\")]\n");
    let (rename, content) = match form {
        Form::Word => (rename, String::new()),
        Form::Tagged { of, .. } | Form::Keyed(of) => (rename, format!("({})", written(of, ""))),
        Form::Bare(of) => (String::new(), format!("({})", written(of, ""))),
    };
    format!("{}{rename}    {}{content},\n", comment("    /// ", doc), pascal_case(name))
}

fn enumeration(name: &str, variants: &[Variant]) -> String {
    let untagged = "    #[serde(untagged)]\n";
    let (tagging, last_tagging) = match &variants[0].form {
        Form::Tagged { tag, .. } => (format!("#[serde(tag = \"{tag}\")]\n"), untagged),
        Form::Bare(_) => ("#[serde(untagged)]\n".to_owned(), ""),
        Form::Word | Form::Keyed(_) => (String::new(), untagged),
    };
    let are_words = variants.iter().all(|it| matches!(it.form, Form::Word));
    let other = written(if are_words { &Type::Text } else { &Type::Any }, "");
    let last = format!("    /// From a newer server.\n{last_tagging}    Unrecognised({other}),\n");
    let known = String::from_iter(variants.iter().map(variant));
    format!("{tagging}pub enum {name} {{\n{known}{last}}}\n")
}

fn definition((name, Definition { doc, shape }): (&String, &Definition)) -> String {
    let item = match shape {
        Shape::Alias(of) => format!("pub type {name} = {};\n", written(of, "")),
        Shape::Object(fields) => format!("#[derive({DERIVES})]\n{}", structure(name, fields, "")),
        Shape::Union(variants) => format!("#[derive({DERIVES})]\n{}", enumeration(name, variants)),
    };
    format!("\n{}{item}", comment("/// ", doc))
}

pub fn types(wire: &Wire) -> String {
    let kind =
        |it: &Code| comment("    /// ", &it.doc) + &format!("    {},\n", pascal_case(&it.name));
    let arm =
        |it: &Code| format!("{:12}{} => Some(Self::{}),\n", "", it.code, pascal_case(&it.name));
    let kinds = String::from_iter(wire.errors.iter().map(kind));
    let arms = String::from_iter(wire.errors.iter().map(arm));
    let (major, definitions) = (wire.major, String::from_iter(wire.types.iter().map(definition)));
    format!(
        r#"//! The types of the results.
//!
//! {NOTICE}

#![allow(clippy::large_enum_variant, reason = "a box would be in the way of a pattern")]

use std::collections::BTreeMap;

use serde::{{Deserialize, Serialize}};

pub const WIRE_MAJOR: u64 = {major};

/// What an error's code means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {{
{kinds}}}

impl ErrorKind {{
    pub fn of(code: i64) -> Option<Self> {{
        match code {{
{arms}            _ => None,
        }}
    }}
}}
{definitions}"#
    )
}

fn method(Method { name, doc, params, result }: &Method) -> String {
    let (title, doc, result) =
        (pascal_case(name), comment("/// ", doc), written(result, "types::"));
    let params = structure(&title, params, "types::");
    format!(
        r#"
{doc}#[derive(Default, {DERIVES})]
{params}
impl Method for {title} {{
    const NAME: &'static str = "{name}";
    type Result = {result};
}}
"#
    )
}

pub fn methods(wire: &Wire) -> String {
    let methods = String::from_iter(wire.methods.iter().map(method));
    format!(
        r#"//! The params of each method. Later releases add fields, so end with `..Default::default()`.
//!
//! {NOTICE}

#![allow(rustdoc::broken_intra_doc_links, reason = "the help gives defaults in brackets")]

use std::collections::BTreeMap;

use serde::{{Deserialize, Serialize}};

use crate::{{Method, types}};
{methods}"#
    )
}
