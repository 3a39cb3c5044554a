//! Work that one Python test does for later ones, which only find its result.
//!
//! Those never enter what the first did. So from each function that is hit, its callers are followed up,
//! as far as they were entered along with it. One of them that may keep a result is hit as well.

use jackstay_chart::facts::{Flags, Role};
use jackstay_chart::{Def, Dialect, Site};
use rustc_hash::FxHashSet;

use super::{MOST_STEPS, Spread};
use crate::error::Result;
use crate::outline::{Form, Memory};
use crate::record::{Part, Source};

type Named = (String, String);

impl Spread<'_> {
    pub(super) fn follow_caches(&mut self) -> Result<()> {
        let touched = std::mem::take(&mut self.touched);
        if self.suite.runner.dialect() != Dialect::Python || self.has_hit_everything() {
            return Ok(());
        }
        let units = touched.iter().flat_map(|(path, name)| self.entering(path, name)).collect();
        self.climb(touched, &units)
    }

    /// For the function that read a file or a variable, as these units did.
    pub(super) fn follow_caches_from(
        &mut self,
        path: &str,
        name: &str,
        units: FxHashSet<u32>,
    ) -> Result<()> {
        self.climb(vec![(path.to_owned(), name.to_owned())], &units)
    }

    fn climb(&mut self, mut level: Vec<Named>, units: &FxHashSet<u32>) -> Result<()> {
        let (chart, mut seen) = (self.chart()?, FxHashSet::from_iter(level.iter().cloned()));
        while !level.is_empty() && !self.has_hit_everything() {
            if seen.len() > MOST_STEPS {
                self.hit_everything("the walk from it is over budget");
            }
            let (mut plain, mut hidden) = (Vec::new(), Vec::new());
            for (path, name) in std::mem::take(&mut level) {
                let Some(outline) = self.outline(&path) else { continue };
                let Some(piece) = outline.piece(&name).filter(|it| it.form == Form::Function)
                else {
                    continue;
                };
                if piece.memory != Memory::None {
                    self.hit_entering(&path, &name);
                }
                // An operator or a `with` calls it, on an object that was made by its class's name.
                let class = outline
                    .parent(piece)
                    .filter(|_| piece.word.starts_with("__") && piece.word != "__init__");
                let defs = if piece.memory == Memory::Outside { &mut hidden } else { &mut plain };
                defs.extend(self.defs_of(&path, piece)?);
                plain.extend(
                    class.map(|it| self.defs_of(&path, it)).transpose()?.into_iter().flatten(),
                );
            }
            for (defs, is_hidden) in [(plain, false), (hidden, true)] {
                for (site, is_handed_on) in self.callers(&defs)? {
                    let path = chart.path(site.file);
                    let Some(outline) = self.outline(path) else { continue };
                    let Some((piece, _)) = outline.piece_at(site.reference.at) else { continue };
                    let is_along =
                        self.entering(path, &piece.name).iter().any(|it| units.contains(it));
                    // What is handed on may be called by something that keeps its result.
                    if is_hidden || is_handed_on && is_along && self.names_a_cache(path, piece)? {
                        self.hit_entering(path, &piece.name);
                    }
                    let named = (path.to_owned(), piece.name.clone());
                    if (is_along || is_hidden) && seen.insert(named.clone()) {
                        level.push(named);
                    } else if piece.form == Form::Data
                        && is_handed_on
                        && (piece.acts_on_load || self.names_a_cache(path, piece)?)
                    {
                        self.hit_users(path, piece)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn hit_entering(&mut self, path: &str, name: &str) {
        self.hit(&Source::file(path), |it| matches!(it, Part::Piece(own) if own == name));
    }

    /// For such as `load = lru_cache()(read)`.
    fn hit_users(&mut self, path: &str, piece: &crate::outline::Piece) -> Result<()> {
        let (chart, defs) = (self.chart()?, self.defs_of(path, piece)?);
        for (site, _) in self.callers(&defs)? {
            let path = chart.path(site.file);
            let outline = self.outline(path);
            let user = outline.as_deref().and_then(|it| it.piece_at(site.reference.at));
            user.into_iter().for_each(|(it, _)| self.hit_entering(path, &it.name));
        }
        Ok(())
    }

    /// Whether it uses a function that may keep a result, or has a word that suggests one.
    fn names_a_cache(&mut self, path: &str, piece: &crate::outline::Piece) -> Result<bool> {
        let (chart, defs) = (self.chart()?, self.defs_of(path, piece)?);
        let facts = defs.first().map(|it| chart.facts(it.file)).unwrap_or_default();
        let mut names = self
            .references_in(path, piece)?
            .into_iter()
            .map(|it| facts.text(it.name).to_lowercase());
        if names.any(|name| ["cache", "memo", "lazy", "once"].iter().any(|it| name.contains(it))) {
            return Ok(true);
        }
        let binder = self.binder()?;
        let used = Vec::from_iter(defs.iter().flat_map(|it| binder.used_by(*it)));
        Ok(used.into_iter().any(|(def, _)| {
            let (outline, at) =
                (self.outline(chart.path(def.file)), chart.definition(def).map(|it| it.name_at));
            outline
                .as_deref()
                .zip(at)
                .and_then(|(it, at)| it.piece_at(at))
                .is_some_and(|(it, _)| it.memory != Memory::None)
        }))
    }
}

impl<'a> Spread<'a> {
    /// Where they are or may be used, and whether that is as a value.
    fn callers(&mut self, defs: &[Def]) -> Result<Vec<(Site<'a>, bool)>> {
        let (chart, uses) = (self.chart()?, self.binder()?.uses(defs));
        let is_property =
            |def: Def| chart.definition(def).is_some_and(|it| it.flags.contains(Flags::PROPERTY));
        let bound = uses
            .bound
            .iter()
            .map(|it| (it.site, it.site.reference.role() == Role::Read && !is_property(it.target)));
        let all = bound.chain(uses.possible.iter().map(|it| (it.site, false)));
        Ok(all
            .filter(|(it, _)| !matches!(it.reference.role(), Role::Import | Role::Type))
            .collect())
    }
}
