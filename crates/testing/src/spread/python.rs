//! How a change spreads in Python, where all tests share the modules that are loaded.
//!
//! What a module does as it is loaded may reach any test. So a change is followed by name only while it is
//! *inert*: while defining it calls nothing that could leave a mark elsewhere.

use jackstay_chart::facts::Role;
use jackstay_chart::{Binding, Cause, Def, Site, is_with_tests};

use super::{Place, Seek, Spread};
use crate::changes::{Change, What};
use crate::error::Result;
use crate::outline::{Form, INERT, MAIN, Outline, Piece};
use crate::record::{Part, SHARED, Source};
use crate::text::{has_word, is_listed, module_word};

/// On a line with one of these, a string may be a name.
const REFLECTION: [&str; 6] = ["attr", "patch", "methodcaller", "import", "vars(", "__dict__"];

/// What is known of a class and all that it takes after.
#[derive(Default)]
struct Lineage {
    /// Something is told of each new subclass, or may be.
    is_watched: bool,
    /// Code that is not seen may call its methods by their names.
    is_open: bool,
}

fn is_special(word: &str) -> bool {
    word.starts_with("__") && word.ends_with("__")
}

impl Spread<'_> {
    pub(super) fn python_change(&mut self, path: &str, change: &Change) -> Result<()> {
        if let Some(piece) = change.piece().filter(|_| change.is_in_a_body()) {
            self.touch(path, &piece.name);
            return Ok(());
        }
        self.hit(&Source::file(path), |it| *it == Part::LateLoad);
        match &change.what {
            What::Import { taken, is_added, is_kept } => {
                let is_loaded = taken.loads.iter().all(|it| self.is_loaded_for_all(it));
                if taken.is_bare
                    || taken.name == "*"
                    || !(*is_kept || *is_added && is_loaded)
                    || is_with_tests(path) && !is_added
                {
                    self.hit_load(path);
                }
                self.seek(&taken.name, Seek::All, path, path);
                self.seek_through(&taken.name, path)?;
            }
            What::Piece { was, now, old } => {
                if let Some(was) = was {
                    self.touch(path, &was.name);
                    if was.acts_on_load && was.form != Form::Test {
                        self.hit_load(path);
                    }
                }
                now.iter().for_each(|it| self.reshape(path, it));
                match (was, now) {
                    (Some(_), Some(_)) => {}
                    (Some(was), None) => self.python_removal(path, old, was)?,
                    (_, now) => now.iter().try_for_each(|it| self.python_addition(path, it))?,
                }
            }
            What::Order => self.hit_load(path),
            What::Bytes { .. } | What::Documentation => {}
        }
        Ok(())
    }

    fn is_loaded_for_all(&mut self, path: &str) -> bool {
        let reach = self.reach(&Source::file(path));
        reach
            .iter()
            .any(|(part, units)| *part == Part::Load && units.below(1).next() == Some(SHARED))
            && !self.has_part(path, &Part::LateLoad)
    }

    /// For a name that other files may take from this one.
    fn seek_through(&mut self, word: &str, path: &str) -> Result<()> {
        let chart = self.chart()?;
        for file in chart.files_naming(word).filter(|it| chart.may_name(*it, module_word(path))) {
            let facts = chart.facts(file);
            let is_relative = path.ends_with("__init__.py")
                || facts.references.iter().any(|it| facts.text(it.name) == module_word(path));
            if is_relative {
                self.seek(word, Seek::All, path, chart.path(file));
            }
        }
        if path.ends_with("__init__.py") {
            self.seek(word, Seek::All, path, "");
        }
        Ok(())
    }

    fn python_addition(&mut self, path: &str, piece: &Piece) -> Result<()> {
        let Some(outline) = self.outline(path) else { return Ok(()) };
        match (piece.form, outline.parent(piece)) {
            (Form::Function, Some(class)) => {
                self.touch_namesakes(&piece.word)?;
                // One that no code names is there for something that finds it in another way.
                if self.lineage(path, class)?.is_open || !self.is_named(path, piece)? {
                    self.reshape(path, class);
                }
            }
            (Form::Container, _) => self.seek("__subclasses__", Seek::All, path, ""),
            _ => {}
        }
        Ok(())
    }

    fn python_removal(&mut self, path: &str, old: &Outline, was: &Piece) -> Result<()> {
        self.seek(&was.word, Seek::All, path, "");
        match (was.form, old.parent(was)) {
            (Form::Test, _) => {}
            (_, Some(class)) => self.reshape(path, class),
            (Form::Function, None) if !is_with_tests(path) && !is_special(&was.word) => {
                self.seek_module(path)?
            }
            // Nothing is left to show who found it without its name.
            _ => self.hit_load(path),
        }
        Ok(())
    }

    pub(super) fn python_reshaping(
        &mut self,
        path: &str,
        outline: &Outline,
        piece: &Piece,
    ) -> Result<()> {
        self.touch(path, &piece.name);
        let class = outline.parent(piece);
        let acts = match piece.form {
            Form::Test => return Ok(()),
            Form::Main => {
                let reach = self.reach(&Source::file(path));
                for (part, units) in
                    reach.iter().filter(|(part, _)| *part == Part::Piece(String::new()))
                {
                    self.hit_units(path, part, units.below(self.units.len()));
                }
                return Ok(());
            }
            Form::Module => true,
            Form::Container => self.lineage(path, piece)?.is_watched,
            // A framework reads a setting that no code of the project's does.
            Form::Data => class.is_none() && !self.is_named(path, piece)?,
            _ => class.is_none() && is_special(&piece.word),
        };
        // pytest finds fixtures, hooks and marks by their names.
        if acts
            || piece.acts_on_load
            || is_with_tests(path) && piece.form != Form::Function
            || path.ends_with("conftest.py")
            || is_with_tests(path) && !self.is_named(path, piece)?
        {
            self.hit_load(path);
        }
        self.seek(
            &piece.word,
            if piece.form == Form::Data { Seek::Data } else { Seek::Code },
            path,
            "",
        );
        for member in outline.members(piece).filter(|_| piece.form == Form::Container) {
            if member.form == Form::Container {
                self.reshape(path, member)
            } else {
                self.touch(path, &member.name)
            }
        }
        match class {
            Some(class) if piece.form != Form::Function || is_special(&piece.word) => {
                self.reshape(path, class)
            }
            Some(_) => {}
            None => self.seek_module(path)?,
        }
        Ok(())
    }

    /// Finds the code that has the module itself in hand, and may take any name from it.
    fn seek_module(&mut self, path: &str) -> Result<()> {
        let (chart, word) = (self.chart()?, module_word(path));
        if !self.is_new("module", path, "") {
            return Ok(());
        }
        let own = self.present.text(path);
        for (at, _) in
            ["globals()", "modules[__name__]"].iter().flat_map(|it| own.match_indices(it))
        {
            self.found(path, at as u32, None)?;
        }
        let Some(file) = chart.file_at(path) else { return Ok(()) };
        for Site { file, reference } in Vec::from_iter(
            self.binder()?
                .uses(&[Def { file, id: Default::default() }])
                .bound
                .iter()
                .map(|it| it.site),
        ) {
            let (text, name) =
                (self.present.text(chart.path(file)), chart.facts(file).text(reference.name));
            let after = text.get(reference.at as usize + name.len()..).unwrap_or_default();
            if reference.role() != Role::Import
                && (!after.starts_with('.') || after.starts_with(".__"))
            {
                self.found(chart.path(file), reference.at, Some(reference))?;
            }
        }
        self.seek_in_strings(&format!(".{word}"), "")
    }

    fn is_named(&mut self, path: &str, piece: &Piece) -> Result<bool> {
        let defs = self.defs_of(path, piece)?;
        Ok(self
            .binder()?
            .uses(&defs)
            .bound
            .iter()
            .any(|it| it.site.reference.role() != Role::Import))
    }

    fn lineage(&mut self, path: &str, class: &Piece) -> Result<Lineage> {
        let (chart, mut all, mut lineage) =
            (self.chart()?, self.defs_of(path, class)?, Lineage::default());
        let mut next = 0;
        while let Some(def) = all.get(next).copied() {
            next += 1;
            let (facts, source) = (chart.facts(def.file), self.present.text(chart.path(def.file)));
            let it = chart.definition(def).copied().unwrap_or_default();
            let text = source.get(it.start as usize..it.end as usize).unwrap_or_default();
            lineage.is_watched |=
                has_word(text, "__init_subclass__") || has_word(text, "metaclass");
            lineage.is_open |= text.contains("getattr(") || text.contains("hasattr(");
            for base in facts
                .references
                .iter()
                .filter(|one| one.owner == def.id && one.role() == Role::Base)
            {
                match self.binder()?.bind(def.file, base) {
                    Binding::Bound(edge) if !all.contains(&edge.target) => all.push(edge.target),
                    Binding::Bound(_) => {}
                    _ => {
                        lineage.is_watched |= !is_listed(INERT, facts.text(base.name));
                        lineage.is_open = true;
                    }
                }
            }
        }
        Ok(lineage)
    }

    pub(super) fn python_use(&mut self, place: &Place) -> Result<()> {
        let (&Place { path, outline, piece, .. }, role) =
            (place, place.reference.map(|it| it.role()));
        match (piece.form, role) {
            _ if piece.is_callable() && place.at >= place.span.body_at => {
                self.touch(path, &piece.name)
            }
            // Only a decorator reads annotations.
            (Form::Function, Some(Role::Type)) if !piece.acts_on_load => {}
            (Form::Test, Some(Role::Type)) => {}
            (Form::Module, Some(Role::Import)) => {
                let file = self.chart()?.file_at(path).zip(place.reference);
                let binding = file
                    .map(|(file, it)| Ok::<_, crate::TestError>(self.binder()?.bind(file, it)))
                    .transpose()?;
                if binding == Some(Binding::Declined(Cause::Missing)) {
                    self.hit_load(path);
                }
            }
            (Form::Main, _) => {
                outline.piece(MAIN).into_iter().for_each(|it| self.reshape(path, it))
            }
            _ => self.reshape(path, piece),
        }
        Ok(())
    }

    /// For `getattr(it, "name")`, `patch("a.name")` and `"app.Model"`. With a dot before it, `word` is a module's.
    pub(super) fn seek_in_strings(&mut self, word: &str, within: &str) -> Result<()> {
        let chart = self.chart()?;
        let paths = chart
            .files_below(within)
            .map(|it| (it, chart.path(it)))
            .filter(|(_, it)| self.record.key.covers(it));
        for (file, path) in Vec::from_iter(paths).into_iter().filter(|_| !is_special(word)) {
            let text = self.present.text(path);
            for (at, _) in text.match_indices(word) {
                let (before, after) = (&text[..at], &text[at + word.len()..]);
                let dotted =
                    before.trim_end_matches(|it: char| it.is_alphanumeric() || "_.:".contains(it));
                let is_whole = word.starts_with('.') || before.ends_with(['"', '\'', '.', ':']);
                if !after.starts_with(['"', '\'']) || !dotted.ends_with(['"', '\'']) || !is_whole {
                    continue;
                }
                let line = before.rsplit('\n').next().unwrap_or_default();
                let may_be_name = dotted.len() < before.len()
                    || word.contains(char::is_uppercase)
                    || REFLECTION.iter().any(|it| line.contains(it));
                let is_reference =
                    chart.facts(file).references.iter().any(|it| it.at.abs_diff(at as u32) <= 1);
                if may_be_name && !is_reference && !line.contains("__slots__") {
                    self.found(path, at as u32, None)?;
                }
            }
        }
        Ok(())
    }
}
