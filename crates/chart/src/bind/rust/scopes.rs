//! What one block or module has under a name: by an item, an import or a glob.

use std::rc::Rc;

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::rust::nodes::{Entry, GLOBS, Index, Meaning, OPEN, Space};
use rustc_hash::FxHashSet;

use super::{Rust, module_of_file};
use crate::bind::memo::Remembering;
use crate::{Cause, Def, FileId};

/// Globs that lead further than this are not followed.
const MOST_GLOBS_IN_A_ROW: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target<'c> {
    Inside(Def),
    /// With its own name, and whether it is the standard library's.
    Outside(&'c str, bool),
}

/// Never empty. There are several under different `cfg`s or targets, the likeliest first.
pub type Found<'c> = Result<Rc<[Target<'c>]>, Cause>;

/// What a scope has under a name.
#[derive(Clone, Default)]
pub struct Offers<'c> {
    pub all: Rc<[Target<'c>]>,
    /// Why the scope may have the name though there is no offer.
    pub doubt: Option<Cause>,
    /// An import of that name leads nowhere that is known.
    pub is_hidden: bool,
}

/// A walk from one scope along its globs.
struct Search<'c> {
    name: &'c str,
    space: Space,
    /// The modules whose globs have led here, each of which has to be able to see what is found.
    importers: Vec<Def>,
    /// Each module, with whether the way there was likely.
    visited: FxHashSet<(Def, bool)>,
    /// Each with whether it is likely.
    found: Vec<(Target<'c>, bool)>,
    doubt: Option<Cause>,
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
        if self.all.is_empty() {
            Err(self.doubt.unwrap_or(Cause::Missing))
        } else {
            Ok(self.all.clone())
        }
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
        self.remember_or(
            |it| &mut it.offers,
            (file, scope, name, space),
            Offers::default(),
            |this| {
                let (importers, visited, found) = Default::default();
                let mut search = Search { name, space, importers, visited, found, doubt: None };
                let is_hidden = this.search(file, scope, true, &mut search);
                search.found.sort_by_key(|(_, is_likely)| !is_likely);
                let all = any_of(search.found.into_iter().map(|it| it.0), Cause::Missing);
                Offers { all: all.unwrap_or_default(), doubt: search.doubt, is_hidden }
            },
        )
    }

    /// The entries that every importer can see.
    fn visible_entries(
        &mut self,
        file: FileId,
        scope: u32,
        name: &str,
        importers: &[Def],
    ) -> Vec<Entry<'c>> {
        let (owner, mut entries) = (self.module_of(file, scope), self.entries(file, scope, name));
        entries
            .retain(|entry| importers.iter().all(|it| self.can_see(*it, owner, entry.visibility)));
        entries
    }

    /// True if an import of the name leads nowhere that is known.
    fn search(
        &mut self,
        file: FileId,
        scope: u32,
        is_likely: bool,
        search: &mut Search<'c>,
    ) -> bool {
        let Search { name, space, .. } = *search;
        let (mut here, mut doubt) = (Vec::new(), None);
        for entry in self.visible_entries(file, scope, name, &search.importers) {
            match self.meaning(file, &entry, space) {
                Ok(found) => {
                    // One that is always imported from outside, beside another, is of another namespace.
                    let yields = matches!(found[0], Target::Outside(..)) && !entry.is_conditional;
                    here.extend(found.iter().map(|it| (*it, entry.is_likely, yields)));
                }
                Err(Cause::Missing) => {}
                Err(cause) => doubt = Some(cause),
            }
        }
        if space == Space::Macro && scope == DefId::MODULE.0 && self.is_root(module_of_file(file)) {
            let exported = self
                .indexed(Index::Exports, name)
                .into_iter()
                .filter(|it| self.shares_crate(it.file, file));
            here.extend(exported.map(|it| (Target::Inside(it), true, false)));
        }
        here.sort_by_key(|(.., yields)| *yields);
        search.found.extend(here.iter().map(|it| (it.0, is_likely && it.1)));
        let is_hidden = here.is_empty() && doubt.is_some() && space != Space::Macro;
        if !is_hidden && !here.iter().any(|it| it.1) {
            self.follow_globs(file, scope, is_likely, search);
        }
        let is_open = self.chart.problem(file).is_some()
            || self.facts(file).lookup(scope, OPEN).next().is_some();
        search.doubt = search.doubt.or(doubt).or(is_open.then_some(Cause::Dynamic));
        is_hidden
    }

    fn follow_globs(&mut self, file: FileId, scope: u32, is_likely: bool, search: &mut Search<'c>) {
        let (name, globs) =
            (search.name, self.visible_entries(file, scope, GLOBS, &search.importers));
        search.importers.push(self.module_of(file, scope));
        for glob in globs {
            let (sources, is_likely) =
                (self.meaning(file, &glob, Space::Type), is_likely && glob.is_likely);
            search.doubt = search.doubt.or(sources.as_ref().err().map(|_| Cause::Dynamic));
            for &source in sources.iter().flat_map(|it| it.iter()) {
                match source {
                    Target::Outside(ty, _)
                        if ty.starts_with(char::is_uppercase)
                            && !name.starts_with(char::is_uppercase) => {}
                    Target::Outside(..) => search.doubt = Some(Cause::External),
                    _ if search.importers.len() > MOST_GLOBS_IN_A_ROW => {
                        search.doubt = Some(Cause::Limit)
                    }
                    Target::Inside(module) if self.is_module(module) => {
                        if search.visited.insert((module, is_likely)) {
                            self.search(module.file, module.id.0, is_likely, search);
                        }
                    }
                    Target::Inside(_) => {
                        let variants =
                            self.in_each(&[source], name, search.space).unwrap_or_default();
                        search.found.extend(variants.iter().map(|it| (*it, is_likely)));
                    }
                }
            }
        }
        search.importers.pop();
    }
}
