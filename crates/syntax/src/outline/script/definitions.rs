//! Opens and closes definitions, and declares their names.

use oxc_ast::ast::Comment;

use super::lowering::{Export, Lowering, Scopes, Site, Unit};
use super::nodes::*;
use crate::facts::{DefId, Flags, Kind, NodeId};

impl Lowering<'_, '_> {
    pub fn open(&mut self, site: Site, kind: Kind) -> DefId {
        let before = self.comments.partition_point(|it| it.span.end <= site.span.start);
        let is_doc = |it: &&Comment| it.is_jsdoc() && it.attached_to == site.span.start;
        let start = self.comments[..before].last().filter(is_doc).map(|it| it.span.start);
        let span = start.unwrap_or(site.span.start)..site.span.end;
        let id = self.out.open(site.name, kind, site.name_at, span);
        self.docs.latest = self.docs.at(site.span.start);
        let is_default = matches!(site.export, Export::Default | Export::Whole);
        let alias = self.out.name(if is_default { "default" } else { "" });
        let is_exported = site.export != Export::No
            || self.frames.is_empty() && self.blocks.last().is_some_and(|it| it.exports_all);
        let definition = self.out.definition(id);
        definition.alias = alias;
        definition.flags.set(Flags::LOCAL, kind != Kind::Test && !self.frames.is_empty());
        definition.flags.set(Flags::PUBLIC, is_exported);
        definition.flags.set(Flags::CONDITIONAL, self.branches > 0 && self.frames.is_empty());
        if !definition.flags.contains(Flags::LOCAL) {
            self.units.push(Unit { id, span: site.span, locals: 0 });
        }
        let is_given_out = [site.export != Export::No, is_default];
        self.in_signature(|this| this.flags(&is_given_out));
        id
    }

    /// A member is as public as what holds it.
    pub fn open_member(&mut self, site: Site, kind: Kind, holder: Holder) -> DefId {
        let outer = self.out.current();
        let public = self.out.definition(outer).flags & Flags::PUBLIC;
        let (id, detail) = (self.open(site, kind), self.out.node(&holder));
        self.out.definition(id).detail = detail;
        if self.frames.is_empty() {
            self.flag(id, public);
        }
        id
    }

    pub fn flag(&mut self, id: DefId, flags: Flags) {
        self.out.definition(id).flags |= flags;
    }

    pub fn close(&mut self) {
        let id = self.out.current();
        self.units.pop_if(|unit| unit.id == id);
        self.out.close();
    }

    /// For a part of a literal, whose code also counts as that of the definition around it.
    pub fn close_as_part(&mut self) {
        let id = self.out.current();
        self.close();
        let hash = self.out.definition(id).shape_hash;
        self.out.wide_tag(hash);
    }

    /// Binds a symbol, and gives it out as `site` says.
    pub fn declare(&mut self, scopes: Scopes, site: Site, mut declaration: Declaration) {
        if let Some(ty) = self.instances.remove(&scopes) {
            (declaration.spaces, declaration.ty) = (declaration.spaces | space::TYPE, ty);
        }
        if declaration.def.is_some() {
            self.named.entry(scopes).or_insert(declaration.def);
        }
        let node = self.node(Node::Declared(declaration));
        self.out.bind(scopes.0, OWN, node);
        if declaration.def.is_some() {
            self.give_out(site.name, site.export, node);
        }
    }

    pub fn give_out(&mut self, name: &str, export: Export, entry: NodeId) {
        let Some(block) = self.blocks.last().copied() else { return };
        let name = match export {
            Export::No if !block.exports_all || !self.frames.is_empty() => return,
            Export::No | Export::Named => name,
            Export::Default => "default",
            Export::Whole => WHOLE,
        };
        if block.exports == GLOBALS && export == Export::No {
            self.out.announce(&global_key(name));
        }
        if block.exports == EXPORTS && name != "default" && name != INHERITED {
            self.out.announce(&export_key(name));
        }
        let is_commonjs = export == Export::Whole && block.exports == GLOBALS;
        self.out.bind(if is_commonjs { EXPORTS } else { block.exports }, name, entry);
    }

    pub fn declare_member(&mut self, scope: u32, name: &str, declaration: Declaration) {
        let node = self.node(Node::Declared(declaration));
        self.out.bind(scope, name, node);
    }
}
