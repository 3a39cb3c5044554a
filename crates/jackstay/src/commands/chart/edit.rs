//! `jackstay chart edit`

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jackstay_engine::{DefinitionEdit, Site, edit_definitions};
use jackstay_model::saved::{Decoded, decode};

use crate::error::Error;
use crate::terminal::{Format, Terminal};

pub const HELP: &str = r#"Examples:
  jackstay chart edit Cart.total --hash 3fa9c1d2 < new_total.py
  jackstay chart edit <<< '[{"name": "Cart.total", "hash": "3fa9c1d2", "text": "def total(self): ..."}]'

`scope` and `chart resolve` print the body hash. Exits with 4, and changes nothing, if one is stale."#;

const LARGEST_INPUT: u64 = 32 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The definition to replace. Without it, the input is a JSON list of edits
    #[arg(requires = "hash")]
    name: Option<String>,
    /// Its body hash when you read it, or at least six digits of that
    #[arg(long, requires = "name")]
    hash: Option<String>,
    /// Read the input from this file, not from stdin
    #[arg(long, short, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Delete the definition, and read no input
    #[arg(long, requires = "name", conflicts_with = "from")]
    delete: bool,
    /// Check everything, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn read(file: Option<&Path>, terminal: &Terminal) -> io::Result<String> {
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(File::open(path)?),
        None => terminal.input()?,
    };
    let mut bytes = Vec::new();
    if source.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)? as u64 > LARGEST_INPUT {
        return Err(io::Error::other(format!("it is over {} MiB", LARGEST_INPUT >> 20)));
    }
    let Decoded { text, broken_line } = decode(bytes);
    broken_line.map_or(Ok(text), |line| Err(io::Error::other(format!("line {line} is not UTF-8"))))
}

fn input(file: Option<&Path>, terminal: &Terminal) -> Result<String, Error> {
    let text = read(file, terminal).map_err(|error| {
        Error::bad_input(format!("cannot read the input: {error}"), "give UTF-8 text")
    })?;
    if text.trim().is_empty() {
        return Err(Error::bad_input(
            "the input is empty",
            "pipe the new text in, or use --delete",
        ));
    }
    Ok(text)
}

pub fn run(
    arguments: Arguments,
    site: &Site,
    cwd: &Path,
    terminal: &Terminal,
) -> Result<(), Error> {
    let text =
        if arguments.delete { String::new() } else { input(arguments.from.as_deref(), terminal)? };
    let edits = match arguments.name.zip(arguments.hash) {
        Some((name, hash)) => vec![DefinitionEdit { name, hash, text }],
        None => serde_json::from_str(&text).map_err(|error| {
            let fix = r#"give a NAME and --hash, or `[{"name": ..., "hash": ..., "text": ...}]`"#;
            Error::bad_input(format!("the input is no list of edits: {error}"), fix)
        })?,
    };
    let edited = edit_definitions(&edits, arguments.dry_run, site, cwd)?;
    if terminal.format() == Format::Json {
        return terminal.json(&edited);
    }
    if arguments.dry_run {
        terminal.hint("this was a dry run; nothing was changed");
    }
    terminal.table(edited.iter().map(|it| match &it.new {
        Some(new) => ["replaced".to_owned(), new.name.clone(), new.place(), new.body_hash.clone()],
        None => ["removed".to_owned(), it.old.name.clone(), it.old.place(), "-".to_owned()],
    }))
}
