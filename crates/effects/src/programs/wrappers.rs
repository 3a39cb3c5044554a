//! Programs that run another command.

use super::args::listed;
use super::{Args, Invocation};
use crate::machine::Machine;
use crate::shell::quote_all;

pub struct Wrapper {
    pub programs: &'static str,
    /// The words that must come first, each with its alternatives: `"tool run"`, `"exec|x"`.
    subcommand: &'static str,
    valued: &'static str,
    /// Operands of its own before the command, such as a duration.
    skips: usize,
    /// Words after which the command starts, where they are given.
    starts_after: &'static str,
    /// Options whose value is the folder to run in.
    chdir: &'static str,
    /// Options whose value is a shell script.
    script: &'static str,
    /// Options whose value is a `.env` file to load.
    loads: &'static str,
    /// Options whose value is a file for its own report.
    writes: &'static str,
    form: Form,
    /// A use of it in which `CMD` stands for the command, as words; `'CMD'` as one string.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub example: &'static str,
}

#[derive(Clone, Copy)]
enum Form {
    Words,
    /// The words are joined and given to a shell.
    Joined,
    /// Each operand is a script of its own.
    Scripts,
}

const fn wrapper(programs: &'static str, example: &'static str) -> Wrapper {
    let form = Form::Words;
    Wrapper {
        programs,
        subcommand: "",
        valued: "",
        skips: 0,
        starts_after: "",
        chdir: "",
        script: "",
        loads: "",
        writes: "",
        form,
        example,
    }
}

super::setters!(Wrapper: subcommand, valued, starts_after, chdir, script, loads, writes);

impl Wrapper {
    const fn skips(self, skips: usize) -> Self {
        Self { skips, ..self }
    }

    const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }
}

/// With no command, these start an interactive shell.
const OPEN_A_SHELL: &str = "sudo doas su runuser script screen chroot unshare nsenter nix-shell";

const ALL: usize = usize::MAX;

const UV_VALUED: &str = "--with --from -p --python --package --project --extra --group --index \
    --with-requirements --with-editable --only-group --no-group --index-url";

