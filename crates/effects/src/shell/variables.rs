//! Assignments, and the builtins that set variables.

use super::compound::condense;
use super::state::Status;
use super::tree::{Assigned, Assignment, is_name};
use crate::machine::Machine;
use crate::marks;
use crate::programs::Args;

/// Joins an array's items while they travel as one argument of `local` or `declare`.
const ITEM_SEPARATOR: char = '\0';

impl Machine<'_> {
    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let items =
            self.with(|machine| &mut machine.loading, true, |it| it.assigned_items(assignment));
        self.assign_items(&assignment.name, items);
    }

    pub(super) fn assign_text(&mut self, name: &str, value: &str) {
        self.assign_items(name, vec![value.to_owned()]);
    }

    fn assign_items(&mut self, name: &str, items: Vec<String>) {
        self.note_assignment(name, items.first().map_or("", String::as_str));
        self.spend(items.len());
        if is_name(name) {
            self.state.set_array(name, items);
            if self.state.has_option("allexport") {
                self.state.export(name);
            }
        }
    }

    fn assigned_items(&mut self, assignment: &Assignment) -> Vec<String> {
        let Assignment { name, index, append, value } = assignment;
        let mut old = self.state.value(name).map(|items| items.to_vec()).unwrap_or_default();
        self.spend_on_bytes(old.iter().map(String::len).sum());
        match (value, index) {
            (Assigned::Array(words), _) if *append => old.extend(self.expand_words(words)),
            (Assigned::Array(words), _) => old = self.expand_words(words),
            // Which element is set is not followed, so the value joins the others.
            (Assigned::Word(word), Some(index)) => {
                self.expand_text(index);
                old.push(self.expand_text(word));
            }
            (Assigned::Word(word), None) => {
                let start =
                    if *append { self.variable(name).unwrap_or_default() } else { String::new() };
                old = vec![start + &self.expand_text(word)];
            }
        }
        old
    }

    /// An argument of `export` and its kin, for [`Self::declare`] to assign.
    pub(super) fn declaration(&mut self, assignment: &Assignment) -> String {
        let items = self.assigned_items(assignment);
        let ends_array = if matches!(assignment.value, Assigned::Array(_)) { "\0" } else { "" };
        format!("{}={}{ends_array}", assignment.name, items.join("\0"))
    }

    pub(super) fn declare(&mut self, builtin: &str, arguments: &[String]) {
        let args = Args::parse(arguments, "");
        if args.has("-f -F") {
            return;
        }
        if args.operands.is_empty() && builtin != "local" {
            return self.print(self.environment());
        }
        for operand in &args.operands {
            let (name, value) =
                operand.split_once('=').map_or((*operand, None), |(a, b)| (a, Some(b)));
            if args.has("-p") {
                self.print(self.expansion_of(name));
                continue;
            }
            let is_local = builtin != "export" && builtin != "readonly" && !args.has("-g");
            if is_local && !self.memory.calls.is_empty() {
                self.state.hidden.push((name.to_owned(), self.state.saved(name)));
                self.assign_text(name, "");
            }
            match value {
                Some(target) if args.has("-n") && builtin != "export" => {
                    self.assign_text(name, &self.expansion_of(target));
                }
                Some(value) if value.contains(ITEM_SEPARATOR) => {
                    let items = value.split(ITEM_SEPARATOR).filter(|item| !item.is_empty());
                    self.assign_items(name, items.map(str::to_owned).collect());
                }
                Some(value) => self.assign_text(name, value),
                None => {}
            }
            if builtin == "export" || args.has("-x") {
                self.state.export(name);
            }
        }
    }

    /// `read`: takes a line of standard input and splits it among the names.
    pub(super) fn read_line(&mut self, arguments: &[String]) {
        let args = Args::parse(arguments, "-a -d -i -n -N -p -t -u");
        let mut lines = self.input_lines().into_iter();
        let line = lines.next();
        self.stdin = lines.map(|line| line + "\n").collect::<String>().into();
        self.state.status = match &line {
            None => Status::Failed,
            Some(line) if marks::is_known(line) => Status::Succeeded,
            Some(_) => Status::Undecided,
        };
        let line = line.unwrap_or_else(|| marks::derived([]));
        let separators = self.variable("IFS").unwrap_or_default();
        let is_separator = |character| separators.contains(character);
        if let Some(name) = args.value("-a") {
            let items = line.split(is_separator).filter(|it| !it.is_empty()).map(str::to_owned);
            return self.assign_items(name, items.collect());
        }
        let names = if args.operands.is_empty() { vec!["REPLY"] } else { args.operands };
        let line = line.trim_matches(|it: char| it.is_whitespace() && is_separator(it));
        let missing = if marks::is_known(line) { String::new() } else { marks::derived([line]) };
        let mut fields = line.splitn(names.len(), is_separator);
        for name in names {
            self.assign_text(name, fields.next().map_or(&missing, str::trim_start));
        }
    }

    /// `mapfile`: takes all the lines of standard input.
    pub(super) fn read_lines(&mut self, arguments: &[String]) {
        let args = Args::parse(arguments, "-d -n -O -s -u -C -c");
        let lines = self.input_lines();
        self.assign_items(args.operands.first().unwrap_or(&"MAPFILE"), lines);
    }

    fn input_lines(&mut self) -> Vec<String> {
        condense(self.stdin_text().split_terminator(['\n', '\0']).map(str::to_owned).collect())
    }
}
