//! Takes off what hosts, and our own redaction, put around the text of a source.

use std::borrow::Cow;

use super::decode::unescape;

/// Stands where something was taken out. No print reaches across it.
pub(super) const BREAK: &str = "\0";

/// How the lines start in which a host or git speaks.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "Chunk ID:", "Wall time", "Process exited", "Process running", "Original token count",
    "Exit code", "Exit Code", "Total output lines", "Process Group PGID", "Background PIDs",
    "Command exited", "Command: ", "Directory: ", "Error: (none)", "Signal: ", "Script completed",
    "<path>", "<type>", "<file>", "</", "<content>", "<entries>", "<exited with", "<shellId",
    "<untrusted_context>", "<tool_use_error>", "(End of file", "(File has more", "(Showing lines",
    "[Showing lines", "(no output)", "(empty)", "IMPORTANT: The file content", "Status: Showing",
    "Action: To read", "--- FILE CONTENT", "The file ", "File created", "Successfully ",
    "Success. Updated", "Shell cwd was reset", "No files found", "No matches found", "```",
    "The user doesn't want", "Todos have been", "diff --git", "index ", "@@ ", "On branch ",
    "Your branch ", "(use \"git ", "nothing to commit", "no changes added", "Changes not staged",
];

/// How the lines start that many files share, or that are there to be copied.
#[rustfmt::skip]
const BOILERPLATE: &[&str] = &[
    "import ", "from ", "use ", "pub use ", "using ", "package ", "require ", "#include", "#!",
    "#[", "export * ", "export {", "} from ", "extern crate ", "<!DOCTYPE", "<?xml", "<meta ",
    "if __name__", "public static void main", "$ ", "npm ", "npx ", "pnpm ", "yarn ", "bun ",
    "pip ", "pip3 ", "pipx ", "uv ", "python ", "python3 ", "cargo ", "go ", "git ", "gh ",
    "brew ", "apt ", "apt-get ", "sudo ", "docker ", "curl ", "wget ", "make ", "cd ", "gem ",
];

#[rustfmt::skip]
const NOTICES: &[&str] = &[
    "Copyright ", "SPDX-", "Licensed under", "Co-Authored-By", "Co-authored-by", "Generated with",
    "require(",
];

/// The lines that belong to the source itself, trimmed.
pub(super) fn content(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut in_reminder = false;
    for line in text.trim_start_matches('\u{feff}').lines() {
        let line = without_number(line.trim_start()).trim();
        let was_in_reminder = in_reminder || line.starts_with("<system-reminder>");
        in_reminder = was_in_reminder && !line.ends_with("</system-reminder>");
        if was_in_reminder {
            continue;
        }
        let is_escaped_json = line.starts_with(['{', '[', '"']) && line.contains('\\');
        let line = if is_escaped_json { unescape(line).into() } else { Cow::from(line) };
        for line in line.lines().map(|it| it.strip_prefix("Output:").unwrap_or(it).trim()) {
            let is_commit = line.strip_prefix("commit ").is_some_and(|id| id.len() >= 40);
            if !line.is_empty() && !is_commit && !is_wrapper(line) {
                kept.extend([&without_notes(line), "\n"]);
            }
        }
    }
    kept
}

fn is_wrapper(line: &str) -> bool {
    starts_with_any(line, WRAPPERS)
        && (!line.starts_with("The file ") || line.contains(" has been "))
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    let first = line.as_bytes().first();
    starts.iter().any(|it| it.as_bytes().first() == first && line.starts_with(it))
}

/// Its words do not count, though a key in it does.
pub(super) fn is_boilerplate(line: &str) -> bool {
    let unmarked = line.trim_start_matches(['+', '-', '/', '*', '>', ' ']);
    starts_with_any(unmarked, BOILERPLATE) || NOTICES.iter().any(|it| line.contains(it))
}

fn without_number(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if !(1..=7).contains(&(line.len() - rest.len())) {
        return line;
    }
    let bare = matches!(rest, ":" | "|" | ".").then_some("");
    ["→", "\t", ": ", "| ", ". "]
        .iter()
        .find_map(|it| rest.strip_prefix(it))
        .or(bare)
        .unwrap_or(line)
}

/// Placeholders and cut notes are ours, and the same in every text.
fn without_notes(line: &str) -> Cow<'_, str> {
    if !line.contains('[') {
        return line.into();
    }
    let mut pieces = line.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_note = |(note, _): &(&str, &str)| {
            starts_with_any(note, &["redacted", "forgotten", "withheld"])
                || note.ends_with(" more bytes")
        };
        match piece.split_once(']').filter(is_note) {
            Some((_, rest)) => kept.extend([BREAK, rest]),
            None => kept.extend(["[", piece]),
        }
    }
    kept.into()
}
