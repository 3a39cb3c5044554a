//! Looks a name up among the members of a type.

use std::rc::Rc;

use jackstay_syntax::facts::Kind;
use jackstay_syntax::outline::Dialect;
use jackstay_syntax::outline::script::{INHERITED, Node, Shape, WHOLE, space};

use super::meaning::{Found, weaker};
use super::prelude::PRELUDE;
use super::types::{Env, Ty, Type};
use super::{At, Script};
use crate::bind::Cause;
use crate::bind::memo::Remembering;
use crate::{Def, FileId};

/// What every object and every function has.
const UNIVERSAL: [&str; 12] = [
    "constructor",
    "toString",
    "valueOf",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "call",
    "apply",
    "bind",
    "name",
    "length",
];

#[derive(Debug, Clone)]
pub struct Member {
    /// None for what an index signature gives, and for a key of a literal that nothing holds.
    pub defs: Rc<[Def]>,
    /// Unknown unless it was asked for.
    pub ty: Ty,
}

pub type Lookup = Result<Member, Cause>;

#[derive(Clone, Copy)]
struct Query<'c> {
    name: &'c str,
    /// What `this` is in the member's type.
    receiver: Ty,
    wants_type: bool,
}

impl<'c> Script<'c> {
    pub(super) fn member(&mut self, ty: Ty, name: &'c str, wants_type: bool) -> Lookup {
        let query = Query { name, receiver: ty, wants_type };
        match self.find(ty, query) {
            Err(_)
                if name == "prototype"
                    && let Some(ty) = self.instance_of(ty) =>
            {
                Ok(Member { defs: Rc::new([Def { file: PRELUDE, id: Default::default() }]), ty })
            }
            Err(Cause::Missing) if UNIVERSAL.contains(&name) => Err(Cause::External),
            lookup => lookup,
        }
    }

    pub(super) fn member_type(&mut self, ty: Ty, name: &'c str) -> Ty {
        match self.member(ty, name, true) {
            Ok(member) => member.ty,
            Err(_) if self.reduce(ty) == Ty::EXTERNAL => Ty::EXTERNAL,
            Err(_) => Ty::UNKNOWN,
        }
    }

    fn find(&mut self, ty: Ty, query: Query<'c>) -> Lookup {
        if ty == Ty::UNKNOWN {
            return Err(Cause::UntypedReceiver);
        }
        let receiver = if query.wants_type { query.receiver } else { Ty::UNKNOWN };
        let key = (ty, receiver, query.name, query.wants_type);
        self.remember_or(
            |it| &mut it.members,
            key,
            Err(Cause::Dynamic),
            |this| this.search(ty, Query { receiver, ..query }),
        )
    }

    fn search(&mut self, ty: Ty, query: Query<'c>) -> Lookup {
        let ty = self.apparent(ty);
        match self.types.get(ty) {
            Type::Unknown | Type::Nothing => Err(Cause::UntypedReceiver),
            Type::Array(_) | Type::Tuple(_) => {
                let item = self.element(ty);
                let array = self.built_in("Array", item);
                self.find(array, query)
            }
            Type::Union(parts) => {
                let found = parts
                    .iter()
                    .map(|it| self.find(*it, Query { receiver: *it, ..query }))
                    .collect();
                self.combine(found, true)
            }
            Type::Intersection(parts) => {
                let found = parts.iter().map(|it| self.find(*it, query)).collect();
                self.combine(found, false)
            }
            Type::Named(parts, arguments) => {
                let mut found = Vec::new();
                for part in parts.iter() {
                    let Some((body, env)) =
                        self.body(*part, &arguments, query.wants_type.then_some(query.receiver))
                    else {
                        continue;
                    };
                    found.push(self.in_closure(body, env, query));
                }
                self.combine(found, false)
            }
            Type::Closure(at, env) => self.in_closure(at, env, query),
            Type::Scope(file, scope) => self.in_module(file, scope, query),
            Type::Picked(of, keys, keeps) => match self.has_key(keys, query.name) {
                Some(has) if has != keeps => Err(Cause::Missing),
                _ => self.find(of, query),
            },
            _ => Err(Cause::External),
        }
    }

    fn combine(&mut self, lookups: Vec<Lookup>, is_union: bool) -> Lookup {
        let cause =
            lookups.iter().filter_map(|it| it.as_ref().err().copied()).fold(Cause::Missing, weaker);
        let mut found = Vec::from_iter(lookups.into_iter().flatten());
        if !is_union && found.iter().any(|it| !it.defs.is_empty()) {
            found.retain(|it| !it.defs.is_empty());
        }
        if found.len() <= 1 {
            return found.pop().ok_or(cause);
        }
        let mut defs = Vec::new();
        found
            .iter()
            .flat_map(|it| it.defs.iter())
            .for_each(|def| defs.extend((!defs.contains(def)).then_some(*def)));
        let types = found.iter().map(|it| it.ty);
        Ok(Member {
            defs: defs.into(),
            ty: if is_union { self.types.union(types) } else { self.types.intersection(types) },
        })
    }

