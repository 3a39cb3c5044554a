//! Types, each kept once, and the substitution of type parameters in them.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{At, Script};
use crate::FileId;
use crate::bind::memo::Remembering;

/// A union of more than this is not known.
const WIDEST: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);

/// What type parameters stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Env(u32);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type<'c> {
    Unknown,
    /// It comes from outside the repository, and so do its members.
    External,
    /// It is from outside, but may hold something of the repository's.
    Opaque,
    Nothing,
    Primitive,
    /// What [`Type::This`] is found under in an [`Env`].
    Receiver,
    Text(&'c str),
    Number(u32),
    Boolean(bool),
    Array(Ty),
    Tuple(Rc<[Ty]>),
    Union(Rc<[Ty]>),
    Intersection(Rc<[Ty]>),
    /// A class, an interface or an alias, by the node of each of its declarations.
    Named(Rc<[At]>, Rc<[Ty]>),
    /// A shape, a function, a mapped type or a conditional type, which is read when it is needed.
    Closure(At, Env),
    /// A module, a namespace, or the members that were added to a function.
    Scope(FileId, u32),
    Parameter(At),
    This(Ty),
    Index(Ty, Ty),
    Keys(Ty),
    Awaited(Ty),
    /// `Pick`, or with false, `Omit`.
    Picked(Ty, Ty, bool),
}

impl Ty {
    pub const UNKNOWN: Self = Self(0);
    pub const EXTERNAL: Self = Self(1);
    pub const OPAQUE: Self = Self(2);
    pub const NOTHING: Self = Self(3);
    pub const PRIMITIVE: Self = Self(4);
    pub const RECEIVER: Self = Self(5);
}

impl Env {
    pub const EMPTY: Self = Self(0);
}

struct Numbered<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Hash + Eq + Clone> Numbered<T> {
    fn new(first: Vec<T>) -> Self {
        Self { numbers: first.iter().cloned().zip(0..).collect(), items: first }
    }

    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

pub struct Types<'c> {
    types: Numbered<Type<'c>>,
    envs: Numbered<Rc<[(Ty, Ty)]>>,
}

impl<'c> Types<'c> {
    pub fn new() -> Self {
        use Type::*;
        let types = Numbered::new(vec![Unknown, External, Opaque, Nothing, Primitive, Receiver]);
        Self { types, envs: Numbered::new(vec![Rc::default()]) }
    }

    pub fn make(&mut self, it: Type<'c>) -> Ty {
        Ty(self.types.number(it))
    }

    pub fn get(&self, ty: Ty) -> Type<'c> {
        self.types.items[ty.0 as usize].clone()
    }

    pub fn env(&mut self, pairs: impl IntoIterator<Item = (Ty, Ty)>) -> Env {
        Env(self.envs.number(pairs.into_iter().filter(|(from, to)| from != to).collect()))
    }

    pub fn pairs(&self, env: Env) -> Rc<[(Ty, Ty)]> {
        self.envs.items[env.0 as usize].clone()
    }

    /// The alternatives of a union, or else the type itself.
    pub fn alternatives(&self, ty: Ty) -> Rc<[Ty]> {
        if let Type::Union(parts) = self.get(ty) { parts } else { Rc::new([ty]) }
    }

    pub fn is_literal(&self, ty: Ty) -> bool {
        matches!(self.get(ty), Type::Text(_) | Type::Number(_) | Type::Boolean(_))
    }

    pub fn is_primitive(&self, ty: Ty) -> bool {
        ty == Ty::PRIMITIVE || self.is_literal(ty)
    }

    /// `null` and `undefined` have no members, and so are left out.
    pub fn union(&mut self, parts: impl IntoIterator<Item = Ty>) -> Ty {
        self.join(parts, true)
    }

    pub fn intersection(&mut self, parts: impl IntoIterator<Item = Ty>) -> Ty {
        self.join(parts, false)
    }

    fn join(&mut self, parts: impl IntoIterator<Item = Ty>, is_union: bool) -> Ty {
        let mut all = Vec::new();
        for part in parts {
            let mut add =
                |it: &Ty| all.extend((*it != Ty::NOTHING && !all.contains(it)).then_some(*it));
            match (&self.types.items[part.0 as usize], is_union) {
                (Type::Union(inner), true) | (Type::Intersection(inner), false) => {
                    inner.iter().for_each(add)
                }
                _ => add(&part),
            }
            if all.len() > WIDEST {
                return Ty::UNKNOWN;
            }
        }
        match all[..] {
            [] => Ty::NOTHING,
            [only] => only,
            _ if is_union => self.make(Type::Union(all.into())),
            _ => self.make(Type::Intersection(all.into())),
        }
    }
}

impl Script<'_> {
    pub(super) fn substitute(&mut self, ty: Ty, env: Env) -> Ty {
        if env == Env::EMPTY || ty.0 <= Ty::RECEIVER.0 {
            return ty;
        }
        let value_of =
            |key: Ty| self.types.pairs(env).iter().find(|it| it.0 == key).map_or(ty, |it| it.1);
        match self.types.get(ty) {
            Type::Parameter(_) => value_of(ty),
            Type::This(_) => value_of(Ty::RECEIVER),
            Type::Text(_) | Type::Number(_) | Type::Boolean(_) | Type::Scope(..) => ty,
            Type::Named(_, arguments) if arguments.is_empty() => ty,
            _ => self.remember_or(
                |it| &mut it.substitutions,
                (ty, env),
                Ty::UNKNOWN,
                |this| this.substitute_parts(ty, env),
            ),
        }
    }

    fn substitute_parts(&mut self, ty: Ty, env: Env) -> Ty {
        let all = |this: &mut Self, parts: &[Ty]| {
            Vec::from_iter(parts.iter().map(|it| this.substitute(*it, env)))
        };
        let made = match self.types.get(ty) {
            Type::Array(item) => Type::Array(self.substitute(item, env)),
            Type::Keys(of) => Type::Keys(self.substitute(of, env)),
            Type::Awaited(of) => Type::Awaited(self.substitute(of, env)),
            Type::Index(object, index) => {
                Type::Index(self.substitute(object, env), self.substitute(index, env))
            }
            Type::Picked(of, keys, keeps) => {
                Type::Picked(self.substitute(of, env), self.substitute(keys, env), keeps)
            }
            Type::Tuple(items) => Type::Tuple(all(self, &items).into()),
            Type::Named(parts, arguments) => Type::Named(parts, all(self, &arguments).into()),
            Type::Closure(at, inner) => Type::Closure(at, self.compose(at, inner, env)),
            Type::Union(parts) => {
                let parts = all(self, &parts);
                return self.types.union(parts);
            }
            Type::Intersection(parts) => {
                let parts = all(self, &parts);
                return self.types.intersection(parts);
            }
            _ => return ty,
        };
        self.types.make(made)
    }

    /// `inner` and then `outer`, for the closure `at`, which can name only its own file's parameters.
    fn compose(&mut self, at: At, inner: Env, outer: Env) -> Env {
        let mut pairs = Vec::from_iter(
            self.types.pairs(inner).iter().map(|(from, to)| (*from, self.substitute(*to, outer))),
        );
        for (from, to) in self.types.pairs(outer).iter() {
            let is_foreign =
                matches!(self.types.get(*from), Type::Parameter(it) if it.file != at.file);
            if !is_foreign && pairs.iter().all(|it| it.0 != *from) {
                pairs.push((*from, *to));
            }
        }
        self.types.env(pairs)
    }
}
