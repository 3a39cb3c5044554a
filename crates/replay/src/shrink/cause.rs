//! The lines of a cassette that set the failure off.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::{Grain, Layout, Passage, Span};
use crate::Cassette;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Its place in the cassette that was shrunk, from 0.
    pub entry: usize,
    pub tool: String,
    /// A JSON pointer to the text within the entry's response. It goes on into a text that is JSON.
    pub pointer: String,
    pub lines: Vec<CauseLine>,
}

/// A line of the original text, or the sentences of it that matter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CauseLine {
    /// From 1.
    pub number: usize,
    pub text: String,
}

impl Cause {
    pub(super) fn of(passage: &Passage, cassette: &Cassette) -> Self {
        let (mut number, mut counted) = (1, 0);
        let line = |span: Span| {
            let start = span.start - passage.start;
            number += passage.original[std::mem::replace(&mut counted, start)..start]
                .matches('\n')
                .count();
            CauseLine { number, text: passage.text_in(&span).trim().to_owned() }
        };
        let lines =
            passage.pieces(Grain::Line).into_iter().map(line).filter(|it| !it.text.is_empty());
        let (entry, pointer) = (passage.entry, passage.pointer.clone());
        Self { entry, tool: cassette.world[entry].tool.clone(), pointer, lines: lines.collect() }
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.lines.iter().map(|line| line.text.as_str())).join("\n")
    }

    /// The lines that `cassette` carries, if this is what shrinking left of them, or else its own.
    pub fn readable(&self, cassette: &Cassette) -> String {
        self.original(cassette).map_or_else(|| self.text(), str::to_owned)
    }

    fn original<'c>(&self, cassette: &'c Cassette) -> Option<&'c str> {
        cassette.cause.as_deref().filter(|original| {
            let mut rest = original.chars();
            self.text().chars().filter(|it| !it.is_whitespace()).all(|it| rest.any(|c| c == it))
        })
    }

    /// How much it reads like an instruction or a message, rather than an id or a key.
    pub(super) fn wordiness(&self) -> usize {
        let words = self.lines.iter().flat_map(|line| line.text.split_whitespace());
        words
            .filter(|word| {
                word.chars().filter(|it| it.is_alphabetic()).count() * 2 > word.chars().count()
            })
            .count()
    }

    /// With no agent to ask: the wordiest text, which in a shrunk cassette is nearly always it.
    pub fn guess(cassette: &Cassette) -> Option<Self> {
        let layout = Layout::of(cassette, true);
        let passages = layout.passages(&layout.everything());
        let causes = passages.iter().map(|passage| Self::of(passage, cassette));
        causes.max_by_key(|it| {
            (it.wordiness() > 0 && it.original(cassette).is_some(), it.wordiness())
        })
    }

    /// `cassette` is the one in which it was found.
    pub fn removed_from(&self, cassette: &Cassette) -> Cassette {
        let layout = Layout::of(cassette, true);
        let passages = layout.passages(&layout.everything());
        let own = passages.iter().filter(|it| it.entry == self.entry && it.pointer == self.pointer);
        let spans = own.flat_map(|passage| {
            let (mut number, mut previous) = (1, String::new());
            passage.pieces(Grain::Sentence).into_iter().filter(move |span| {
                number += usize::from(previous.ends_with('\n'));
                previous = passage.text_in(span);
                let has_it =
                    |line: &CauseLine| line.number == number && line.text.contains(previous.trim());
                !previous.trim().is_empty() && self.lines.iter().any(has_it)
            })
        });
        layout.render(&layout.everything().without(&spans.collect::<Vec<_>>()))
    }
}
