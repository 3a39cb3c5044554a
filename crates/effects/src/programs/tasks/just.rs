//! The recipes of a `justfile`.

use std::collections::{HashMap, HashSet};

use super::find_upward;
use crate::machine::Machine;
use crate::marks;
use crate::programs::listing::dir_name;
use crate::programs::{Args, Invocation};

type Variables = HashMap<String, String>;

#[derive(Default)]
struct Justfile<'t> {
    /// In order, since the first is the default.
    recipes: Vec<Recipe<'t>>,
    aliases: HashMap<&'t str, &'t str>,
    assignments: Vec<(&'t str, &'t str)>,
}

struct Recipe<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    dependencies: &'t str,
    body: Vec<&'t str>,
}

pub fn just(machine: &mut Machine, call: &Invocation) {
    let args =
        Args::leading(call.arguments, "-f -d --justfile --working-directory --shell --color");
    let found = match args.value("-f --justfile") {
        Some(path) => machine.peek(path).map(|text| (dir_name(path).to_owned(), text)),
        None => find_upward(machine, &["justfile", "Justfile", ".justfile", "JUSTFILE"]),
    };
    let only_looks = args.has("-n --dry-run -l --list -s --show --summary --evaluate --dump --fmt");
    let Some((dir, text)) = found.filter(|_| !only_looks) else { return machine.run_unknown(call) };
    let justfile = Justfile::parse(&text);
    let overrides: Vec<_> = args.rest.iter().map_while(|word| word.split_once('=')).collect();
    let mut words = &args.rest[overrides.len()..];
    machine.in_dir(args.value("-d --working-directory").or(Some(&dir)), |machine| {
        let mut variables = Variables::new();
        for (name, expression) in &justfile.assignments {
            let given = overrides.iter().find(|it| it.0 == *name).map(|it| it.1.to_owned());
            let value = given.unwrap_or_else(|| evaluate(machine, expression, &variables));
            machine.export(name, &value);
            variables.insert((*name).to_owned(), value);
        }
        let mut done = HashSet::new();
        if let Some(first) = justfile.recipes.first().filter(|_| words.is_empty()) {
            justfile.run(machine, first, &[], &variables, &mut done);
        }
        while let Some(recipe) = words.split_off_first().and_then(|name| justfile.recipe(name)) {
            let takes_all = recipe.parameters.last().is_some_and(|it| it.starts_with(['*', '+']));
            let count =
                if takes_all { words.len() } else { recipe.parameters.len().min(words.len()) };
            justfile.run(
                machine,
                recipe,
                words.split_off(..count).unwrap_or_default(),
                &variables,
                &mut done,
            );
        }
    });
}

