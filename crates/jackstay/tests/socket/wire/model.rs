//! The document as types that both languages have. Each object and union gets a name.
//!
//! A schema of a form that is not known here fails the test, rather than become `Any`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::pascal_case;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Any,
    Bool,
    Unsigned,
    Signed,
    Float,
    Text,
    /// The tag of a variant.
    Constant(String),
    List(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Nullable(Box<Type>),
    Named(String),
}

#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub of: Type,
    pub is_required: bool,
}

#[derive(Debug)]
pub struct Variant {
    /// As the wire has it, unless the form is `Bare`.
    pub name: String,
    pub doc: String,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    /// The name alone, as a string.
    Word,
    /// An object, whose field `tag` holds the name.
    Tagged { tag: String, of: Type },
    /// An object, whose one key is the name.
    Keyed(Type),
    /// Known only by its type.
    Bare(Type),
}

#[derive(Debug)]
pub enum Shape {
    Alias(Type),
    Object(Vec<Field>),
    Union(Vec<Variant>),
}

pub struct Definition {
    pub doc: String,
    pub shape: Shape,
}

pub struct Method {
    pub name: String,
    pub doc: String,
    pub params: Vec<Field>,
    pub result: Type,
}

pub struct Code {
    pub name: String,
    pub doc: String,
    pub code: i64,
}

pub struct Wire {
    pub major: u64,
    pub methods: Vec<Method>,
    pub types: BTreeMap<String, Definition>,
    pub errors: Vec<Code>,
    schemas: Value,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn referred(schema: &Value) -> Option<&str> {
    let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str())?;
    reference.strip_prefix("#/components/schemas/")
}

fn choices(schema: &Value) -> Vec<&Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"])).collect()
}

impl Wire {
    pub fn of(document: &Value) -> Self {
        let (version, components) = (text(&document["info"]["version"]), &document["components"]);
        let code = |(name, it): (&String, &Value)| Code {
            name: name.clone(),
            doc: text(&it["message"]),
            code: it["code"].as_i64().unwrap(),
        };
        let mut wire = Self {
            major: version.split('.').next().unwrap().parse().unwrap(),
            methods: Vec::new(),
            types: BTreeMap::new(),
            errors: members(&components["errors"]).map(code).collect(),
            schemas: components["schemas"].clone(),
        };
        members(&components["schemas"]).for_each(|(name, it)| _ = wire.define(name, it));
        wire.methods = items(&document["methods"]).map(|it| wire.method(it)).collect();
        wire
    }

    fn method(&mut self, method: &Value) -> Method {
        let name = text(&method["name"]);
        let param = |it: &Value| Field {
            name: text(&it["name"]),
            doc: text(&it["description"]),
            of: self.type_of(&it["schema"], &pascal_case(&text(&it["name"]))),
            is_required: it["required"] == true,
        };
        let params = items(&method["params"]).map(param).collect();
        let result = self.type_of(&method["result"]["schema"], &pascal_case(&name));
        Method { name, doc: text(&method["summary"]), params, result }
    }

    fn define(&mut self, name: &str, schema: &Value) -> Type {
        let shape = if !choices(schema).is_empty() {
            let variants = choices(schema).into_iter().map(|it| self.variants(name, it, schema));
            Shape::Union(variants.flatten().collect())
        } else if schema["enum"].is_array() {
            Shape::Union(self.variants(name, schema, schema))
        } else if schema["properties"].is_object() {
            Shape::Object(self.fields(name, schema))
        } else {
            Shape::Alias(self.type_of(schema, name))
        };
        self.insert(name, Definition { doc: text(&schema["description"]), shape })
    }

    fn insert(&mut self, name: &str, definition: Definition) -> Type {
        assert!(self.types.insert(name.to_owned(), definition).is_none(), "two are called {name}");
        Type::Named(name.to_owned())
    }

    fn fields(&mut self, owner: &str, schema: &Value) -> Vec<Field> {
        let field = |(name, it): (&String, &Value)| Field {
            name: name.clone(),
            doc: text(&it["description"]),
            of: self.type_of(it, &format!("{owner}{}", pascal_case(name))),
            is_required: items(&schema["required"]).any(|it| it == name),
        };
        members(&schema["properties"]).map(field).collect()
    }

