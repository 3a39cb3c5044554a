//! Paths in a tree. A folder has no final slash, and the top is the empty one.

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folder itself, and then each one above it.
pub(crate) fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| folder_of(it)))
}

/// A path that leaves the tree keeps its `..`, and so names no file.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|it| *it != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}
