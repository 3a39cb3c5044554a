//! Programs whose effects follow from which of their arguments are files.

mod changers;
mod formatters;
mod readers;

use jackstay_model::{EffectKind, Reading, WriteMode};

use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Stream};
use crate::marks;

pub struct FileTool {
    pub programs: &'static str,
    /// The first operand must be one of these words.
    subcommand: &'static str,
    /// One of these options must be given.
    with: &'static str,
    /// None of these options may be given.
    without: &'static str,
    /// Options that take a value, beside those below.
    valued: &'static str,
    /// Options whose value is a file that it reads.
    reads: &'static str,
    /// Options whose value is a file that gets its output.
    writes: &'static str,
    /// Options whose value is a folder that it deletes or empties.
    deletes: &'static str,
    /// The part that each operand plays; the last goes for all the rest.
    operands: &'static [Role],
    output: Output,
    /// Whether `-ab` is `-a -b`.
    clusters: bool,
    /// A command, then ` => ` and one of its effects.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub example: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Not a file.
    Text,
    Read,
    /// Read for a digest, a count or a comparison, which shows nothing of it.
    Probe,
    List,
    /// Gets the output.
    Write,
    Append,
    Touch,
    MakeDir,
    /// A new folder that it fills.
    MakeTree,
    Edit,
    /// Shown and changed, as by an editor.
    Open,
    /// Makes way for a copy whose name gains this ending, or loses it.
    Pack(&'static str),
    Erase,
    Delete,
    DeleteTree,
    Attributes,
    TreeAttributes,
}

/// What its output is to its input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    /// The same lines, or some of them.
    Same,
    Rewritten,
    Decoded,
    /// Nothing of the input shows.
    Unrelated,
    Nothing,
}

const fn tool(
    programs: &'static str,
    operands: &'static [Role],
    example: &'static str,
) -> FileTool {
    FileTool {
        programs,
        subcommand: "",
        with: "",
        without: "",
        valued: "",
        reads: "",
        writes: "",
        deletes: "",
        operands,
        output: Output::Nothing,
        clusters: true,
        example,
    }
}

super::setters!(FileTool: subcommand, with, without, valued, reads, writes, deletes);

/// For one program, the first entry that fits is used.
pub fn all() -> impl Iterator<Item = &'static FileTool> {
    changers::CHANGERS.iter().chain(formatters::FORMATTERS).chain(readers::READERS)
}

impl FileTool {
    const fn gives(self, output: Output) -> Self {
        Self { output, ..self }
    }

    const fn unclustered(self) -> Self {
        Self { clusters: false, ..self }
    }

    /// False if this entry is not for that use of the program.
    pub(super) fn run(&self, machine: &mut Machine, call: &Invocation) -> bool {
        let valued = [self.valued, self.reads, self.writes, self.deletes].join(" ");
        let parse = if self.clusters { Args::parse } else { Args::unclustered };
        let args = parse(call.arguments, &valued).completing(self.with);
        let has_subcommand = !self.subcommand.is_empty();
        if has_subcommand && !super::args::listed(self.subcommand, args.operand(0))
            || !self.with.is_empty() && !args.has(self.with)
            || args.has(self.without)
            // With no file to work on, such a program is a filter.
            || matches!(self.operands, [Role::Open | Role::Pack(_)]) && args.operands.is_empty()
        {
            return false;
        }
        if machine.trace.is_some() {
            trace_siblings(machine, call.name, &args);
        } else if machine.follows_text() && matches!(call.name, "ed" | "ex") {
            super::rewriting::line_editor(machine, &args);
        }
        let role_at = |position: usize| self.operands.get(position).or(self.operands.last());
        let mut files: Vec<(Role, &str)> = args
            .operands_from(usize::from(has_subcommand))
            .iter()
            .enumerate()
            .filter_map(|(position, path)| Some((*role_at(position)?, *path)))
            .collect();
        for (options, role) in
            [(self.reads, Role::Read), (self.writes, Role::Write), (self.deletes, Role::DeleteTree)]
        {
            files.extend(args.values(options).into_iter().map(|path| (role, path)));
        }

        let sources: Vec<&str> =
            files.iter().filter(|it| it.0 == Role::Read).map(|it| it.1).collect();
        let output = match (self.output, machine.read_all(&sources)) {
            (Output::Same, input)
                if machine.follows_text() && matches!(call.name, "head" | "tail") =>
            {
                super::rewriting::one_end(input, call)
            }
            (Output::Same, input) => input,
            (Output::Rewritten, input) => input.rewritten(),
            (Output::Decoded, input) => input.opaque(marks::DECODED),
            (Output::Unrelated, _) => marks::derived([]).into(),
            (Output::Nothing, _) => Stream::default(),
        };
        let unknown = Stream::from(marks::derived([]));
        for (role, path) in &files {
            // An input that is empty for certain empties the output.
            let is_exact = self.output == Output::Same;
            apply(
                machine,
                *role,
                path,
                if is_exact || !output.is_empty() { &output } else { &unknown },
            );
        }
        if !files
            .iter()
            .any(|(role, path)| matches!(role, Role::Write | Role::Append) && *path != "-")
        {
            machine.print(output);
        }
        true
    }
}