pub static WRAPPERS: &[Wrapper] = &[
    wrapper(
        "nohup setsid busybox toybox unbuffer chronic ifne catchsegv fakeroot faketty eatmydata \
         torsocks dbus-run-session noglob nocorrect tini dumb-init cross-env with-contenv \
         gamemoderun prime-run ld-linux* winpty corepack rtk shx",
        "nohup CMD",
    ),
    wrapper("sudo doas pkexec run0 please", "sudo -u deploy -E CMD")
        .valued("-u -g -h -p -C -r -t -T -U --user --group --host --prompt")
        .chdir("-D --chdir"),
    wrapper("gosu su-exec setuidgid chroot faketime taskset chrt setarch", "gosu app CMD").skips(1),
    wrapper("su runuser sg", "su - deploy -c 'CMD'")
        .valued("-u -s -g --user --shell")
        .script("-c --command")
        .starts_after("--")
        .skips(ALL),
    wrapper("timeout gtimeout", "timeout -s KILL 5 CMD")
        .valued("-s -k --signal --kill-after")
        .skips(1),
    wrapper("nice ionice", "nice -n 5 CMD").valued("-n -c --adjustment --class --classdata"),
    wrapper("time gtime", "/usr/bin/time -f %e CMD").valued("-f --format").writes("-o --output"),
    wrapper("stdbuf gstdbuf", "stdbuf -o L CMD").valued("-i -o -e"),
    wrapper("caffeinate", "caffeinate -t 60 CMD").valued("-t -w"),
    wrapper("arch", "arch -x86_64 CMD").valued("-arch"),
    wrapper("flock", "flock -w 5 /tmp/lock CMD")
        .valued("-w -E --timeout")
        .script("-c --command")
        .skips(1),
    wrapper("script", "script -qc 'CMD' /dev/null").script("-c --command").skips(1),
    wrapper("strace ltrace dtruss", "strace -f -o /tmp/trace CMD")
        .valued("-e -p -s -P -E -u")
        .writes("-o"),
    wrapper("valgrind heaptrack firejail systemd-inhibit systemd-cat", "valgrind --tool=none CMD"),
    wrapper("gdb lldb rust-gdb", "gdb -batch -ex run --args CMD")
        .starts_after("--args --")
        .skips(ALL),
    wrapper("perf", "perf stat -e cycles CMD")
        .subcommand("stat|record|trace")
        .valued("-e -o -r -F"),
    wrapper("xvfb-run", "xvfb-run -a CMD").valued("-s -n -f -e -p -w --server-args"),
    wrapper("unshare nsenter setpriv prlimit numactl cpulimit", "unshare -r CMD")
        .valued("-t -l --target"),
    wrapper("systemd-run", "systemd-run --user -p Nice=5 CMD").valued("-p -u -E --property --unit"),
    wrapper("proxychains proxychains4 sshpass", "sshpass -p x CMD").valued("-f -p -d"),
    wrapper("retry", "retry --times 3 -- CMD").valued("-t -d --times --delay"),
    wrapper("watch viddy", "watch -n 5 CMD").valued("-n --interval").form(Form::Joined),
    wrapper("entr", "entr -r CMD").form(Form::Joined),
    wrapper("cross-env-shell", "cross-env-shell A=1 'CMD'").form(Form::Joined),
    wrapper("watchexec", "watchexec -e js -- CMD")
        .valued("-e -w -i -f --exts --watch")
        .form(Form::Joined),
    wrapper("nodemon", "nodemon --exec 'CMD'").script("-x --exec").skips(ALL),
    wrapper("hyperfine", "hyperfine --warmup 2 'true' 'CMD'")
        .valued("-w -r -m -M -n -S --warmup --runs --min-runs --max-runs --command-name --shell")
        .script("-p -s -c --prepare --setup --cleanup --conclude")
        .form(Form::Scripts),
    wrapper("concurrently", "concurrently -n a,b 'true' 'CMD'")
        .valued("-n -c -p --names")
        .form(Form::Scripts),
    wrapper("tmux", "tmux new-session -d -s job 'CMD'")
        .subcommand(
            "new|new-session|neww|new-window|splitw|split-window|run|run-shell|respawn-pane",
        )
        .valued("-s -t -n -x -y -e -l -L -S")
        .chdir("-c")
        .form(Form::Joined),
    wrapper("tmux", "tmux send-keys -t job 'CMD' Enter")
        .subcommand("send|send-keys")
        .valued("-t -L -S")
        .form(Form::Scripts),
    wrapper("screen", "screen -dmS job CMD").valued("-S -t -c"),
    wrapper("npx pnpx bunx", "npx -y -p some-package CMD")
        .valued("-p --package -w --workspace")
        .script("-c --call"),
    wrapper("npm pnpm yarn bun", "pnpm dlx CMD")
        .subcommand("exec|x|dlx")
        .valued("-p --package -w --workspace --filter -F")
        .chdir("-C --prefix --dir --cwd")
        .script("-c --call"),
    wrapper("uv", "uv run --with rich CMD")
        .subcommand("run")
        .valued(UV_VALUED)
        .chdir("--directory")
        .loads("--env-file"),
    wrapper("uv", "uv tool run CMD").subcommand("tool run").valued(UV_VALUED),
    wrapper("uvx", "uvx --from some-package CMD").valued(UV_VALUED),
    wrapper("poetry pipenv pdm hatch rye pipx pixi devbox", "poetry run CMD")
        .subcommand("run")
        .valued("-e --environment --spec --python")
        .chdir("-C --directory"),
    wrapper("conda mamba micromamba", "conda run -n dev CMD")
        .subcommand("run")
        .valued("-n -p --name --prefix")
        .chdir("--cwd"),
    wrapper(
        "bundle bundler rbenv pyenv nodenv asdf opam stack cabal composer fnm",
        "bundle exec CMD",
    )
    .subcommand("exec"),
    wrapper("rustup nvm", "rustup run stable CMD").subcommand("run|exec").skips(1),
    wrapper("volta", "volta run --node 20 CMD").subcommand("run").valued("--node --npm --yarn"),
    wrapper("mise rtx", "mise exec node@22 -- CMD")
        .subcommand("exec|x")
        .starts_after("--")
        .script("-c --command"),
    wrapper("direnv", "direnv exec . CMD").subcommand("exec").skips(1),
    wrapper("nix", "nix develop -c CMD")
        .subcommand("develop|shell")
        .starts_after("-c --command")
        .skips(ALL),
    wrapper("nix-shell", "nix-shell -p jq --run 'CMD'").script("--run --command").skips(ALL),
    wrapper("dotenv dotenvx", "dotenv run -- CMD")
        .subcommand("run")
        .loads("-e -f --env-file")
        .starts_after("--"),
    wrapper("dotenv dotenv-cli env-cmd godotenv", "dotenv -e .env -- CMD")
        .loads("-e -f --file")
        .starts_after("--"),
    wrapper("doppler op infisical railway", "doppler run -- CMD")
        .subcommand("run")
        .starts_after("--")
        .script("--command"),
    wrapper("aws-vault chamber envchain", "aws-vault exec dev -- CMD")
        .subcommand("exec")
        .starts_after("--")
        .skips(1),
    wrapper("foreman honcho", "foreman run CMD").subcommand("run").loads("-e --env"),
    wrapper("k3s k0s microk8s", "k3s CMD"),
    wrapper("xcrun", "xcrun --sdk macosx CMD").valued("--sdk -sdk"),
];

