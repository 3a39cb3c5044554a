//! Modules, and what they give out.

use jackstay_syntax::outline::script::{
    AMBIENT_MODULES, AUGMENTATIONS, EXPORTS, INHERITED, Node, Root, WHOLE, augmentation_key,
    module_key, space,
};

use super::meaning::{Found, Gathered, Meaning, Part};
use super::prelude::PRELUDE;
use super::{At, Script};
use crate::FileId;
use crate::bind::memo::Remembering;
use crate::bind::{Cause, Grade};

/// Beside the spaces, in the key under which an export is remembered.
const THROUGH_STARS: u8 = 0x80;

impl<'c> Script<'c> {
    pub(super) fn root(&mut self, file: FileId) -> Root {
        self.facts(file).root().unwrap_or_default()
    }

    pub(super) fn module(&mut self, importer: FileId, specifier: &'c str) -> Meaning {
        let is_relative = specifier.starts_with('.');
        let mut all = Gathered::new();
        all.add(self.resolver.resolve(importer, specifier).map(|it| Found {
            parts: it.files.iter().copied().map(Part::module).collect(),
            grade: it.grade,
        }));
        if !is_relative && let Ok(ambient) = self.ambient_module(specifier, false) {
            // A file that holds such blocks is no module itself.
            all.parts.retain(|it| ambient.parts.iter().all(|block| block.file != it.file));
            all.add(Ok(ambient));
        }
        all.finish().or_else(|cause| self.known_package(specifier).or(Err(cause)))
    }

    /// In a module, a `declare module` block only adds to a package that is declared elsewhere.
    pub(super) fn ambient_module(&mut self, specifier: &'c str, with_additions: bool) -> Meaning {
        let mut all = Gathered::new();
        for file in self.chart.files_announcing(&module_key(specifier)) {
            if with_additions || !self.root(file).has_fixed_exports {
                all.add(self.in_scope(file, AMBIENT_MODULES, specifier, space::ANY));
            }
        }
        all.finish()
    }

    /// What `require` gives of a module.
    pub(super) fn whole(&mut self, module: Found, wanted: u8) -> Meaning {
        let mut all = Gathered::new();
        for part in module.parts.iter() {
            all.add(self.in_scope(part.file, part.declaration.statics, WHOLE, wanted));
        }
        if all.parts.is_empty() && all.cause == Cause::External {
            return Err(Cause::External);
        }
        all.add(Ok(module));
        all.finish()
    }

    /// The cause is `UntypedReceiver` where the type of `module.exports` may yet tell.
    pub(super) fn export(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        wanted: u8,
    ) -> Meaning {
        if self.lookup(file, scope, name).next().is_some() {
            let own = self.in_scope(file, scope, name, wanted);
            if own.is_ok()
                || [INHERITED, WHOLE].iter().all(|it| self.lookup(file, scope, it).next().is_none())
            {
                return own;
            }
        }
        let key = (file, scope, name, wanted | THROUGH_STARS);
        self.remember_or(
            |it| &mut it.scopes,
            key,
            Err(Cause::Dynamic),
            |this| this.inherited_export(file, scope, name, wanted),
        )
    }

    fn inherited_export(&mut self, file: FileId, scope: u32, name: &'c str, wanted: u8) -> Meaning {
        let is_commonjs = scope == EXPORTS
            && !self.root(file).has_fixed_exports
            && self.chart.problem(file).is_none();
        if name == "default" {
            let whole = self.in_scope(file, scope, WHOLE, wanted);
            return match whole {
                Err(_) if is_commonjs => {
                    Ok(Found { parts: [Part::module(file)].into(), grade: Grade::Proven })
                }
                Err(_) if file == PRELUDE => self.in_scope(file, EXPORTS, "React", wanted),
                Err(cause) => {
                    Err(super::meaning::weaker(cause, self.cause_of_absence(file, scope)))
                }
                Ok(whole) => {
                    let mut all = Gathered::new();
                    for part in whole.parts.iter() {
                        all.add(self.in_scope(part.file, part.declaration.statics, name, wanted));
                    }
                    all.add(Ok(whole));
                    all.finish()
                }
            };
        }
        self.through_barrel((file, scope), name, wanted)
    }

    pub(super) fn cause_of_absence(&mut self, file: FileId, scope: u32) -> Cause {
        if file == PRELUDE {
            Cause::External
        } else if self.chart.problem(file).is_some() {
            Cause::Dynamic
        } else if self.root(file).has_fixed_exports
            && self.lookup(file, scope, WHOLE).next().is_none()
        {
            Cause::Missing
        } else {
            Cause::UntypedReceiver
        }
    }

    /// What `declare module "…"` blocks add to the interface or class whose type is at `original`.
    pub(super) fn augmentations(&mut self, name: &'c str, original: At) -> Vec<At> {
        let type_node = |part: &Part| At { file: part.file, node: part.declaration.ty };
        let mut added = Vec::new();
        for file in self.chart.files_announcing(&augmentation_key(name)) {
            for at in self.lookup(file, AUGMENTATIONS, name) {
                let Some(Node::Augments { specifier, scope }) = self.node(at) else { continue };
                let Ok(module) = self.resolver.resolve(file, specifier) else { continue };
                let theirs = module
                    .files
                    .iter()
                    .find_map(|it| self.export(*it, EXPORTS, name, space::TYPE).ok());
                if theirs.is_some_and(|it| it.parts.iter().map(type_node).any(|it| it == original))
                {
                    added.extend(
                        self.in_scope(file, scope, name, space::TYPE)
                            .iter()
                            .flat_map(|it| it.parts.iter().map(type_node)),
                    );
                }
            }
        }
        added
    }
}