/// Compressors and `split` make up the names of their results, unless they are told otherwise.
fn trace_siblings(machine: &mut Machine, program: &str, args: &Args) {
    if program == "split" {
        let prefix = args.operands.get(1).unwrap_or(&"x");
        let first = if args.has("-d --numeric-suffixes") { "00" } else { "aa" };
        return machine.trace_into(args.operand(0), &format!("{prefix}{first}"));
    }
    let ending = match program {
        _ if args.has("-d -o -l -t --decompress --decrypt --output --list --test") => return,
        "gpg" | "gpg2" if args.has("-a --armor") => "asc",
        "gpg" | "gpg2" => "gpg",
        _ if args.has("-c --stdout --to-stdout") => return,
        "gzip" | "pigz" => "gz",
        "bzip2" => "bz2",
        "zstd" => "zst",
        "brotli" => "br",
        "xz" | "lz4" => program,
        _ => return,
    };
    args.operands.iter().for_each(|path| machine.trace_into(path, &format!("{path}.{ending}")));
}

fn apply(machine: &mut Machine, role: Role, path: &str, output: &Stream) {
    match role {
        Role::Text | Role::Read => {}
        _ if path == "-" => {}
        Role::Probe => drop(machine.read_as(path, Reading::Loaded)),
        Role::List => machine.list(path),
        Role::Write => machine.write(path, output.clone()),
        Role::Append => machine.append(path, output.clone()),
        Role::Touch if machine.kind_at(path, Follow::Links) == Kind::Missing => {
            machine.write(path, Stream::default());
        }
        Role::Touch | Role::Attributes => machine.touch(path, WriteMode::Attributes),
        Role::TreeAttributes => machine.touch(path, WriteMode::TreeAttributes),
        Role::MakeDir => machine.make_dir(path),
        Role::MakeTree => machine.make_tree(path),
        Role::Edit => machine.touch(path, WriteMode::Edit),
        Role::Open => {
            machine.read(path);
            machine.touch(path, WriteMode::Edit);
        }
        Role::Pack(ending) => {
            apply(machine, Role::Open, path, output);
            let new = path.strip_suffix(ending).map_or(format!("{path}{ending}"), str::to_owned);
            let [from, to] = [path, &new].map(|it| machine.spot(it.as_ref(), Follow::NotLast));
            if let Some((from, to)) = from.zip(to).filter(|(from, _)| from.path.is_some()) {
                machine.emit(EffectKind::Move { from: from.target, to: to.target });
            }
        }
        Role::Erase => machine.store(path, WriteMode::Erase, Stream::default()),
        Role::Delete => machine.delete(path, false),
        Role::DeleteTree => machine.delete(path, true),
    }
}

impl Machine<'_> {
    /// The contents of `paths` one after another; of standard input for `-`, or if there are none.
    pub(super) fn read_all(&mut self, paths: &[&str]) -> Stream {
        let mut all = if paths.is_empty() { self.input() } else { Stream::default() };
        for path in paths {
            all.append(if *path == "-" { self.input() } else { self.read(path) });
        }
        all
    }
}
