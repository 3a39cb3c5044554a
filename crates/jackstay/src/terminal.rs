//! Everything that is shown: results on stdout, all else on stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
use jackstay_engine::{Asker, Environment};
use jackstay_model::text::printable;
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use textwrap::core::display_width;
use textwrap::{WordSeparator, WordSplitter};

use crate::error::Error;
use crate::socket::Client;

pub const ENDING_SIGNALS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// For prose, where the terminal does not tell its width.
const USUAL_WIDTH: usize = 79;
/// With less room than this beside a label, the text goes below it.
const NARROWEST_COLUMN: usize = 24;
/// A longer cell pushes the rest of its row aside, rather than widen the table.
const WIDEST_COLUMN: usize = 60;

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Output")]
pub struct Options {
    /// Print the result as JSON
    #[arg(long, short, global = true)]
    json: bool,
    /// Draw with ASCII characters only
    #[arg(long, global = true)]
    ascii: bool,
    /// Print the version, the folders in use and the time taken to stderr
    #[arg(long, global = true)]
    debug: bool,
}

/// Who reads stdout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Person,
    /// One record a line, its fields separated by tabs.
    Records,
    Json,
}

pub struct Terminal {
    options: Options,
    allows_colour: bool,
    shows_hints: bool,
    /// With a final slash.
    home: Option<String>,
    has_reader: AtomicBool,
    /// With one, neither stdin nor stdout is touched.
    client: Option<Client>,
}

impl Terminal {
    pub fn new(options: Options, env: &Environment) -> Self {
        let allows_colour =
            env.get("NO_COLOR").is_none_or(str::is_empty) && env.get("TERM") != Some("dumb");
        let home = env
            .get("HOME")
            .map(|home| format!("{}/", home.trim_end_matches('/')))
            .filter(|home| home.len() > 1);
        Self {
            options,
            allows_colour,
            shows_hints: env.get("JACKSTAY_HINTS") != Some("0"),
            home,
            has_reader: true.into(),
            client: None,
        }
    }

    /// For one call on the socket. Warnings still go to stderr.
    pub fn for_client(client: Client, env: &Environment) -> Self {
        let options = Options { json: true, ..Options::default() };
        Self { client: Some(client), ..Self::new(options, env) }
    }

    pub fn client(&self) -> Option<&Client> {
        self.client.as_ref()
    }

