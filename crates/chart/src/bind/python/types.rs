//! What is known of a value.

use std::rc::Rc;

use jackstay_syntax::facts::NodeId;

use super::modules::Module;
use crate::{Def, FileId};

/// A type with more parts than this is given up, since each assignment can double one.
const MOST_PARTS: usize = 96;

pub type Types<'c> = Rc<[Type<'c>]>;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Type<'c> {
    #[default]
    Unknown,
    None,
    /// An instance of a class that is not the project's.
    Foreign,
    Index(i8),
    /// Or `...`.
    Slice,
    Library(Library<'c>),
    Module(Module<'c>),
    /// With its type arguments.
    Instance(Def, Types<'c>),
    /// `self` in this class, which a subclass's instance may be.
    Own(Def),
    /// `Self`
    Receiver,
    Parameter(FileId, NodeId),
    /// What stands for the type inside: a class, or a form such as `Optional[X]`.
    Class(Rc<Type<'c>>),
    /// With the receiver through which it was found.
    Function(Def, Option<Rc<Type<'c>>>),
    /// The receiver, seen from past this class.
    Super(Def, Rc<Type<'c>>),
    Standard(Shape, Types<'c>),
    /// A method of a standard container.
    Method(Rc<Type<'c>>, &'c str),
    Union(Types<'c>),
}

/// Something outside the project, by its last name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Library<'c> {
    pub name: &'c str,
    pub is_standard: bool,
}

/// The standard generic types, by what can be got out of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Collection,
    Mapping,
    Tuple,
    Awaitable,
    Manager,
    Callable,
}

impl<'c> Library<'c> {
    pub fn standard_name(self) -> &'c str {
        if self.is_standard { self.name } else { "" }
    }
}

impl<'c> Type<'c> {
    pub fn instance(class: Def) -> Self {
        Self::Instance(class, Rc::default())
    }

    pub fn holding(shape: Shape, inner: Self) -> Self {
        Self::Standard(shape, [inner].into())
    }

    pub fn class(self) -> Self {
        match self {
            Self::Unknown => self,
            Self::Union(all) => Self::union(all.iter().cloned().map(Self::class)),
            _ => Self::Class(self.into()),
        }
    }

    pub fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for whole in types {
            for one in whole.alternatives() {
                if !all.contains(one) && all.len() <= MOST_PARTS {
                    all.push(one.clone());
                }
            }
        }
        if all.len() > 1 { Self::Union(all.into()) } else { all.pop().unwrap_or_default() }
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::Union(all) = self { all } else { std::slice::from_ref(self) }
    }

    /// `None` is left out, since whatever is done to a value is not done to that.
    pub fn map(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Union(all) => Self::union(all.iter().filter(|it| **it != Self::None).map(change)),
            _ => change(self),
        }
    }

    pub fn is_known(&self) -> bool {
        self.alternatives().iter().any(|it| !matches!(it, Self::Unknown | Self::None))
    }

    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_known() { self } else { other() }
    }

    /// The class of which it is an instance.
    pub fn class_def(&self) -> Option<Def> {
        if let Self::Instance(class, _) | Self::Own(class) = self { Some(*class) } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Instance(_, parts) | Self::Standard(_, parts) | Self::Union(parts) => parts,
            Self::Class(part)
            | Self::Function(_, Some(part))
            | Self::Super(_, part)
            | Self::Method(part, _) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    pub fn part(&self, index: usize) -> Self {
        self.parts().get(index).cloned().unwrap_or_default()
    }

    fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    pub fn bounded(self) -> Self {
        if self.size() > MOST_PARTS { Self::Unknown } else { self }
    }

    /// Whether it has a part that depends on a receiver or on arguments.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Own(_) | Self::Receiver | Self::Parameter(..))
            || self.parts().iter().any(Self::is_open)
    }

    /// Adds the type parameters in it that `found` does not have yet.
    pub fn gather_parameters(&self, found: &mut Vec<Self>) {
        if matches!(self, Self::Parameter(..)) && !found.contains(self) {
            found.push(self.clone());
        }
        self.parts().iter().for_each(|part| part.gather_parameters(found));
    }

    pub fn replacing(&self, pairs: &[(Self, Self)]) -> Self {
        let all = |parts: &Types<'c>| parts.iter().map(|it| it.replacing(pairs)).collect::<Types>();
        match self {
            Self::Instance(class, parts) if !parts.is_empty() => Self::Instance(*class, all(parts)),
            Self::Standard(shape, parts) => Self::Standard(*shape, all(parts)),
            Self::Union(parts) => Self::union(parts.iter().map(|it| it.replacing(pairs))),
            Self::Class(inner) => inner.replacing(pairs).class(),
            _ => pairs.iter().find(|(old, _)| old == self).map_or(self, |(_, new)| new).clone(),
        }
    }
}
