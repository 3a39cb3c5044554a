//! What git would do to a file's bytes before storing them.

use std::path::{Path, PathBuf};

use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use gix_filter::eol::AttributesDigest;
use gix_object::bstr::ByteSlice;

use crate::Repo;
use crate::layout::read_regular_file;

/// The conversions that apply to one path.
pub(crate) struct Conversions {
    pub line_endings: AttributesDigest,
    pub ident: bool,
    pub large_file_storage: bool,
}

impl Conversions {
    /// Reads the attribute files afresh, since few files in a sweep get this far.
    pub fn of(repo: &Repo, path: &[u8]) -> Option<Self> {
        let config = repo.settings().ok()?;
        let mut names = MetadataCollection::default();
        let mut search = Search::new_globals(None::<PathBuf>, &mut Vec::new(), &mut names).ok()?;
        let mut add = |file: PathBuf, root: Option<&Path>| {
            let may_define_macros = root.is_none() || file.parent() == root;
            let content = read_regular_file(&file)?;
            search.add_patterns_buffer(&content, file, root, &mut names, may_define_macros).ok()
        };
        if let Some(file) = config.user_file("core.attributesFile", "attributes") {
            add(repo.root().join(file), None);
        }
        for folder_len in std::iter::once(0).chain(path.find_iter("/")) {
            add(repo.absolute(&path[..folder_len]).join(".gitattributes"), Some(repo.root()));
        }
        add(repo.common_dir().join("info/attributes"), None);

        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&names, ["text", "crlf", "eol", "ident", "filter"]);
        search.pattern_matching_relative_path(
            path.as_bstr(),
            repo.case(),
            Some(false),
            &mut outcome,
        );
        let states: Vec<_> = outcome.iter_selected().map(|found| found.assignment.state).collect();
        let [text, crlf, eol, ident, filter] = states.try_into().ok()?;

        let converts_by_default = config.flag("core.autocrlf", false)
            || config.string("core.autocrlf").is_some_and(|value| value == "input");
        let line_endings = match if text.is_unspecified() { crlf } else { text } {
            StateRef::Unset => AttributesDigest::Binary,
            text if has_value(text, "auto") => AttributesDigest::TextAuto,
            StateRef::Set | StateRef::Value(_) => AttributesDigest::Text,
            _ if has_value(eol, "lf") || has_value(eol, "crlf") => AttributesDigest::Text,
            _ if converts_by_default => AttributesDigest::TextAuto,
            _ => AttributesDigest::Binary,
        };
        let large_file_storage = has_value(filter, "lfs");
        Some(Self { line_endings, ident: ident.is_set(), large_file_storage })
    }
}

fn has_value(state: StateRef, value: &str) -> bool {
    state.as_bstr().is_some_and(|found| found == value)
}