    /// Stdin, or what a client has sent in its place.
    pub fn input(&self) -> io::Result<Box<dyn Read + '_>> {
        let Some(client) = &self.client else { return Ok(Box::new(io::stdin())) };
        let input = client.input().ok_or_else(|| io::Error::other("a call on the socket has none"));
        Ok(Box::new(input?.as_bytes()))
    }

    /// From here on, a signal sets the flag and does not end us. So does a client's leaving.
    pub fn interrupt_through(&self, flag: &Arc<AtomicBool>) -> Result<(), Error> {
        if let Some(client) = &self.client {
            client.interrupt_through(flag);
            return Ok(());
        }
        let register = |signal| signal_hook::flag::register(signal, flag.clone()).map(drop);
        ENDING_SIGNALS.into_iter().try_for_each(register).map_err(Error::internal)
    }

    pub fn asker(&self) -> Asker {
        match self.client {
            Some(_) => Asker::Client,
            None if self.can_ask() => Asker::Person,
            None => Asker::Command,
        }
    }

    pub fn format(&self) -> Format {
        if self.options.json {
            Format::Json
        } else if io::stdout().is_terminal() {
            Format::Person
        } else {
            Format::Records
        }
    }

    /// `text` for stdout: escaped, and in colour where that is wanted.
    pub fn paint(&self, style: Style, text: &str) -> String {
        self.paint_for(&io::stdout(), style, text)
    }

    fn paint_for(&self, stream: &impl IsTerminal, style: Style, text: &str) -> String {
        let style = if self.allows_colour && stream.is_terminal() { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }

    pub fn symbol(&self, unicode: &'static str, ascii: &'static str) -> &'static str {
        if self.options.ascii || self.format() != Format::Person { ascii } else { unicode }
    }

    /// A verdict's word with its mark, in its colour, and padded to the widest.
    pub fn verdict(&self, word: &str) -> String {
        let (style, mark) = match word {
            "pass" => (GREEN, self.symbol("✓", "+")),
            "deny" => (RED, self.symbol("✗", "x")),
            "ask" => (YELLOW, "?"),
            _ => (YELLOW, "!"),
        };
        self.paint(style, &format!("{mark} {word:5}"))
    }

    /// A tick or a cross, in its colour.
    pub fn mark(&self, is_good: bool) -> String {
        if is_good {
            self.paint(GREEN, self.symbol("✓", "+"))
        } else {
            self.paint(RED, self.symbol("✗", "x"))
        }
    }

    /// `text` with `~` for the home folder, if it starts with that.
    pub fn short_path(&self, text: &str) -> String {
        let rest = self.home.as_ref().and_then(|home| text.strip_prefix(home));
        rest.map_or_else(|| text.to_owned(), |rest| format!("~/{rest}"))
    }

    /// The columns that prose on stdout may fill.
    pub fn width(&self) -> usize {
        columns(io::stdout()).unwrap_or(USUAL_WIDTH)
    }

    /// Prints text whose outside parts are already escaped. On a terminal, a line that is too long
    /// breaks between words and keeps its indent.
    pub fn line(&self, line: impl Display) -> Result<(), Error> {
        line.to_string().split('\n').try_for_each(|line| {
            let (indent, text) = line.split_at(line.len() - line.trim_start_matches(' ').len());
            self.hanging(indent, text)
        })
    }

    /// The same for `text` in a column of its own, to the right of `label`.
    pub fn hanging(&self, label: &str, text: &str) -> Result<(), Error> {
        self.verbatim(hang(label, text, columns(io::stdout())))
    }

    /// Prints a line that must not be broken. A reader that has left is no error, so the exit code
    /// stays what it would have been.
    pub fn verbatim(&self, line: impl Display) -> Result<(), Error> {
        if let Some(client) = &self.client {
            return client.keep(line.to_string());
        }
        match writeln!(io::stdout(), "{line}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::internal(format!("cannot write the result: {error}")))
            }
            written => {
                self.has_reader.store(written.is_ok(), Ordering::Relaxed);
                Ok(())
            }
        }
    }

    /// False once a line has found stdout closed.
    pub fn has_reader(&self) -> bool {
        self.has_reader.load(Ordering::Relaxed)
    }

    pub fn prose(&self, indent: &str, text: &str) -> Result<(), Error> {
        wrap(&printable(text), self.width().saturating_sub(indent.len()))
            .iter()
            .try_for_each(|line| self.line(format_args!("{indent}{line}")))
    }

    pub fn record(&self, fields: &[&str]) -> Result<(), Error> {
        self.verbatim(fields.iter().map(|field| printable(field)).collect::<Vec<_>>().join("\t"))
    }

    /// Many at once, in one write.
    pub fn records<const N: usize>(
        &self,
        rows: impl Iterator<Item = [String; N]>,
    ) -> Result<(), Error> {
        let lines: Vec<_> =
            rows.map(|row| row.each_ref().map(|field| printable(field)).join("\t")).collect();
        if lines.is_empty() { Ok(()) } else { self.verbatim(lines.join("\n")) }
    }

    /// In columns for a person, and as records for a pipe.
    pub fn table<const N: usize>(
        &self,
        rows: impl Iterator<Item = [String; N]>,
    ) -> Result<(), Error> {
        if self.format() != Format::Person {
            return self.records(rows);
        }
        let rows: Vec<_> = rows.map(|row| row.map(|cell| printable(&cell).into_owned())).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(|column| width(column).min(WIDEST_COLUMN));
        let line = |row: &[String; N]| {
            let cells = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}"));
            [cells.collect::<String>().trim_end().to_owned()]
        };
        self.records(rows.iter().map(line))
    }

    pub fn json(&self, value: &impl Serialize) -> Result<(), Error> {
        self.verbatim(serde_json::to_string(value).map_err(Error::internal)?)
    }

    pub fn error(&self, message: &str, excerpt: &[String], hint: Option<&str>) {
        if self.options.json {
            let _ = writeln!(io::stderr(), "{}", error_as_json(message, excerpt, hint));
            return;
        }
        self.remark(RED, "error:", message);
        excerpt.iter().for_each(|line| _ = writeln!(io::stderr(), "  {line}"));
        hint.into_iter().for_each(|hint| self.hint(hint));
    }

    pub fn warn(&self, message: &str) {
        self.remark(YELLOW, "warning:", message);
    }

    pub fn hint(&self, message: &str) {
        if self.shows_hints && !self.options.json {
            self.remark(DIM, "hint:", message);
        }
    }

    pub fn debug(&self, message: impl FnOnce() -> String) {
        if self.options.debug {
            self.remark(DIM, "debug:", &message());
        }
    }

    fn remark(&self, style: Style, label: &str, message: &str) {
        let label = self.paint_for(&io::stderr(), style, label);
        // With stderr gone there is nowhere left to complain.
        let _ = writeln!(
            io::stderr(),
            "{}",
            hang(&format!("{label} "), &printable(message), columns(io::stderr()))
        );
    }

    pub fn can_ask(&self) -> bool {
        self.client.is_none() && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// An empty line is the `default`, and the end of input is a no.
    pub fn confirm(&self, question: &str, default: bool) -> bool {
        let _ = write!(io::stderr(), "{question} {} ", if default { "[Y/n]" } else { "[y/N]" });
        let mut reply = String::new();
        io::stdin().read_line(&mut reply).is_ok_and(|length| length > 0)
            && match reply.trim().to_lowercase().as_str() {
                "" => default,
                word => word == "y" || word == "yes",
            }
    }
}

pub fn error_as_json(message: &str, excerpt: &[String], hint: Option<&str>) -> serde_json::Value {
    let mut error = serde_json::json!({ "error": message, "hint": hint });
    if !excerpt.is_empty() {
        error["details"] = excerpt.into();
    }
    error
}

/// `None` for a pipe, and for a terminal that does not tell.
fn columns(stream: impl AsFd) -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(stream).ok()?;
    (size.ws_col > 0).then_some(size.ws_col.into())
}

fn hang(label: &str, text: &str, width: Option<usize>) -> String {
    let Some(width) = width.filter(|width| display_width(label) + display_width(text) > *width)
    else {
        return format!("{label}{text}");
    };
    let is_cramped = display_width(label) + NARROWEST_COLUMN > width && !label.trim().is_empty();
    let indent = " ".repeat(if is_cramped { 4 } else { display_width(label) });
    let start = if is_cramped { format!("{label}\n{indent}") } else { label.to_owned() };
    start + &wrap(text, width.saturating_sub(indent.len())).join(&format!("\n{indent}"))
}

/// Breaks only at spaces, so a path or an option stays whole.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect()
}
