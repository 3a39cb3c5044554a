//! The path patterns of scars. As in `.gitignore`, a name with no `/` holds at any depth.

use std::path::Path;

use gix_glob::wildmatch::Mode;

use super::attempt::Attempt;
use crate::policy::{below_home, longest_literal};

const MOST_CHOICES: usize = 64;

#[derive(Debug, Clone)]
pub(super) struct Glob {
    base: Base,
    /// From the base, with no `/` at either end.
    pattern: String,
    /// Text that every match holds, which is much quicker to look for.
    needle: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Base {
    Worktree,
    Home,
    Root,
    /// It starts with `**`, and so reaches outside the worktree too.
    Anywhere,
}

impl Glob {
    /// One for each choice in braces. The error says what to write instead.
    pub fn each_in(written: &str) -> Result<Vec<Self>, &'static str> {
        let (mut pending, mut globs) = (vec![written.to_owned()], Vec::new());
        while let Some(text) = pending.pop() {
            let braces =
                text.split_once('{').and_then(|(a, rest)| Some((a, rest.split_once('}')?)));
            match braces.filter(|(_, (choices, _))| choices.contains(',')) {
                Some((start, (choices, end))) => {
                    pending.extend(choices.split(',').map(|it| format!("{start}{it}{end}")))
                }
                None => globs.push(Self::new(&text)?),
            }
            if pending.len() + globs.len() > MOST_CHOICES {
                return Err("use fewer choices in braces");
            }
        }
        Ok(globs)
    }

    fn new(written: &str) -> Result<Self, &'static str> {
        let written = written.replace('\\', "/");
        let (base, rest) = match below_home(&written) {
            Some(rest) => (Base::Home, rest),
            None if written.starts_with('/') => (Base::Root, &*written),
            None if written.starts_with("**/") => (Base::Anywhere, &*written),
            None => (Base::Worktree, &*written),
        };
        let mut names: Vec<_> = rest.split('/').filter(|it| !matches!(*it, "" | ".")).collect();
        if written.trim().is_empty() || names.contains(&"..") {
            return Err("write it from the project's root, or start it with `/` or `~/`");
        }
        if names.is_empty() || base == Base::Worktree && !rest.trim_end_matches('/').contains('/') {
            names.insert(0, "**");
        }
        // Whatever is in a folder that matches, matches.
        names.pop_if(|last| *last == "**" && rest.len() > 2 && rest != "./**");
        let pattern = if names.is_empty() { "**".into() } else { names.join("/") };
        let needle = longest_literal(pattern.split(['*', '?', '/']));
        Ok(Self { base, pattern, needle })
    }

    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    /// The leading names that have no wildcard.
    fn fixed(&self) -> &str {
        let Some(wild) = self.pattern.find(['*', '?']) else { return &self.pattern };
        &self.pattern[..self.pattern[..wild].rfind('/').unwrap_or(0)]
    }

    /// The name at the top of the worktree below which all its matches lie, if there is one.
    pub fn top(&self) -> Option<&str> {
        self.fixed().split('/').next().filter(|it| self.base == Base::Worktree && !it.is_empty())
    }

    pub fn below_root(&self) -> Option<&str> {
        (self.base == Base::Root).then_some(&self.pattern)
    }

    /// `path` as seen from the pattern's base.
    fn subject<'p>(&self, path: &'p Path, attempt: &Attempt) -> Option<&'p Path> {
        match self.base {
            Base::Worktree => attempt.inside(path),
            Base::Home => path.strip_prefix(attempt.site.home()).ok(),
            Base::Root => path.strip_prefix("/").ok(),
            Base::Anywhere => attempt.inside(path).or(path.strip_prefix("/").ok()),
        }
    }

    /// Whether it matches `path` or a folder above it.
    pub fn matches(&self, path: &Path, attempt: &Attempt) -> bool {
        if !path.to_string_lossy().contains(&self.needle) {
            return false;
        }
        let Some(path) = self.subject(path, attempt).filter(|it| it.starts_with(self.fixed()))
        else {
            return false;
        };
        // Brackets are common in the names of routes, and rare as classes.
        let pattern = self.pattern.replace('[', r"\[");
        path.ancestors().map(|it| it.as_os_str().as_encoded_bytes()).any(|name| {
            !name.is_empty()
                && gix_glob::wildmatch(
                    pattern.as_str().into(),
                    name.into(),
                    Mode::NO_MATCH_SLASH_LITERAL,
                )
        })
    }

    /// The place in or at `folder` below which matches can lie, and whether all that is there matches.
    pub fn below(&self, folder: &Path, attempt: &Attempt) -> Option<(std::path::PathBuf, bool)> {
        let base = match self.base {
            Base::Home => attempt.site.home(),
            Base::Root => Path::new("/"),
            Base::Anywhere => folder,
            Base::Worktree => {
                let depth = attempt.inside(folder).map(|inside| inside.iter().count());
                depth.and_then(|depth| folder.ancestors().nth(depth)).unwrap_or(attempt.root)
            }
        };
        let start = base.join(self.fixed());
        if start.starts_with(folder) {
            return Some((start, self.fixed() == self.pattern));
        }
        folder.starts_with(start).then(|| (folder.to_owned(), false))
    }
}