    fn as_member(&mut self, found: &Found, env: Env, query: Query) -> Member {
        let ty =
            if query.wants_type { self.value_of_parts(&found.parts, env) } else { Ty::UNKNOWN };
        let in_order = [false, true].into_iter().flat_map(|is_last| {
            found.parts.iter().filter(move |it| it.declaration.is_fallback == is_last)
        });
        Member { defs: in_order.filter_map(|it| it.def).collect(), ty }
    }

    fn in_module(&mut self, file: FileId, scope: u32, query: Query<'c>) -> Lookup {
        let cause = match self.export(file, scope, query.name, space::VALUE) {
            Ok(found) => return Ok(self.as_member(&found, Env::EMPTY, query)),
            Err(Cause::UntypedReceiver) => Cause::Dynamic,
            Err(cause) => cause,
        };
        let whole = self.in_scope(file, scope, WHOLE, space::VALUE).ok();
        let mut others = Vec::from_iter(whole.map(|it| self.value_of_parts(&it.parts, Env::EMPTY)));
        if !self.root(file).has_fixed_exports {
            others.extend(self.lookup(file, scope, INHERITED).map(|at| self.evaluate(at)));
        }
        others.into_iter().find_map(|it| self.find(it, query).ok()).ok_or(cause)
    }

    fn in_closure(&mut self, at: At, env: Env, query: Query<'c>) -> Lookup {
        match self.node(at) {
            Some(Node::Shape(shape)) => self.in_shape(at, &shape, env, query),
            Some(Node::Mapped { key, keys, value, is_renamed }) => {
                let source = match self.node(at.to(keys)) {
                    Some(Node::Keys(of)) => Some(self.evaluate_in(at.to(of), env)),
                    _ => None,
                };
                let keys = self.evaluate_in(at.to(keys), env);
                let source = source.or_else(|| self.source_of_keys(keys));
                let defs = match source {
                    Some(source) => self.find(source, Query { wants_type: false, ..query })?.defs,
                    None if is_renamed => return Err(Cause::Dynamic),
                    None => Rc::default(),
                };
                if self.has_key(keys, query.name) == Some(false) {
                    return Err(Cause::Missing);
                }
                let name = self.types.make(Type::Text(query.name));
                Ok(Member {
                    defs,
                    ty: if query.wants_type {
                        self.mapped_value(at, [key, value], name, env)
                    } else {
                        Ty::UNKNOWN
                    },
                })
            }
            _ if UNIVERSAL.contains(&query.name) => Err(Cause::External),
            _ => Err(Cause::Dynamic),
        }
    }

    fn in_shape(&mut self, at: At, shape: &Shape, env: Env, query: Query<'c>) -> Lookup {
        let Ok(found) = self.in_scope(at.file, shape.scope, query.name, space::VALUE) else {
            return self.inherited(at, shape, env, query);
        };
        let mut own = self.as_member(&found, env, query);
        // In JavaScript, a class and its base that both assign to a field speak of the same one.
        let is_field = |def: &Def| {
            self.chart.dialect(def.file) == Dialect::JavaScript
                && self.chart.definition(*def).is_some_and(|it| it.kind() == Kind::Field)
        };
        if shape.values.is_empty()
            && own.defs.first().is_some_and(is_field)
            && let Ok(base) = self.inherited(at, shape, env, Query { wants_type: false, ..query })
        {
            own.defs = own.defs.iter().chain(base.defs.iter()).copied().collect();
        }
        Ok(own)
    }

    fn inherited(&mut self, at: At, shape: &Shape, env: Env, query: Query<'c>) -> Lookup {
        let mut cause = match at.file {
            PRELUDE => Cause::External,
            _ if self.chart.dialect(at.file) == Dialect::JavaScript
                || self.chart.problem(at.file).is_some() =>
            {
                Cause::Dynamic
            }
            _ => Cause::Missing,
        };
        let mut indexed = None;
        for base in shape.bases.iter().map(|it| at.to(*it)).chain(self.lookup(
            at.file,
            shape.scope,
            INHERITED,
        )) {
            let base = self.evaluate_in(base, env);
            match self.find(base, query) {
                Ok(member) if member.defs.is_empty() => indexed = indexed.or(Some(member)),
                Ok(member) => return Ok(member),
                Err(other) => cause = weaker(cause, other),
            }
        }
        let index = shape.index.filter(|_| !query.name.starts_with(['[', '\0']));
        let own = index.map(|it| Member {
            defs: Rc::default(),
            ty: if query.wants_type { self.evaluate_in(at.to(it), env) } else { Ty::UNKNOWN },
        });
        own.or(indexed).ok_or(cause)
    }

    /// None if that is not known.
    fn has_key(&mut self, keys: Ty, name: &'c str) -> Option<bool> {
        let keys = self.reduce(keys);
        let mut is_known = true;
        for key in self.types.alternatives(keys).iter() {
            match self.types.get(*key) {
                Type::Text(key) if key == name => return Some(true),
                Type::Keys(of) => {
                    match self.find(of, Query { name, receiver: of, wants_type: false }) {
                        Ok(_) => return Some(true),
                        Err(cause) => is_known &= cause == Cause::Missing,
                    }
                }
                // An enum's variant stands for a text that is not kept.
                Type::Text(key) => is_known &= !key.contains('.'),
                Type::Nothing => {}
                _ => is_known = false,
            }
        }
        is_known.then_some(false)
    }
}