    fn variants(&mut self, owner: &str, schema: &Value, union: &Value) -> Vec<Variant> {
        let doc =
            if schema["enum"].is_array() { String::new() } else { text(&schema["description"]) };
        let variant = |name: String, form| Variant { name, doc: doc.clone(), form };
        let words = Vec::from_iter(items(&schema["enum"]).chain(schema.get("const")));
        let inner = |name: &str| format!("{owner}{}", pascal_case(name));
        let tag = members(&schema["properties"]).find(|(_, it)| it["const"].is_string());
        if !words.is_empty() {
            words.into_iter().map(|word| variant(text(word), Form::Word)).collect()
        } else if let Some((tag, constant)) = tag {
            let name = text(&constant["const"]);
            let wrapped = referred(schema).map(|it| self.schemas[it].clone()).unwrap_or_default();
            let fields =
                [schema, &wrapped, union].map(|it| self.fields(&inner(&name), it)).concat();
            let shape = Shape::Object(fields);
            let of = self.insert(&inner(&name), Definition { doc: doc.clone(), shape });
            vec![variant(name, Form::Tagged { tag: tag.clone(), of })]
        } else if let Some(title) = schema["title"].as_str() {
            vec![variant(title.to_owned(), Form::Bare(self.type_of(schema, &inner(title))))]
        } else {
            let [(key, value)] = Vec::from_iter(members(&schema["properties"]))[..] else {
                panic!("{owner} has a variant of no known form: {schema}");
            };
            vec![variant(key.clone(), Form::Keyed(self.type_of(value, &inner(key))))]
        }
    }

    /// The named type with just these words, such as a result has for the choices of a param.
    fn with_words(&self, words: &Value) -> Option<Type> {
        let has_them = |all: &[Variant]| {
            all.len() == items(words).count()
                && all.iter().all(|it| items(words).any(|word| *word == it.name))
        };
        let is_it = |it: &Definition| matches!(&it.shape, Shape::Union(all) if has_them(all));
        self.types.iter().find(|(_, it)| is_it(it)).map(|(name, _)| Type::Named(name.clone()))
    }

    /// `name` is for a type that has none.
    fn type_of(&mut self, schema: &Value, name: &str) -> Type {
        if let Some(name) = referred(schema) {
            assert!(self.schemas.get(name).is_some(), "{name} is not defined");
            return Type::Named(name.to_owned());
        } else if let [it, null] = choices(schema)[..]
            && null["type"] == "null"
        {
            return Type::Nullable(self.type_of(it, name).into());
        } else if schema["type"][1] == "null" {
            let mut plain = schema.clone();
            plain["type"] = schema["type"][0].clone();
            return Type::Nullable(self.type_of(&plain, name).into());
        }
        let mut inner = |schema: &Value| self.type_of(schema, name);
        match schema["type"].as_str() {
            _ if !choices(schema).is_empty() || schema["properties"].is_object() => {
                self.define(name, schema)
            }
            _ if schema["enum"].is_array() => {
                self.with_words(&schema["enum"]).unwrap_or_else(|| self.define(name, schema))
            }
            _ if schema["const"].is_string() => Type::Constant(text(&schema["const"])),
            Some("string") => Type::Text,
            Some("boolean") => Type::Bool,
            Some("integer") if schema["minimum"] == 0 => Type::Unsigned,
            Some("integer") => Type::Signed,
            Some("number") => Type::Float,
            Some("array") if schema["items"].is_array() => {
                Type::Tuple(items(&schema["items"]).map(inner).collect())
            }
            Some("array") => Type::List(inner(&schema["items"]).into()),
            Some("object") => Type::Map(inner(&schema["additionalProperties"]).into()),
            _ if *schema == json!(true) => Type::Any,
            None if schema.as_object().unwrap().keys().all(|it| it == "description") => Type::Any,
            _ => panic!("{name} has a schema of no known form: {schema}"),
        }
    }
}
