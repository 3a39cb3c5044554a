//! From a reference to its edge.

use jackstay_syntax::facts::{Flags, Kind, NodeId, Reference, Role};
use jackstay_syntax::outline::python::node::{Node, Receiver};

use super::Python;
use super::attributes::Access;
use super::origins::Origin;
use super::types::Type;
use crate::{Binding, Cause, Def, Edge, FileId, Grade};

impl<'c> Python<'c> {
    pub(super) fn binding(&mut self, file: FileId, reference: &Reference) -> Binding {
        let facts = self.facts(file);
        let mut binding = match facts.node(reference.node) {
            None => return Binding::Declined(Cause::UntypedReceiver),
            Some(Node::Attribute(owner, name)) => {
                self.bind_attribute(file, owner, facts.text(name))
            }
            Some(Node::Inherited(id, name)) => {
                let (class, name) = (Def { file, id }, facts.text(name));
                let inherited =
                    self.bind_on(&Type::Super(class, Type::Own(class).into()), name, false);
                if matches!(inherited, Binding::Bound(_)) { inherited } else { Binding::Local }
            }
            Some(Node::Fixture(id, name)) => match self.fixture(Def { file, id }, facts.text(name))
            {
                Some(fixture) => Binding::Bound(Edge::new(fixture, Grade::Modeled)),
                None => Binding::Local,
            },
            Some(Node::Class(id)) if reference.role() == Role::Call => {
                Binding::Bound(Edge::new(Def { file, id }, Grade::Modeled))
            }
            Some(Node::Class(_)) => Binding::Local,
            Some(_) => {
                let origins = self.origins(file, reference.node);
                self.bind_origins(&origins, Grade::Proven)
            }
        };
        match &mut binding {
            Binding::Bound(edge) => {
                let is_run = matches!(reference.role(), Role::Call | Role::Decorator);
                // After `A = A()`, the name is no longer the class.
                if is_run
                    && self.kind(edge.target) == Some(Kind::Class)
                    && self.value(file, reference.node).class_def().is_none()
                {
                    edge.constructor = self.constructor(edge.target);
                    edge.has_receiver = edge.constructor.is_some();
                }
                edge.twins
                    .extend(self.stub_twin(edge.target).filter(|it| !edge.twins.contains(it)));
            }
            // An assignment makes what it does not find.
            Binding::Declined(cause @ Cause::Missing) if reference.role() == Role::Write => {
                *cause = Cause::Dynamic
            }
            _ => {}
        }
        binding
    }

