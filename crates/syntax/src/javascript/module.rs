//! Lowers `import` and `export` to what they would be with `require` and `exports`.

use oxc_ast::ast::{
    self, Declaration, ExportDefaultDeclarationKind, ImportDeclarationSpecifier, ModuleDeclaration,
};

use super::{Lowering, declare};
use crate::tree::{Binding, Node};

pub(super) fn import(source: &ast::StringLiteral) -> Node {
    Node::library("<import>", vec![Node::text(&source.value)])
}

fn import_name(source: &ast::StringLiteral, name: &str) -> Node {
    Node::library("<import>", vec![Node::text(&source.value), Node::text(name)])
}

fn export(name: &str, value: Node) -> Node {
    Node::variable("exports").member(name).assign(value, Binding::Nearest)
}

impl Lowering {
    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration) -> Node {
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) if it.import_kind.is_value() => {
                let names = it.specifiers.iter().flatten().map(|specifier| {
                    let value = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(name) => {
                            import_name(&it.source, &name.imported.name())
                        }
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                            import_name(&it.source, "default")
                        }
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => {
                            import(&it.source)
                        }
                    };
                    declare(&specifier.local().name, value)
                });
                Node::Block(std::iter::once(import(&it.source)).chain(names).collect())
            }
            ModuleDeclaration::ExportDeclaration(it) => {
                let names: Vec<_> = match &it.declaration {
                    Declaration::VariableDeclaration(all) => all
                        .declarations
                        .iter()
                        .filter_map(|it| it.id.get_binding_identifier())
                        .collect(),
                    other => other.id().into_iter().collect(),
                };
                let exports = names.iter().map(|id| export(&id.name, Node::variable(&id.name)));
                let declaration = self.declaration(&it.declaration);
                Node::Block(std::iter::once(declaration).chain(exports).collect())
            }
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                let exports = it
                    .specifiers
                    .iter()
                    .map(|name| export(&name.exported.name(), Node::variable(&name.local.name())));
                Node::Block(exports.collect())
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let exports = it.specifiers.iter().map(|name| {
                    export(&name.exported.name(), import_name(&it.source, &name.local.name()))
                });
                Node::Block(exports.collect())
            }
            ModuleDeclaration::ExportAllDeclaration(it) => match &it.exported {
                Some(name) => export(&name.name(), import(&it.source)),
                None => Node::library(
                    "Object.assign",
                    vec![Node::variable("exports"), import(&it.source)],
                ),
            },
            ModuleDeclaration::ExportDefaultDeclaration(it) => {
                let (id, value) = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        (it.id.as_ref(), self.function(it))
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                        (it.id.as_ref(), self.class(it))
                    }
                    other => (None, self.optional(other.as_expression())),
                };
                export("default", declare(id.map_or("<default>", |id| id.name.as_str()), value))
            }
            ModuleDeclaration::TSExportAssignment(it) => {
                export("default", self.expression(&it.expression))
            }
            _ => Node::Null,
        }
    }
}
