//! The project as it is when a command starts. Each thing is worked out only if it is asked for.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use jackstay_chart::{Binder, Chart, Dialect, Store};
use jackstay_worktree::Site;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::files::{Files, is_output};
use crate::outline::Outline;
use crate::record::{Packed, Record, Source, State};

pub struct Present<'s> {
    pub(crate) site: &'s Site,
    pub(crate) store: &'s Store<'s>,
    pub(crate) files: Files<'s>,
    chart: OnceCell<Chart>,
    /// The worktree's, where the caller has it already.
    lent_chart: Option<&'s Chart>,
    outlines: RefCell<FxHashMap<String, Option<Rc<Outline>>>>,
    texts: RefCell<FxHashMap<String, Rc<str>>>,
}

impl<'s> Present<'s> {
    pub fn new(site: &'s Site, store: &'s Store<'s>) -> Result<Self> {
        let (chart, outlines, texts) = Default::default();
        Ok(Self {
            site,
            store,
            files: Files::survey(site)?,
            chart,
            lent_chart: None,
            outlines,
            texts,
        })
    }

    pub fn with_chart(site: &'s Site, store: &'s Store<'s>, chart: &'s Chart) -> Result<Self> {
        Ok(Self { lent_chart: Some(chart), ..Self::new(site, store)? })
    }

    /// That of the definition with this name in its file.
    pub fn line_of(&self, path: &str, name: &str) -> u32 {
        let outline = self.outline(path, &Record::default());
        outline.as_deref().and_then(|it| it.piece(name)).map_or(1, |it| it.line())
    }

    pub fn chart(&self) -> Result<&Chart> {
        if let Some(chart) = self.lent_chart.or(self.chart.get()) {
            return Ok(chart);
        }
        let chart = self.store.worktree_among(self.files.stamps())?;
        Ok(self.chart.get_or_init(|| chart))
    }

    pub(crate) fn root(&self) -> &Path {
        self.site.project()
    }

    /// As a record names it.
    pub(crate) fn relative(&self, path: &str) -> String {
        let whole = jackstay_worktree::without_parents(&self.root().join(path));
        whole.strip_prefix(self.root()).unwrap_or(&whole).to_string_lossy().into_owned()
    }

    /// Empty if it cannot be read.
    pub(crate) fn text(&self, path: &str) -> Rc<str> {
        let read = || std::fs::read_to_string(self.root().join(path)).unwrap_or_default().into();
        self.texts.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// Outlines, on all cores, those of `paths` whose outlines `record` does not have.
    pub(crate) fn draw<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
        record: &Record,
    ) -> Result<()> {
        let is_new = |path: &&str| {
            !self.outlines.borrow().contains_key(*path) && self.kept_state(path, record).is_none()
        };
        let paths = Vec::from_iter(paths.filter(|it| is_code(it)).filter(is_new));
        if paths.is_empty() {
            return Ok(());
        }
        let (chart, store) = (self.chart()?, self.store);
        let files = Vec::from_iter(paths.iter().filter_map(|path| chart.file_at(path)));
        let drawn = Binder::new(chart).map_files(&files, |binder, file| {
            Some(Outline::of(binder, file, &store.source(chart, file)?))
        });
        let mut outlines = self.outlines.borrow_mut();
        outlines.extend(paths.iter().map(|path| (path.to_string(), None)));
        outlines.extend(
            files
                .iter()
                .zip(drawn)
                .map(|(file, it)| (chart.path(*file).to_owned(), it.map(Rc::new))),
        );
        Ok(())
    }

    /// All that the next record after `record` needs.
    pub(crate) fn draw_all(&self, record: &Record) -> Result<()> {
        let paths = self.files.listed.iter().map(|(path, _)| path.as_str());
        self.draw(paths.filter(|it| record.key.covers(it) && !is_output(it)), record)
    }

    fn kept_state<'r>(&self, path: &str, record: &'r Record) -> Option<&'r State> {
        let is_drawn =
            record.facts_format == jackstay_chart::facts::FORMAT && record.key.covers(path);
        let entry = record.entry(&Source::file(path)).filter(|_| is_drawn)?;
        (Some(entry.state.content) == self.files.listed_content(path)).then_some(&entry.state)
    }

    /// None for a file that the chart skips, or that does not parse.
    pub(crate) fn outline(&self, path: &str, record: &Record) -> Option<Rc<Outline>> {
        if let Some(known) = self.outlines.borrow().get(path) {
            return known.clone();
        }
        match self.kept_state(path, record) {
            Some(state) => {
                _ = self
                    .outlines
                    .borrow_mut()
                    .insert(path.to_owned(), state.outline.get().map(Rc::new))
            }
            None => self.draw([path].into_iter(), record).ok()?,
        }
        self.outlines.borrow().get(path)?.clone()
    }

    /// As the next record after `record` is to have it.
    pub(crate) fn state(&self, source: &Source, record: &Record) -> State {
        let content = self.files.content(source);
        match source {
            Source::File(path) if record.key.covers(path) => {
                self.kept_state(path, record).cloned().unwrap_or_else(|| State {
                    content,
                    outline: Packed::of(&self.outline(path, record).as_deref().cloned()),
                })
            }
            _ => State { content, outline: Packed::default() },
        }
    }
}

pub(crate) fn is_code(path: &str) -> bool {
    Dialect::of(path.as_bytes()).is_some_and(|it| it.language().is_some())
}
