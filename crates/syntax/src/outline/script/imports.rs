//! Imports, and the exports that pass a name on.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::expressions::Wanted;
use super::lowering::{Export, Lowering, Scopes, Site};
use super::nodes::{INHERITED, Node, OWN, space};
use crate::facts::{Flags, NodeId, Reach, Role, hash_of};

impl<'a> Lowering<'a, '_> {
    pub fn module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        match it {
            ModuleDeclaration::ImportDeclaration(it) => self.import(it),
            ModuleDeclaration::ExportDeclaration(it) => {
                self.declaration(&it.declaration, it.span, Export::Named)
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => match &it.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                    self.function_declaration(function, it.span, Export::Default)
                }
                ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                    self.class_declaration(class, it.span, Export::Default)
                }
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                    self.interface(interface, Site::of(&interface.id, it.span, Export::Default))
                }
                value => value
                    .as_expression()
                    .into_iter()
                    .for_each(|value| self.export_value(value, it.span, Export::Default)),
            },
            ModuleDeclaration::TSExportAssignment(it) => {
                self.root.has_fixed_exports = false;
                self.export_value(&it.expression, it.span, Export::Whole);
            }
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let ModuleExportName::IdentifierReference(local) = &specifier.local else {
                        continue;
                    };
                    let target = self.name_node(local, space::ANY);
                    self.mark_public(local);
                    self.export_specifier(specifier, "", (it.export_kind, it.span), target);
                }
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let object = self.node(Node::Module(&it.source.value));
                for specifier in &it.specifiers {
                    let target = self.node(Node::Member {
                        object,
                        name: &specifier.local.name(),
                        space: space::ANY,
                    });
                    self.export_specifier(
                        specifier,
                        &it.source.value,
                        (it.export_kind, it.span),
                        target,
                    );
                }
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let module = self.node(Node::Module(&it.source.value));
                let alias = it.exported.as_ref().map_or("", |it| it.name().as_str());
                let spelling =
                    format!("export {:?} * {alias:?} {:?}", it.export_kind, it.source.value);
                let name = if alias.is_empty() { "*" } else { alias };
                self.note_import(name, spelling, it.span, it.source.span.start, Reach::Anybody);
                self.refer("*", it.source.span.start, module, Wanted::exported_as(alias));
                match it.exported {
                    Some(_) => self.export_alias(alias, Export::Named, module),
                    None => self.give_out(INHERITED, Export::Named, module),
                }
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(it) => self.out.token(&it.id.name),
        }
    }

    /// A definition that comes before its export is flagged, with its members.
    pub fn mark_public(&mut self, name: &IdentifierReference) {
        let def = self.symbol_of(name).and_then(|it| *self.named.get(&Scopes::of(it))?);
        def.into_iter().for_each(|id| self.flag(id, Flags::PUBLIC));
    }

    pub fn export_alias(&mut self, name: &str, export: Export, target: NodeId) {
        let alias = self.node(Node::Alias(target));
        self.give_out(name, export, alias);
    }

    fn export_specifier(
        &mut self,
        it: &ExportSpecifier<'a>,
        source: &str,
        (kind, statement): (ImportOrExportKind, Span),
        target: NodeId,
    ) {
        let (local, exported) = (it.local.name(), it.exported.name());
        let is_type = kind.is_type() || it.export_kind.is_type();
        let spelling = format!("export {is_type} {local}\0{exported}\0{source}");
        self.note_import(&exported, spelling, statement, it.local.span().start, Reach::Anybody);
        self.refer(&local, it.local.span().start, target, Wanted::exported_as(&exported));
        self.export_alias(&exported, Export::Named, target);
    }

    fn import(&mut self, it: &ImportDeclaration<'a>) {
        let (source, module) = (it.source.value, self.node(Node::Module(&it.source.value)));
        let specifiers = it.specifiers.as_ref().map_or(&[][..], |it| it);
        if specifiers.is_empty() || it.with_clause.is_some() || it.phase.is_some() {
            // It is there for its effect, so its place counts.
            self.out.token(&source);
            self.choice(it.phase.map_or(0, |it| 1 + it as u8));
            it.with_clause.iter().for_each(|it| self.visit_with_clause(it));
        }
        if specifiers.is_empty() {
            self.refer("*", it.source.span.start, module, Wanted::role(Role::Import));
        }
        for specifier in specifiers {
            let (local, mut is_type) = (specifier.local(), it.import_kind.is_type());
            let (name, at) = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    is_type |= it.import_kind.is_type();
                    (it.imported.name().as_str(), it.imported.span().start)
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    ("default", local.span.start)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => ("*", local.span.start),
            };
            let target = match name {
                "*" => module,
                _ => self.node(Node::Member { object: module, name, space: space::ANY }),
            };
            let spelling = format!("import {is_type} {name}\0{}\0{source}", local.name);
            self.note_import(&local.name, spelling, it.span, at, Reach::Nobody);
            self.refer(name, at, target, Wanted::exported_as(&local.name));
            self.import_as(local, target);
        }
    }

    fn note_import(
        &mut self,
        name: &str,
        spelling: String,
        statement: Span,
        at: u32,
        reach: Reach,
    ) {
        self.out.import(name, hash_of(&spelling), statement.start..statement.end, at, reach);
        self.imports.push(spelling);
    }

    fn import_as(&mut self, local: &BindingIdentifier, target: NodeId) {
        let (scopes, alias) = (self.scopes_of(Some(local)), self.node(Node::Alias(target)));
        self.out.bind(scopes.0, OWN, alias);
    }

    pub fn import_equals(&mut self, it: &TSImportEqualsDeclaration<'a>, export: Export) {
        self.begin(AstType::TSImportEqualsDeclaration);
        self.flags(&[export != Export::No, it.import_kind.is_type()]);
        self.out.token(&it.id.name);
        let wanted = Wanted::exported_as(&it.id.name);
        let target = match &it.module_reference {
            TSModuleReference::ExternalModuleReference(source) => {
                self.out.token(&source.expression.value);
                let target = self.node(Node::Require(&source.expression.value));
                self.refer("default", it.id.span.start, target, wanted);
                target
            }
            TSModuleReference::IdentifierReference(name) => {
                self.identifier(name, space::ANY, wanted)
            }
            TSModuleReference::QualifiedName(name) => self.qualified_name(name, space::ANY, wanted),
        };
        self.import_as(&it.id, target);
        if export != Export::No {
            self.export_alias(&it.id.name, export, target);
        }
    }
}
