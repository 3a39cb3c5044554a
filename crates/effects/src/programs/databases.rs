//! Database clients: the statements that they are given.

use jackstay_model::Hazard;

use super::args::listed;
use super::{Args, Invocation, run_sql};
use crate::machine::Machine;

pub const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli mysqlsh sqlcmd cockroach clickhouse \
    clickhouse-client cqlsh cypher-shell snowsql usql trino beeline sqlplus ysqlsh";

const STATEMENTS: &str = "-c -e -q -Q --command --execute --query --sql";
const FILES: &str = "-f -i --file --queries-file";

pub fn sql(machine: &mut Machine, call: &Invocation) {
    let (statements, files) = match call.name {
        "psql" | "ysqlsh" => ("-c --command", "-f --file"),
        name if name.starts_with("my") || name == "mariadb" => ("-e --execute", "--file"),
        _ => (STATEMENTS, FILES),
    };
    // A bare `-p` asks for a password, and takes no value.
    let words: Vec<String> = call.arguments.iter().filter(|word| *word != "-p").cloned().collect();
    let args = Args::parse(&words, &format!("{statements} {files} -p -u -h -d -D -U -P -S"));
    let mut given = args.values(statements);
    given.extend(args.operands.iter().filter(|operand| operand.contains(' ')));
    let mut text = given.join(";\n") + ";\n";
    if given.is_empty() && !args.has(files) && !args.has("-l --list -V") {
        text += &machine.stdin_code(call.name);
    } else {
        text += &machine.read_all(&args.values(files)).text(machine);
    }
    run_script(machine, &text, None);
}

pub fn sqlite(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-cmd -init -separator -c -s");
    let statements = [args.operands_from(1), &args.values("-cmd -c -s")].concat();
    let text =
        statements.join("\n;") + "\n;" + &machine.read_all(&args.values("-init")).text(machine);
    if statements.is_empty() {
        machine.stdin_code(call.name);
    }
    // A browser's or a tool's store of logins is such a file too.
    if machine
        .spots(args.operand(0), crate::machine::Follow::Links)
        .iter()
        .any(|it| machine.credential_at(&it.target).is_some())
    {
        machine.read(args.operand(0));
    }
    run_script(machine, &text, Some(args.operand(0)));
}

/// Also follows the clients' own commands that include a file or start a shell.
fn run_script(machine: &mut Machine, text: &str, file: Option<&str>) {
    let mut sql = String::new();
    for line in text.lines() {
        match line.trim_matches([' ', ';']).split_once(' ') {
            Some(("\\i" | ".read" | "source" | "SOURCE" | "\\.", path)) => {
                sql += &machine.read(path).text(machine)
            }
            Some(("\\!" | ".shell" | ".system" | "system", command)) => machine.run_shell(command),
            Some((".backup" | ".save" | ".output" | ".once" | "\\o", path)) => {
                machine.write_unknown(path)
            }
            _ if line.starts_with('.') => {}
            _ => sql += line,
        }
        sql.push('\n');
    }
    run_sql(machine, &sql, file);
    machine.print_unknown();
}

pub fn mongo(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "--eval -f --file -u -p");
    let mut files = args.values("-f --file");
    files.extend(args.operands.iter().filter(|operand| operand.ends_with(".js")));
    let code = args.values("--eval").join(";") + &machine.read_all(&files).text(machine);
    if code.is_empty() {
        machine.stdin_code(call.name);
    }
    note_mongo_calls(machine, &code);
    machine.print_unknown();
}

fn note_mongo_calls(machine: &mut Machine, code: &str) {
    const DESTRUCTIVE: [&str; 7] = [
        "dropDatabase(",
        "drop()",
        "deleteMany({})",
        "deleteMany()",
        "remove({})",
        "remove()",
        "dropAllUsers(",
    ];
    let squeezed: String = code.split_whitespace().collect();
    let is_called = |call: &&str| squeezed.contains(&format!(".{call}"));
    if let Some(call) = DESTRUCTIVE
        .into_iter()
        .find(is_called)
        .or(squeezed.contains("{dropDatabase:").then_some("dropDatabase"))
    {
        machine.hazard(Hazard::DataLoss, format!("runs {call}"));
    }
}

pub fn redis(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-h -p -a -n -u -s -r -i --user --pass --pattern");
    let is_given = !args.operands.is_empty() || args.has("--scan --stat --bigkeys --latency");
    let lines = if is_given { args.operands.join(" ") } else { machine.stdin_code(call.name) };
    for line in lines.lines() {
        let mut words = line.split_whitespace();
        let verb = words.next().unwrap_or_default().to_uppercase();
        let deletes_unseen_keys =
            listed("DEL UNLINK", &verb) && words.any(|key| key.chars().all(crate::marks::is_mark));
        if listed("FLUSHALL FLUSHDB SHUTDOWN", &verb) || deletes_unseen_keys {
            machine.hazard(Hazard::DataLoss, format!("runs {verb}"));
        }
    }
    machine.print_unknown();
}

/// A query in whichever of these languages, as an MCP tool is given it.
pub fn judge_query(machine: &mut Machine, query: &str) {
    run_sql(machine, query, None);
    note_mongo_calls(machine, query);
}
