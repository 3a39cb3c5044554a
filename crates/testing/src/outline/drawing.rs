//! Makes an outline from a file's facts and its text.

use std::ops::Range;

use jackstay_chart::facts::{DefId, Definition, Facts, Import, Kind, Role};
use jackstay_chart::{Binder, Def, Dialect, FileId};

use super::lines::{code_lines, documentation, letters, main_block, without};
use super::{Form, INERT, MAIN, Memory, Outline, Piece, Span, Taken, signs};
use crate::text::{has_word, hash_of, is_listed};

struct Drawing<'a> {
    facts: Facts<'a>,
    dialect: Dialect,
    text: &'a str,
    /// Each line of the file's own code, with where it is.
    own_code: Vec<(u32, String)>,
}

impl Outline {
    /// With an empty `text` it rests on the chart's hashes alone.
    pub fn of(binder: &mut Binder, file: FileId, text: &str) -> Self {
        let (chart, facts) = (binder.chart, binder.chart.facts(file));
        let mut drawing =
            Drawing { facts, dialect: chart.dialect(file), text, own_code: Vec::new() };
        let main = main_block(text).filter(|_| drawing.dialect == Dialect::Python);
        drawing.own_code = drawing.module_code(DefId::MODULE, main.clone());
        let (mut outline, mut places) = (Self::default(), rustc_hash::FxHashMap::default());
        let (mut piece_of, mut host) = (Vec::<usize>::new(), None::<(usize, u32)>);
        for (id, it) in facts.ids() {
            if let Some((at, _)) = host.filter(|(_, end)| it.start < *end) {
                if drawing.is_apart(it) {
                    let name = chart.name_in_file(Def { file, id });
                    let piece = Piece { name: name.clone(), parent: at, ..drawing.inner(id, it) };
                    let at = *places.entry(name).or_insert(outline.pieces.len());
                    outline.put(at, piece);
                } else if drawing.dialect != Dialect::Python || text.is_empty() {
                    outline.pieces[at].body = hash_of((outline.pieces[at].body, it.body_hash));
                }
                piece_of.push(at);
                continue;
            } else if id != DefId::MODULE
                && main.as_ref().is_some_and(|main| main.contains(&it.start))
            {
                piece_of.push(0);
                continue;
            }
            let parent = piece_of.get(it.parent.index()).copied().unwrap_or_default();
            let is_in_type = outline.pieces.get(parent).is_some_and(|it| it.form == Form::Erased);
            let name = chart.name_in_file(Def { file, id });
            let piece = Piece { name: name.clone(), parent, ..drawing.piece(id, it, is_in_type) };
            let at = *places.entry(name).or_insert(outline.pieces.len());
            host = piece.is_callable().then_some((at, it.end));
            outline.put(at, piece);
            piece_of.push(at);
        }
        outline.pieces.extend(main.clone().map(|bytes| drawing.main(bytes)));
        let imports = facts
            .imports
            .iter()
            .filter(|it| !main.as_ref().is_some_and(|main| main.contains(&it.start)));
        outline.imports = imports.map(|it| drawing.taken(binder, file, it)).collect();
        outline.order = drawing.order(&outline);
        let comments = documentation(text, drawing.dialect);
        outline.documentation = if comments.is_empty() { 0 } else { hash_of(comments) };
        outline
    }

    fn put(&mut self, at: usize, piece: Piece) {
        match self.pieces.get_mut(at) {
            Some(twin) => twin.join(piece),
            None => self.pieces.push(piece),
        }
    }
}

