//! Paths through crates, modules and enums, and the scopes in which their first names are looked for.

use jackstay_syntax::facts::{DefId, Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{Meaning, Node, Path, Space};

use super::library::{PRELUDE, PRIMITIVES, STANDARD_CRATES, is_among};
use super::packages::Dependency;
use super::scopes::{Found, Target, any_of, one};
use super::{Rust, module_of_file};
use crate::bind::memo::Remembering;
use crate::{Cause, FileId};

impl<'c> Rust<'c> {
    /// A path that needs no types: through modules, to an item or a variant.
    pub(super) fn resolve(&mut self, file: FileId, node: NodeId, space: Space) -> Found<'c> {
        if space == Space::Any {
            let all =
                [Space::Type, Space::Value, Space::Macro].map(|it| self.resolve(file, node, it));
            let cause = all.iter().filter_map(|it| it.as_ref().err()).min().copied();
            let mut targets =
                Vec::from_iter(all.iter().flatten().flat_map(|it| it.iter().copied()));
            // An import from outside is in every namespace for all that we know.
            let has_own = all.iter().flatten().any(|it| matches!(it[0], Target::Inside(_)));
            targets.retain(|it| !has_own || matches!(it, Target::Inside(_)));
            return any_of(targets, cause.unwrap_or(Cause::Missing));
        }
        self.remember_or(
            |it| &mut it.paths,
            (file, node, space),
            Err(Cause::Missing),
            |this| match this.node(file, node) {
                Some(Node::Path(path)) if path.parent == NodeId::NONE => {
                    this.first_segment(file, &path, space)
                }
                Some(Node::Path(path)) => this.later_segment(file, &path, space),
                _ => Err(Cause::UntypedReceiver),
            },
        )
    }

    fn is_2015(&mut self, file: FileId) -> bool {
        self.packages.of(file).is_some_and(|it| it.is_2015)
    }

    fn crate_roots(&mut self, file: FileId) -> Found<'c> {
        any_of(
            self.roots(file).iter().map(|it| Target::Inside(module_of_file(*it))),
            Cause::Dynamic,
        )
    }

    fn first_segment(&mut self, file: FileId, path: &Path<'c>, space: Space) -> Found<'c> {
        let (name, module) = (path.name, self.module_of(file, path.site.scope));
        match name {
            "crate" | "::" => return self.crate_roots(file),
            "self" if space == Space::Type => return one(Target::Inside(module)),
            "super" => {
                return any_of(
                    self.outer_modules(module).into_iter().map(Target::Inside),
                    Cause::Dynamic,
                );
            }
            _ => {}
        }
        if space == Space::Macro
            && let Ok(found) = self.textual_macro(file, path.site.scope, name, path.at)
        {
            return Ok(found);
        }
        if path.is_import && self.is_2015(file) {
            return self
                .crate_roots(file)
                .and_then(|roots| self.in_each(&roots, name, space))
                .or_else(|cause| self.extern_crate(file, name).ok_or(cause)?);
        }
        // No glob may bring in a crate's name for an import, so none has to be followed.
        if path.is_import
            && space == Space::Type
            && !self.is_declared(file, path, name)
            && let Some(found) = self.extern_crate(file, name)
        {
            return found;
        }
        self.lexical(file, path.site.scope, name, space)
    }

    /// Whether a scope around the import has the name, other than by that import or a glob.
    fn is_declared(&mut self, file: FileId, path: &Path, name: &str) -> bool {
        let scopes =
            std::iter::successors(Some(path.site.scope), |it| Some(self.block(file, *it)?.outer));
        scopes.flat_map(|scope| self.entries(file, scope, name)).any(|entry| match entry.meaning {
            Meaning::Import(mut node) | Meaning::TypeImport(mut node) => loop {
                match self.node(file, node) {
                    Some(Node::Path(it)) if it.parent != NodeId::NONE => node = it.parent,
                    Some(Node::Path(it)) => break it.name != name,
                    _ => break true,
                }
            },
            Meaning::Item(_, space) => space == Space::Type,
            meaning => !matches!(meaning, Meaning::Rules(_)),
        })
    }

    pub(super) fn lexical(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        space: Space,
    ) -> Found<'c> {
        let (mut next, mut doubt) = (Some(scope), None);
        while let Some(scope) = next {
            let offers = self.offers(file, scope, name, space);
            if !offers.all.is_empty() || offers.is_hidden {
                return offers.found();
            }
            (next, doubt) = (self.block(file, scope).map(|it| it.outer), doubt.or(offers.doubt));
        }
        match space {
            Space::Type if let Some(found) = self.extern_crate(file, name) => found,
            Space::Macro => self.prelude_macro(file, name),
            _ if is_among(PRELUDE, name) || space == Space::Type && is_among(PRIMITIVES, name) => {
                one(Target::Outside(name, true))
            }
            _ if doubt == Some(Cause::External) => one(Target::Outside(name, false)),
            // With no manifest, it may be any dependency.
            _ if self.packages.of(file).is_none() => Err(Cause::Dynamic),
            _ => Err(doubt.unwrap_or(Cause::Missing)),
        }
    }

    fn extern_crate(&mut self, file: FileId, name: &'c str) -> Option<Found<'c>> {
        self.remember_or(
            |it| &mut it.crates,
            (file, name),
            None,
            |this| {
                for &root in this.roots(file).iter().take(1) {
                    for entry in this.entries(root, DefId::MODULE.0, name) {
                        if let Meaning::Crate(original) = entry.meaning {
                            return Some(
                                this.dependency(root, original)
                                    .unwrap_or(one(Target::Outside(original, false))),
                            );
                        }
                    }
                }
                this.dependency(file, name)
            },
        )
    }

    pub(super) fn dependency(&mut self, file: FileId, name: &'c str) -> Option<Found<'c>> {
        if name == "self" {
            return Some(self.crate_roots(file));
        }
        let root = self.roots(file).first().copied().unwrap_or(file);
        let package = self.packages.of(root);
        match package.and_then(|it| self.packages.dependency(&it, name)) {
            Some(Dependency::Inside(library)) => {
                (library != root).then(|| one(Target::Inside(module_of_file(library))))
            }
            _ if is_among(STANDARD_CRATES, name) => Some(one(Target::Outside(name, true))),
            outside => outside.map(|_| one(Target::Outside(name, false))),
        }
    }

    fn later_segment(&mut self, file: FileId, path: &Path<'c>, space: Space) -> Found<'c> {
        let is_absolute =
            matches!(self.node(file, path.parent), Some(Node::Path(Path { name: "::", .. })));
        if is_absolute && !self.is_2015(file) {
            return self.extern_crate(file, path.name).unwrap_or(Err(Cause::External));
        }
        let owners = self.resolve(file, path.parent, Space::Type)?;
        self.in_each(&owners, path.name, space).or_else(|cause| {
            self.extern_crate(file, path.name).filter(|_| is_absolute).ok_or(cause)?
        })
    }

    pub(super) fn in_each(
        &mut self,
        owners: &[Target<'c>],
        name: &'c str,
        space: Space,
    ) -> Found<'c> {
        let (mut targets, mut cause) = (Vec::new(), Cause::Missing);
        for &owner in owners {
            let found = match owner {
                Target::Outside(_, is_standard) => one(Target::Outside(name, is_standard)),
                Target::Inside(module) if name == "super" => any_of(
                    self.outer_modules(module).into_iter().map(Target::Inside),
                    Cause::Dynamic,
                ),
                Target::Inside(module) if self.is_module(module) => {
                    match self.offers(module.file, module.id.0, name, space).found() {
                        Err(Cause::External) => one(Target::Outside(name, false)),
                        found => found,
                    }
                }
                Target::Inside(ty) => {
                    let variants = self
                        .members(ty, name)
                        .into_iter()
                        .filter(|it| self.kind(*it) == Some(Kind::Variant));
                    any_of(variants.map(Target::Inside), Cause::Dynamic)
                }
            };
            match found {
                Ok(found) => targets.extend(found.iter().copied()),
                Err(why) => cause = cause.min(why),
            }
        }
        any_of(targets, cause)
    }
}
