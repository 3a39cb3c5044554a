//! Follows a name to its declarations, through imports and exports.

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::Dialect;
use jackstay_syntax::outline::script::{EXPORTS, GLOBALS, NO_SCOPE, Node, OWN, global_key, space};

use super::meaning::{Found, Gathered, Meaning, Part};
use super::prelude::PRELUDE;
use super::types::{Ty, Type};
use super::{At, Script};
use crate::FileId;
use crate::bind::memo::Remembering;
use crate::bind::{Cause, Grade};

impl<'c> Script<'c> {
    /// `wanted` narrows down a name that may mean anything, such as an import.
    pub(super) fn resolve(&mut self, at: At, wanted: u8) -> Meaning {
        let only = |own: u8| if own == space::ANY { wanted } else { own };
        match self.node(at) {
            Some(Node::Symbol { scope, space, name }) => {
                match self.in_scope(at.file, scope, OWN, only(space)) {
                    Err(_) if self.lookup(at.file, scope, OWN).next().is_none() => {
                        Ok(Found::local())
                    }
                    Err(Cause::Dynamic) if !name.is_empty() => {
                        self.in_scope(PRELUDE, EXPORTS, name, space).or(Err(Cause::Dynamic))
                    }
                    meaning => meaning,
                }
            }
            Some(Node::Free { name, space, within, merged }) => {
                let inside = within
                    .iter()
                    .find_map(|scope| self.in_scope(at.file, *scope, name, only(space)).ok());
                let inside = inside.or_else(|| self.in_merged(at.to(merged), name, only(space)));
                inside.map_or_else(|| self.global(name, only(space)), Ok)
            }
            Some(Node::Documented(name)) => {
                self.in_scope(PRELUDE, EXPORTS, name, wanted).or(Err(Cause::Dynamic))
            }
            Some(Node::Ambient(specifier)) => {
                self.ambient_module(specifier, true).or(Err(Cause::External))
            }
            Some(Node::Module(_)) if wanted == space::TYPE => Err(Cause::Dynamic),
            Some(Node::Module(specifier)) => self.module(at.file, specifier),
            Some(Node::Require(specifier)) => {
                self.module(at.file, specifier).and_then(|it| self.whole(it, wanted))
            }
            Some(Node::Exports) => self.whole(
                Found { parts: [Part::module(at.file)].into(), grade: Grade::Proven },
                wanted,
            ),
            Some(Node::Member { object, name, space }) => {
                let space = only(space);
                self.remember_or(
                    |it| &mut it.meanings,
                    (at, space),
                    Err(Cause::Dynamic),
                    |this| {
                        this.member_by_name(at.to(object), name, space)
                            .unwrap_or_else(|| this.member_by_type(at, object, name))
                    },
                )
            }
            Some(Node::Key { expected, name, literal }) => {
                let expected = self.expected_of_literal(at.to(expected), name, literal);
                let defs = self.member(expected, name, false).map(|it| it.defs).unwrap_or_default();
                Ok(Found {
                    parts: defs.iter().map(|def| Part::value(at, Some(*def))).collect(),
                    grade: Grade::Modeled,
                })
            }
            _ => Err(Cause::UntypedReceiver),
        }
    }

    /// Looks in the parts that other files give to a namespace and to those around it.
    fn in_merged(&mut self, mut namespace: At, name: &'c str, wanted: u8) -> Option<Found> {
        loop {
            if let Some(Ok(found)) = self.member_by_name(namespace, name, wanted) {
                return Some(found);
            }
            let Node::Member { object, .. } = self.node(namespace)? else { return None };
            namespace.node = object;
        }
    }

    /// None if it takes the type of `object` to tell.
    pub(super) fn member_by_name(
        &mut self,
        object: At,
        name: &'c str,
        wanted: u8,
    ) -> Option<Meaning> {
        let holds = if wanted & space::VALUE == 0 {
            space::NAMESPACE
        } else {
            space::NAMESPACE | space::VALUE
        };
        let holder = match self.node(object)? {
            // It is a type's name, standing for a value of that type.
            Node::Symbol { space: space::TYPE, .. }
            | Node::Free { space: space::TYPE, .. }
            | Node::Member { space: space::TYPE, .. } => return None,
            Node::Member { object: outer, name, .. } => {
                self.deeper(None, |this| this.member_by_name(object.to(outer), name, holds))?
            }
            Node::Symbol { .. }
            | Node::Free { .. }
            | Node::Ambient(_)
            | Node::Module(_)
            | Node::Require(_)
            | Node::Exports => self.resolve(object, holds),
            _ => return None,
        };
        let holder = match holder {
            Ok(holder) => holder,
            // What is imported from a missing name is no fault of its own.
            Err(Cause::Missing)
                if !matches!(self.node(object), Some(Node::Module(_) | Node::Require(_))) =>
            {
                return Some(Err(Cause::Dynamic));
            }
            Err(cause) => return Some(Err(cause)),
        };
        let mut all = Gathered::new();
        let mut is_closed = !holder.parts.is_empty();
        for part in holder.parts.iter() {
            is_closed &= self.is_namespace(part);
            if part.declaration.statics != NO_SCOPE {
                all.add(self.export(part.file, part.declaration.statics, name, wanted));
            }
        }
        match all.finish() {
            Ok(found) => Some(Ok(found.at_most(holder.grade))),
            Err(cause)
                if wanted & space::VALUE == 0 || is_closed && cause != Cause::UntypedReceiver =>
            {
                Some(Err(cause))
            }
            Err(_) => None,
        }
    }

