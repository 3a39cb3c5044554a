//! What `from module import *` brings.

use jackstay_syntax::outline::python::node::{EXPORTED, Exports};

use super::Python;
use super::modules::Module;
use super::origins::{Origin, Origins, add};
use super::types::Library;
use crate::bind::memo::Remembering;
use crate::{Cause, FileId};

impl<'c> Python<'c> {
    /// What the star imports after `since` bring, and whether that is sure to replace what came before.
    pub(super) fn starred(
        &mut self,
        file: FileId,
        name: &'c str,
        since: u32,
    ) -> (Vec<Origin<'c>>, bool) {
        let mut found = Vec::new();
        for star in self.module_detail(file).stars.iter().rev().take_while(|it| it.at > since) {
            let brought = match self.origins(file, star.module).first() {
                Some(&Origin::Module(Module::File(source))) => self.exported(source, name),
                Some(&Origin::Library(Library { name: "typing", is_standard }))
                    if name.starts_with(char::is_uppercase) && super::library::is_form(name) =>
                {
                    [Origin::Library(Library { name, is_standard })].into()
                }
                Some(Origin::Library(_)) => [Origin::Unsure(Cause::External)].into(),
                Some(Origin::Module(_)) => continue,
                _ => [Origin::Unsure(Cause::Dynamic)].into(),
            };
            add(&mut found, &brought);
            if !star.is_conditional && brought.iter().any(|it| !matches!(it, Origin::Unsure(_))) {
                return (found, true);
            }
        }
        (found, false)
    }

    fn exported(&mut self, file: FileId, name: &'c str) -> Origins<'c> {
        let (detail, is_listed) =
            (self.module_detail(file), self.facts(file).lookup(EXPORTED, name).next().is_some());
        if is_listed {
            return self.in_module(Module::File(file), name);
        }
        if detail.exports == Exports::Listed || name.starts_with('_') {
            return Origins::default();
        }
        self.remember(
            |it| &mut it.exported,
            (file, name),
            |this| match this.bound_in(file, name) {
                found
                    if found.is_empty()
                        && (detail.is_dynamic || this.chart.problem(file).is_some()) =>
                {
                    [Origin::Unsure(Cause::Dynamic)].into()
                }
                found => this.with_stubs(file, name, found),
            },
        )
    }
}
