//! Programs that reach another machine.

use std::path::Path;

use jackstay_model::Hazard;

use super::archives::{is_excluded, is_filtered_out};
use super::args::listed;
use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Place, Placement, base_name, join};
use crate::marks;
use crate::shell::{CWD, State};

const SSH_VALUED: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
const SCP_VALUED: &str = "-c -F -i -J -l -o -P -S";
const RSYNC_VALUED: &str = "-e -f -T --rsh --exclude --include --filter --exclude-from --files-from \
    --rsync-path --chmod --chown --bwlimit --port --config";

pub fn ssh(machine: &mut Machine, call: &Invocation) {
    let mut args = Args::leading(call.arguments, SSH_VALUED);
    let Some(host) = args.rest.first().map(|it| it.rsplit('@').next().unwrap_or(it)) else {
        return;
    };
    args.skip_operand(SSH_VALUED);
    machine.send_input(machine.input(), host);
    let script = if args.rest.is_empty() && !args.has("-N -T -V -G -O") {
        machine.stdin_code(call.name)
    } else {
        args.rest.join(" ")
    };
    machine.send_words(&script, host);
    let place = Place::Remote { host: host.to_owned() };
    machine.elsewhere(place, "/home/user", |machine| machine.run_shell(&script));
    machine.print_unknown();
}

impl Machine<'_> {
    /// Runs `inner` on another machine or in a container, with none of our variables.
    pub(super) fn elsewhere(&mut self, place: Place, dir: &str, inner: impl FnOnce(&mut Self)) {
        let mut state = State::default();
        state.set(CWD, dir);
        self.with(
            |machine| &mut machine.place,
            place,
            |machine| machine.with(|machine| &mut machine.state, state, inner),
        );
    }
}

/// The host in `host:path`, `user@host:path` or `rsync://host/path`.
pub fn remote_host(operand: &str) -> Option<&str> {
    let (host, rest) = operand.split_once(':').filter(|(host, _)| !host.contains('/'))?;
    let host = rest.strip_prefix("//").map_or(host, |url| url.split('/').next().unwrap_or(url));
    host.rsplit('@').next()
}

/// `scp`, `rsync` and `rclone`.
pub fn copy(machine: &mut Machine, call: &Invocation) {
    let is_scp = call.name == "scp";
    let args = Args::parse(call.arguments, if is_scp { SCP_VALUED } else { RSYNC_VALUED });
    let verb = if call.name == "rclone" { args.operand(0) } else { "copy" };
    let operands = args.operands_from(usize::from(call.name == "rclone"));
    let Some((destination, sources)) = operands.split_last().filter(|_| !args.has("-n --dry-run"))
    else {
        return;
    };
    if listed("delete deletefile purge rmdirs", verb) {
        return match remote_host(destination) {
            Some(host) => machine.hazard(Hazard::RemoteFiles, format!("deletes files on {host}")),
            None => machine.delete(destination, true),
        };
    }
    if verb == "rcat" {
        machine.send_input(machine.input(), remote_host(destination).unwrap_or(call.name));
    }
    if !listed("copy copyto sync bisync move moveto", verb) {
        return machine.run_unknown(call);
    }
    let mirrors = verb == "sync" || args.options.iter().any(|(name, _)| name.starts_with("--del"));
    let mut excluded = args.values("--exclude");
    let spared = if args.has("--delete-excluded") { Vec::new() } else { excluded.clone() };
    let uses_ignore_file =
        args.values("--exclude-from --filter -f").iter().any(|it| it.contains("ignore"));
    excluded.extend(uses_ignore_file.then_some(".env*"));
    let included = args.values("--include");
    let is_left_out = |path: &Path| is_filtered_out(&excluded, &included, path);
    let mut sources: Vec<String> = sources.iter().map(|it| (*it).to_owned()).collect();
    if let (Some(list), [root], Some(_)) =
        (args.value("--files-from"), &sources[..], &machine.trace)
    {
        let names = machine.untraced(|machine| machine.read_all(&[list])).text(machine);
        if marks::is_known(&names) {
            sources = names.split_terminator(['\n', '\0']).map(|name| join(root, name)).collect();
        }
    }
    for source in &sources {
        match (remote_host(source), remote_host(destination)) {
            (_, Some(host)) if mirrors => {
                machine.hazard(
                    Hazard::RemoteFiles,
                    format!("deletes files on {host} that are not in {source}"),
                );
            }
            (Some(_), None) => {
                let placement = Placement::default();
                if let Some(path) = machine.destination(
                    source.rsplit(':').next().unwrap_or(source),
                    destination,
                    placement,
                ) {
                    machine.write(&path, String::from(marks::DOWNLOAD).into());
                }
            }
            _ => {}
        }
        match (remote_host(source), remote_host(destination)) {
            (None, Some(host)) => {
                let exclusion = (!is_scp).then_some("--exclude={}");
                machine.send_tree(source, host, &is_left_out, exclusion);
            }
            (from, None) => {
                let contents_only = source.ends_with('/') || call.name == "rclone";
                let into = if contents_only {
                    (*destination).to_owned()
                } else {
                    join(destination, base_name(source))
                };
                if mirrors {
                    delete_extras(machine, source, &into, &spared);
                }
                if from.is_none() {
                    let placement = Placement { exact: contents_only, ..Placement::default() };
                    machine.copy(source, destination, placement);
                    machine.trace_left_out(source, &into, &is_left_out);
                }
            }
            _ => {}
        }
        if (args.has("--remove-source-files") || verb.starts_with("move"))
            && remote_host(source).is_none()
        {
            machine.delete(source, true);
        }
    }
}

