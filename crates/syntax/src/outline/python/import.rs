//! Imports, and `__all__`.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

use super::Lowering;
use super::node::{EXPORTED, Exports, Node, StarImport};
use crate::facts::{NodeId, Reach, Role, hash_of};

/// An import as the hashes see it: the name that it binds, its dots, its module, and what it takes.
type Spelling<'a> = (&'a str, u32, &'a str, &'a str);

pub(super) fn bound_name(alias: &ast::Alias) -> &str {
    let first = || alias.name.split('.').next().unwrap_or_default().trim();
    alias.asname.as_ref().map_or_else(first, |name| name.as_str())
}

impl<'a> Lowering<'a> {
    /// Lowers imports that follow one another. Their order counts only where it can change a name.
    pub(super) fn imports(&mut self, run: &'a [Stmt]) {
        let mut spellings: Vec<Spelling> = Vec::new();
        for statement in run {
            let earlier = spellings.len();
            match statement {
                Stmt::Import(it) => {
                    for alias in &it.names {
                        self.import(alias);
                        let key = alias.asname.as_ref().unwrap_or(&alias.name);
                        spellings.push((key, 0, &alias.name, ""));
                    }
                }
                Stmt::ImportFrom(it) => {
                    self.import_from(it);
                    let module = it.module.as_ref().map_or("", |name| name.as_str());
                    let spelling = |alias: &'a ast::Alias| {
                        (bound_name(alias), it.level, module, alias.name.as_str())
                    };
                    spellings.extend(it.names.iter().map(spelling));
                }
                _ => {}
            }
            self.note_imports(statement, &spellings[earlier..]);
        }
        let is_local = self.scope().kind.is_local();
        for between_stars in spellings.split_mut(|it| it.0 == "*").filter(|_| !is_local) {
            between_stars.sort_by_key(|it| it.0);
        }
        for (name, level, module, taken) in spellings {
            self.out.tag(ast::NodeKind::StmtImport as u16);
            self.spell(name, self.find(name));
            self.out.tag(level as u16);
            self.out.token(module);
            self.out.token(taken);
        }
    }

    /// Only those at the margin, which hold whatever happens.
    fn note_imports(&mut self, statement: &Stmt, spellings: &[Spelling]) {
        let before = self.text.get(..statement.start().to_usize()).unwrap_or_default();
        let aliases = match statement {
            _ if !before.trim_start_matches('\u{FEFF}').is_empty() && !before.ends_with('\n') => {
                &[][..]
            }
            Stmt::Import(it) => &it.names,
            Stmt::ImportFrom(it) => &it.names,
            _ => &[],
        };
        for (alias, (_, level, module, taken)) in aliases.iter().zip(spellings) {
            let (name, source) =
                (bound_name(alias), hash_of(module) ^ hash_of(taken).rotate_left(level + 1));
            let reach = if taken.is_empty() || name.starts_with('_') {
                Reach::Package
            } else {
                Reach::Anybody
            };
            self.out.import(
                name,
                source,
                self.span(statement.range()),
                self.place(alias.name.end()),
                reach,
            );
        }
    }

    fn import(&mut self, alias: &'a ast::Alias) {
        let modules = self.modules(0, &alias.name, alias.asname.as_ref());
        let bound = if alias.asname.is_some() { modules.last() } else { modules.first() };
        self.introduce(bound_name(alias), bound.copied().unwrap_or_default(), alias.start());
    }

    fn import_from(&mut self, statement: &'a ast::StmtImportFrom) {
        let level = statement.level;
        let named = statement.module.as_ref().and_then(|it| self.modules(level, it, None).pop());
        let module =
            named.unwrap_or_else(|| self.node(Node::Module { level, path: Default::default() }));
        for alias in &statement.names {
            if alias.name.as_str() == "*" {
                let is_conditional = self.scope().branches > 0;
                self.module.stars.push(StarImport {
                    module,
                    at: alias.start().into(),
                    is_conditional,
                });
                self.scopes[0].last_star = alias.start();
                continue;
            }
            if alias.asname.is_some() && alias.name.starts_with(char::is_uppercase) {
                // It may be a base under its other name.
                self.out.announce(&super::node::extends_key(&alias.name));
            }
            let name = self.out.name(&alias.name);
            let value = self.node(Node::Imported { module, name });
            let other = self.out.name(alias.asname.as_ref().map_or("", |it| it.as_str()));
            self.refer(&alias.name, alias.start(), Role::Import, value).alias = other;
            self.introduce(bound_name(alias), value, alias.start());
        }
    }

    /// Refers to each module on a dotted path.
    fn modules(
        &mut self,
        level: u32,
        path: &ast::Identifier,
        alias: Option<&ast::Identifier>,
    ) -> Vec<NodeId> {
        let (mut nodes, mut end, mut written_end) = (Vec::new(), 0, 0);
        let written = &self.text[path.range];
        for part in path.split('.') {
            self.imports_tests |=
                part.starts_with("test") || ["pytest", "unittest"].contains(&part);
            end += part.len() + usize::from(end > 0);
            let so_far = self.out.name(&path[..end]);
            let node = self.node(Node::Module { level, path: so_far });
            let offset = written
                .get(written_end..)
                .and_then(|rest| rest.find(part))
                .map_or(0, |it| it + written_end);
            written_end = offset + part.len();
            let other =
                self.out.name(alias.filter(|_| end == path.len()).map_or("", |it| it.as_str()));
            self.refer(part, path.start() + TextSize::new(offset as u32), Role::Import, node)
                .alias = other;
            nodes.push(node);
        }
        nodes
    }

    /// Takes note of what is assigned or added to `__all__`.
    pub(super) fn export(&mut self, names: &'a Expr) {
        if self.module.exports == Exports::Unlisted {
            self.module.exports = Exports::Listed;
        }
        if let Expr::BinOp(sum) = names {
            return [&sum.left, &sum.right]
                .into_iter()
                .for_each(|it| self.nested(|this| this.export(it)));
        }
        for item in super::items(names) {
            match item.as_string_literal_expr().and_then(|it| it.as_single_part_string()) {
                Some(name) => {
                    let node = self.global(name);
                    self.out.bind(EXPORTED, name, node);
                    self.refer(name, name.content_range().start(), Role::Import, node);
                }
                None => self.module.exports = Exports::Computed,
            }
        }
    }
}