    /// Of several definitions of one name: an implementation before its overloads, else the first.
    pub(super) fn principal(&self, origins: &[Origin<'c>]) -> Option<Def> {
        let mut defs = origins.iter().filter_map(Origin::def);
        let real = defs.clone().find(|def| !self.flags(*def).contains(Flags::OVERLOAD));
        real.or_else(|| defs.next_back())
    }

    /// As in `except ImportError: name = None`.
    fn is_placeholder(&self, origin: &Origin) -> bool {
        let Origin::Defined(def, Some(value)) = *origin else { return false };
        self.facts(def.file).node(value) == Some(Node::None)
    }

    fn bind_origins(&mut self, origins: &[Origin<'c>], grade: Grade) -> Binding {
        let cause = |origin: &Origin| match *origin {
            Origin::Library(_) => Some(Cause::External),
            Origin::Unsure(cause) => Some(cause),
            _ => None,
        };
        let real = Vec::from_iter(
            origins.iter().filter(|it| origins.len() > 1 && !self.is_placeholder(it)).copied(),
        );
        let Some(target) = self.principal(&real).or_else(|| self.principal(origins)) else {
            let mut causes = origins.iter().filter_map(cause);
            return match causes.next() {
                // Only one of several ways has to work.
                Some(Cause::Missing) if origins.len() > 1 => Binding::Declined(Cause::Dynamic),
                Some(cause) => Binding::Declined(cause),
                None if origins.is_empty() => Binding::Declined(Cause::Dynamic),
                None => Binding::Local,
            };
        };
        let is_twin =
            |def: Def| def.file == target.file && self.name_of(def) == self.name_of(target);
        if real.iter().any(|it| cause(it).is_some() || it.def().is_some_and(|it| !is_twin(it))) {
            return Binding::Declined(Cause::Ambiguous);
        }
        let mut edge = Edge::new(target, grade);
        for def in origins.iter().filter_map(Origin::def_or_stub) {
            if def != target && !edge.twins.contains(&def) {
                edge.twins.push(def);
            }
        }
        Binding::Bound(edge)
    }

    /// Whether the node is a dotted path of modules and classes, with no variable on the way.
    fn is_path(&mut self, file: FileId, node: NodeId) -> bool {
        let facts = self.facts(file);
        let origins = match facts.node(node) {
            Some(Node::Attribute(owner, name)) if self.is_path(file, owner) => {
                match self.value(file, owner) {
                    Type::Module(module) => self.in_module(module, facts.text(name)),
                    class => self
                        .access(&class, facts.text(name))
                        .map(|it| it.member.origins)
                        .unwrap_or_default(),
                }
            }
            _ => self.origins(file, node),
        };
        let mut real = origins.iter().filter(|it| !matches!(it, Origin::Stub(_)));
        matches!(
            (real.next(), real.next()),
            (Some(Origin::Module(_) | Origin::Defined(_, None)), None)
        )
    }

    fn bind_attribute(&mut self, file: FileId, owner: NodeId, name: &'c str) -> Binding {
        let receiver = self.value(file, owner);
        let is_path =
            matches!(receiver, Type::Module(_) | Type::Class(_)) && self.is_path(file, owner);
        let Type::Union(all) = &receiver else { return self.bind_on(&receiver, name, is_path) };
        let (mut found, mut is_foreign): (Option<Edge>, _) = (None, false);
        for one in all.iter().filter(|it| it.is_known()) {
            match (self.bind_on(one, name, false), &found) {
                (Binding::Bound(edge), Some(other)) if edge.target != other.target => {
                    return Binding::Declined(Cause::Ambiguous);
                }
                (Binding::Bound(edge), _) => found = Some(edge),
                (Binding::Declined(Cause::Ambiguous), _) => {
                    return Binding::Declined(Cause::Ambiguous);
                }
                (Binding::Declined(Cause::External), _) => is_foreign = true,
                _ => {}
            }
        }
        match found {
            Some(_) if is_foreign => Binding::Declined(Cause::Ambiguous),
            Some(edge) => Binding::Bound(edge),
            None if is_foreign && !all.contains(&Type::Unknown) => {
                Binding::Declined(Cause::External)
            }
            None => Binding::Declined(Cause::UntypedReceiver),
        }
    }

    fn bind_on(&mut self, receiver: &Type<'c>, name: &'c str, is_path: bool) -> Binding {
        let grade = if is_path { Grade::Proven } else { Grade::Modeled };
        if let Type::Module(module) = receiver {
            let origins = self.in_module(*module, name);
            return self.bind_origins(&origins, grade);
        }
        let Some(access) = self.access(receiver, name) else {
            return Binding::Declined(match receiver {
                Type::Foreign | Type::Library(_) | Type::Standard(..) | Type::Method(..) => {
                    Cause::External
                }
                Type::Function(..) => Cause::Dynamic,
                _ => Cause::UntypedReceiver,
            });
        };
        match self.doubt(&access, name) {
            // The next class in the order may be a subclass's other base.
            Some(Cause::Missing)
                if matches!(receiver, Type::Super(..)) && self.order(access.class).len() == 1 =>
            {
                Binding::Declined(Cause::Dynamic)
            }
            Some(cause) => Binding::Declined(cause),
            None => self.bind_member(&access, name, grade),
        }
    }

    fn bind_member(&mut self, access: &Access<'c>, name: &'c str, grade: Grade) -> Binding {
        let mut edge = match self.bind_origins(&access.member.origins, grade) {
            Binding::Bound(edge) => edge,
            Binding::Local => return Binding::Declined(Cause::Dynamic),
            declined => return declined,
        };
        if matches!(self.kind(edge.target), Some(Kind::Method | Kind::Test)) {
            edge.has_receiver = match self.function_detail(edge.target).receiver {
                Receiver::None => false,
                Receiver::Class => name != "__new__",
                Receiver::Instance => !access.is_on_class,
            };
        }
        edge.twins.extend(self.same_field_in_bases(access, edge.target, name));
        Binding::Bound(edge)
    }

    /// A field that a base declares, or that both assign on the instance, is one and the same.
    fn same_field_in_bases(&mut self, access: &Access<'c>, target: Def, name: &'c str) -> Vec<Def> {
        let is_data = |this: &Self, def| {
            matches!(this.kind(def), Some(Kind::Field | Kind::Variable | Kind::Constant))
        };
        let (mut found, mut last, mut owner) = (Vec::new(), target, access.member.owner);
        while is_data(self, last) {
            let inherited = self.member(access.class, owner, name);
            let Some(next) = self.principal(&inherited.origins) else { break };
            if self.is_instance_field(target)
                || inherited.origins.iter().any(|it| self.annotation_of(it).is_some())
            {
                found.push(next);
            }
            (last, owner) = (next, inherited.owner);
        }
        found
    }
}
