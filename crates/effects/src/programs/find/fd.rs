//! `fd`, read into the same query as `find`.

use super::expression::{Action, Expression, Query};
use crate::machine::Machine;
use crate::programs::regex::{Dialect, compile};
use crate::programs::{Args, Invocation};

const VALUED: &str = "-e -t -d -E -S -j -c -o --extension --type --max-depth --min-depth --exclude \
    --size --changed-within --changed-before --search-path --color";

pub fn fd(machine: &mut Machine, call: &Invocation) {
    let is_exec = |word: &String| matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch");
    let exec = call.arguments.iter().position(is_exec).unwrap_or(call.arguments.len());
    let args = Args::parse(&call.arguments[..exec], VALUED);
    let mut query = Query {
        min_depth: 1,
        max_depth: args
            .value("-d --max-depth")
            .and_then(|it| it.parse().ok())
            .unwrap_or(usize::MAX),
        skips_hidden: !args.has("-H --hidden -u --unrestricted"),
        skips_ignored: !args.has("-I --no-ignore -u --unrestricted"),
        ..Query::default()
    };

    let glob =
        |pattern: String| Expression::Glob { pattern, whole_path: false, ignore_case: false };
    let any_of = |options: &str, test: &dyn Fn(&str) -> Expression| {
        let tests: Vec<Expression> = args.values(options).into_iter().map(test).collect();
        if tests.is_empty() { Expression::All(tests) } else { Expression::Any(tests) }
    };
    let pattern = args.operand(0);
    let name_test = if args.has("-g --glob") {
        glob(pattern.to_owned())
    } else {
        let regex = compile(pattern, Dialect::Extended, !pattern.contains(char::is_uppercase));
        let whole_path = args.has("-p --full-path");
        regex.map_or(Expression::Maybe, |regex| Expression::Regex { regex, whole_path })
    };
    let excluded = args.values("-E --exclude").into_iter().map(|it| glob(it.to_owned())).collect();
    let wanted = Expression::All(vec![
        name_test,
        any_of("-e --extension", &|extension| {
            glob(format!("*.{}", extension.trim_start_matches('.')))
        }),
        any_of("-t --type", &|kind| match kind.chars().next() {
            Some(letter @ ('f' | 'd' | 'l')) => Expression::Type(letter.into()),
            _ => Expression::Maybe,
        }),
        query.action(action(&call.arguments[exec..])),
    ]);
    let pruned = Expression::All(vec![Expression::Any(excluded), Expression::Prune]);
    query.expression = Some(Expression::Any(vec![pruned, wanted]));

    let mut starts = [args.operands_from(1), &args.values("--search-path")].concat();
    if starts.is_empty() {
        starts.push(".");
    }
    super::run_query(machine, starts.into_iter().map(str::to_owned).collect(), query);
}

fn action(words: &[String]) -> Action {
    let Some((option, command)) = words.split_first() else { return Action::Print };
    let mut command: Vec<String> =
        command.iter().take_while(|word| *word != ";").cloned().collect();
    if !command.iter().any(|word| word.contains('{')) {
        command.push("{}".to_owned());
    }
    Action::Run { command, in_dir: false, at_once: option == "-X" || option == "--exec-batch" }
}
