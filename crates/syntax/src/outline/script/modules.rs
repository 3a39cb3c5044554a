//! Files and namespaces, with their imports and exports.

use oxc_ast::AstType;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::expressions::Wanted;
use super::lowering::{Block, Export, Lowering, NONE, Scopes, Site};
use super::nodes::{
    AMBIENT_MODULES, AUGMENTATIONS, Declaration, EXPORTS, GLOBALS, INHERITED, Node, OWN,
    augmentation_key, module_key, space,
};
use crate::ParseError;
use crate::facts::{DefId, Flags, Kind, NodeId, Role};

/// In a `declare` block or file, all is exported unless one of these says what is.
fn lists_exports(statements: &[Statement]) -> bool {
    statements.iter().any(|it| {
        matches!(it, Statement::ExportNamedDeclaration(_) | Statement::TSExportAssignment(_))
    })
}

impl<'a> Lowering<'a, '_> {
    pub fn program(mut self, it: &Program<'a>) -> Result<Vec<u8>, ParseError> {
        let is_module = it.body.iter().any(|it| {
            it.is_module_declaration() || matches!(it, Statement::TSImportEqualsDeclaration(_))
        });
        let free = self.scoping.root_unresolved_references();
        let is_commonjs =
            free.keys().any(|it| ["require", "module", "exports"].contains(&it.as_str()));
        let is_ambient = it.source_type.is_typescript_definition();
        self.root.has_fixed_exports = is_module;
        self.blocks.push(match is_module || is_commonjs {
            true => Block {
                exports: EXPORTS,
                exports_all: is_ambient && !lists_exports(&it.body),
                merged: NONE,
            },
            false => Block { exports: GLOBALS, exports_all: true, merged: NONE },
        });
        self.is_ambient = is_ambient;
        self.typedefs(if self.is_javascript { &it.comments } else { &[] });
        it.hashbang.iter().for_each(|it| self.out.token(it.value.trim_end()));
        self.visit_directives(&it.directives);
        self.visit_statements(&it.body);
        self.imports.sort_unstable();
        self.imports.iter().for_each(|it| self.out.token(it));
        let root = self.out.node(&self.root);
        self.depth.check(self.out.finish(root))
    }

    /// `span` takes in the word `export`.
    pub fn declaration(&mut self, it: &ast::Declaration<'a>, span: Span, export: Export) {
        use ast::Declaration::*;
        match it {
            VariableDeclaration(it) => self.variables(it, span, export),
            FunctionDeclaration(it) => self.function_declaration(it, span, export),
            ClassDeclaration(it) => self.class_declaration(it, span, export),
            TSTypeAliasDeclaration(it) => self.type_alias(it, Site::of(&it.id, span, export)),
            TSInterfaceDeclaration(it) => self.interface(it, Site::of(&it.id, span, export)),
            TSEnumDeclaration(it) => self.enumeration(it, Site::of(&it.id, span, export)),
            TSNamespaceDeclaration(it) => self.namespace(it, Site::of(&it.id, span, export)),
            TSGlobalDeclaration(it) => {
                self.begin(AstType::TSGlobalDeclaration);
                self.block(&it.body, GLOBALS, true, NONE);
            }
            TSExternalModuleDeclaration(it) => {
                let id = self.open(Site::new(&it.id.value, it.id.span.start, span), Kind::Module);
                let statics = self.new_scopes().0;
                let merged = self.node(Node::Ambient(&it.id.value));
                it.body.iter().for_each(|body| self.block(body, statics, true, merged));
                self.close();
                self.note_augmentations(it, statics);
                self.out.announce(&module_key(&it.id.value));
                let declaration = self.namespace_declaration(id, statics);
                self.declare_member(AMBIENT_MODULES, &it.id.value, declaration);
            }
            TSImportEqualsDeclaration(it) => self.import_equals(it, export),
        }
    }

    fn note_augmentations(&mut self, it: &TSExternalModuleDeclaration<'a>, scope: u32) {
        let block = self.node(Node::Augments { specifier: &it.id.value, scope });
        for statement in it.body.iter().flat_map(|body| &body.body) {
            let declaration = match statement {
                Statement::ExportDeclaration(it) => Some(&it.declaration),
                _ => statement.as_declaration(),
            };
            if let Some(ast::Declaration::TSInterfaceDeclaration(it)) = declaration {
                self.out.announce(&augmentation_key(&it.id.name));
                self.out.bind(AUGMENTATIONS, &it.id.name, block);
            }
        }
    }

    fn namespace_declaration(&self, id: DefId, statics: u32) -> Declaration {
        Declaration {
            spaces: space::VALUE | space::NAMESPACE,
            statics,
            is_fallback: true,
            ..Declaration::of_value(Some(id), self.nothing)
        }
    }

    fn namespace(&mut self, it: &TSNamespaceDeclaration<'a>, site: Site) {
        let (scopes, id) = (self.scopes_of(Some(&it.id)), self.open(site, Kind::Module));
        self.out.definition(id).body_at = it.body.span().start;
        let was_ambient = self.is_ambient;
        self.is_ambient |= it.declare;
        let merged = match self.blocks.last().copied() {
            Some(outer) if outer.exports == GLOBALS => self.global(site.name, space::NAMESPACE),
            outer => self.wrap(outer.map_or(NONE, |it| it.merged), |object| Node::Member {
                object,
                name: site.name,
                space: space::NAMESPACE,
            }),
        };
        match &it.body {
            TSNamespaceDeclarationBody::TSModuleBlock(body) => {
                self.block(body, scopes.statics(), self.is_ambient, merged)
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.blocks.push(Block { exports: scopes.statics(), exports_all: false, merged });
                self.nested(|this| {
                    this.namespace(inner, Site::of(&inner.id, inner.span, Export::Named));
                    NONE
                });
                self.blocks.pop();
            }
        }
        self.is_ambient = was_ambient;
        self.close();
        let mut declaration = self.namespace_declaration(id, scopes.statics());
        if it.id.symbol_id.get().is_some_and(|it| !self.scoping.symbol_flags(it).is_value_module())
        {
            declaration.spaces = space::NAMESPACE;
        }
        self.declare(scopes, site, declaration);
    }

    fn block(&mut self, it: &TSModuleBlock<'a>, exports: u32, is_ambient: bool, merged: NodeId) {
        let was_ambient = std::mem::replace(&mut self.is_ambient, is_ambient);
        self.blocks.push(Block {
            exports,
            exports_all: is_ambient && !lists_exports(&it.body),
            merged,
        });
        self.visit_statements(&it.body);
        self.blocks.pop();
        self.is_ambient = was_ambient;
    }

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
                    self.export_specifier(specifier, "", it.export_kind, target);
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
                    self.export_specifier(specifier, &it.source.value, it.export_kind, target);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let module = self.node(Node::Module(&it.source.value));
                let alias = it.exported.as_ref().map_or("", |it| it.name().as_str());
                self.imports
                    .push(format!("export {:?} * {alias:?} {:?}", it.export_kind, it.source.value));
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
        kind: ImportOrExportKind,
        target: NodeId,
    ) {
        let (local, exported) = (it.local.name(), it.exported.name());
        let is_type = kind.is_type() || it.export_kind.is_type();
        self.imports.push(format!("export {is_type} {local}\0{exported}\0{source}"));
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
            self.imports.push(format!("import {is_type} {name}\0{}\0{source}", local.name));
            self.refer(name, at, target, Wanted::exported_as(&local.name));
            self.import_as(local, target);
        }
    }

    fn import_as(&mut self, local: &BindingIdentifier, target: NodeId) {
        let (scopes, alias) = (self.scopes_of(Some(local)), self.node(Node::Alias(target)));
        self.out.bind(scopes.0, OWN, alias);
    }

    fn import_equals(&mut self, it: &TSImportEqualsDeclaration<'a>, export: Export) {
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