impl Wrapper {
    pub(super) fn is_for(&self, name: &str, arguments: &[String]) -> bool {
        super::names_program(self.programs, name) && self.past_subcommand(arguments).is_some()
    }

    /// The options so far and what is left, with the options that take a value.
    fn past_subcommand<'a>(&self, arguments: &'a [String]) -> Option<(Args<'a>, String)> {
        let valued = [self.valued, self.chdir, self.script, self.loads, self.writes].join(" ");
        let mut args = Args::leading(arguments, &valued);
        for wanted in self.subcommand.split_whitespace() {
            match args.rest.first() {
                Some(word) if wanted.split('|').any(|it| it == word) => args.skip_operand(&valued),
                _ => return None,
            }
        }
        Some((args, valued))
    }

    /// False if this entry is not for that use of the program.
    pub(super) fn run(&self, machine: &mut Machine, call: &Invocation) -> bool {
        let Some((mut args, valued)) = self.past_subcommand(call.arguments) else { return false };
        let start = call.arguments.iter().position(|word| listed(self.starts_after, word));
        for _ in 0..self.skips.min(args.rest.len()) {
            args.skip_operand(&valued);
        }
        if matches!(self.form, Form::Scripts) {
            while let Some(script) = args.rest.first() {
                args.operands.push(script);
                args.skip_operand(&valued);
            }
        }
        let command = start.map_or(args.rest, |start| &call.arguments[start + 1..]);
        let scripts = args.values(self.script);
        if command.is_empty() && scripts.is_empty() && args.operands.is_empty() {
            if listed(OPEN_A_SHELL, call.name)
                && self.subcommand.is_empty()
                && !args.has("-v -k -l -V --version --help")
            {
                machine.stdin_code(call.name);
            }
            return false;
        }
        machine.in_dir(args.value(self.chdir), |machine| {
            args.values(self.writes).iter().for_each(|path| machine.write_unknown(path));
            for path in args.values(self.loads) {
                machine.load_variables(path);
            }
            scripts.iter().chain(&args.operands).for_each(|script| machine.run_shell(script));
            let command = export_assignments(machine, command);
            match self.form {
                Form::Joined if command.len() == 1 => machine.run_shell(&command[0]),
                Form::Joined if command.first().is_some_and(|it| it.ends_with("sh")) => {
                    machine.run_shell(&quote_all(command));
                }
                Form::Joined => machine.run_shell(&command.join(" ")),
                Form::Words | Form::Scripts => run_wrapped(machine, command),
            }
        });
        true
    }
}

/// Runners such as `uv run` also take a script in place of a program.
fn run_wrapped(machine: &mut Machine, command: &[String]) {
    if command.first().is_some_and(|first| first.ends_with(".py") || first == "-") {
        machine.run_program(&[&["python".to_owned()], command].concat());
    } else {
        machine.run_program(command);
    }
}

/// Sets the leading `NAME=value` words, and gives what follows them.
fn export_assignments<'a>(machine: &mut Machine, mut words: &'a [String]) -> &'a [String] {
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('='))
        && !name.contains([' ', '/'])
    {
        machine.export(name, value);
        words = &words[1..];
    }
    words
}

pub(super) fn env(machine: &mut Machine, call: &Invocation) {
    let args = Args::leading(call.arguments, "-u -C -S -P --unset --chdir --split-string");
    machine.in_dir(args.value("-C --chdir"), |machine| {
        for name in args.values("-u --unset") {
            machine.export(name, "");
        }
        let words = args.rest.strip_prefix(&["-".to_owned()]).unwrap_or(args.rest);
        match (args.value("-S --split-string"), export_assignments(machine, words)) {
            (Some(line), words) => machine.run_shell(&format!("{line} {}", quote_all(words))),
            (None, []) => machine.print(machine.environment()),
            (None, command) => machine.run_program(command),
        }
    });
}
