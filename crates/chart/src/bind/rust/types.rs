//! Types, each of which is a head with arguments and is stored once.

use std::rc::Rc;

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{NEVER, NUMBER, POINTER, REFERENCE, SLICE, TUPLE};
use rustc_hash::FxHashMap;

use super::Rust;
use super::library::{self, LIBRARY, PRIMITIVES, is_among};
use crate::{Def, FileId};

/// A type that would have more parts is unknown, so that nothing recurses far into one.
const MOST_PARTS: u32 = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Ty(u32);

pub const UNKNOWN: Ty = Ty(0);

/// Types that are worked out from their arguments. The library's declarations use them, without the
/// mark, for what Rust spells with traits.
pub const PEELED: &str = "'Peeled";
pub const INDEXED: &str = "'Indexed";
pub const COLLECTED: &str = "'Collected";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head<'c> {
    Unknown,
    /// A struct, enum, union or trait.
    Def(Def),
    /// One of the language's, or one from outside.
    Other(&'c str),
    Parameter(FileId, u32),
    /// An associated type of its first argument, by the trait that is its second.
    Member(&'c str),
    /// Some type that implements its arguments.
    Bounds,
    /// `Item = T`
    Equals(&'c str),
    /// With its body, which is typed only if it is needed.
    Closure(FileId, NodeId),
    /// Its arguments are generic parameters, each followed by its value.
    Function(Def),
}

/// Generic parameters with their values, which may be unknown.
pub type Values = Vec<(Ty, Ty)>;

pub struct Types<'c> {
    all: Vec<(Head<'c>, Rc<[Ty]>, u32)>,
    ids: FxHashMap<(Head<'c>, Rc<[Ty]>), Ty>,
}

impl Default for Types<'_> {
    fn default() -> Self {
        Self { all: vec![(Head::Unknown, Rc::default(), 1)], ids: FxHashMap::default() }
    }
}

impl Ty {
    pub fn known(self) -> Option<Self> {
        (self != UNKNOWN).then_some(self)
    }
}

impl<'c> Rust<'c> {
    pub(super) fn make(&mut self, head: Head<'c>, arguments: &[Ty]) -> Ty {
        let Types { all, ids } = &mut self.types;
        let parts =
            arguments.iter().fold(1_u32, |sum, it| sum.saturating_add(all[it.0 as usize].2));
        if parts > MOST_PARTS || head == Head::Unknown {
            return UNKNOWN;
        }
        *ids.entry((head, arguments.into())).or_insert_with_key(|(_, arguments)| {
            all.push((head, arguments.clone(), parts));
            Ty(all.len() as u32 - 1)
        })
    }

    pub(super) fn head(&self, ty: Ty) -> Head<'c> {
        self.types.all[ty.0 as usize].0
    }

    pub(super) fn arguments(&self, ty: Ty) -> Rc<[Ty]> {
        self.types.all[ty.0 as usize].1.clone()
    }

    pub(super) fn argument(&self, ty: Ty, place: usize) -> Ty {
        self.types.all[ty.0 as usize].1.get(place).copied().unwrap_or_default()
    }

    pub(super) fn outside(&mut self, name: &'c str, is_standard: bool, arguments: &[Ty]) -> Ty {
        let is_named = name.starts_with(char::is_uppercase);
        let known = is_named.then(|| library::find(name, is_standard)).flatten();
        // `lock_api` takes the kind of lock first.
        let is_lock = known.is_some() && (name.starts_with("Mutex") || name.starts_with("RwLock"));
        let arguments =
            if is_lock { &arguments[arguments.len().saturating_sub(1)..] } else { arguments };
        let Some(def) = known else { return self.make(Head::Other(name), arguments) };
        // Those that are left out are gaps, which a call's arguments may fill.
        let wanted =
            if self.kind(def) == Some(Kind::Type) { self.detail(def).generics.len() } else { 0 };
        let gaps = vec![UNKNOWN; wanted.saturating_sub(arguments.len())];
        self.make(Head::Def(def), &[arguments, &gaps].concat())
    }

    /// Its name, if it is not the project's own.
    pub(super) fn outside_name(&self, ty: Ty) -> Option<&'c str> {
        match self.head(ty) {
            Head::Def(def) if def.file == LIBRARY => Some(self.name(def)),
            Head::Other(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is a type from outside of which only the name is known.
    pub(super) fn is_foreign(&self, ty: Ty) -> bool {
        matches!(self.head(ty), Head::Other(name)
            if ![REFERENCE, POINTER, TUPLE, SLICE, NUMBER].contains(&name) && !is_among(PRIMITIVES, name))
    }

    pub(super) fn peeled(&self, mut ty: Ty) -> Ty {
        while self.head(ty) == Head::Other(REFERENCE) {
            ty = self.argument(ty, 0);
        }
        ty
    }

    pub(super) fn mentions(&self, ty: Ty, part: Ty) -> bool {
        ty == part || self.arguments(ty).iter().any(|it| self.mentions(*it, part))
    }

    /// The parameters of a definition, with these values and then with unknown ones.
    pub(super) fn values_of(&mut self, def: Def, given: &[Ty]) -> Values {
        let given = given.iter().copied().filter(|it| !matches!(self.head(*it), Head::Equals(_)));
        let given = Vec::from_iter(given).into_iter().chain(std::iter::repeat(UNKNOWN));
        let detail = self.detail(def);
        let parameters =
            detail.generics.iter().map(|it| self.make(Head::Parameter(def.file, it.0), &[]));
        parameters.zip(given).collect()
    }

    pub(super) fn substituted(&mut self, ty: Ty, values: &[(Ty, Ty)]) -> Ty {
        let (head, arguments) = (self.head(ty), self.arguments(ty));
        if arguments.is_empty() {
            return values.iter().find(|it| it.0 == ty).map_or(ty, |it| it.1);
        }
        let arguments = Vec::from_iter(arguments.iter().map(|it| self.substituted(*it, values)));
        match (head, &arguments[..]) {
            (Head::Member(name), &[base, of]) => self.associated_type(base, of, name),
            (Head::Other(PEELED), &[inner]) => self.peeled(inner),
            (Head::Other(INDEXED), &[item, index]) => self.slice_part(item, index),
            (Head::Other(COLLECTED), &[wanted, item]) => self.collected(wanted, item),
            _ => self.make(head, &arguments),
        }
    }

    pub(super) fn slice_part(&mut self, item: Ty, index: Ty) -> Ty {
        let is_range = self.outside_name(index).is_some_and(|it| it.starts_with("Range"));
        if is_range { self.make(Head::Other(SLICE), &[item]) } else { item }
    }

    /// What `collect` makes. With nothing wanted yet, it keeps the item for [`Self::merged`].
    fn collected(&mut self, wanted: Ty, item: Ty) -> Ty {
        let arguments = match self.outside_name(wanted) {
            None if wanted == UNKNOWN => {
                return self.make(Head::Other(COLLECTED), &[wanted, item]);
            }
            Some("Vec" | "VecDeque" | "HashSet" | "BTreeSet" | "BinaryHeap" | SLICE) => vec![item],
            Some("HashMap" | "BTreeMap") => self.arguments(item).to_vec(),
            Some("Result" | "Option") => {
                vec![self.collected(self.argument(wanted, 0), self.argument(item, 0))]
            }
            _ => return wanted,
        };
        let filled = self.make(self.head(wanted), &arguments);
        self.merged(wanted, filled)
    }

    /// `first`, with its gaps filled from `second`.
    pub(super) fn merged(&mut self, first: Ty, second: Ty) -> Ty {
        let (head, ours, theirs) =
            (self.head(first), self.arguments(first), self.arguments(second));
        match (head, self.head(second)) {
            (_, Head::Unknown) => first,
            (Head::Unknown | Head::Other(NEVER | NUMBER), _) => second,
            (_, Head::Other(COLLECTED)) if head != self.head(second) => {
                self.collected(first, self.argument(second, 1))
            }
            (Head::Def(_) | Head::Other(_), other) if head == other => {
                let places = 0..ours.len().max(theirs.len());
                let arguments =
                    Vec::from_iter(places.map(|at| {
                        self.merged(self.argument(first, at), self.argument(second, at))
                    }));
                self.make(head, &arguments)
            }
            _ => first,
        }
    }

    /// Fills `values` so that `pattern` is `actual`. False if it cannot be.
    pub(super) fn unify(&mut self, pattern: Ty, actual: Ty, values: &mut Values) -> bool {
        if let Some(value) = values.iter_mut().find(|it| it.0 == pattern) {
            value.1 = self.merged(value.1, actual);
            return true;
        }
        let (ours, theirs) = (self.arguments(pattern), self.arguments(actual));
        match (self.head(pattern), self.head(actual)) {
            (Head::Unknown | Head::Member(_), _) | (_, Head::Unknown | Head::Other(COLLECTED)) => {
                true
            }
            (Head::Other(name), Head::Other(NUMBER)) => name.starts_with(['u', 'i', 'f']),
            (Head::Bounds, Head::Bounds) => {
                ours.first().map(|it| self.head(*it)) == theirs.first().map(|it| self.head(*it))
            }
            (one, other) if one == other => {
                ours.iter().zip(theirs.iter()).all(|(a, b)| self.unify(*a, *b, values))
            }
            _ => false,
        }
    }
}
