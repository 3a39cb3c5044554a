//! How a change spreads in Rust, where only functions have counters.

use jackstay_chart::facts::{Kind, Role};
use jackstay_chart::is_with_tests;

use super::{Place, Seek, Spread};
use crate::changes::{Change, What};
use crate::error::Result;
use crate::outline::{Form, Outline, Piece};
use crate::record::Part;
use crate::text::{file_name, folder_of, is_listed};

/// The files that can see a file's private imports start so.
fn family_of(path: &str) -> &str {
    match is_listed("lib.rs main.rs mod.rs", file_name(path)) {
        true => folder_of(path),
        false => path.trim_end_matches(".rs"),
    }
}

/// The trait in an impl's name, such as `Display` in `Cart(impl Display)`.
fn trait_of(piece: &Piece) -> Option<&str> {
    crate::text::words(piece.name.rsplit_once("(impl ")?.1).next()
}

impl Spread<'_> {
    pub(super) fn rust_change(&mut self, path: &str, change: &Change) -> Result<()> {
        // Doctests are not in the chart, so they may name anything. They are all that "loads" a file.
        let is_for_tests =
            change.piece().is_some_and(|it| it.form == Form::Test || it.name.starts_with("tests."));
        if !change.is_in_a_body() && !is_for_tests {
            self.hit_load(path);
        }
        match &change.what {
            What::Import { taken, is_added, .. } => {
                self.seek(
                    &taken.name,
                    Seek::All,
                    path,
                    if taken.is_export { "" } else { family_of(path) },
                );
                // A trait brings methods with it, which are used without its name.
                if !is_added || is_listed("* _", &taken.name) {
                    self.hit_file(path);
                }
                if taken.name == "*" && !is_with_tests(path) {
                    self.seek_all_of(&taken.loads, path);
                }
            }
            What::Piece { now: Some(now), .. } if change.is_in_a_body() => {
                self.rust_touch(path, now)
            }
            What::Piece { was: Some(_), now: Some(now), .. } => self.reshape(path, now),
            What::Piece { was, now, old } => {
                let Some(piece) = change.piece().filter(|it| it.form != Form::Module) else {
                    return Ok(());
                };
                self.touch(path, &piece.name);
                let outline = if was.is_some() { Some(old.clone()) } else { self.outline(path) };
                let holder = outline.as_deref().and_then(|it| it.parent(piece));
                let is_inherent = piece.name.ends_with("(impl)");
                if piece.form != Form::Test && !is_inherent {
                    self.seek(
                        &piece.word,
                        if now.is_some() { Seek::Code } else { Seek::All },
                        path,
                        "",
                    );
                }
                // An impl of a trait may be used without either name, as `Drop` is.
                for it in
                    [Some(piece), holder].into_iter().flatten().filter(|it| trait_of(it).is_some())
                {
                    self.seek(&it.word, Seek::All, path, "");
                }
                if holder.is_some() && piece.is_callable() {
                    self.touch_namesakes(&piece.word)?;
                }
            }
            What::Order => self.hit_file(path),
            What::Bytes { .. } | What::Documentation => {}
        }
        Ok(())
    }

    /// All that these files define may now be seen, or no longer, in place of something else.
    fn seek_all_of(&mut self, files: &[String], home: &str) {
        for outline in Vec::from_iter(files.iter().filter_map(|it| self.outline(it))) {
            outline
                .pieces
                .iter()
                .filter(|it| it.parent == 0)
                .for_each(|it| self.seek(&it.word, Seek::All, home, ""));
        }
    }

    fn rust_touch(&mut self, path: &str, function: &Piece) {
        self.touch(path, &function.name);
        let is_seen = self.has_part(path, &Part::Watched(function.name.clone()));
        if function.acts_on_load || !is_seen && function.form != Form::Test {
            self.reshape(path, function);
            if function.acts_on_load {
                self.hit_load(path);
            }
        }
    }

    pub(super) fn rust_reshaping(
        &mut self,
        path: &str,
        outline: &Outline,
        piece: &Piece,
    ) -> Result<()> {
        self.touch(path, &piece.name);
        let holder = outline.parent(piece);
        match piece.form {
            Form::Module if is_with_tests(path) || is_with_tests(&piece.name) => {
                self.hit_file(path);
                outline.members(piece).for_each(|it| self.reshape(path, it));
                return self.touch_macros(path, piece);
            }
            Form::Module => {
                self.hit_everything(&format!("it bears on the code at the top of `{path}`"))
            }
            Form::Test => return Ok(()),
            Form::Container => {
                for member in outline.members(piece) {
                    if member.is_callable() {
                        self.rust_touch(path, member)
                    } else {
                        self.reshape(path, member)
                    }
                }
                self.touch_macros(path, piece)?;
            }
            Form::Data => holder.into_iter().for_each(|it| self.reshape(path, it)),
            // An operator is used without its method's name.
            Form::Function if !self.has_part(path, &Part::Watched(piece.name.clone())) => holder
                .into_iter()
                .filter(|it| trait_of(it).is_some())
                .for_each(|it| self.reshape(path, it)),
            _ => {}
        }
        let is_impl = piece.form == Form::Container && piece.name.ends_with(')');
        // Whoever uses a field has a value that someone made by its type's name.
        let is_field = piece.form == Form::Data
            && holder.is_some_and(|it| !it.name.ends_with(')'))
            && !piece.acts_on_load;
        if !is_field {
            self.seek(&piece.word, if is_impl { Seek::All } else { Seek::Code }, path, "");
        }
        Ok(())
    }

    /// The functions that a macro makes count as the macro's.
    fn touch_macros(&mut self, path: &str, piece: &Piece) -> Result<()> {
        let (chart, Some(outline)) = (self.chart()?, self.outline(path)) else { return Ok(()) };
        let Some(facts) = chart.file_at(path).map(|file| chart.facts(file)) else { return Ok(()) };
        let is_own = |at| outline.piece_at(at).is_some_and(|(it, _)| it.name == piece.name);
        let mut names = Vec::from_iter(
            self.references_in(path, piece)?
                .into_iter()
                .filter(|it| it.role() == Role::Call && is_own(it.at))
                .map(|it| facts.text(it.name)),
        );
        while let Some(name) = names.pop() {
            for def in chart.definitions_named(name) {
                let Some(it) = chart.definition(def).filter(|it| it.kind() == Kind::Macro) else {
                    continue;
                };
                let (path, name, facts) =
                    (chart.path(def.file), chart.name_in_file(def), chart.facts(def.file));
                if self.is_new("macro", path, &name) {
                    self.touch(path, &name);
                    let inner =
                        facts.references.iter().filter(|one| (it.start..it.end).contains(&one.at));
                    names.extend(inner.map(|one| facts.text(one.name)));
                }
            }
        }
        Ok(())
    }

    pub(super) fn rust_use(&mut self, place: &Place) -> Result<()> {
        match place.reference.map(|it| it.role()) {
            _ if place.piece.is_callable() => self.rust_touch(place.path, place.piece),
            Some(Role::Import) => {}
            _ => self.reshape(place.path, place.piece),
        }
        Ok(())
    }
}
