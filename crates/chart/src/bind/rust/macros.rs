//! The textual scope of `macro_rules!`.

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::rust::nodes::{MACRO_USES, Meaning, Space};

use super::Rust;
use super::scopes::{Found, Target, any_of, one};
use crate::bind::memo::Remembering;
use crate::facts::Flags;
use crate::{Cause, Def, FileId};

impl<'c> Rust<'c> {
    /// The latest of that name before the place `at`, here or in the modules around.
    pub(super) fn textual_macro(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        at: u32,
    ) -> Found<'c> {
        let here = self.macros_before(file, scope, name, at);
        if here.is_ok() {
            return here;
        }
        match self.block(file, scope) {
            Some(block) => self.textual_macro(file, block.outer, name, at),
            None => self.inherited_macro(Def { file, id: DefId(scope) }, name),
        }
    }

    fn inherited_macro(&mut self, module: Def, name: &'c str) -> Found<'c> {
        self.remember_or(
            |it| &mut it.macros,
            (module, name, false),
            Err(Cause::Missing),
            |this| {
                if module.id != DefId::MODULE {
                    let start =
                        this.facts(module.file).definition(module.id).map_or(0, |it| it.start);
                    return this.textual_macro(module.file, this.detail(module).scope, name, start);
                }
                let parents = this.parents(module.file);
                let found = parents
                    .iter()
                    .map(|it| this.textual_macro(it.module.file, it.module.id.0, name, it.at));
                any_of(found.flatten().flat_map(|it| it.to_vec()), Cause::Missing)
            },
        )
    }

    /// Those that a scope defines, or takes from a `#[macro_use]` module.
    fn macros_before(&mut self, file: FileId, scope: u32, name: &'c str, at: u32) -> Found<'c> {
        let mut entries = self.entries(file, scope, name);
        entries.retain(|it| matches!(it.meaning, Meaning::Rules(_)));
        entries.extend(self.entries(file, scope, MACRO_USES));
        entries.retain(|it| it.at < at);
        entries.sort_by_key(|it| std::cmp::Reverse(it.at));
        let mut found = Vec::new();
        for entry in entries {
            let defined = match entry.meaning {
                Meaning::Rules(id) => vec![Target::Inside(Def { file, id })],
                Meaning::Crate(_) => continue,
                _ => self
                    .meaning(file, &entry, Space::Type)
                    .iter()
                    .flat_map(|it| it.iter())
                    .flat_map(|it| self.left_by(*it, name))
                    .collect(),
            };
            let is_always = |it: &Target| match it {
                Target::Inside(def) => !self.flags(*def).contains(Flags::CONDITIONAL),
                Target::Outside(..) => false,
            };
            let hides_earlier = entry.is_likely && defined.iter().any(is_always);
            found.extend(defined.into_iter().map(|it| (!entry.is_likely, it)));
            if hides_earlier {
                break;
            }
        }
        found.sort_by_key(|it| it.0);
        any_of(found.into_iter().map(|it| it.1), Cause::Missing)
    }

    /// Those that are in scope at the end of a module.
    fn left_by(&mut self, module: Target<'c>, name: &'c str) -> Vec<Target<'c>> {
        let Target::Inside(module) = module else { return Vec::new() };
        let found = self.remember_or(
            |it| &mut it.macros,
            (module, name, true),
            Err(Cause::Missing),
            |this| this.macros_before(module.file, module.id.0, name, u32::MAX),
        );
        found.map(|it| it.to_vec()).unwrap_or_default()
    }

    /// One of a `#[macro_use] extern crate`, or else one from outside.
    pub(super) fn prelude_macro(&mut self, file: FileId, name: &'c str) -> Found<'c> {
        for &root in self.roots(file).iter().take(1) {
            for entry in self.entries(root, DefId::MODULE.0, MACRO_USES) {
                if let Meaning::Crate(_) = entry.meaning
                    && let Ok(crates) = self.meaning(root, &entry, Space::Type)
                    && let Target::Inside(_) = crates[0]
                    && let Ok(found) = self.in_each(&crates, name, Space::Macro)
                {
                    return Ok(found);
                }
            }
        }
        one(Target::Outside(name, false))
    }
}
