//! A place in a [`Tree`], and the ways around it.

use ra_ap_parser::SyntaxKind::{self, *};

use super::tree::{Element, Tree};

/// A node or a token.
#[derive(Clone, Copy)]
pub struct Syntax<'t> {
    tree: &'t Tree<'t>,
    pub index: u32,
}

impl<'t> Syntax<'t> {
    pub fn root(tree: &'t Tree<'t>) -> Self {
        Self { tree, index: 0 }
    }

    fn element(self) -> &'t Element {
        &self.tree.elements[self.index as usize]
    }

    pub fn kind(self) -> SyntaxKind {
        self.element().kind
    }

    pub fn is_token(self) -> bool {
        self.kind() <= WHITESPACE
    }

    pub fn start(self) -> u32 {
        self.element().start
    }

    /// With its doc comments.
    pub fn span(self) -> std::ops::Range<u32> {
        self.element().lead..self.element().end
    }

    pub fn text(self) -> &'t str {
        &self.tree.source[self.start() as usize..self.element().end as usize]
    }

    /// Its text, less the `r#` of a raw name.
    pub fn name(self) -> &'t str {
        self.text().strip_prefix("r#").unwrap_or(self.text())
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut index, after) = (self.index + 1, self.element().after);
        std::iter::from_fn(move || {
            let child = (index < after).then_some(Self { index, ..self })?;
            index = child.element().after;
            Some(child)
        })
    }

    /// Its children but for tokens and attributes.
    pub fn nodes(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|it| !it.is_token() && it.kind() != ATTR)
    }

    pub fn all(self, kind: SyntaxKind) -> impl Iterator<Item = Self> {
        self.children().filter(move |it| it.kind() == kind)
    }

    pub fn child(self, kind: SyntaxKind) -> Option<Self> {
        self.all(kind).next()
    }

    pub fn has(self, kind: SyntaxKind) -> bool {
        self.child(kind).is_some()
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.element().after).map(move |index| Self { index, ..self })
    }

    /// Whether it is the brackets of a call or of parameters, as far as tokens tell.
    pub fn follows_name(self) -> bool {
        let before = self.index.checked_sub(1).map(|index| Self { index, ..self });
        before.is_some_and(|it| it.kind() == IDENT)
    }

    /// The last name of the path that it is, or that it starts with.
    pub fn last_name(self) -> Option<Self> {
        let path = if self.kind() == PATH { self } else { self.child(PATH)? };
        path.child(PATH_SEGMENT)?.child(NAME_REF)
    }

    /// The name, if it is an expression or a type that has only that.
    pub fn lone_name(self) -> Option<&'t str> {
        let name = self.last_name().filter(|_| matches!(self.kind(), PATH_EXPR | PATH_TYPE))?;
        (name.text().len() == self.text().len()).then(|| name.name())
    }
}
