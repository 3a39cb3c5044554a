//! A definition as answers show it.

use jackstay_syntax::facts::{Definition, Kind};
use schemars::JsonSchema;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Binder, Chart, Def};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Located {
    /// Its qualified name.
    pub name: String,
    pub kind: Kind,
    pub path: String,
    /// That of its name.
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    /// For a class or a module, its members are part of it.
    pub body_hash: String,
    pub signature_hash: String,
    pub shape_hash: String,
    /// Its file has a syntax error, and this is from the last version that had none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_stale: bool,
}

impl Located {
    /// As `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

impl Chart {
    /// Of all the code between the definition's start and its end.
    pub fn whole_hash(&self, def: Def) -> u64 {
        let Some(Definition { body_hash, shape_hash, .. }) = self.definition(def) else { return 0 };
        let has_members = self.facts(def.file).members(def.id).next().is_some();
        if has_members {
            xxh3_64(bytemuck::cast_slice(&[*body_hash, *shape_hash]))
        } else {
            *body_hash
        }
    }
}

impl Binder<'_> {
    pub fn locate(&mut self, def: Def) -> Located {
        let (chart, hex) = (self.chart, |hash: u64| format!("{hash:016x}"));
        let definition = chart.definition(def).copied().unwrap_or_default();
        Located {
            name: self.qualified_name(def),
            kind: definition.kind(),
            path: chart.path(def.file).to_owned(),
            line: definition.line,
            start_line: definition.start_line,
            end_line: definition.end_line,
            body_hash: hex(chart.whole_hash(def)),
            signature_hash: hex(definition.signature_hash),
            shape_hash: hex(definition.shape_hash),
            is_stale: chart.problem(def.file).is_some(),
        }
    }
}
