//! Gathers a file's facts during one walk of its syntax tree, and hashes its definitions on the way.

use bytemuck::cast_slice;
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::records::{Entry, Summary};
use super::{
    DefId, Definition, Flags, Import, Kind, NAMES, NameId, NodeId, Reach, Reference, Role,
    filter_place, hash_of, key_of,
};
use crate::sections;

/// With four bits set for each, about one file in a hundred is opened for nothing.
const NAMES_PER_FILTER_WORD: usize = 5;

/// Bytes that no text in UTF-8 has, so that tokens cannot run together or be mistaken.
const END_OF_TEXT: u8 = 0xFF;
const OWN_NAME: u8 = 0xFE;
const LOCAL: u8 = 0xFD;
const TAG: u8 = 0xFC;

pub struct Builder<'s> {
    source: &'s str,
    definitions: Vec<Definition>,
    references: Vec<Reference>,
    imports: Vec<Import>,
    table: Vec<Entry>,
    names: FxHashMap<u64, NameId>,
    announced: Vec<u64>,
    nodes: Vec<u8>,
    /// The definitions that are open, the innermost last.
    open: Vec<Open>,
    /// The tokens of all of those, one after another.
    body: Vec<u8>,
    signature: Vec<u8>,
    is_in_signature: bool,
}

struct Open {
    id: DefId,
    name: String,
    body_start: usize,
    signature_start: usize,
    was_in_signature: bool,
    /// Of its members' names and shapes, in any order.
    members: u64,
}

impl<'s> Builder<'s> {
    /// The file's module is open from the start.
    pub fn new(source: &'s str) -> Self {
        let mut builder = Self {
            source,
            definitions: Vec::new(),
            references: Vec::with_capacity(source.len() / 32),
            imports: Vec::new(),
            table: Vec::new(),
            names: FxHashMap::default(),
            announced: Vec::new(),
            nodes: Vec::with_capacity(source.len() / 2 + 1),
            open: Vec::new(),
            body: Vec::new(),
            signature: Vec::new(),
            is_in_signature: false,
        };
        // No node starts at zero.
        builder.nodes.push(0);
        builder.open("", Kind::Module, 0, 0..source.len() as u32);
        builder
    }

