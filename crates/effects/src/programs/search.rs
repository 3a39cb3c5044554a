//! `grep`, `rg` and the hosts' own search: would a line of a credential file come out?

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use jackstay_model::{Reading, Target};
use jackstay_secrets::{Credential, is_secret_name};
use regex_lite::Regex;

use super::regex::{Dialect, compile};
use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Stream, matches, matches_path};
use crate::shell::Status;
use crate::{Consulted, marks};

const GREP_VALUED: &str = "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude \
    --exclude-dir --context --after-context --before-context --label";
const RIPGREP_VALUED: &str = "-e -f -g -t -T -m -A -B -C -d -j -M -r -E --regexp --file --glob \
    --iglob --type --type-not --max-count --max-depth --context --after-context --before-context \
    --replace --sort --color --max-columns --max-filesize --ignore-file --pre";

/// So many files come from a wildcard or from `find`, not from someone who wants each one.
const MANY_FILES: usize = 5;

const SEARCHED_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Search {
    pub patterns: Vec<String>,
    pub dialect: Dialect,
    pub ignore_case: bool,
    pub inverted: bool,
    /// False if only names, counts or a status come out.
    pub prints_lines: bool,
    pub recursive: bool,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// If there are any, a file must match one.
    pub included: Vec<String>,
    pub excluded: Vec<String>,
    pub excluded_dirs: Vec<String>,
    /// How to leave a file out, with `{}` for its name.
    pub exclusion: &'static str,
}

pub fn grep(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, GREP_VALUED).completing("--recursive");
    let (search, paths) = as_grep(call.name, &args);
    search.run(machine, &paths, args.has("-f --file"));
}

/// Whether `argv` is a search that prints only names, and `file` would be among them.
pub fn names_file(argv: &[String], file: &Path) -> bool {
    let search = match argv.split_first() {
        Some((name, rest)) if super::listed("grep egrep fgrep rgrep", name) => {
            as_grep(name, &Args::parse(rest, GREP_VALUED)).0
        }
        Some((name, rest)) if super::listed("rg ag ack", name) => {
            let args = Args::parse(rest, RIPGREP_VALUED);
            let mut search = Search::from_args(&args, "").0;
            search.narrow(&args.values("-g --glob --iglob"), &args.values("-t --type"));
            search
        }
        _ => return false,
    };
    let fits = |globs: &[String], name: &std::ffi::OsStr| {
        globs.iter().any(|glob| matches(glob, &name.to_string_lossy()))
    };
    let is_searched = (search.included.is_empty()
        || file.file_name().is_some_and(|it| fits(&search.included, it)))
        && !file.iter().any(|it| fits(&search.excluded, it) || fits(&search.excluded_dirs, it))
        && file.metadata().is_ok_and(|it| it.is_file() && it.len() <= SEARCHED_BYTES);
    !search.prints_lines && is_searched && {
        let (bytes, regexes) = (std::fs::read(file).unwrap_or_default(), search.regexes());
        String::from_utf8_lossy(&bytes).lines().any(|line| search.prints(regexes.as_deref(), line))
    }
}

fn as_grep<'a>(name: &str, args: &Args<'a>) -> (Search, Vec<&'a str>) {
    let (mut search, paths) = Search::from_args(args, "--exclude={}");
    if search.dialect == Dialect::Extended && !args.has("-E -P --extended-regexp --perl-regexp") {
        search.dialect = match name {
            "egrep" => Dialect::Extended,
            "fgrep" => Dialect::Fixed,
            _ => Dialect::Basic,
        };
    }
    search.recursive = name == "rgrep"
        || args.has("-r -R --recursive --dereference-recursive")
        || args.value("-d") == Some("recurse");
    search.prints_lines &= !args.has("-L");
    search.included = owned(args.values("--include"));
    search.excluded = owned(args.values("--exclude"));
    search.excluded_dirs = owned(args.values("--exclude-dir"));
    let paths = if paths.is_empty() && search.recursive { vec!["."] } else { paths };
    (search, paths)
}

