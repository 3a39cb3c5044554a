//! Small questions about paths and source text.

/// `list` is words with white space between them.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    text.contains(word) && words(text).any(|it| it == word)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// With its final slash, or empty at the top.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The name by which a file is imported: its own up to the dot, or its folder's.
pub(crate) fn module_word(path: &str) -> &str {
    match file_name(path).split('.').next().unwrap_or_default() {
        "__init__" | "index" | "mod" => file_name(folder_of(path).trim_end_matches('/')),
        stem => stem,
    }
}

pub(crate) fn matches_glob(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), gix_glob::wildmatch::Mode::empty())
}

pub(crate) fn hash_of(value: impl std::hash::Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}
