//! What the user's arguments for a runner mean for its record.

use jackstay_chart::Dialect;

use crate::text::is_listed;

/// Each takes a value, and has the runner run only a share of the tests.
const SHARDING: &str = "--shard --test-shard --partition --splits";

/// The options that only say how to report or share the work: those with a value, and those without.
/// One name may be of both kinds, or no such option, in another language's runners.
fn idle_options(dialect: Dialect) -> [&'static str; 2] {
    match dialect {
        Dialect::Python => [
            "--color --durations --group --junit-xml --junitxml --maxfail --tb -n",
            "--exitfirst --quiet --verbose -q -qq -v -vv -x",
        ],
        Dialect::Rust => {
            ["--color --jobs -j", "--locked --no-fail-fast --offline --quiet --verbose -q -v -vv"]
        }
        _ => ["--maxWorkers", "--color --silent --verbose"],
    }
}

fn name_of(option: &str) -> &str {
    option.split_once('=').map_or(option, |(name, _)| name)
}

/// `names` is a list of options, any of which may be given with `=`.
pub(crate) fn has_any(arguments: &[String], names: &str) -> bool {
    arguments.iter().any(|it| is_listed(names, name_of(it)))
}

/// Those that bear on what a test does. How it is shown, and which share of the tests is run, do not.
pub(crate) fn telling_arguments(arguments: &[String], dialect: Dialect) -> Vec<&String> {
    let [with_values, switches] = idle_options(dialect);
    let (mut kept, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        let name = name_of(word);
        let takes_value = is_listed(SHARDING, name) || is_listed(with_values, name);
        let is_worker_count = dialect == Dialect::Python
            && word.strip_prefix("-n").is_some_and(|it| it == "auto" || it.parse::<u8>().is_ok());
        if takes_value && name == word {
            words.next();
        } else if !takes_value && !is_worker_count && !is_listed(switches, name) {
            kept.push(word);
        }
    }
    kept
}

pub(crate) fn is_sharded(arguments: &[String]) -> bool {
    has_any(arguments, SHARDING)
}

/// Whether nextest is to deal the tests out by their places in its list, which skipping some would shift.
pub(crate) fn shards_by_place(arguments: &[String]) -> bool {
    let apart = arguments.windows(2).filter(|it| it[0] == "--partition").map(|it| it[1].as_str());
    let joined = arguments.iter().filter_map(|it| it.strip_prefix("--partition="));
    apart.chain(joined).any(|it| !it.starts_with("hash:"))
}

/// A report of coverage needs every test.
pub(crate) fn asks_for_coverage(arguments: &[String]) -> bool {
    let starts = ["--cov", "--collectCoverage", "--experimental-test-coverage"];
    arguments.iter().any(|it| starts.iter().any(|start| it.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[track_caller]
    fn check(dialect: Dialect, line: &str, expected: &[&str]) {
        assert_eq!(telling_arguments(&words(line), dialect), expected);
    }

    #[test]
    fn an_option_is_read_as_its_own_runner_reads_it() {
        check(Dialect::Python, "-v --color yes -n4 -k cart --splits=2", &["-k", "cart"]);
        check(Dialect::Rust, "--color never -j 2 -q --release", &["--release"]);
        check(Dialect::TypeScript, "--color cart.test.js", &["cart.test.js"]);
        // It prints the version, and runs nothing.
        check(Dialect::TypeScript, "-v", &["-v"]);
    }

    #[test]
    fn only_a_hash_keeps_a_test_in_its_shard() {
        let lines = ["--partition hash:1/2", "--partition count:1/2", "--partition=slice:1/2"];
        assert_eq!(lines.map(|it| shards_by_place(&words(it))), [false, true, true]);
    }
}
