//! `jackstay completions` and `jackstay man`, both made from the commands' definitions.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::cli::{Cli, leaves};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

pub fn completions(shell: Shell, terminal: &Terminal) -> Result<ExitCode, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "jackstay", &mut script);
    print("script", &script, terminal)
}

pub fn man(terminal: &Terminal) -> Result<ExitCode, Error> {
    print("page", &page().map_err(Error::internal)?, terminal)
}

fn print(key: &str, text: &[u8], terminal: &Terminal) -> Result<ExitCode, Error> {
    let text = String::from_utf8_lossy(text);
    match terminal.format() {
        Format::Json => terminal.json(&serde_json::json!({ key: text }))?,
        _ => terminal.verbatim(text.trim_end())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// One page for all the commands, so that one file installs it.
fn page() -> io::Result<Vec<u8>> {
    let (top, mut page) = (Man::new(Cli::command()), Vec::new());
    let sections: [Section; 4] = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
    ];
    sections.iter().try_for_each(|render| render(&top, &mut page))?;
    write_remarks(&Cli::command(), &mut page)?;
    top.render_options_section(&mut page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    for (words, command) in leaves(&Cli::command(), "") {
        write_command(&format!("jackstay {words}"), command, &mut page)?;
    }
    Ok(page)
}

fn write_command(name: &str, command: Command, page: &mut Vec<u8>) -> io::Result<()> {
    Roff::new().control("SS", [name]).to_writer(page)?;
    let man = Man::new(command.clone().bin_name(name).disable_help_flag(true));
    let sections: [Section; 3] = [
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    for render in sections {
        let mut section = Vec::new();
        render(&man, &mut section)?;
        // A heading would end the list of commands.
        for line in String::from_utf8_lossy(&section).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    write_remarks(&command, page)
}

/// Examples and exit codes, with their lines as they are.
fn write_remarks(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []);
    for line in command.get_after_help().map(ToString::to_string).unwrap_or_default().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(page)
}
