//! The scripts of `package.json`, `composer.json` and `deno.json`.

use serde_json::Value;

use super::find_upward;
use crate::code::Language;
use crate::machine::{Machine, base_name, matches};
use crate::marks;
use crate::programs::args::listed;
use crate::programs::listing::dir_name;
use crate::programs::{Args, Invocation, interpreters};
use crate::shell::quote_all;

const VALUED: &str =
    "-C --prefix --dir --cwd --workspace --filter -F --registry --loglevel -e --eval";

/// What installing a project runs of its own.
const INSTALL_SCRIPTS: [&str; 2] = ["install", "prepare"];

/// The managers' own commands, which are not looked up as scripts or programs.
const OWN_COMMANDS: &str = "add remove rm uninstall un update up upgrade list ls why outdated audit \
    link unlink init create config set info view pack publish store cache patch import rebuild prune \
    dedupe env setup bin root version login logout whoami global pm build test unplug";

struct Package {
    dir: String,
    manifest: Value,
}

impl Package {
    fn nearest(machine: &mut Machine, names: &[&str]) -> Option<Self> {
        let (dir, text) = find_upward(machine, names)?;
        // Deno's file may have comments.
        let manifest = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
        Some(Self { dir, manifest })
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// Runs a script between its `pre` and `post` scripts.
    fn run(&self, machine: &mut Machine, name: &str, arguments: &[String]) {
        for (name, arguments) in [
            (format!("pre{name}"), &[][..]),
            (name.to_owned(), arguments),
            (format!("post{name}"), &[]),
        ] {
            if let Some(script) = self.script(&name) {
                self.run_line(machine, &name, &format!("{script} {}", quote_all(arguments)));
            }
        }
    }

    fn run_line(&self, machine: &mut Machine, name: &str, line: &str) {
        machine.unless_running(format!("{} {name} {line}", self.dir), |machine| {
            machine.in_dir(Some(&self.dir), |machine| {
                machine.in_script(&format!("script {name}"), |machine| machine.run_shell(line));
            });
        });
    }

    /// The packages below this one that `selectors` pick by name or folder; with none, all.
    fn members(&self, machine: &mut Machine, selectors: &[&str]) -> Vec<Package> {
        let root = crate::machine::escape(&self.dir);
        let mut members = Vec::new();
        for depth in ["*", "!(node_modules)/*"] {
            for path in machine.glob(&format!("{root}/{depth}/package.json"), false) {
                let manifest =
                    machine.peek(&path).and_then(|text| serde_json::from_str(&text).ok());
                let dir = dir_name(&marks::of_path(&path)).to_owned();
                members.extend(manifest.map(|manifest| Package { dir, manifest }));
            }
        }
        let is_picked = |member: &Package, selector: &str| {
            let name = member.manifest["name"].as_str().unwrap_or_default();
            let wanted = base_name(selector.trim_matches('.'));
            matches(wanted, base_name(name)) || matches(wanted, base_name(&member.dir))
        };
        members.retain(|member| {
            selectors.is_empty() || selectors.iter().any(|it| is_picked(member, it))
        });
        members
    }
}

pub fn package_manager(machine: &mut Machine, call: &Invocation) {
    // `-w` names a workspace to npm, and is a switch to pnpm.
    let valued = if call.name == "npm" { format!("{VALUED} -w") } else { VALUED.to_owned() };
    let args = Args::parse(call.arguments, &valued);
    let mut selectors = args.values("-w --workspace --filter -F");
    let mut words = args.operands.as_slice();
    if let ["workspace", name, rest @ ..] = words {
        selectors.push(name);
        words = rest;
    }
    let (verb, words) = match words {
        ["run" | "run-script" | "rum" | "urn", name, rest @ ..] => (Verb::Script(name), rest),
        [] if call.name == "yarn" => (Verb::Install, words),
        ["install" | "i" | "ci"] => (Verb::Install, words),
        ["t" | "tst", rest @ ..] => (Verb::Script("test"), rest),
        [name @ ("test" | "start" | "stop" | "restart"), rest @ ..] => (Verb::Script(name), rest),
        [name, rest @ ..] if call.name != "npm" => (Verb::Script(name), rest),
        _ => (Verb::Other, words),
    };
    // npm keeps the options before `--` for itself; the others hand on all that follows the name.
    let arguments: Vec<String> = match verb {
        Verb::Script(name) if call.name != "npm" => {
            call.arguments.iter().skip_while(|it| *it != name).skip(1).cloned().collect()
        }
        _ => words.iter().map(|word| (*word).to_owned()).collect(),
    };
    machine.in_dir(args.value("-C --prefix --dir --cwd"), |machine| {
        if let Some(code) = args.value("-e --eval").filter(|_| call.name == "bun") {
            return interpreters::run(machine, Language::TypeScript, &[code], &[], false);
        }
        let mut packages = Vec::from_iter(Package::nearest(machine, &["package.json"]));
        if let Some(root) = packages
            .first()
            .filter(|_| !selectors.is_empty() || args.has("-r --recursive --workspaces"))
        {
            packages = root.members(machine, &selectors);
        }
        match verb {
            Verb::Script(name) if packages.iter().any(|it| it.script(name).is_some()) => {
                packages.iter().for_each(|package| package.run(machine, name, &arguments));
            }
            Verb::Script(name) if call.name == "bun" && name.contains('.') => {
                interpreters::run(
                    machine,
                    Language::TypeScript,
                    &[],
                    &[vec![name.to_owned()], arguments].concat(),
                    false,
                );
            }
            // With no script of that name, they run the installed program.
            Verb::Script(name)
                if call.name != "npm" && !listed(OWN_COMMANDS, name) && name != "install" =>
            {
                machine.run_named(name, &arguments);
            }
            Verb::Install if !args.has("--ignore-scripts") => {
                for (package, name) in
                    packages.iter().flat_map(|it| INSTALL_SCRIPTS.map(|name| (it, name)))
                {
                    package.run(machine, name, &[]);
                }
                machine.run_unknown(call);
            }
            _ => machine.run_unknown(call),
        }
    });
}

#[derive(Clone, Copy)]
enum Verb<'a> {
    Script(&'a str),
    Install,
    Other,
}

/// `npm-run-all`, `run-s` and `run-p`.
pub fn run_all(machine: &mut Machine, call: &Invocation) {
    let Some(package) = Package::nearest(machine, &["package.json"]) else { return };
    let names =
        package.manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
    let patterns = Args::parse(call.arguments, "").operands;
    for name in names.filter(|name| patterns.iter().any(|pattern| matches(pattern, name))) {
        package.run(machine, name, &[]);
    }
}

pub fn composer(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-d --working-dir");
    let name = args.operand(usize::from(listed("run run-script", args.operand(0))));
    if let Some(package) = Package::nearest(machine, &["composer.json"]) {
        let script = &package.manifest["scripts"][name];
        let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        for line in lines.iter().filter_map(Value::as_str) {
            let line = match line.strip_prefix('@') {
                Some(command) if command.starts_with("php ") => command.to_owned(),
                Some(other_script) => format!("composer {other_script}"),
                None => line.to_owned(),
            };
            package.run_line(machine, name, &line);
        }
    }
    machine.run_unknown(call);
}

pub fn deno_task(machine: &mut Machine, name: &str, arguments: &[String]) {
    let Some(package) = Package::nearest(machine, &["deno.json", "deno.jsonc", "package.json"])
    else {
        return;
    };
    let task = &package.manifest["tasks"][name];
    if let Some(line) = task.as_str().or(task["command"].as_str()).or(package.script(name)) {
        package.run_line(machine, name, &format!("{line} {}", quote_all(arguments)));
    }
}