pub fn ripgrep(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, RIPGREP_VALUED);
    if args.has("--files") {
        let options = ["-t", "f"].into_iter().chain(args.has("--hidden -.").then_some("-H"));
        let mut globs =
            args.values("-g --glob").into_iter().filter(|it| !it.contains(['!', '/', '{']));
        let pattern = globs.next_back().map_or(vec![""], |glob| vec!["-g", glob]);
        return machine
            .run_words(&[vec!["fd"], options.collect(), pattern, args.operands].concat());
    }
    let (mut search, paths) = Search::from_args(&args, "-g '!{}'");
    let unrestricted = args.count("-u --unrestricted") * if call.name == "ag" { 2 } else { 1 };
    search.recursive = true;
    search.ignore_case |= args.has("-S --smart-case") || call.name == "ag";
    search.skips_hidden = unrestricted < 2 && !args.has("--hidden -.") && call.name != "ack";
    search.skips_ignored =
        unrestricted == 0 && !args.has("--no-ignore --no-ignore-vcs") && call.name != "ack";
    search.narrow(&args.values("-g --glob --iglob"), &args.values("-t --type"));
    let paths = if paths.is_empty() && machine.stdin.is_empty() { vec!["."] } else { paths };
    search.run(machine, &paths, args.has("-f --file"));
}

fn owned(words: Vec<&str>) -> Vec<String> {
    words.into_iter().map(str::to_owned).collect()
}

impl Search {
    pub fn new(patterns: Vec<String>, exclusion: &'static str) -> Self {
        Self {
            patterns,
            dialect: Dialect::Extended,
            ignore_case: false,
            inverted: false,
            prints_lines: true,
            recursive: false,
            skips_hidden: false,
            skips_ignored: false,
            included: Vec::new(),
            excluded: Vec::new(),
            excluded_dirs: Vec::new(),
            exclusion,
        }
    }

