//! Paths, in which each segment that is not local is a reference.

use ra_ap_parser::SyntaxKind::*;

use super::Lowering;
use super::nodes::{Node, Path, Space};
use super::syntax::Syntax;
use crate::facts::{NodeId, Role};

/// A path whose last name is yet to be recorded as a reference.
#[derive(Default)]
pub struct Unreferred<'t> {
    pub node: NodeId,
    pub name: Option<(&'t str, u32)>,
}

impl<'t> Lowering<'t> {
    pub(super) fn path(&mut self, it: Syntax<'t>, space: Space, role: Role) -> NodeId {
        let Unreferred { node, name } = self.unreferred_path(it, space);
        if let Some((name, at)) = name {
            self.out.refer(name, at, role, node);
        }
        node
    }

    pub(super) fn unreferred_path(&mut self, it: Syntax<'t>, space: Space) -> Unreferred<'t> {
        let Some(segment) = it.child(PATH_SEGMENT) else { return Unreferred::default() };
        let qualifier = it.child(PATH);
        let mut parent =
            qualifier.map_or(NodeId::NONE, |it| self.path(it, Space::Type, Role::Type));
        let Some(word) = segment.child(NAME_REF) else {
            return Unreferred { node: self.anchor(segment), name: None };
        };
        let (name, at) = (word.name(), word.start());
        if qualifier.is_none() && segment.start() < at {
            self.out.tag(COLON2 as u16);
            parent = self.node(Node::Path(self.segment(parent, "::", at, Space::Type)));
        }
        let is_first = parent == NodeId::NONE;
        if word.has(SELF_TYPE_KW) {
            self.out.tag(SELF_TYPE_KW as u16);
            // Only where it builds or matches a value is it a use of the type.
            let name = Some((self.context.own_name, at))
                .filter(|it| space == Space::Value && !it.0.is_empty());
            return Unreferred { node: self.context.own, name };
        }
        let local = self.locals.get(space, name).filter(|_| is_first);
        match local {
            Some(local) if !local.is_doubtful => {
                self.local_token(name, local);
                self.generic_arguments(segment);
                return Unreferred { node: local.node, name: None };
            }
            _ if is_first || parent == self.context.own => self.out.name_token(name),
            _ => self.out.token(name),
        }
        let mut path = Path {
            arguments: self.generic_arguments(segment),
            ..self.segment(parent, name, at, space)
        };
        path.site.is_loose |= local.is_some();
        let node = self.node(Node::Path(path));
        self.associated_names(segment, node);
        Unreferred { node, name: (word.has(IDENT) && !name.is_empty()).then_some((name, at)) }
    }

    /// Records the `Item` of `Trait<Item = T>`.
    fn associated_names(&mut self, segment: Syntax<'t>, of: NodeId) {
        let equations = segment.all(GENERIC_ARG_LIST).flat_map(|it| it.all(ASSOC_TYPE_ARG));
        for name in equations.filter_map(|it| it.child(NAME_REF)) {
            let parent = self.node(Node::Qualified(NodeId::NONE, of));
            let node =
                self.node(Node::Path(self.segment(parent, name.name(), name.start(), Space::Type)));
            self.out.refer(name.name(), name.start(), Role::Type, node);
        }
    }

    /// `<T>` or `<T as Trait>`
    fn anchor(&mut self, segment: Syntax<'t>) -> NodeId {
        let parts = segment.child(TYPE_ANCHOR).map(|it| self.parts(it)).unwrap_or_default();
        let part = |at: usize| parts.get(at).copied().unwrap_or_default();
        self.node(Node::Qualified(part(0), part(1)))
    }

    pub(super) fn segment(&self, parent: NodeId, name: &'t str, at: u32, space: Space) -> Path<'t> {
        Path { parent, name, arguments: Vec::new(), space, site: self.site(), at, is_import: false }
    }

    /// Of a segment or a method call, without lifetimes.
    pub(super) fn generic_arguments(&mut self, it: Syntax<'t>) -> Vec<NodeId> {
        if it.has(PARENTHESIZED_ARG_LIST) {
            return self.framed(PARENTHESIZED_ARG_LIST, |this| this.call_signature(it));
        }
        let mut arguments = Vec::new();
        for argument in it.all(GENERIC_ARG_LIST).flat_map(Syntax::nodes) {
            // `N` in `Buffer<N>` may be a constant.
            let may_be_value = argument.nodes().next().and_then(Syntax::lone_name);
            let node = match may_be_value.is_some_and(|name| !name.contains(char::is_lowercase)) {
                true => self.loosely(|this| this.walk(argument)),
                false => self.walk(argument),
            };
            arguments.extend((argument.kind() != LIFETIME_ARG).then_some(node));
        }
        arguments
    }

    /// Records, and does not hash, a path that is only a run of tokens.
    pub(super) fn loose_path(&mut self, names: &[Syntax<'t>], space: Space, role: Role) {
        let mut parent = NodeId::NONE;
        for (place, name) in (1..).zip(names) {
            let (space, role) =
                if place == names.len() { (space, role) } else { (Space::Type, Role::Type) };
            let path = self.loosely(|this| this.segment(parent, name.name(), name.start(), space));
            parent = self.node(Node::Path(path));
            if name.kind() == IDENT {
                self.out.refer(name.name(), name.start(), role, parent);
            }
        }
    }

    pub(super) fn loosely<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let was_loose = std::mem::replace(&mut self.context.is_loose, true);
        let result = inside(self);
        self.context.is_loose = was_loose;
        result
    }
}
