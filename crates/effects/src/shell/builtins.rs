//! The builtins that change the shell itself.

use std::rc::Rc;

use jackstay_model::{Course, EffectKind, Reading};

use super::ending::Ending;
use super::state::{Flow, Status};
use crate::machine::{Follow, Kind, Machine, Place};
use crate::marks;
use crate::programs::{Args, format_text, listed};

/// The builtins that a rule may be about. The others only steer the script.
const RECORDED: &str =
    "cd pushd popd export declare unset set source . alias trap umask ulimit disown";

impl Machine<'_> {
    /// False if `name` is not such a builtin.
    pub(super) fn run_builtin(&mut self, name: &str, arguments: &[String]) -> bool {
        if listed(RECORDED, name) {
            self.note_builtin(name, arguments);
        }
        match name {
            ":" | "true" => self.conclude(true),
            "false" => self.conclude(false),
            "test" | "[" => {
                let words = arguments.strip_suffix(&["]".to_owned()]).unwrap_or(arguments);
                self.state.status = Status::of(self.plain_test(words));
            }
            "cd" | "pushd" | "popd" => self.navigate(name, arguments),
            "declare" | "export" | "local" | "readonly" | "typeset" => {
                self.declare(name, arguments)
            }
            "unset" => self.unset(arguments),
            "read" => self.read_line(arguments),
            "mapfile" | "readarray" => self.read_lines(arguments),
            "printf" if arguments.len() > 2 && arguments[0] == "-v" => {
                self.assign_text(&arguments[1], &format_text(&arguments[2..]));
            }
            "getopts" => {
                for name in arguments.iter().skip(1).take(1).map(String::as_str).chain(["OPTARG"]) {
                    self.assign_text(name, &marks::derived([]));
                }
                let has_options = self
                    .state
                    .arguments
                    .iter()
                    .any(|it| it.starts_with('-') || !marks::is_known(it));
                self.state.status = if has_options { Status::Undecided } else { Status::Failed };
            }
            "let" => self.forget_numbers(&arguments.join(" ")),
            "set" | "shopt" => self.set_options(name, arguments),
            "shift" => self.shift(arguments),
            "alias" => {
                for (name, value) in arguments.iter().filter_map(|it| it.split_once('=')) {
                    Rc::make_mut(&mut self.state.aliases).insert(name.to_owned(), value.to_owned());
                }
            }
            "eval" => {
                self.note_run(name, arguments);
                self.evaluate(&arguments.join(" "));
            }
            "source" | "." => self.source(arguments),
            "trap" => {
                if let [action, _, ..] = Args::leading(arguments, "").rest {
                    self.state.traps.push(action.clone());
                }
            }
            "builtin" | "command" | "exec" => {
                let args = Args::leading(arguments, "-a");
                if args.has("-v -V") {
                    self.run_program(&[&["which".to_owned()], args.rest].concat());
                } else {
                    self.nested(|machine| machine.run_builtin_or_program(args.rest));
                }
            }
            "break" | "continue" | "return" | "exit" => self.leave(name, arguments),
            "wait" | "umask" | "ulimit" | "hash" | "unalias" | "disown" | "jobs" | "dirs" => {}
            _ => return false,
        }
        true
    }

    fn note_builtin(&mut self, name: &str, arguments: &[String]) {
        // A value that was not typed may have come out of a file of secrets.
        let shown = |word: &String| match word.split_once('=') {
            Some((name, value)) if !self.typed.contains(value) => {
                marks::shown(name).into_owned() + "=*"
            }
            _ => marks::shown(word).into_owned(),
        };
        let argv = std::iter::once(name.to_owned()).chain(arguments.iter().map(shown)).collect();
        self.spend_on_bytes(self.typed.len() / 16 * arguments.len());
        if matches!(name, "source" | ".") {
            self.number_run(name, self.effects().len());
        }
        let course = Course { builtin: true, ..Course::default() };
        self.emit(EffectKind::Run { argv, written: None, course });
    }

    fn conclude(&mut self, succeeds: bool) {
        self.state.status = Status::of(Some(succeeds));
        self.end_with(if succeeds { Ending::SUCCESS } else { Ending::SUCCESS.negated() });
    }

    fn leave(&mut self, name: &str, arguments: &[String]) {
        self.state.flow = match name {
            "continue" => Flow::Continue,
            "break" => Flow::Break,
            "return" => Flow::Return,
            _ => Flow::Exit,
        };
        let code = arguments.first().and_then(|code| code.parse::<u8>().ok());
        self.state.status = Status::of(code.map(|code| code == 0));
        let way = match code {
            Some(0) => Ending::SUCCESS.onward,
            Some(_) => Ending::SUCCESS.negated().onward,
            None => Ending::default().onward,
        };
        self.end_with(match self.state.flow {
            Flow::Exit => Ending { exit: way, ..Ending::NEVER },
            Flow::Return => Ending { returned: way, ..Ending::NEVER },
            _ => Ending::NEVER,
        });
    }

    fn navigate(&mut self, builtin: &str, arguments: &[String]) {
        let here = self.cwd();
        let dir = match (builtin, Args::leading(arguments, "").rest.first().map(String::as_str)) {
            ("popd", _) | ("pushd", None) => {
                self.state.directory_stack.pop().unwrap_or(here.clone())
            }
            (_, None) => self.expansion_of("HOME"),
            (_, Some("-")) => self.expansion_of("OLDPWD"),
            (_, Some("")) => here.clone(),
            (_, Some(dir)) => dir.to_owned(),
        };
        if builtin == "pushd" {
            self.state.directory_stack.push(here.clone());
        }
        self.change_dir(&dir);
        self.state.set("OLDPWD", here.clone());
        let is_missing = self.kind_at(".", Follow::Links) != Kind::Dir;
        if is_missing && self.place == Place::Here && marks::is_known(&dir) {
            self.state.dir_before_failed_cd.get_or_insert(here);
        }
    }

    fn unset(&mut self, arguments: &[String]) {
        let args = Args::parse(arguments, "");
        for name in &args.operands {
            if args.has("-f") {
                Rc::make_mut(&mut self.state.functions).remove(*name);
            } else {
                // An empty array falls back on the host's environment, which `unset` hides too.
                let hides = self.site.env().get(name).map(|_| String::new());
                self.state.set_array(name, Vec::from_iter(hides));
            }
        }
    }

    fn shift(&mut self, arguments: &[String]) {
        let count = arguments.first().map_or(Some(1), |count| count.parse().ok());
        let old = &self.state.arguments;
        // An unknown count, or an unknown argument that may be several, leaves any of them first.
        if let Some(count) =
            count.filter(|_| old.first().is_none_or(|it| !it.starts_with(marks::UNKNOWN)))
        {
            self.state.arguments = Rc::new(old.iter().skip(count).cloned().collect());
        }
        self.spend(self.state.arguments.len());
    }

    fn set_options(&mut self, builtin: &str, arguments: &[String]) {
        if builtin == "set" && arguments.is_empty() {
            return self.print(self.environment());
        }
        let mut switches_on = true;
        for (position, argument) in arguments.iter().enumerate() {
            let follows_o = position > 0 && arguments[position - 1].ends_with('o');
            if argument.starts_with(['-', '+']) && argument != "--" {
                switches_on =
                    argument.starts_with('-') && !(builtin == "shopt" && argument == "-u");
            } else if builtin == "set" && !follows_o {
                let first = position + usize::from(argument == "--");
                self.state.arguments = Rc::new(arguments[first..].to_vec());
                return;
            }
            for (option, letter) in [
                ("errexit", "e"),
                ("pipefail", "/"),
                ("allexport", "a"),
                ("xtrace", "x"),
                ("dotglob", "/"),
                ("nullglob", "/"),
            ] {
                if argument == option
                    || argument.starts_with(['-', '+']) && argument.contains(letter)
                {
                    self.state.options.retain(|other| *other != option);
                    self.state.options.extend(switches_on.then_some(option));
                }
            }
        }
    }

    fn source(&mut self, arguments: &[String]) {
        let Some((path, own_arguments)) = Args::leading(arguments, "").rest.split_first() else {
            return;
        };
        let text = self.untraced(|machine| machine.read_as(path, Reading::Loaded)).text(self);
        if self.is_installed_tool(path) {
            self.blind = true;
            return;
        }
        let outer_name = std::mem::replace(&mut self.state.script_name, path.clone());
        let outer_arguments = Rc::clone(&self.state.arguments);
        if !own_arguments.is_empty() {
            self.state.arguments = Rc::new(own_arguments.to_vec());
        }
        let ending = self.ending_of(|it| it.in_script(path, |it| it.evaluate(&text)));
        self.end_with(ending.of_function());
        if !own_arguments.is_empty() {
            self.state.arguments = outer_arguments;
        }
        self.state.script_name = outer_name;
        if self.state.flow != Flow::Exit {
            self.state.flow = Flow::Onward;
        }
    }
}
