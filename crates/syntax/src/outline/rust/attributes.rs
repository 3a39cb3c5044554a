//! What attributes say of an item.

use ra_ap_parser::SyntaxKind::*;

use super::nodes::{Space, Visibility};
use super::syntax::Syntax;
use super::{Lowering, is_among};
use crate::facts::{NodeId, Role};

/// The compiler's own, and those of tools. Any other may be a macro.
const INERT: &str = "allow warn deny forbid expect doc inline cold must_use deprecated derive repr path \
    non_exhaustive track_caller test bench ignore should_panic macro_use macro_export no_mangle no_std \
    export_name link link_name link_section used target_feature feature no_main default rustfmt clippy \
    automatically_derived recursion_limit global_allocator panic_handler proc_macro proc_macro_derive \
    proc_macro_attribute diagnostic serde";

const TESTS: [&str; 7] =
    ["test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest", "wasm_bindgen_test"];

/// The compiler or a framework calls what has one of these.
const ENTRIES: &str = "main bench no_mangle export_name used global_allocator panic_handler ctor dtor \
    proc_macro proc_macro_derive proc_macro_attribute wasm_bindgen pyfunction pymodule fixture get post \
    put patch delete route launch command";

/// What holds in an ordinary build.
const USUAL: [&str; 10] = [
    "unix",
    "debug_assertions",
    "true",
    "\"unix\"",
    "\"linux\"",
    "\"64\"",
    "\"little\"",
    "\"x86_64\"",
    "\"gnu\"",
    "\"unwind\"",
];

#[derive(Clone, Copy, Default)]
pub struct Condition {
    pub is_conditional: bool,
    pub is_unlikely: bool,
    /// The innermost [`super::nodes::Wrapper`].
    pub wrapper: NodeId,
}

/// Those of one item, with what is inside `cfg_attr` and `unsafe` taken out.
pub struct Attributes<'t>(Vec<Syntax<'t>>);

impl<'t> Attributes<'t> {
    pub fn of(item: Syntax<'t>) -> Self {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(item.all(ATTR)));
        while let Some(it) = pending.pop() {
            match it.kind() {
                ATTR | CFG_ATTR_META | UNSAFE_META => pending.extend(it.nodes()),
                CFG_ATOM | CFG_COMPOSITE => {}
                _ => found.push(it),
            }
        }
        Self(found)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Syntax<'t>> {
        self.0.iter().copied().filter(move |it| name_of(*it) == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    pub fn is_test(&self) -> bool {
        self.0.iter().map(|it| name_of(*it)).any(|it| TESTS.contains(&it) || it.ends_with("_test"))
    }

    pub fn is_entry(&self) -> bool {
        self.0.iter().any(|it| is_among(ENTRIES, name_of(*it)))
    }

    pub fn may_be_macro(&self) -> bool {
        self.0.iter().any(|it| it.child(PATH).is_some_and(|path| !is_inert(path)))
    }

    /// The names in the brackets of each attribute called `name`.
    pub fn words(&self, name: &str) -> Vec<&'t str> {
        let lists = self.named(name).filter_map(|it| it.child(TOKEN_TREE));
        lists.flat_map(|list| list.all(IDENT)).map(Syntax::name).collect()
    }

    /// There are several under `cfg_attr`.
    pub fn paths(&self) -> Vec<&'t str> {
        let values =
            self.named("path").filter_map(|it| it.child(LITERAL)?.text().split('"').nth(1));
        let mut paths = Vec::from_iter(values);
        paths.reverse();
        paths
    }

    pub fn condition(&self, outer: Condition) -> Condition {
        let predicates = self.0.iter().copied().filter(|it| it.kind() == CFG_META);
        predicates.fold(outer, |so_far, it| Condition {
            is_conditional: true,
            is_unlikely: so_far.is_unlikely || !is_usual(it),
            ..so_far
        })
    }
}

fn name_of(meta: Syntax<'_>) -> &str {
    meta.last_name().map_or("", Syntax::name)
}

fn is_inert(path: Syntax) -> bool {
    is_among(INERT, path.text().split(':').next().unwrap_or_default())
}

/// Whether the predicate in the brackets of `cfg(..)` holds in an ordinary build.
pub fn is_usual(cfg: Syntax) -> bool {
    let words = cfg.descendants().filter(|it| it.is_token()).map(|it| match it.kind() {
        // These have no text where a macro's arguments were rewritten.
        L_PAREN => "(",
        R_PAREN => ")",
        _ => it.text(),
    });
    list_values(&mut words.skip_while(|it| *it != "(").skip(1)).into_iter().all(|it| it)
}

/// Of each predicate up to the closing bracket.
fn list_values(words: &mut dyn Iterator<Item = &str>) -> Vec<bool> {
    let (mut values, mut key, mut value) = (Vec::new(), "", None);
    while let Some(word) = words.next().filter(|it| *it != ")") {
        value = match (word, key) {
            (",", _) => {
                values.extend(value);
                None
            }
            ("(", "any") => Some(list_values(words).contains(&true)),
            ("(", _) => Some(list_values(words).contains(&false) == (key == "not")),
            (_, "feature" | "target_has_atomic" | "$") => Some(true),
            _ => Some(USUAL.contains(&word)),
        };
        if key != "feature" && key != "target_has_atomic" || word == "," {
            key = word;
        }
    }
    values.extend(value);
    values
}

pub fn visibility(item: Syntax) -> Visibility {
    let Some(it) = item.child(VISIBILITY) else { return Visibility::Private };
    match it.descendants().find(|inner| inner.kind() == PATH).map(Syntax::text) {
        None => Visibility::Public,
        Some("self") => Visibility::Private,
        Some("super") => Visibility::Super,
        Some(_) => Visibility::Crate,
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn attribute(&mut self, it: Syntax<'t>) {
        for meta in it.nodes() {
            match (meta.kind(), name_of(meta), meta.child(PATH)) {
                (KEY_VALUE_META, "doc", _) => {}
                (CFG_ATTR_META | UNSAFE_META, ..) => {
                    self.framed(meta.kind(), |this| this.attribute(meta))
                }
                // With no frame, since the formatter merges lists of derives.
                (_, "derive", _) => meta.all(TOKEN_TREE).for_each(|list| self.derives(list)),
                (_, _, Some(path)) => self.framed(ATTR, |this| {
                    if is_inert(path) {
                        this.spell(path);
                    } else {
                        this.loosely(|this| this.path(path, Space::Macro, Role::Decorator));
                    }
                    meta.nodes().skip(1).for_each(|rest| _ = this.walk(rest));
                }),
                _ => self.spell(meta),
            }
        }
    }

    fn derives(&mut self, list: Syntax<'t>) {
        let tokens = Vec::from_iter(list.children());
        for path in tokens.split(|it| it.kind() == COMMA) {
            let names = Vec::from_iter(path.iter().copied().filter(|it| it.kind() == IDENT));
            names.iter().for_each(|name| self.out.token(name.name()));
            self.loose_path(&names, Space::Macro, Role::Decorator);
        }
    }

    /// Hashes tokens in which no name is a reference.
    pub(super) fn spell(&mut self, it: Syntax<'t>) {
        for token in it.descendants().filter(|it| it.is_token() && it.kind() != IN_KW) {
            self.walk(token);
        }
    }
}
