//! What one block or module has under a name: by an item, an import or a glob.

use std::rc::Rc;

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::rust::nodes::{
    Entry, GLOBS, Index, Meaning, OPEN, Space, Visibility,
};

use super::{Rust, module_of_file};
use crate::{Cause, Def, FileId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target<'c> {
    Inside(Def),
    /// With its own name, and whether it is the standard library's.
    Outside(&'c str, bool),
}

/// Never empty. There are several under different `cfg`s or targets, the likeliest first.
pub type Found<'c> = Result<Rc<[Target<'c>]>, Cause>;

/// One meaning of a name in a scope.
#[derive(Clone, Copy)]
pub struct Offer<'c> {
    pub target: Target<'c>,
    /// The module that declares or imports it, and how.
    owner: Def,
    visibility: Visibility,
    is_likely: bool,
}

#[derive(Clone, Default)]
pub struct Offers<'c> {
    pub all: Rc<[Offer<'c>]>,
    /// Why the scope may have the name though there is no offer.
    pub doubt: Option<Cause>,
    /// An import of that name leads nowhere that is known.
    pub is_hidden: bool,
}

pub fn one(target: Target<'_>) -> Found<'_> {
    Ok(Rc::new([target]))
}

pub fn any_of<'c>(targets: impl IntoIterator<Item = Target<'c>>, otherwise: Cause) -> Found<'c> {
    let mut distinct = Vec::new();
    for target in targets {
        if !distinct.contains(&target) {
            distinct.push(target);
        }
    }
    if distinct.is_empty() { Err(otherwise) } else { Ok(distinct.into()) }
}

impl<'c> Offers<'c> {
    pub fn found(&self) -> Found<'c> {
        any_of(self.all.iter().map(|it| it.target), self.doubt.unwrap_or(Cause::Missing))
    }
}

impl<'c> Rust<'c> {
    pub(super) fn meaning(&mut self, file: FileId, entry: &Entry<'c>, space: Space) -> Found<'c> {
        match entry.meaning {
            Meaning::Item(id, own) if own == space || own == Space::Any => {
                one(Target::Inside(Def { file, id }))
            }
            Meaning::Import(path) => self.resolve(file, path, space),
            Meaning::TypeImport(path) if space == Space::Type => self.resolve(file, path, space),
            Meaning::Crate(name) if space == Space::Type => {
                self.dependency(file, name).unwrap_or(one(Target::Outside(name, false)))
            }
            Meaning::File { name, path } if space == Space::Type => {
                let loaded = self.loaded_file(file, entry.scope, name, path);
                // It may be ignored by git, or made by a build.
                any_of(loaded.map(|it| Target::Inside(module_of_file(it))), Cause::Dynamic)
            }
            _ => Err(Cause::Missing),
        }
    }

    pub(super) fn offers(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        space: Space,
    ) -> Offers<'c> {
        self.remembered(
            |it| &mut it.offers,
            (file, scope, name, space),
            Offers::default(),
            |this| {
                let (owner, mut all, mut doubt) = (this.module_of(file, scope), Vec::new(), None);
                let mut always_outside = Vec::new();
                for entry in this.entries(file, scope, name) {
                    let Entry { visibility, is_likely, .. } = entry;
                    let found = this.meaning(file, &entry, space);
                    if let Ok(&[outside @ Target::Outside(..)]) = found.as_deref()
                        && !entry.is_conditional
                    {
                        always_outside.push(outside);
                    }
                    match found {
                        Ok(found) => all.extend(found.iter().map(|&target| Offer {
                            target,
                            owner,
                            visibility,
                            is_likely,
                        })),
                        Err(Cause::Missing) => {}
                        Err(cause) => doubt = Some(cause),
                    }
                }
                if space == Space::Macro && scope == DefId::MODULE.0 && this.is_root(owner) {
                    let exported = this
                        .indexed(Index::Exports, name)
                        .into_iter()
                        .filter(|it| this.shares_crate(it.file, file));
                    all.extend(exported.map(|it| Offer {
                        target: Target::Inside(it),
                        owner,
                        visibility: Visibility::Public,
                        is_likely: true,
                    }));
                }
                // One that is always imported from outside, beside another, must be of another namespace.
                all.sort_by_key(|it| (!it.is_likely, always_outside.contains(&it.target)));
                let is_hidden = all.is_empty() && doubt.is_some() && space != Space::Macro;
                if !is_hidden && !all.iter().any(|it| it.is_likely) {
                    doubt = this.follow_globs(file, scope, name, space, &mut all);
                    all.sort_by_key(|it| !it.is_likely);
                }
                let is_open = this.chart.problem(file).is_some()
                    || this.facts(file).lookup(scope, OPEN).next().is_some();
                Offers {
                    all: all.into(),
                    doubt: doubt.or(is_open.then_some(Cause::Dynamic)),
                    is_hidden,
                }
            },
        )
    }

    fn follow_globs(
        &mut self,
        file: FileId,
        scope: u32,
        name: &'c str,
        space: Space,
        all: &mut Vec<Offer<'c>>,
    ) -> Option<Cause> {
        let (viewer, mut doubt) = (self.module_of(file, scope), None);
        for glob in self.entries(file, scope, GLOBS) {
            let sources = self.meaning(file, &glob, Space::Type);
            doubt = doubt.or(sources.as_ref().err().map(|_| Cause::Dynamic));
            for &source in sources.iter().flat_map(|it| it.iter()) {
                let offer = |target| Offer {
                    target,
                    owner: viewer,
                    visibility: glob.visibility,
                    is_likely: glob.is_likely,
                };
                match source {
                    Target::Outside(ty, _)
                        if ty.starts_with(char::is_uppercase)
                            && !name.starts_with(char::is_uppercase) => {}
                    Target::Outside(..) => doubt = Some(Cause::External),
                    Target::Inside(module) if self.is_module(module) => {
                        let theirs = self.offers(module.file, module.id.0, name, space);
                        doubt = doubt.or(theirs.doubt);
                        for &it in theirs.all.iter() {
                            if self.can_see(viewer, it.owner, it.visibility)
                                && !all.iter().any(|known| {
                                    known.target == it.target && known.visibility == glob.visibility
                                })
                            {
                                // It is given out no further than both it and the glob allow.
                                let narrower = if (it.visibility as u8) < glob.visibility as u8 {
                                    it
                                } else {
                                    offer(it.target)
                                };
                                all.push(Offer {
                                    is_likely: it.is_likely && glob.is_likely,
                                    ..narrower
                                });
                            }
                        }
                    }
                    Target::Inside(_) => all.extend(
                        self.in_each(&[source], name, space)
                            .iter()
                            .flat_map(|it| it.iter().copied())
                            .map(offer),
                    ),
                }
            }
        }
        doubt
    }
}
