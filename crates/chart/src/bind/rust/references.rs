//! From a reference to its edge.

use jackstay_syntax::facts::{NodeId, Reference, Role};
use jackstay_syntax::outline::rust::nodes::{Entry, Node, Path, Space};

use super::Rust;
use super::library::{LIBRARY, PRIMITIVES, is_among};
use super::methods::Query;
use super::scopes::{Found, Target};
use super::types::{Head, UNKNOWN};
use crate::{Cause, Def, Edge, FileId, Grade};

fn edge(targets: impl IntoIterator<Item = Def>, grade: Grade) -> Result<Edge, Cause> {
    let mut targets = targets.into_iter();
    let mut edge =
        Edge::new(targets.next().filter(|it| it.file != LIBRARY).ok_or(Cause::External)?, grade);
    edge.twins.extend(targets.filter(|it| *it != edge.target && it.file != LIBRARY));
    edge.twins.dedup();
    Ok(edge)
}

fn proven(found: Found) -> Result<Edge, Cause> {
    let found = found?;
    let inside = |it: &Target| if let Target::Inside(def) = it { Some(*def) } else { None };
    inside(&found[0]).ok_or(Cause::External)?;
    edge(found.iter().filter_map(inside), Grade::Proven)
}

impl<'c> Rust<'c> {
    pub(super) fn reference(&mut self, file: FileId, reference: &Reference) -> Result<Edge, Cause> {
        let (node, given) = match self.node(file, reference.node).ok_or(Cause::Dynamic)? {
            Node::Call(callee, given) => (callee, given),
            _ => (reference.node, Vec::new()),
        };
        match self.target(file, node, reference.role(), &given) {
            Err(Cause::Missing) if self.is_loose(file, node) || !self.is_in_a_crate(file) => {
                Err(Cause::Dynamic)
            }
            bound => bound,
        }
    }

    fn target(
        &mut self,
        file: FileId,
        node: NodeId,
        role: Role,
        given: &[NodeId],
    ) -> Result<Edge, Cause> {
        match self.node(file, node).ok_or(Cause::Dynamic)? {
            Node::Path(path) => self.path(file, node, &path, role, given),
            Node::Declared(entry) => {
                let entry: Entry = self.facts(file).node(entry).ok_or(Cause::Dynamic)?;
                proven(self.meaning(file, &entry, Space::Type))
            }
            Node::Method { .. } => {
                Ok(Edge { has_receiver: true, ..self.chosen(file, node, given, Grade::Modeled)? })
            }
            Node::Field { receiver, name, site } => {
                let receiver = self.type_of(file, receiver);
                edge(self.field(receiver, Query { file, site, name })?.0, Grade::Modeled)
            }
            Node::Part { path, name, .. } => self.part(file, path, name),
            _ => self.chosen(file, node, given, Grade::Proven),
        }
    }

    fn is_loose(&self, file: FileId, node: NodeId) -> bool {
        self.node(file, node).is_some_and(|node| match node {
            Node::Path(Path { site, .. })
            | Node::Method { site, .. }
            | Node::Field { site, .. } => site.is_loose,
            Node::Own(id) => !self.detail(Def { file, id }).is_likely,
            Node::Part { path, .. } => self.is_loose(file, path),
            _ => false,
        })
    }

    fn path(
        &mut self,
        file: FileId,
        node: NodeId,
        path: &Path<'c>,
        role: Role,
        given: &[NodeId],
    ) -> Result<Edge, Cause> {
        if self.is_associated(file, path) {
            let of =
                if path.space == Space::Type { self.trait_of_member(file, path) } else { UNKNOWN };
            return match self.head(of) {
                // An associated type is the trait's, however it is reached.
                Head::Def(def) => edge(self.members(def, path.name), Grade::Proven),
                Head::Unknown => match self.chosen(file, node, given, Grade::Proven)? {
                    found
                        if self.detail(found.target).is_alias && found.grade == Grade::Modeled =>
                    {
                        edge(self.implemented_members(found.target), Grade::Modeled)
                    }
                    found => Ok(found),
                },
                _ => Err(Cause::External),
            };
        }
        let found = match self.resolve(file, node, path.space) {
            // What was read as a value may be a type, and the other way round.
            Err(_)
                if path.site.is_loose
                    && path.space != Space::Macro
                    && path.name.starts_with(char::is_uppercase) =>
            {
                self.resolve(file, node, Space::Type)
                    .or_else(|_| self.resolve(file, node, Space::Value))
            }
            found => found,
        };
        let edge = proven(found)?;
        // The module `char` does not hide the type.
        let is_primitive =
            role == Role::Type && is_among(PRIMITIVES, path.name) && path.parent == NodeId::NONE;
        if is_primitive && self.is_module(edge.target) { Err(Cause::Ambiguous) } else { Ok(edge) }
    }

    fn chosen(
        &mut self,
        file: FileId,
        node: NodeId,
        given: &[NodeId],
        grade: Grade,
    ) -> Result<Edge, Cause> {
        let found = self.callee(file, node, given)?;
        if found[0].def.file != LIBRARY && !self.are_twins(&found) {
            return Err(Cause::Ambiguous);
        }
        edge(
            found.iter().map(|it| it.def),
            if found[0].is_dispatched { Grade::Modeled } else { grade },
        )
    }

    /// A field in a struct literal or pattern.
    fn part(&mut self, file: FileId, path: NodeId, name: &str) -> Result<Edge, Cause> {
        let mut owners = vec![self.constructor(file, path)?.def];
        owners.extend(self.callee(file, path, &[])?.iter().skip(1).map(|it| it.def));
        let twins = proven(self.resolve(file, path, Space::Type));
        owners.extend(twins.iter().flat_map(|it| &it.twins));
        let fields = Vec::from_iter(owners.iter().flat_map(|it| self.members(*it, name)));
        match fields.is_empty() {
            true if self.detail(owners[0]).is_open || self.has_namesake_with(owners[0], name) => {
                Err(Cause::Dynamic)
            }
            true if owners[0].file != LIBRARY => Err(Cause::Missing),
            _ => edge(fields, Grade::Proven),
        }
    }
}
