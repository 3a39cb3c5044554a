//! Files, namespaces and `declare` blocks.

use oxc_ast::AstType;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::lowering::{Block, Export, Lowering, NONE, Site};
use super::nodes::{
    AMBIENT_MODULES, AUGMENTATIONS, Declaration, EXPORTS, GLOBALS, Node, augmentation_key,
    module_key, space,
};
use crate::ParseError;
use crate::facts::{DefId, Kind, NodeId};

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
        self.root.announces_exports = is_module && !is_commonjs;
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
}