impl Drawing<'_> {
    fn part(&self, bytes: Range<u32>) -> &str {
        self.text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
    }

    fn member_spans(&self, id: DefId) -> impl Iterator<Item = Range<u32>> {
        self.facts.members(id).map(|(_, it)| it.start..it.end)
    }

    /// A module's statements, apart from its definitions and imports.
    fn module_code(&self, id: DefId, main: Option<Range<u32>>) -> Vec<(u32, String)> {
        let whole = self.facts.definition(id).map_or(0..0, |it| it.start..it.end);
        let imports = self.facts.imports.iter().map(|it| it.start..it.end);
        let own =
            without(self.text, whole.clone(), self.member_spans(id).chain(imports).chain(main));
        code_lines(&own, whole.start, self.dialect)
    }

    /// Where something stands among the statements of a file that is run from its top.
    fn position(&self, at: u32) -> Option<(usize, usize)> {
        let line = self.part(0..at).rsplit('\n').next().unwrap_or_default();
        let indent =
            if self.dialect == Dialect::Python { line.len() - line.trim_start().len() } else { 0 };
        (self.dialect != Dialect::Rust)
            .then(|| (self.own_code.partition_point(|(start, _)| *start < at), indent))
    }

    fn form(&self, it: &Definition, is_in_type: bool) -> Form {
        let is_type = matches!(it.kind(), Kind::Trait | Kind::Type)
            && !has_word(self.part(it.start..it.name_at), "enum");
        match it.kind() {
            _ if is_in_type || self.dialect.is_script() && is_type => Form::Erased,
            Kind::Module => Form::Module,
            Kind::Function | Kind::Method => Form::Function,
            Kind::Test => Form::Test,
            Kind::Class | Kind::Type | Kind::Trait | Kind::Impl => Form::Container,
            Kind::Field | Kind::Variant | Kind::Constant | Kind::Variable => Form::Data,
            Kind::Macro => Form::Macro,
        }
    }

    fn piece(&self, id: DefId, it: &Definition, is_in_type: bool) -> Piece {
        let (form, header) = (self.form(it, is_in_type), self.part(it.start..it.body_at));
        let is_callable = matches!(form, Form::Function | Form::Test);
        let members = self.member_spans(id).filter(|_| !is_callable);
        let own = without(self.text, it.start..it.end, members);
        let position = self.position(it.start);
        let (head, body) = match form {
            Form::Module if self.text.is_empty() => (it.body_hash, 0),
            Form::Module if id == DefId::MODULE => {
                (hash_of(Vec::from_iter(self.own_code.iter().map(|it| &it.1))), 0)
            }
            Form::Module => {
                (hash_of(Vec::from_iter(self.module_code(id, None).into_iter().map(|it| it.1))), 0)
            }
            // The chart's hashes are blind to local names and docstrings, which a test may show.
            _ if is_callable => {
                let body = self.part(it.body_at..it.end);
                let unentered = signs::seen_without_entering(body, self.dialect);
                let head = hash_of((
                    it.signature_hash,
                    letters(header, self.dialect, false),
                    unentered,
                    position,
                ));
                (head, self.body_hash(id, it))
            }
            _ => {
                let data =
                    self.facts.members(id).filter(|(_, it)| self.form(it, false) == Form::Data);
                let order = Vec::from_iter(data.map(|(_, it)| self.facts.text(it.name)));
                (
                    hash_of((
                        it.body_hash,
                        it.signature_hash,
                        letters(&own, self.dialect, true),
                        order,
                        position,
                    )),
                    0,
                )
            }
        };
        let loaded = if is_callable { it.start..it.body_at } else { it.start..it.end };
        let references = self.facts.references;
        let references = &references[references.partition_point(|one| one.at < it.start)
            ..references.partition_point(|one| one.at < it.end)];
        let mut calls = references.iter().filter(|one| {
            loaded.contains(&one.at)
                && (is_callable || one.owner == id)
                && matches!(one.role(), Role::Call | Role::Decorator)
        });
        let word = self.facts.text(it.name);
        Piece {
            word: word.to_owned(),
            form,
            head,
            body,
            spans: vec![Span {
                bytes: it.start..it.end,
                body_at: it.body_at,
                lines: [it.start_line, it.end_line],
                line: it.line,
                hash: it.body_hash,
            }],
            acts_on_load: match self.dialect {
                Dialect::Rust => has_word(self.part(it.start..it.name_at), "const"),
                _ => calls.any(|one| !is_listed(INERT, self.facts.text(one.name))),
            },
            is_blind: signs::is_blind(&own, self.dialect),
            memory: match form == Form::Function && self.dialect == Dialect::Python {
                true => Memory::of(word, &own, &self.facts, references, [it.start, it.body_at]),
                false => Memory::default(),
            },
            variables: signs::variables(&own, self.text, self.dialect),
            ..Piece::default()
        }
    }

    fn order(&self, outline: &Outline) -> Vec<u32> {
        // In Rust it matters only to a macro that is defined twice.
        if self.dialect == Dialect::Rust
            && !outline.pieces.iter().any(|it| it.form == Form::Macro && it.spans.len() > 1)
        {
            return Vec::new();
        }
        let pieces = outline
            .pieces
            .iter()
            .filter(|it| !it.is_inner && !matches!(it.form, Form::Erased | Form::Test));
        let pieces = pieces.flat_map(|piece| {
            piece
                .spans
                .iter()
                .enumerate()
                .map(|(at, it)| (it.bytes.start, hash_of((&piece.name, at))))
        });
        // Only what the project's own modules do as they load is taken to depend on it.
        let imports = outline.imports.iter().filter(|it| {
            !it.loads.is_empty()
                || outline.imports.iter().filter(|other| other.name == it.name).count() > 1
        });
        let mut all =
            Vec::from_iter(pieces.chain(imports.map(|it| (it.at, hash_of((it.source, &it.name))))));
        all.sort_unstable();
        all.into_iter().map(|(_, hash)| hash as u32).collect()
    }

    /// Whether the body of a definition that lies in a function is a piece of its own.
    fn is_apart(&self, it: &Definition) -> bool {
        let is_function = matches!(it.kind(), Kind::Function | Kind::Method);
        is_function && self.dialect == Dialect::Python && !self.text.is_empty()
    }

    fn body_hash(&self, id: DefId, it: &Definition) -> u64 {
        let later = self.facts.definitions.iter().skip(id.index() + 1);
        let inner = later.take_while(|one| one.start < it.end).filter(|one| self.is_apart(one));
        let bodies = Vec::from_iter(inner.map(|one| one.body_at..one.end));
        if bodies.is_empty() {
            return hash_of((
                it.body_hash,
                letters(self.part(it.body_at..it.end), self.dialect, false),
            ));
        }
        let own = without(self.text, it.body_at..it.end, bodies.iter().cloned());
        let lines = Vec::from_iter(code_lines(&own, 0, self.dialect).into_iter().map(|it| it.1));
        let shown =
            bodies.into_iter().map(|it| signs::seen_without_entering(self.part(it), self.dialect));
        hash_of((lines, Vec::from_iter(shown)))
    }

    fn inner(&self, id: DefId, it: &Definition) -> Piece {
        let mut piece = self.piece(id, it, false);
        piece.spans.iter_mut().for_each(|span| span.bytes.start = it.body_at);
        Piece { head: 0, is_inner: true, acts_on_load: false, ..piece }
    }

    fn main(&self, bytes: Range<u32>) -> Piece {
        let line_at = |at: u32| self.part(0..at).matches('\n').count() as u32 + 1;
        let lines = [line_at(bytes.start), line_at(bytes.end - 1)];
        Piece {
            name: MAIN.to_owned(),
            form: Form::Main,
            head: hash_of(self.part(bytes.clone())),
            spans: vec![Span { body_at: bytes.start, bytes, lines, line: lines[0], hash: 0 }],
            ..Piece::default()
        }
    }

    fn taken(&self, binder: &mut Binder, file: FileId, import: &Import) -> Taken {
        let (chart, statement) = (binder.chart, import.start..import.end);
        let target = binder.imported_by(file, import).map(|it| chart.path(it.file).to_owned());
        let attributes = self.part(statement.clone()).split_once("use ").map(|(before, _)| before);
        let mut named = self.facts.references.iter().filter(|it| it.name == import.name);
        let is_used = named.any(|it| !statement.contains(&it.at));
        Taken {
            name: self.facts.text(import.name).to_owned(),
            source: hash_of((
                import.source,
                self.position(import.start),
                attributes.filter(|_| self.dialect == Dialect::Rust),
            )),
            at: import.start,
            loads: target.into_iter().collect(),
            is_export: import.is_export(),
            is_bare: !is_used,
        }
    }
}
