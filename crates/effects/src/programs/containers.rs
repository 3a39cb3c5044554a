//! Commands run in containers. Their files are their own, but for the folders mounted from here.

use jackstay_model::Reading;
use jackstay_secrets::{is_secret_variable, parse_variables};

use super::remote::remote_host;
use super::{Args, Invocation};
use crate::machine::{Follow, Machine, Place};

const DOCKER_VALUED: &str = "-v -e -w -u -p -f -H -h -l -m -c --volume --mount --env --env-file \
    --workdir --user --publish --name --network --net --entrypoint --platform --label --hostname \
    --file --project-name --profile --context --host --memory --cpus --add-host --restart --gpus \
    --cap-add --cap-drop --security-opt --device --pull --shm-size --tmpfs --ulimit --link --pid";
const KUBECTL_VALUED: &str = "-n -c --namespace --container --context --kubeconfig";

pub fn docker(machine: &mut Machine, call: &Invocation) {
    let mut args = Args::leading(call.arguments, DOCKER_VALUED);
    while args.rest.first().is_some_and(|word| word == "compose" || word == "container") {
        args.skip_operand(DOCKER_VALUED);
    }
    let verb = args.rest.first().map_or("", String::as_str);
    args.skip_operand(DOCKER_VALUED);
    match (verb, args.rest) {
        ("run" | "exec", [_container, command @ ..]) => {
            for path in args.values("--env-file") {
                machine.read_as(path, Reading::Loaded);
            }
            let place = container(machine, &args);
            let entrypoint = args.value("--entrypoint").map(str::to_owned);
            let argv: Vec<String> = entrypoint.into_iter().chain(command.iter().cloned()).collect();
            let dir = args.value("-w --workdir").unwrap_or("/");
            machine.elsewhere(place, dir, |machine| machine.run_program(&argv));
            machine.blind = true;
            machine.print_unknown();
        }
        ("config", _)
            if !args.has("-q --quiet --services --volumes --images --profiles")
                && args.rest.is_empty() =>
        {
            show_config(machine, &args)
        }
        ("cp", [from, to]) => copy_across(machine, from, to),
        _ => machine.run_unknown(call),
    }
}

fn container(machine: &mut Machine, args: &Args) -> Place {
    let volumes = args.values("-v --volume").into_iter().filter_map(|volume| {
        let mut parts = volume.split(':');
        parts.next().zip(parts.next())
    });
    let binds = args.values("--mount").into_iter().filter_map(|mount| {
        let field = |names: &[&str]| {
            mount
                .split(',')
                .filter_map(|it| it.split_once('='))
                .find(|it| names.contains(&it.0))
                .map(|it| it.1)
        };
        field(&["source", "src"]).zip(field(&["target", "dst", "destination"]))
    });
    let (folders, named): (Vec<_>, Vec<_>) =
        volumes.chain(binds).partition(|(outside, _)| outside.starts_with(['/', '.']));
    let locate = |(outside, inside): (&str, &str)| {
        Some((inside.into(), machine.locate(outside, Follow::Links)?))
    };
    Place::Container {
        mounts: folders.into_iter().filter_map(locate).collect(),
        volumes: named.into_iter().map(|(_, inside)| inside.to_owned()).collect(),
    }
}

/// `compose config` prints the file with the project's `.env` filled in.
fn show_config(machine: &mut Machine, args: &Args) {
    let names = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
    let text = args
        .value("-f --file")
        .into_iter()
        .chain(names)
        .find_map(|name| machine.peek(name))
        .unwrap_or_default();
    let variables = machine.peek(".env").unwrap_or_default();
    let is_shown = |(name, value)| {
        is_secret_variable(name, value)
            && (text.contains("env_file") || text.contains(&format!("${{{name}")))
    };
    if parse_variables(&variables).any(is_shown) {
        machine.read(".env");
    }
    machine.print_unknown();
}

fn copy_across(machine: &mut Machine, from: &str, to: &str) {
    match remote_host(to) {
        Some(container) => machine.send_file(from, container),
        None => {
            let name = from.rsplit(':').next().unwrap_or(from);
            let path = machine.destination(name, to, Default::default());
            path.iter().for_each(|path| machine.write_unknown(path));
        }
    }
}

pub fn kubectl(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, KUBECTL_VALUED);
    match args.operand(0) {
        "exec" | "rsh" => {
            let place = Place::Remote { host: args.operand(1).to_owned() };
            let command = args.operands_from(args.dashes.unwrap_or(2));
            machine.elsewhere(place, "/", |machine| machine.run_words(command));
            machine.print_unknown();
        }
        "cp" => copy_across(machine, args.operand(1), args.operand(2)),
        _ => machine.run_unknown(call),
    }
}
