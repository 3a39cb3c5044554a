//! Where one host's tools differ from another's.
//!
//! A required argument may go by any host's name for it, since a host fails a call that lacks its
//! own. An optional one is read only under the caller's name: the host would ignore another, and
//! a `workdir` or a `glob` that only we believe in would hide what the call really touches.

/// The names of one argument; none if the host lacks it.
pub(crate) type Argument = &'static [&'static str];

pub(crate) struct Dialect {
    pub(crate) names: Names,
    /// The folder in which a shell command runs.
    pub(crate) workdir: Argument,
    pub(crate) search: SearchArguments,
    /// What comes before the server's name in an MCP tool's, and what comes after it.
    pub(crate) mcp: (&'static str, &'static str),
    /// Its file tools also take a URL, percent escapes or a leading `@`.
    pub(crate) mends_paths: bool,
}

/// What the host calls its tools, for imitating it.
pub(crate) struct Names {
    pub(crate) shell: &'static str,
    pub(crate) power_shell: Option<&'static str>,
    /// Read, write and edit.
    pub(crate) files: Option<[&'static str; 3]>,
    /// The path, the content, the old text and the new.
    pub(crate) file_arguments: [&'static str; 4],
    /// In contents, and by name.
    pub(crate) search: Option<[&'static str; 2]>,
    /// The tool and its argument.
    pub(crate) fetch: Option<[&'static str; 2]>,
}

pub(crate) struct SearchArguments {
    pub(crate) root: Argument,
    pub(crate) glob: Argument,
    /// One value may hold several globs.
    pub(crate) splits_globs: bool,
    pub(crate) file_type: Argument,
    pub(crate) ignore_case: Argument,
    /// A host that has this ignores case by default.
    pub(crate) match_case: Argument,
    pub(crate) fixed_string: Argument,
    pub(crate) no_ignore: Argument,
    pub(crate) output_mode: Argument,
    pub(crate) names_only: Argument,
    pub(crate) prints_lines_by_default: bool,
}

impl Dialect {
    pub(crate) const PLAIN: Self = Self {
        names: Names {
            shell: "bash",
            power_shell: None,
            files: None,
            file_arguments: ["file_path", "content", "old_string", "new_string"],
            search: None,
            fetch: None,
        },
        workdir: &[],
        search: SearchArguments {
            root: &["path"],
            glob: &["glob"],
            splits_globs: false,
            file_type: &[],
            ignore_case: &[],
            match_case: &[],
            fixed_string: &[],
            no_ignore: &[],
            output_mode: &[],
            names_only: &[],
            prints_lines_by_default: true,
        },
        mcp: ("mcp__", "__"),
        mends_paths: false,
    };
}
