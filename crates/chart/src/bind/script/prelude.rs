//! The built-in types through which a project's own flow, such as `Array`, `Map` and `Promise`.
//!
//! They are declared in TypeScript, and outlined like any file when they are first needed.

use std::sync::OnceLock;

use jackstay_syntax::facts::Facts;
use jackstay_syntax::outline::script::{EXPORTS, Node, space};
use jackstay_syntax::outline::{Dialect, outline};

use super::meaning::Meaning;
use super::types::{Ty, Type};
use super::{At, Script};
use crate::layout::Bytes;
use crate::{Cause, FileId};

/// It is in no chart, and an edge to it is external.
pub const PRELUDE: FileId = FileId(u32::MAX);

pub fn facts() -> Facts<'static> {
    static FACTS: OnceLock<Bytes> = OnceLock::new();
    let make =
        || outline(Dialect::Declarations, include_bytes!("prelude.d.ts")).unwrap_or_default();
    Facts::new(FACTS.get_or_init(|| Bytes::owned(&make())))
}

impl Script<'_> {
    pub(super) fn built_in_node(&mut self, name: &str) -> Option<At> {
        self.lookup(PRELUDE, EXPORTS, name).find_map(|at| match self.node(at)? {
            Node::Declared(it) if it.spaces == space::TYPE => Some(at.to(it.ty)),
            _ => None,
        })
    }

    pub(super) fn built_in(&mut self, name: &str, argument: Ty) -> Ty {
        self.built_in_node(name)
            .map_or(Ty::UNKNOWN, |at| self.types.make(Type::Named([at].into(), [argument].into())))
    }

    pub(super) fn known_package(&mut self, specifier: &str) -> Meaning {
        match specifier {
            "react" | "preact/compat" | "preact/hooks" => {
                self.in_scope(PRELUDE, EXPORTS, "React", space::ANY)
            }
            _ => Err(Cause::External),
        }
    }
}
