//! Names and members, which become references.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_semantic::SymbolFlags;

use super::expressions::Wanted;
use super::lowering::{Lowering, NONE, Scopes};
use super::nodes::{EXPORTS, GLOBALS, Node, space};
use crate::facts::{NodeId, Role};

impl<'a> Lowering<'a, '_> {
    pub fn refer(&mut self, name: &str, at: u32, node: NodeId, wanted: Wanted) {
        let alias = self.out.name(if wanted.alias == name { "" } else { wanted.alias });
        let reference = self.out.refer(name, at, wanted.role.unwrap_or(Role::Read), node);
        (reference.alias, reference.arguments) = (alias, wanted.arguments);
    }

    pub fn identifier(
        &mut self,
        it: &IdentifierReference<'a>,
        space: u8,
        wanted: Wanted,
    ) -> NodeId {
        let (symbol, node) = (self.symbol_of(it), self.name_node(it, space));
        self.begin(AstType::IdentifierReference);
        self.name_token(&it.name, symbol);
        let is_reference = match symbol {
            None if it.name == "arguments" => {
                let function = self.frames.iter_mut().rfind(|it| !it.is_arrow);
                function.into_iter().for_each(|it| it.uses_arguments = true);
                false
            }
            None => it.name != "undefined" && it.name != "exports",
            Some(symbol) => {
                let flags = self.scoping.symbol_flags(symbol);
                // A constant that is declared further down may yet turn out to be a function.
                let is_ahead = self.scoping.symbol_span(symbol).start > it.span.start;
                !flags.intersects(SymbolFlags::Variable | SymbolFlags::TypeParameter)
                    || self.is_outermost(symbol)
                    || is_ahead && flags.is_variable()
                    || self.named.contains_key(&Scopes::of(symbol))
            }
        };
        if is_reference {
            self.refer(&it.name, it.span.start, node, wanted);
        }
        node
    }

    pub fn global(&mut self, name: &str, space: u8) -> NodeId {
        self.node(Node::Free { name, space, within: Vec::new(), merged: NONE })
    }

    /// An interface or a namespace at the top of a script, which other files may add to.
    fn is_open_global(&self, symbol: oxc_semantic::SymbolId) -> bool {
        let open = SymbolFlags::Interface | SymbolFlags::NamespaceModule | SymbolFlags::ValueModule;
        self.blocks.first().is_some_and(|it| it.exports == GLOBALS)
            && (open | SymbolFlags::Ambient).contains(self.scoping.symbol_flags(symbol))
            && self.scoping.symbol_scope_id(symbol) == self.scoping.root_scope_id()
    }

    pub fn name_node(&mut self, it: &IdentifierReference<'a>, space: u8) -> NodeId {
        match self.symbol_of(it).filter(|it| !self.scoping.symbol_flags(*it).is_enum_member()) {
            Some(symbol) if self.is_open_global(symbol) => self.global(&it.name, space),
            Some(symbol)
                if space == space::TYPE
                    && self
                        .scoping
                        .symbol_flags(symbol)
                        .intersects(SymbolFlags::Import | SymbolFlags::TypeImport) =>
            {
                self.named_symbol_node(Scopes::of(symbol), space, &it.name)
            }
            Some(symbol) => self.symbol_node(Scopes::of(symbol), space),
            None if it.name == "undefined" => self.nothing,
            None if it.name == "exports" => self.node(Node::Exports),
            None => {
                let scopes = self.blocks.iter().rev().map(|it| it.exports);
                let within = scopes.filter(|it| ![EXPORTS, GLOBALS].contains(it)).collect();
                let merged = self.blocks.last().map_or(NONE, |it| it.merged);
                self.node(Node::Free { name: &it.name, space, within, merged })
            }
        }
    }

    pub fn member_expression(&mut self, it: &MemberExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::StaticMemberExpression);
        self.flags(&[it.optional()]);
        let object = self.expression(it.object(), Wanted::default());
        let private;
        let (name, at) = match it {
            MemberExpression::StaticMemberExpression(it) => {
                (it.property.name.as_str(), it.property.span.start)
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.begin(AstType::PrivateIdentifier);
                private = format!("#{}", it.field.name);
                (private.as_str(), it.field.span.start)
            }
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => (key.value.as_str(), key.span.start),
                index => {
                    self.begin(AstType::ComputedMemberExpression);
                    let index = self.expression(index, Wanted::default());
                    return self.wrap(object, |object| Node::Index { object, index });
                }
            },
        };
        match it.object() {
            Expression::ThisExpression(_) => self.out.name_token(name),
            _ => self.out.token(name),
        }
        if self.is_module_exports(it) {
            return self.node(Node::Exports);
        }
        let node = self.member(object, name);
        self.refer(name, at, node, wanted);
        node
    }
}
