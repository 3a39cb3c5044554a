//! All that one source file says, with no name bound: a pure function of its bytes.
//!
//! Definitions and references have one form for every language. What a language needs in order to bind
//! a reference is a graph of its own *nodes*, of any type that serde can write, and a table from a scope
//! and a name to such nodes. [`Facts`] reads all this in place, and decodes only the nodes that are used.

mod builder;
mod records;

use serde::Deserialize;

pub use self::builder::Builder;
pub use self::records::{
    Arguments, DefId, Definition, Flags, Import, Kind, NameId, NodeId, Parameter, Passing, Reach,
    Reference, Role, Signature, type_hash,
};
use self::records::{Entry, Summary};
use crate::sections::{self, records};

/// It differs between any two builds whose facts may differ.
pub const FORMAT: &str = env!("JACKSTAY_FACTS_FORMAT");

/// The scope of the table under which each name's text is found.
const NAMES: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    summary: Option<&'a Summary>,
    /// In order of their start. The first is the file's module.
    pub definitions: &'a [Definition],
    /// In order of their place.
    pub references: &'a [Reference],
    pub imports: &'a [Import],
    table: &'a [Entry],
    /// A Bloom filter of the names that are defined or referred to.
    pub name_filter: &'a [u64],
    /// See [`Builder::announce`].
    pub announced: &'a [u64],
    nodes: &'a [u8],
}

pub fn hash_of(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

fn key_of(scope: u32, name: u64) -> u64 {
    name ^ u64::from(scope).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Which word of a filter a name is in, and its bits there.
fn filter_place(name: u64, words: usize) -> (usize, u64) {
    let bits = (0..4).fold(0, |bits, probe| bits | 1 << (name >> (6 * probe) & 63));
    ((name >> 32) as usize % words.max(1), bits)
}

/// False only if the file with this filter neither defines nor refers to the name with this hash.
pub fn may_name(filter: &[u64], name: u64) -> bool {
    let (word, bits) = filter_place(name, filter.len());
    filter.get(word).is_some_and(|word| word & bits == bits)
}

impl<'a> Facts<'a> {
    /// `bytes` come from [`Builder::finish`], and start at a multiple of 8. Any others give no facts.
    pub fn new(bytes: &'a [u8]) -> Self {
        let Some([summary, definitions, references, imports, table, filter, announced, nodes]) =
            sections::split(bytes)
        else {
            return Self::default();
        };
        Self {
            summary: records(summary).first(),
            definitions: records(definitions),
            references: records(references),
            imports: records(imports),
            table: records(table),
            name_filter: records(filter),
            announced: records(announced),
            nodes,
        }
    }

    /// It changes with any definition, and not with formatting or comments.
    pub fn digest(&self) -> u64 {
        self.summary.map_or(0, |summary| summary.digest)
    }

    pub fn definition(&self, id: DefId) -> Option<&'a Definition> {
        self.definitions.get(id.index())
    }

    pub fn ids(&self) -> impl Iterator<Item = (DefId, &'a Definition)> + use<'a> {
        (0..).map(DefId).zip(self.definitions)
    }

    /// The definitions that lie directly in `parent`.
    pub fn members(
        &self,
        parent: DefId,
    ) -> impl Iterator<Item = (DefId, &'a Definition)> + use<'a> {
        let end = self.definition(parent).map_or(0, |it| it.after.index());
        let (definitions, first) = (self.definitions, DefId(parent.0 + 1));
        let next = move |id: &DefId| Some(definitions.get(id.index())?.after);
        let inside =
            std::iter::successors(Some(first), next).take_while(move |id| id.index() < end);
        inside.filter_map(move |id| Some((id, definitions.get(id.index())?)))
    }

    /// None for [`NodeId::NONE`].
    pub fn node<T: Deserialize<'a>>(&self, id: NodeId) -> Option<T> {
        postcard::from_bytes(self.nodes.get(id.0 as usize..).filter(|_| id != NodeId::NONE)?).ok()
    }

    /// The node that was given to [`Builder::finish`].
    pub fn root<T: Deserialize<'a>>(&self) -> Option<T> {
        self.node(self.summary?.root)
    }

    pub fn text(&self, name: NameId) -> &'a str {
        self.node(NodeId(name.0)).unwrap_or_default()
    }

    /// What was bound to `name` in `scope`, in the order in which that was done.
    pub fn lookup(&self, scope: u32, name: &str) -> impl Iterator<Item = NodeId> + use<'a> {
        let key = key_of(scope, hash_of(name));
        let later = &self.table[self.table.partition_point(|entry| entry.key() < key)..];
        later.iter().take_while(move |entry| entry.key() == key).map(|entry| entry.node)
    }

    /// None if the file does not have that name.
    pub fn name_id(&self, name: &str) -> Option<NameId> {
        self.lookup(NAMES, name).next().map(|node| NameId(node.0))
    }

    pub fn signature(&self, definition: &Definition) -> Option<Signature<'a>> {
        self.node(definition.parameters)
    }

    pub fn arguments(&self, reference: &Reference) -> Option<Arguments<'a>> {
        self.node(reference.arguments)
    }
}