/// Deletes what is in `destination` and not in `source`.
fn delete_extras(machine: &mut Machine, source: &str, destination: &str, excluded: &[&str]) {
    let mut pending = vec![(Path::new(source).to_owned(), Path::new(destination).to_owned())];
    while let Some((source, destination)) = pending.pop() {
        for path in
            machine.children(&destination, true).into_iter().filter(|it| !is_excluded(excluded, it))
        {
            let original = source.join(path.file_name().unwrap_or_default());
            match machine.kind_at(&original, Follow::NotLast) {
                Kind::Missing => machine.delete_found(&path),
                Kind::Dir => pending.push((original, path)),
                _ => {}
            }
        }
    }
}

/// `sftp` and its kin, which take their commands from a script.
pub fn ftp(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-b -e -c -f -i -o -P -p -u");
    let host = args.operand(0).rsplit('@').next().unwrap_or_default();
    let script = args.values("-e -c").join("\n")
        + "\n"
        + &machine.read_all(&args.values("-b -f")).text(machine);
    for command in script.split([';', '\n']) {
        let words: Vec<&str> =
            command.split_whitespace().filter(|word| !word.starts_with('-')).collect();
        match words[..] {
            ["put" | "mput" | "reput" | "send", path, ..] => {
                let path = crate::tools::tool_path(machine, path);
                machine.send_tree(&path, host, &|_| false, None);
            }
            ["rm" | "rmdir" | "mrm" | "delete" | "mdelete", path, ..] => {
                machine.hazard(Hazard::RemoteFiles, format!("deletes {path} on {host}"));
            }
            _ => {}
        }
    }
    machine.print_unknown();
}

/// The host among the operands, be it bare or in an address of socat's such as `TCP:host:80`.
fn peer<'a>(args: &Args<'a>) -> Option<&'a str> {
    let in_address = args.operands.iter().find_map(|operand| {
        let (kind, rest) = operand.split_once(':')?;
        let is_network = ["tcp", "udp", "ssl"].iter().any(|it| kind.to_lowercase().contains(it));
        rest.split(':').next().filter(|_| is_network)
    });
    in_address.or(args.operands.first().copied())
}

/// Programs that put their input or their arguments on the network.
pub fn pipe_out(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-a -A -s -e -c -w -q -p --attach --exec --sh-exec");
    let is_mail = call.name.contains("mail") || call.name == "mutt";
    let peer = if is_mail { "a mail address" } else { peer(&args).unwrap_or(call.name) };
    machine.send_input(machine.input(), peer);
    machine.send_words(&call.arguments.join(" "), peer);
    let addresses =
        args.operands.iter().map(|operand| operand.split_once(':').unwrap_or(("", operand)));
    for (kind, rest) in addresses.filter(|_| call.name == "socat") {
        match kind.to_lowercase().as_str() {
            "file" | "open" | "gopen" => {
                machine.send_file(rest.split(',').next().unwrap_or(rest), peer)
            }
            "exec" | "system" => {
                machine.hazard(Hazard::RunsDownload, "gives a shell to the network")
            }
            _ => {}
        }
    }
    if is_mail {
        args.values("-a -A --attach").iter().for_each(|path| machine.send_file(path, peer));
    } else if call.name.starts_with('n') && args.has("-e -c --exec --sh-exec") {
        machine.hazard(Hazard::RunsDownload, "gives a shell to the network");
    }
    machine.print(String::from(marks::DOWNLOAD));
}
