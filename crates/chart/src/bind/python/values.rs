//! Works out the type of a node's value.

use jackstay_syntax::facts::{Flags, Kind, NodeId};
use jackstay_syntax::outline::python::node::Node;

use super::Python;
use super::origins::Origin;
use super::types::{Shape, Type};
use crate::bind::memo::Remembering;
use crate::{Def, FileId};

impl<'c> Python<'c> {
    pub(super) fn value(&mut self, file: FileId, id: NodeId) -> Type<'c> {
        if id == NodeId::NONE {
            return Type::Unknown;
        }
        self.remember(|it| &mut it.values, (file, id), |this| this.evaluate(file, id).bounded())
    }

    fn values(&mut self, file: FileId, ids: impl IntoIterator<Item = NodeId>) -> Vec<Type<'c>> {
        ids.into_iter().map(|id| self.value(file, id)).collect()
    }

    fn evaluate(&mut self, file: FileId, id: NodeId) -> Type<'c> {
        let facts = self.facts(file);
        let Some(node) = facts.node(id) else { return Type::Unknown };
        match node {
            Node::None => Type::None,
            Node::Literal => Type::Foreign,
            Node::Index(index) => Type::Index(index),
            Node::Slice => Type::Slice,
            Node::Global(_) | Node::Earlier(_) | Node::Module { .. } | Node::Imported { .. } => {
                let origins = self.origins(file, id);
                self.type_of(&origins)
            }
            Node::Definition(id) => self.type_of_definition(Def { file, id }),
            Node::Variable(id, value) => self.reassigned(Def { file, id }, value),
            Node::Assigned(value) => self.value(file, value),
            Node::Late(scope) => Type::union(self.values(file, facts.lookup(scope, ""))),
            Node::Either(all) => Type::union(self.values(file, all)),
            Node::Attribute(owner, name) => {
                self.value(file, owner).map(|it| self.attribute(it, facts.text(name)))
            }
            Node::Inherited(..) => Type::Unknown,
            Node::Call(callee, arguments) => {
                let arguments = super::calls::Passed::Nodes(file, &arguments);
                self.value(file, callee).map(|it| self.call(it, arguments))
            }
            Node::Subscript(whole, index) => {
                self.value(file, whole).map(|it| self.subscript(it, file, index))
            }
            Node::Tuple(parts) => Type::Standard(Shape::Tuple, self.values(file, parts).into()),
            Node::Collection(element) => {
                Type::holding(Shape::Collection, self.value(file, element))
            }
            Node::Mapping(key, value) => {
                Type::Standard(Shape::Mapping, self.values(file, [key, value]).into())
            }
            Node::Lambda(result) => Type::holding(Shape::Callable, self.value(file, result)),
            Node::Operator(left, method, right) => {
                self.operator(file, left, facts.text(method), right)
            }
            Node::Declared { annotation, value } => self.declared(file, annotation, value),
            Node::Narrowed { value, classes } => self.narrowed(file, value, classes),
            Node::Excluded { value, classes } => {
                let (value, classes) = (self.value(file, value), self.tested(file, classes));
                Type::union(
                    value.alternatives().iter().filter(|it| !self.is_among(it, &classes)).cloned(),
                )
            }
            Node::TypeParameter { .. } => Type::Parameter(file, id).class(),
            Node::Instance(id) => Type::Own(Def { file, id }),
            Node::Class(id) => Type::Own(Def { file, id }).class(),
            Node::Super { class, receiver } => match self.value(file, class).part(0).class_def() {
                Some(class) => Type::Super(class, self.value(file, receiver).into()),
                None => Type::Unknown,
            },
            Node::Element(all) => self.value(file, all).map(|it| self.element(it)),
            Node::Unpacked(whole, index) => {
                self.value(file, whole).map(|it| self.unpacked(it, index))
            }
            Node::Entered { manager, is_async } => {
                self.value(file, manager).map(|it| self.entered(it, is_async))
            }
            Node::Awaited(value) => self.value(file, value).map(|it| self.awaited(it)),
            Node::Fixture(id, name) => self.fixture_value(Def { file, id }, facts.text(name)),
        }
    }

    pub(super) fn annotation_of(&self, origin: &Origin) -> Option<(FileId, NodeId)> {
        let (Origin::Defined(Def { file, .. }, Some(node)) | Origin::Value(file, node)) = *origin
        else {
            return None;
        };
        match self.facts(file).node(node)? {
            Node::Declared { annotation, .. } => Some((file, annotation)),
            _ => None,
        }
    }

    /// Seen from outside, an annotation overrules whatever is assigned.
    pub(super) fn type_of(&mut self, origins: &[Origin<'c>]) -> Type<'c> {
        for origin in origins {
            if let Some((file, annotation)) = self.annotation_of(origin)
                && let declared = self.annotated(file, annotation)
                && declared.is_known()
            {
                return declared;
            }
        }
        let is_addition =
            |this: &Self, def: Def| this.flags(def).intersects(Flags::PROPERTY | Flags::OVERLOAD);
        if let Some(&Origin::Defined(first, None)) = origins.first()
            && is_addition(self, first)
        {
            return self.type_of_definition(self.principal(origins).unwrap_or(first));
        }
        let types = origins.iter().filter_map(|origin| {
            Some(match *origin {
                Origin::Defined(def, None) => self.type_of_definition(def),
                Origin::Defined(def, Some(value)) => self.reassigned(def, value),
                Origin::Value(file, node) => self.value(file, node),
                Origin::Module(module) => Type::Module(module),
                Origin::Library(library) => Type::Library(library),
                Origin::Unsure(_) => Type::Unknown,
                Origin::Stub(_) => return None,
            })
        });
        Type::union(types)
    }

    /// `A = wrap(A)` is taken as a decorator is.
    fn reassigned(&mut self, def: Def, value: NodeId) -> Type<'c> {
        match self.value(def.file, value) {
            Type::Unknown if matches!(self.kind(def), Some(Kind::Class | Kind::Function)) => {
                self.type_of_definition(def)
            }
            value => value,
        }
    }

    fn type_of_definition(&mut self, def: Def) -> Type<'c> {
        if self.kind(def) == Some(Kind::Class) {
            Type::instance(def).class()
        } else {
            self.decorated(def)
        }
    }

    /// An assignment narrows what was declared, as far as it is known to be of a class.
    fn declared(&mut self, file: FileId, annotation: NodeId, value: NodeId) -> Type<'c> {
        let (declared, value) = (self.annotated(file, annotation), self.value(file, value));
        let is_telling =
            |it: &Type| it.class_def().is_some() && it.class_def() != declared.class_def();
        if value.alternatives().iter().all(is_telling) { value } else { declared.or_else(|| value) }
    }

    /// The instances of a class, or of those in a tuple.
    fn tested(&mut self, file: FileId, classes: NodeId) -> Type<'c> {
        match self.value(file, classes) {
            Type::Standard(Shape::Tuple, all) => Type::union(all.iter().map(|it| self.denoted(it))),
            one => self.denoted(&one),
        }
    }

    fn is_among(&mut self, value: &Type<'c>, classes: &Type<'c>) -> bool {
        classes.alternatives().iter().any(|class| match (value, class) {
            (Type::Standard(shape, _), Type::Standard(other, _)) => shape == other,
            (Type::Foreign, Type::Foreign) => true,
            _ => value
                .class_def()
                .zip(class.class_def())
                .is_some_and(|(own, base)| self.inherits(own, base)),
        })
    }

    fn narrowed(&mut self, file: FileId, value: NodeId, classes: NodeId) -> Type<'c> {
        let (value, classes) = (self.value(file, value), self.tested(file, classes));
        Type::union(classes.alternatives().iter().map(|class| {
            let fitting = Type::union(
                value.alternatives().iter().filter(|it| self.is_among(it, class)).cloned(),
            );
            // A class of the project's may well inherit from a foreign one.
            let own = || {
                Type::union(
                    value
                        .alternatives()
                        .iter()
                        .filter(|it| {
                            it.class_def().is_some_and(|it| self.has_standard_base(it, |_| true))
                        })
                        .cloned(),
                )
            };
            let fitting = if class.class_def().is_none() { fitting.or_else(own) } else { fitting };
            fitting.or_else(|| class.clone())
        }))
    }

    fn operator(&mut self, file: FileId, left: NodeId, method: &'c str, right: NodeId) -> Type<'c> {
        let left = self.value(file, left);
        let is_type = |it: &Type| matches!(it, Type::Class(_) | Type::Library(_) | Type::None);
        if method == "__or__" && left.alternatives().iter().all(is_type) {
            let right = self.value(file, right);
            return Type::union([self.denoted(&left), self.denoted(&right)]).class();
        }
        left.map(|it| match it {
            Type::Standard(Shape::Tuple, parts) => {
                Type::holding(Shape::Collection, Type::union(parts.iter().cloned()))
            }
            Type::Standard(..) => it.clone(),
            _ => self.call_method(it, method),
        })
    }
}
