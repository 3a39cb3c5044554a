//! Reads a makefile's variables and rules.

use super::Makefile;
use super::expand::{find_outside_references, split_arguments};
use crate::machine::Machine;
use crate::marks;

/// Whether each open conditional is being read: None if it could go either way.
type Conditions = Vec<(Option<bool>, bool)>;

impl Makefile {
    pub(super) fn read(&mut self, machine: &mut Machine, text: &str) {
        let mut targets: Vec<String> = Vec::new();
        let mut conditions = Conditions::new();
        let joined = text.replace("\\\n", " ");
        let mut lines = joined.lines();
        while let Some(line) = lines.next().filter(|line| machine.spend_on(line)) {
            let is_read = conditions.iter().all(|(holds, _)| *holds != Some(false));
            if let Some(command) = line.strip_prefix('\t').filter(|_| !targets.is_empty()) {
                if is_read {
                    self.add_command(machine, &targets, command);
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if self.conditional(machine, keyword, rest, &mut conditions) || !is_read {
                continue;
            }
            match keyword {
                "" => {}
                "define" => {
                    let body: Vec<&str> =
                        lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                    self.variables
                        .insert(rest.trim_end_matches([' ', ':', '=']).to_owned(), body.join("\n"));
                }
                "include" | "-include" | "sinclude" => self.include(machine, rest),
                "export" | "override" => drop(self.statement(machine, rest)),
                _ => targets = self.statement(machine, line),
            }
        }
    }

    fn add_command(&mut self, machine: &mut Machine, targets: &[String], command: &str) {
        if machine.spend_on_bytes(targets.len() * (command.len() + 64)) {
            for target in targets {
                self.rules.entry(target.clone()).or_default().recipe.push(command.to_owned());
            }
        }
    }

    /// False if the line is no conditional.
    fn conditional(
        &mut self,
        machine: &mut Machine,
        keyword: &str,
        rest: &str,
        open: &mut Conditions,
    ) -> bool {
        match keyword {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                let holds = self.condition(machine, keyword, rest);
                open.push((holds, holds == Some(true)));
            }
            "else" => {
                let (keyword, rest) = rest.split_once(' ').unwrap_or((rest, ""));
                let holds = if keyword.is_empty() {
                    Some(true)
                } else {
                    self.condition(machine, keyword, rest)
                };
                if let Some((current, is_settled)) = open.last_mut() {
                    *current = if *is_settled { Some(false) } else { holds };
                    *is_settled |= holds == Some(true);
                }
            }
            "endif" => drop(open.pop()),
            _ => return false,
        }
        true
    }

    fn condition(&mut self, machine: &mut Machine, keyword: &str, text: &str) -> Option<bool> {
        let is_negated = keyword.starts_with("ifn");
        if keyword.ends_with("def") {
            return Some(
                self.expand(machine, &format!("$({})", text.trim())).is_empty() == is_negated,
            );
        }
        let sides = split_arguments(text.trim().strip_prefix('(')?.strip_suffix(')')?);
        let (left, right) =
            (self.expand(machine, sides.first()?), self.expand(machine, sides.get(1)?));
        (marks::is_known(&left) && marks::is_known(&right))
            .then(|| (left.trim() == right.trim()) != is_negated)
    }

    fn include(&mut self, machine: &mut Machine, names: &str) {
        for path in self.expand(machine, names).split_whitespace() {
            // A `.env` file is often included; its secrets come back as marks.
            let text = machine.read_as(path, jackstay_model::Reading::Loaded).text(machine);
            machine.unless_running(format!("include {path}"), |machine| self.read(machine, &text));
        }
    }

    /// An assignment or a rule. Gives the rule's targets.
    fn statement(&mut self, machine: &mut Machine, line: &str) -> Vec<String> {
        let Some(position) = find_outside_references(line, &[':', '=']) else {
            self.expand(machine, line);
            return Vec::new();
        };
        let (head, tail) = line.split_at(position);
        if let Some(value) = tail.trim_start_matches(':').strip_prefix('=') {
            self.assign(machine, head, tail.starts_with(':'), value.trim());
            return Vec::new();
        }
        let tail = tail.trim_start_matches(':');
        let (prerequisites, command) =
            tail.split_once(';').map_or((tail, None), |(a, b)| (a, Some(b)));
        // A variable for one target is taken to hold for all.
        if find_outside_references(prerequisites, &['=']).is_some() {
            machine.nested(|machine| {
                drop(self.statement(machine, tail.trim().trim_start_matches("export ")))
            });
            return Vec::new();
        }
        let words = |text: String| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let (targets, prerequisites) =
            (words(self.expand(machine, head)), words(self.expand(machine, prerequisites)));
        for target in targets.iter().filter(|_| machine.spend(prerequisites.len())) {
            self.one_shell |= target == ".ONESHELL";
            if !target.starts_with('.') && !target.contains('%') {
                self.first_target.get_or_insert_with(|| target.clone());
            }
            self.rules
                .entry(target.clone())
                .or_default()
                .prerequisites
                .extend_from_slice(&prerequisites);
        }
        command.into_iter().for_each(|command| self.add_command(machine, &targets, command));
        targets
    }

    fn assign(&mut self, machine: &mut Machine, head: &str, is_immediate: bool, value: &str) {
        let name = head.trim_end_matches(['?', '+', '!']).trim();
        let old = self.variables.get(name).cloned().or_else(|| machine.variable(name));
        let value = match (head.chars().last(), old) {
            _ if self.overridden.contains(name) => return,
            (Some('?'), Some(_)) => return,
            (Some('+'), Some(old)) => format!("{old} {value}"),
            (Some('!'), _) => self.expand(machine, &format!("$(shell {value})")),
            _ if is_immediate => self.expand(machine, value).replace('$', "$$"),
            _ => value.to_owned(),
        };
        machine.spend_on(&value);
        self.variables.insert(name.to_owned(), value);
    }
}