impl<'t> Justfile<'t> {
    fn parse(text: &'t str) -> Self {
        let mut file = Self::default();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if line.starts_with([' ', '\t']) {
                file.recipes.last_mut().into_iter().for_each(|recipe| recipe.body.push(line));
            } else if line.starts_with(['#', '[']) || line.starts_with("set ") {
                continue;
            } else if let Some((name, value)) = line.split_once(":=") {
                match name.trim().strip_prefix("alias ") {
                    Some(alias) => drop(file.aliases.insert(alias, value.trim())),
                    None => {
                        file.assignments.push((name.trim().trim_start_matches("export "), value))
                    }
                }
            } else if let Some((head, dependencies)) = line.rsplit_once(':') {
                let mut words = head.trim_start_matches('@').split_whitespace();
                let name = words.next().unwrap_or_default();
                file.recipes.push(Recipe {
                    name,
                    parameters: words.collect(),
                    dependencies,
                    body: Vec::new(),
                });
            }
        }
        file
    }

    fn recipe(&self, name: &str) -> Option<&Recipe<'t>> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    fn run(
        &self,
        machine: &mut Machine,
        recipe: &Recipe,
        arguments: &[String],
        globals: &Variables,
        done: &mut HashSet<String>,
    ) {
        if !machine.spend(globals.len() + self.recipes.len())
            || !done.insert(format!("{} {arguments:?}", recipe.name))
        {
            return;
        }
        let mut variables = globals.clone();
        for (position, parameter) in recipe.parameters.iter().enumerate() {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let given = arguments.iter().skip(position).take(if name.starts_with(['*', '+']) {
                usize::MAX
            } else {
                1
            });
            let given = given.cloned().collect::<Vec<_>>().join(" ");
            let value = if given.is_empty() { evaluate(machine, default, globals) } else { given };
            let name = name.trim_start_matches(['*', '+', '$']);
            machine.export(name, &value);
            variables.insert(name.to_owned(), value);
        }
        // `a (b "x") c`: a dependency in parentheses takes arguments.
        for (position, group) in recipe.dependencies.split(['(', ')']).enumerate() {
            let words: Vec<&str> = group.split_whitespace().collect();
            for call in words.chunks(if position % 2 == 1 { words.len().max(1) } else { 1 }) {
                let arguments: Vec<String> =
                    call[1..].iter().map(|it| evaluate(machine, it, &variables)).collect();
                if let Some(dependency) = self.recipe(call[0]) {
                    machine
                        .nested(|machine| self.run(machine, dependency, &arguments, globals, done));
                }
            }
        }
        let indent =
            recipe.body.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        let lines: Vec<&str> =
            recipe.body.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        let body = interpolate(machine, &lines.join("\n"), &variables);
        machine.in_script(&format!("recipe {}", recipe.name), |machine| {
            if body.starts_with("#!") {
                let path = machine.pipe_file(body.into());
                machine.run_program(&[path]);
            } else {
                for line in body.replace("\\\n", " ").lines() {
                    super::run_recipe_line(machine, line);
                }
            }
        });
    }
}

fn interpolate(machine: &mut Machine, mut text: &str, variables: &Variables) -> String {
    let mut out = String::new();
    while let Some((before, (expression, after))) =
        text.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        out = out + before + &evaluate(machine, expression, variables);
        text = after;
    }
    out + text
}

/// Strings, variables, commands in backticks and a few functions, joined by `+` and `/`.
fn evaluate(machine: &mut Machine, expression: &str, variables: &Variables) -> String {
    let mut value = String::new();
    let mut rest = expression.trim();
    while let Some(first) =
        rest.chars().next().filter(|first| *first != '#' && machine.spend_on(&value))
    {
        let closer = if "'\"`".contains(first) { first } else { ' ' };
        let is_call =
            closer == ' ' && rest.split(' ').next().is_some_and(|word| word.contains('('));
        let (term, after) = match (closer, is_call) {
            (' ', true) => rest.split_once(')').unwrap_or((rest, "")),
            (' ', false) => rest.split_once(' ').unwrap_or((rest, "")),
            _ => rest[1..].split_once(closer).unwrap_or((&rest[1..], "")),
        };
        rest = after.trim_start();
        match (first, term) {
            ('\'' | '"', _) | (_, "/") => value += term,
            ('`', _) => {
                value += machine
                    .capture(|machine| machine.run_shell_unheeded(term))
                    .text(machine)
                    .trim_end()
            }
            (_, "+") => {}
            (
                _,
                "justfile_directory("
                | "justfile_dir("
                | "invocation_directory("
                | "source_directory(",
            ) => value += &machine.cwd(),
            (_, "home_directory(" | "home_dir(") => value += &machine.expansion_of("HOME"),
            _ if let Some(("quote" | "clean" | "trim" | "absolute_path", inner)) =
                term.split_once('(') =>
            {
                machine.nested(|machine| value += &evaluate(machine, inner, variables));
            }
            _ if term.starts_with("env") && is_call => {
                let mut strings = term.split(['"', '\'']).skip(1).step_by(2);
                let name = strings.next().unwrap_or_default();
                value += &machine
                    .variable(name)
                    .or(strings.next().map(str::to_owned))
                    .unwrap_or(marks::UNSET.into());
            }
            _ => match variables.get(term) {
                Some(known) => value += known,
                None => return marks::derived([]),
            },
        }
    }
    value
}
