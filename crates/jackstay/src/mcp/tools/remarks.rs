//! A command's hints and errors, for one who has called a tool and has no options to give.

use clap::CommandFactory;

use super::Entry;
use crate::cli::Cli;

/// The starts of the lines that give a next step, in a hint and in a record.
const ADVICE: [&str; 2] = ["hint:", "fix\t"];

/// An option of the command `words` becomes the tool's argument, or else is shown as part of a shell command.
pub(in crate::mcp) fn in_the_tools_terms(output: &str, words: &[String], tool: &Entry) -> String {
    if !output.contains("`--") && !output.contains("'--") {
        return output.to_owned();
    }
    let (root, schema) = (Cli::command(), (tool.describe)().input_schema);
    let (mut command, mut typed) = (&root, root.get_name().to_owned());
    for word in words {
        let Some(below) = command.find_subcommand(word) else { break };
        (command, typed) = (below, format!("{typed} {word}"));
    }
    let reword = |span: &str| {
        let option = span.strip_prefix("--")?.split([' ', '=']).next()?;
        command.get_arguments().find(|it| it.get_long() == Some(option))?;
        let name = option.replace('-', "_");
        Some(match schema.get("properties")?.get(&name) {
            Some(field) if field["type"] == "boolean" => format!("`{name}: true`"),
            Some(_) => format!("`{name}`"),
            None => format!("`{typed} {span}` in a shell"),
        })
    };
    let reword_line = |line: &str| {
        // Clap's own errors have options between apostrophes.
        let quote = if line.starts_with("error: invalid value") { '\'' } else { '`' };
        let is_ours = quote == '\'' || ADVICE.iter().any(|it| line.starts_with(it));
        let spans = line.split(quote).skip(1).step_by(2).filter(|_| is_ours);
        spans.fold(line.to_owned(), |line, span| match reword(span) {
            Some(new) => line.replace(&format!("{quote}{span}{quote}"), &new),
            None => line,
        })
    };
    let lines = output.lines().filter(|it| !it.starts_with("For more information, try"));
    Vec::from_iter(lines.map(reword_line)).join("\n")
}
