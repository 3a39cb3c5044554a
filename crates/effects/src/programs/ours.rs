//! Those of Jackstay's commands that start agents and servers, or write files.

use jackstay_model::{Unknown, WriteMode};

use super::http::host_and_path;
use super::{Args, Invocation, listed};
use crate::machine::{Machine, Stream};

const VERBS: &str = "capture replay shrink admit run fuzz";

/// Options whose value is a line of shell.
const COMMANDS: &str = "--agent-cmd --bad-cmd --good-cmd --server";
const OUTPUTS: &str = "--out -o --junit --markdown";
const TEXTS: &str = "--rule -r --why -w --failure -f --predicate --task --url";

impl Machine<'_> {
    /// False if `call` is not one of them.
    pub(super) fn run_our_command(&mut self, call: &Invocation) -> bool {
        if call.name != "jackstay" {
            return false;
        }
        let args = Args::parse(call.arguments, &[COMMANDS, OUTPUTS, TEXTS].join(" "));
        if (args.operand(0), args.operand(1)) == ("trace", "export") {
            self.touch(args.operand(2), WriteMode::Edit);
            return true;
        } else if args.operand(0) != "scar" || !listed(VERBS, args.operand(1)) {
            return false;
        }
        self.unknown(Unknown::Program, "what the agent or its tools do");
        self.feeding(Stream::default(), |machine| {
            args.values(COMMANDS).into_iter().for_each(|line| machine.run_shell(line));
        });
        for url in args.values("--url") {
            let host = host_and_path(url).0;
            self.changes_remote(format!("passes a client's calls on to {host}"));
            self.send_words(url, host);
        }
        if let Some(start) = args.dashes.filter(|_| args.operand(1) == "capture") {
            self.in_dir(None, |machine| machine.run_words(args.operands_from(start.max(2))));
        }
        for path in args.values(OUTPUTS).into_iter().filter(|path| *path != "-") {
            if self.is_dir(path) {
                self.touch(path, WriteMode::Edit);
            } else {
                self.write_unknown(path);
            }
        }
        self.print_unknown();
        true
    }
}