    /// Reads the options that all these programs share, and gives the paths too.
    pub(super) fn from_args<'a>(args: &Args<'a>, exclusion: &'static str) -> (Self, Vec<&'a str>) {
        let has_pattern = args.has("-e --regexp -f --file");
        let mut patterns = args.values("-e --regexp");
        patterns.extend((!has_pattern).then(|| args.operand(0)));
        let mut search = Self::new(owned(patterns), exclusion);
        search.ignore_case = args.has("-i --ignore-case");
        search.inverted = args.has("-v --invert-match --passthru");
        search.prints_lines = !args.has(
            "-l -c -q --files-with-matches --files-without-match --count --quiet --silent --name-only",
        );
        if args.has("-F --fixed-strings") {
            search.dialect = Dialect::Fixed;
        }
        (search, args.operands_from(usize::from(!has_pattern)).to_vec())
    }

    /// Applies ripgrep's globs and file types.
    pub fn narrow(&mut self, globs: &[&str], types: &[&str]) {
        for glob in globs.iter().flat_map(|glob| choices(glob)) {
            match glob.strip_prefix('!') {
                Some(excluded) => {
                    let folder = excluded.trim_end_matches("/**").trim_end_matches('/');
                    self.excluded.push(folder.to_owned());
                }
                None => self.included.push(glob),
            }
        }
        // A glob that names a file overrides the rules that would hide it.
        if !self.included.is_empty() {
            (self.skips_hidden, self.skips_ignored) = (false, false);
        }
        self.included
            .extend(types.iter().map(|name| format!("*.{}*", name.get(..2).unwrap_or(name))));
    }

    pub fn run(mut self, machine: &mut Machine, paths: &[&str], has_unseen_patterns: bool) {
        machine.state.status = Status::Undecided;
        if has_unseen_patterns {
            self.patterns.push(marks::UNKNOWN.into());
        }
        let mut input = if paths.is_empty() { machine.input() } else { Stream::default() };
        let mut names = Stream::default();
        for path in paths {
            if self.recursive
                && self.prints_lines
                && machine.kind_at(path, Follow::Links) == Kind::Missing
            {
                machine.focus.note(Consulted::Names);
            }
            if *path == "-" {
                input.append(machine.input());
            } else if machine.is_dir(path) {
                if self.recursive {
                    let traced = self.marks_shown(machine, path);
                    input.append(format!("{}{traced}\n", marks::UNKNOWN).into());
                    names.append(self.sweep(machine, path));
                }
            } else if !self.prints_lines {
                machine.read_as(path, Reading::Loaded);
                names.append(format!("{path}\n").into());
            } else if paths.len() < MANY_FILES || !self.misses_credential(machine, path) {
                input.append(machine.read(path));
            }
        }
        if !self.prints_lines {
            // Which of the files are named is open, so the output must never look certain.
            names.append(format!("{}\n", marks::NOTHING).into());
            return machine.print(names);
        }
        if input.carries(marks::ENVIRONMENT, machine) && self.finds_secret_variable(machine) {
            input.append(format!("{}\n", marks::SECRET).into());
        }
        let search = self.clone();
        let regexes = LazyCell::new(move || search.regexes());
        machine.print(input.filtered(move |text| {
            let may_pass = |line: &&str| {
                line.starts_with(marks::is_mark) || self.prints(regexes.as_deref(), line)
            };
            text.lines().filter(may_pass).map(|line| format!("{line}\n")).collect()
        }));
    }

    /// The marks of the watched files in `dir` whose lines may be printed.
    fn marks_shown(&self, machine: &mut Machine, dir: &str) -> String {
        let fits = |globs: &[String], path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            globs.iter().any(|glob| matches(glob, &name))
        };
        let is_skipped =
            |path: &Path| fits(&self.excluded, path) || fits(&self.excluded_dirs, path);
        if self.prints_lines { machine.marks_below(dir, &is_skipped) } else { String::new() }
    }

    fn finds_secret_variable(&self, machine: &Machine) -> bool {
        let regexes = self.regexes();
        let mut secrets = machine.site.env().iter().filter(|(name, _)| is_secret_name(name));
        !self.inverted
            && secrets.any(|(name, _)| self.prints(regexes.as_deref(), &format!("{name}=")))
    }

    fn regexes(&self) -> Option<Vec<Regex>> {
        let lines = self.patterns.iter().flat_map(|pattern| pattern.split('\n'));
        lines.map(|pattern| compile(pattern, self.dialect, self.ignore_case)).collect()
    }

    fn prints(&self, regexes: Option<&[Regex]>, line: &str) -> bool {
        regexes.is_none_or(|all| all.iter().any(|regex| regex.is_match(line)) != self.inverted)
    }

    /// A project's credential file that comes along with many others is judged as in a folder.
    fn misses_credential(&self, machine: &mut Machine, path: &str) -> bool {
        let kind = machine.credential_at(&Target::at(machine.absolute(path)));
        kind.is_some_and(|kind| kind != Credential::Store)
            && !self.prints_from(machine, self.regexes().as_deref(), Path::new(path))
    }

    pub(super) fn shows_line_of(&self, machine: &mut Machine, path: &Path) -> bool {
        self.prints_lines && self.prints_from(machine, self.regexes().as_deref(), path)
    }

    fn prints_from(&self, machine: &mut Machine, regexes: Option<&[Regex]>, path: &Path) -> bool {
        machine.peek(path).is_some_and(|text| text.lines().any(|line| self.prints(regexes, line)))
    }

    /// Searches a folder, and gives the names that it would print.
    fn sweep(&self, machine: &mut Machine, dir: &str) -> Stream {
        if self.prints_lines {
            machine.read(dir);
            let found = self.matching_credentials(machine, dir);
            machine.note_swept(found, self.exclusion);
            return Stream::default();
        }
        machine.list(dir);
        let (search, dir) = (self.clone(), machine.absolute(dir));
        Stream::deferred(move |machine| {
            let found = search.matching_credentials(machine, &dir);
            let names = found.iter().map(|path| marks::of_path(path) + "\n").collect::<String>();
            format!("{names}{}/{}\n", dir.trim_end_matches('/'), marks::UNKNOWN)
        })
    }

    fn matching_credentials(&self, machine: &mut Machine, dir: &str) -> Vec<PathBuf> {
        let root = machine.locate(dir, Follow::Links).unwrap_or_default();
        let repo = machine.site.repo_at(&root).filter(|_| self.skips_ignored);
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
        };
        let fits = |globs: &[String], path: &Path| {
            let relative = path.strip_prefix(&root).unwrap_or(path).to_string_lossy();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            globs.iter().any(|glob| matches(glob, &name) || matches_path(glob, &relative))
        };
        let is_skipped =
            |path: &Path| self.skips_hidden && is_hidden(path) || fits(&self.excluded, path);
        let enters = |dir: &Path| !is_skipped(dir) && !fits(&self.excluded_dirs, dir);
        let mut found = machine.credentials_below(dir, &enters, &is_skipped);
        let regexes = LazyCell::new(|| self.regexes());
        found.retain(|path| {
            (self.included.is_empty() || fits(&self.included, path))
                && !repo.as_ref().is_some_and(|repo| repo.is_ignored(path, false))
                && self.prints_from(machine, regexes.as_deref(), path)
        });
        found
    }
}

/// `*.{js,ts}` as `*.js` and `*.ts`.
pub fn choices(glob: &str) -> Vec<String> {
    let split =
        glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match split {
        Some((before, (inside, after))) => {
            inside.split(',').map(|it| format!("{before}{it}{after}")).collect()
        }
        None => vec![glob.to_owned()],
    }
}
