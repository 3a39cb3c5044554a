//! Work that one Python test does for later ones, which only find its result.
//!
//! Those never enter what the first did. So from each function that is hit, its callers are followed up,
//! as far as they were entered along with it. One of them that may keep a result is hit as well.

use jackstay_chart::facts::{Flags, Role};
use jackstay_chart::{Binding, Def, Dialect, Site};
use rustc_hash::FxHashSet;

use super::{MOST_STEPS, Spread};
use crate::error::Result;
use crate::outline::{FORGETFUL, Form, Piece};
use crate::record::Part;
use crate::text::is_listed;

const CACHE_WORDS: [&str; 4] = ["cache", "memo", "lazy", "once"];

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
        let is_early = units.iter().any(|it| self.is_early(*it));
        let mut stored = Vec::new();
        while !level.is_empty() && !self.has_hit_everything() {
            if seen.len() > MOST_STEPS {
                self.hit_everything("the walk from it is over budget");
            }
            let (mut plain, mut hidden, mut newly_stored) =
                (Vec::new(), Vec::new(), Vec::<u32>::new());
            for (path, name) in std::mem::take(&mut level) {
                let Some(outline) = self.outline(&path) else { continue };
                let Some(piece) = outline.piece(&name).filter(|it| it.form == Form::Function)
                else {
                    continue;
                };
                let is_hidden = self.is_hidden(&path, piece)?;
                if is_hidden || piece.memory.finds_any_of(&stored) {
                    self.hit_entering(&path, &name, is_early);
                }
                newly_stored.extend(&piece.memory.stores);
                let outer = outline.pieces.get(piece.parent).filter(|_| piece.is_inner);
                level.extend(
                    outer
                        .map(|it| (path.clone(), it.name.clone()))
                        .filter(|it| seen.insert(it.clone())),
                );
                // An operator or a `with` calls it, on an object that was made by its class's name.
                let class = outline
                    .parent(piece)
                    .filter(|_| piece.word.starts_with("__") && piece.word != "__init__");
                let defs = if is_hidden { &mut hidden } else { &mut plain };
                defs.extend(self.defs_of(&path, piece)?);
                plain.extend(
                    class.map(|it| self.defs_of(&path, it)).transpose()?.into_iter().flatten(),
                );
            }
            stored.extend(newly_stored);
            for (defs, is_hidden) in [(plain, false), (hidden, true)] {
                for (site, is_handed_on) in self.callers(&defs)? {
                    let path = chart.path(site.file);
                    let Some(outline) = self.outline(path) else { continue };
                    let Some((piece, _)) = outline.piece_at(site.reference.at) else { continue };
                    let is_along =
                        self.entering(path, &piece.name).iter().any(|it| units.contains(it));
                    // What is handed on may be called by something that keeps its result.
                    if is_hidden || is_handed_on && is_along && self.names_a_cache(path, piece)? {
                        self.hit_entering(path, &piece.name, is_early);
                    }
                    let named = (path.to_owned(), piece.name.clone());
                    if (is_along || is_hidden) && seen.insert(named.clone()) {
                        level.push(named);
                    } else if piece.form == Form::Data
                        && is_handed_on
                        && (piece.acts_on_load || self.names_a_cache(path, piece)?)
                    {
                        self.hit_users(path, piece, is_early)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the unit runs as the tests are collected.
    fn is_early(&self, unit: u32) -> bool {
        let unit = self.units.get(unit as usize).filter(|it| !it.is_test);
        unit.is_some_and(|it| it.name.is_empty() || it.name.starts_with("file "))
    }

    /// A result that was not kept early cannot have reached what ran then.
    fn hit_entering(&mut self, path: &str, name: &str, is_early: bool) {
        if self.is_new(if is_early { "early cache" } else { "cache" }, path, name) {
            let mut hit = self.entering(path, name);
            hit.retain(|it| is_early || !self.is_early(*it));
            self.hit_units(path, &Part::Piece(name.to_owned()), hit.into_iter());
        }
    }

    /// Whether a decorator may answer in its place. One of the project's own is judged by its code.
    fn is_hidden(&mut self, path: &str, piece: &Piece) -> Result<bool> {
        let (chart, body_at) = (self.chart()?, piece.spans.last().map_or(0, |it| it.body_at));
        let Some(file) = chart.file_at(path).filter(|_| piece.memory.is_wrapped && !piece.is_inner)
        else {
            return Ok(piece.memory.is_wrapped);
        };
        for reference in self.references_in(path, piece)? {
            let name = chart.facts(file).text(reference.name);
            if reference.role() != Role::Decorator
                || reference.at >= body_at
                || is_listed(FORGETFUL, name)
            {
                continue;
            }
            let Binding::Bound(edge) = self.binder()?.bind(file, reference) else {
                return Ok(true);
            };
            let (home, name) = (chart.path(edge.target.file), chart.name_in_file(edge.target));
            let outline = self.outline(home);
            match outline.as_deref().and_then(|it| it.piece(&name)) {
                Some(it)
                    if it.form == Form::Function
                        && !it.memory.is_wrapped
                        && !it.memory.finds_any_of(&[])
                        && !self.names_a_cache(home, it)? => {}
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    /// For such as `load = lru_cache()(read)`.
    fn hit_users(&mut self, path: &str, piece: &Piece, is_early: bool) -> Result<()> {
        let (chart, defs) = (self.chart()?, self.defs_of(path, piece)?);
        for (site, _) in self.callers(&defs)? {
            let path = chart.path(site.file);
            let outline = self.outline(path);
            let user = outline.as_deref().and_then(|it| it.piece_at(site.reference.at));
            user.into_iter().for_each(|(it, _)| self.hit_entering(path, &it.name, is_early));
        }
        Ok(())
    }

    /// Whether it uses a function that may keep a result, or has a word that suggests one.
    fn names_a_cache(&mut self, path: &str, piece: &Piece) -> Result<bool> {
        let (chart, defs) = (self.chart()?, self.defs_of(path, piece)?);
        let facts = defs.first().map(|it| chart.facts(it.file)).unwrap_or_default();
        let names = self.references_in(path, piece)?.into_iter().map(|it| facts.text(it.name));
        let is_telling = |name: String| CACHE_WORDS.iter().any(|it| name.contains(it));
        // A decorator may use what it decorates.
        if names.map(str::to_lowercase).any(is_telling) || self.judged.contains(&defs) {
            return Ok(true);
        }
        let binder = self.binder()?;
        let (used, mut is_found) =
            (Vec::from_iter(defs.iter().flat_map(|it| binder.used_by(*it))), false);
        self.judged.push(defs);
        for (def, _) in used {
            let (home, name) = (chart.path(def.file), chart.name_in_file(def));
            if let Some(it) = self.outline(home).as_deref().and_then(|it| it.piece(&name)) {
                is_found = is_found || it.memory.finds_any_of(&[]) || self.is_hidden(home, it)?;
            }
        }
        self.judged.pop();
        Ok(is_found)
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