    pub fn node(&mut self, node: &impl Serialize) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        // Only a failing writer makes this fail, and memory does not.
        let _ = postcard::to_io(node, &mut self.nodes);
        id
    }

    /// Also puts it into the filter by which a query finds the files that have a name.
    pub fn name(&mut self, text: &str) -> NameId {
        let hash = hash_of(text);
        if let Some(known) =
            self.names.get(&hash).copied().or(text.is_empty().then(NameId::default))
        {
            return known;
        }
        let node = self.node(&text);
        self.table.push(Entry::new(key_of(NAMES, hash), node));
        *self.names.entry(hash).or_insert(NameId(node.0))
    }

    /// Scopes are numbered by the language, from zero up.
    pub fn bind(&mut self, scope: u32, name: &str, node: NodeId) {
        self.table.push(Entry::new(key_of(scope, hash_of(name)), node));
    }

    /// Lets the binder find this file, among all, by `key`: as one that has an impl for a type, say.
    pub fn announce(&mut self, key: &str) {
        self.announced.push(hash_of(key));
    }

    /// The caller may go on to set its alias and its arguments.
    pub fn refer(&mut self, name: &str, at: u32, role: Role, node: NodeId) -> &mut Reference {
        let (name, owner) = (self.name(name), self.current());
        self.references.push_mut(Reference {
            name,
            at,
            owner,
            node,
            role: role as u32,
            ..Reference::default()
        })
    }

    /// Notes a name that the statement at `span` imports, unless that lies in more than modules.
    pub fn import(
        &mut self,
        name: &str,
        source: u64,
        span: std::ops::Range<u32>,
        at: u32,
        reach: Reach,
    ) {
        if self.definitions[self.current().index()].kind() == Kind::Module {
            let (name, reach) = (self.name(name), reach as u64);
            self.imports.push(Import { source, name, start: span.start, end: span.end, at, reach });
        }
    }

    /// The innermost open definition.
    pub fn current(&self) -> DefId {
        self.open.last().map_or(DefId::MODULE, |open| open.id)
    }

    /// Until [`Self::close`], tokens, references and definitions are this one's.
    pub fn open(
        &mut self,
        name: &str,
        kind: Kind,
        name_at: u32,
        span: std::ops::Range<u32>,
    ) -> DefId {
        let (id, parent) = (DefId(self.definitions.len() as u32), self.current());
        let is_local = self.definitions.get(parent.index()).is_some_and(|it| {
            it.flags.contains(Flags::LOCAL)
                || matches!(it.kind(), Kind::Function | Kind::Method | Kind::Test)
        });
        let definition = Definition {
            name: self.name(name),
            parent,
            start: span.start,
            end: span.end,
            name_at,
            body_at: span.end,
            kind: kind as u16,
            flags: if is_local { Flags::LOCAL } else { Flags::empty() },
            ..Definition::default()
        };
        self.definitions.push(definition);
        self.open.push(Open {
            id,
            name: name.to_owned(),
            body_start: self.body.len(),
            signature_start: self.signature.len(),
            was_in_signature: std::mem::take(&mut self.is_in_signature),
            members: 0,
        });
        id
    }

    /// For setting its flags, its detail and the rest, at any time. `id` came from [`Self::open`].
    pub fn definition(&mut self, id: DefId) -> &mut Definition {
        &mut self.definitions[id.index()]
    }

    pub fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        let (after, name) = (DefId(self.definitions.len() as u32), hash_of(&open.name));
        let definition = &mut self.definitions[open.id.index()];
        let code = xxh3_64_with_seed(&self.body[open.body_start..], definition.kind.into());
        definition.after = after;
        definition.body_hash = xxh3_64(cast_slice(&[code, name]));
        definition.shape_hash = xxh3_64(cast_slice(&[code, open.members]));
        definition.signature_hash =
            xxh3_64_with_seed(&self.signature[open.signature_start..], definition.kind.into());
        self.body.truncate(open.body_start);
        self.signature.truncate(open.signature_start);
        self.is_in_signature = open.was_in_signature;
        if definition.flags.contains(Flags::LOCAL) {
            self.body.extend(definition.shape_hash.to_le_bytes());
        } else if let Some(parent) = self.open.last_mut() {
            parent.members =
                parent.members.wrapping_add(xxh3_64(cast_slice(&[name, definition.shape_hash])));
        }
    }

    /// While this is on, tokens go into the signature hash too. Gives the setting before.
    pub fn in_signature(&mut self, is_on: bool) -> bool {
        std::mem::replace(&mut self.is_in_signature, is_on)
    }

    fn put(&mut self, parts: [&[u8]; 2]) {
        for part in parts {
            self.body.extend_from_slice(part);
            if self.is_in_signature {
                self.signature.extend_from_slice(part);
            }
        }
    }

    /// A kind of node, an operator or a count: whatever gives the code its structure.
    pub fn tag(&mut self, tag: u16) {
        self.put([&[TAG], &tag.to_le_bytes()]);
    }

    /// A number's bits, or a hash.
    pub fn wide_tag(&mut self, number: u64) {
        (0..4).for_each(|quarter| self.tag((number >> (16 * quarter)) as u16));
    }

    /// A literal's value, a keyword, or a name that cannot be the definition's own.
    pub fn token(&mut self, text: &str) {
        self.put([text.as_bytes(), &[END_OF_TEXT]]);
    }

    /// A name that is not local. The definition's own is hidden, so that recursion survives a rename.
    pub fn name_token(&mut self, name: &str) {
        match self.open.last().is_some_and(|open| open.name == name) {
            true => self.put([&[OWN_NAME], &[]]),
            false => self.token(name),
        }
    }

    /// A local variable or parameter, by a number that does not depend on its name, nor on anything
    /// outside the outermost function.
    pub fn local_token(&mut self, number: u32) {
        self.put([&[LOCAL], &number.to_le_bytes()]);
    }

    /// What a caller can observe, though the body does not depend on it: a Python parameter's name.
    pub fn signature_token(&mut self, text: &str) {
        self.signature.extend(text.bytes().chain([END_OF_TEXT]));
    }

    /// `root` is what the language needs to know of the file as a whole.
    pub fn finish(mut self, root: NodeId) -> Vec<u8> {
        while !self.open.is_empty() {
            self.close();
        }
        let ends: Vec<u32> =
            memchr::memchr_iter(b'\n', self.source.as_bytes()).map(|at| at as u32).collect();
        let line_at = |place: u32| 1 + ends.partition_point(|end| *end < place) as u32;
        for it in &mut self.definitions {
            (it.start_line, it.line) = (line_at(it.start), line_at(it.name_at));
            it.end_line = line_at(it.end.saturating_sub(1).max(it.start));
        }
        self.references.sort_by_key(|reference| reference.at);
        let mut line = 0;
        for reference in &mut self.references {
            line += ends[line..].iter().take_while(|end| **end < reference.at).count();
            reference.line = line as u32 + 1;
        }
        // The sort is stable, which keeps a name's bindings in order.
        self.table.sort_by_key(Entry::key);
        self.announced.sort_unstable();
        self.announced.dedup();

        let mut filter = vec![0_u64; self.names.len().div_ceil(NAMES_PER_FILTER_WORD)];
        for name in self.names.keys() {
            let (word, bits) = filter_place(*name, filter.len());
            filter[word] |= bits;
        }
        let hashes = self
            .definitions
            .iter()
            .flat_map(|it| [it.body_hash, it.signature_hash, it.after.0.into()]);
        let digest = xxh3_64(cast_slice(&hashes.collect::<Vec<u64>>()));
        sections::join(&[
            cast_slice(&[Summary { digest, root, lines: ends.len() as u32 }]),
            cast_slice(&self.definitions),
            cast_slice(&self.references),
            cast_slice(&self.imports),
            cast_slice(&self.table),
            cast_slice(&filter),
            cast_slice(&self.announced),
            &self.nodes,
        ])
    }
}
