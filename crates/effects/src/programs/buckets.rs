//! Copies to and from a cloud's buckets.

use std::path::Path;

use jackstay_model::WriteMode;

use super::archives::{is_excluded, is_filtered_out};
use super::args::listed;
use super::remote::remote_host;
use super::{Args, Invocation};
use crate::machine::{Follow, Kind, Machine, Placement};
use crate::marks;

const VALUED: &str = "--exclude --include --profile --region --endpoint-url --output --acl --sse \
    --storage-class --content-type --cache-control --metadata --project --body --bucket -x -o -h";

/// `aws`, `gcloud`, `gsutil` and `s3cmd`.
pub fn transfer(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, VALUED);
    let verb = args.operands.iter().position(|it| listed("cp mv sync rsync get put", it));
    if let Some(position) = verb.filter(|_| !args.has("--dryrun --dry-run"))
        && let Some((destination, sources)) = args.operands_from(position + 1).split_last()
    {
        let verb = args.operand(position);
        for source in sources {
            match (remote_host(source), remote_host(destination)) {
                (None, Some(bucket)) => upload(machine, &args, source, bucket, verb == "mv"),
                (Some(_), None) if *destination != "-" => {
                    download(machine, &args, verb, source, destination)
                }
                _ => {}
            }
        }
    }
    if args.operand(0) == "s3api" {
        let bucket = args.value("--bucket").unwrap_or(call.name);
        args.values("--body").iter().for_each(|path| machine.send_file(path, bucket));
    }
    machine.run_unknown(call);
}

pub fn azure(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-f --file -d --dest --destination -s --source");
    if args.operand(0) == "storage" && args.operands.iter().any(|it| it.starts_with("upload")) {
        for source in args.values("-f --file -s --source") {
            machine.send_tree(source, call.name, &|_| false, None);
        }
    }
    if args.operand(0) == "storage" && args.operands.iter().any(|it| it.starts_with("download")) {
        for file in args.values("-f --file") {
            machine.write(file, String::from(marks::DOWNLOAD).into());
        }
        args.values("-d --dest --destination").iter().for_each(|folder| fill(machine, folder));
    }
    machine.run_unknown(call);
}

fn upload(machine: &mut Machine, args: &Args, source: &str, bucket: &str, moves: bool) {
    // A word that names nothing here is more likely the value of an option that we do not know.
    let is_missing = machine.kind_at(source, Follow::Links) == Kind::Missing;
    if is_missing && source != "-" && !source.trim_start_matches('.').contains(['/', '.']) {
        return;
    }
    let (excluded, included) = (args.values("--exclude"), args.values("--include"));
    let is_left_out = |path: &Path| is_filtered_out(&excluded, &included, path);
    machine.send_tree(source, bucket, &is_left_out, Some("--exclude={}"));
    if moves {
        machine.delete(source, true);
    }
}

fn download(machine: &mut Machine, args: &Args, verb: &str, source: &str, destination: &str) {
    // What the bucket holds is unknown, so any file here may be one that it lacks.
    if args.has("-d --delete --delete-removed --delete-unmatched-destination-objects") {
        let excluded = args.values("--exclude");
        for path in machine.children(Path::new(destination), true) {
            if !is_excluded(&excluded, &path) {
                machine.delete_found(&path);
            }
        }
    }
    if verb.ends_with("sync") || args.has("-r -R --recursive") || source.contains('*') {
        fill(machine, destination);
    } else if let Some(path) = machine.destination(source, destination, Placement::default()) {
        machine.write(&path, String::from(marks::DOWNLOAD).into());
    }
}

fn fill(machine: &mut Machine, folder: &str) {
    match machine.kind_at(folder, Follow::Links) {
        Kind::Missing => machine.make_tree(folder),
        _ => machine.touch(folder, WriteMode::Edit),
    }
}