    fn is_namespace(&mut self, part: &Part) -> bool {
        let kind =
            part.def.and_then(|def| self.facts(def.file).definition(def.id)).map(|it| it.kind());
        matches!(kind, Some(Kind::Module | Kind::Type))
    }

    fn member_by_type(&mut self, at: At, object: NodeId, name: &'c str) -> Meaning {
        let receiver = self.evaluate(at.to(object));
        match self.member(receiver, name, false) {
            Ok(member) if member.defs.is_empty() => Err(Cause::Dynamic),
            Ok(member) => {
                let parts = member.defs.iter().map(|def| Part::value(at, Some(*def))).collect();
                let is_private =
                    name.starts_with('#') && member.defs.iter().all(|it| it.file == at.file);
                Ok(Found { parts, grade: if is_private { Grade::Proven } else { Grade::Modeled } })
            }
            Err(Cause::Missing)
                if !self.is_declared(receiver)
                    || self.chart.dialect(at.file) == Dialect::JavaScript =>
            {
                Err(Cause::UntypedReceiver)
            }
            Err(cause) => Err(cause),
        }
    }

    /// Whether it is a class or an interface, whose declarations say all that it has.
    fn is_declared(&mut self, ty: Ty) -> bool {
        match self.types.get(ty) {
            Type::This(_) => true,
            Type::Named(..) => self.reduce(ty) == ty,
            _ => false,
        }
    }

    /// The entries of one scope under one name.
    pub(super) fn in_scope(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        wanted: u8,
    ) -> Meaning {
        if self.lookup(file, scope, name).next().is_none() {
            return Err(Cause::Missing);
        }
        self.remember_or(
            |it| &mut it.scopes,
            (file, scope, name, wanted),
            Err(Cause::Dynamic),
            |this| {
                let (mut all, mut assigned) = (Gathered::new(), Vec::new());
                for at in this.lookup(file, scope, name) {
                    match this.node(at) {
                        Some(Node::Declared(it)) if it.spaces & wanted != 0 => {
                            all.parts.push(Part::new(file, it))
                        }
                        Some(Node::Alias(target)) => all.add(this.resolve(at.to(target), wanted)),
                        Some(Node::Assigned(value)) => assigned.push(at.to(value)),
                        // It is there, though not as what is wanted.
                        _ => all.cause = Cause::Dynamic,
                    }
                }
                // What is assigned gives a type only to a variable that starts with none.
                if let [only] = all.parts[..]
                    && matches!(
                        this.node(At { file: only.file, node: only.declaration.value }),
                        Some(Node::Nothing)
                    )
                {
                    all.parts.extend(assigned.into_iter().take(8).map(|at| Part::value(at, None)));
                }
                all.finish()
            },
        )
    }

    pub(super) fn global(&mut self, name: &'c str, wanted: u8) -> Meaning {
        self.remember_or(
            |it| &mut it.scopes,
            (PRELUDE, GLOBALS, name, wanted),
            Err(Cause::Dynamic),
            |this| {
                let files = Vec::from_iter(this.chart.files_announcing(&global_key(name)));
                let (mut all, mut scripts) = (Gathered::new(), 0);
                all.add(this.in_scope(PRELUDE, EXPORTS, name, wanted));
                let is_built_in = !all.parts.is_empty();
                for file in files {
                    let Ok(found) = this.in_scope(file, GLOBALS, name, wanted) else { continue };
                    let merges = found.parts.iter().all(|it| {
                        it.declaration.spaces & space::VALUE == 0 || it.declaration.is_fallback
                    });
                    let is_script = this.chart.dialect(file) != Dialect::Declarations
                        && !merges
                        && !this.root(file).has_fixed_exports;
                    scripts += usize::from(is_script);
                    if !is_built_in || merges {
                        // Nothing says that a script is loaded beside the file that has its name.
                        all.add(Ok(if is_script { found.at_most(Grade::Modeled) } else { found }));
                    }
                }
                if scripts > 1 && !is_built_in {
                    Err(Cause::Ambiguous)
                } else {
                    all.finish().or(Err(Cause::External))
                }
            },
        )
    }
}
