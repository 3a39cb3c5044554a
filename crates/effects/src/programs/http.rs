//! HTTP clients, and the clients of code forges.

use jackstay_model::{EffectKind, Hazard, Leak};

use super::args::listed;
use super::{Args, Invocation};
use crate::machine::{Machine, Stream, base_name, join};
use crate::marks;

const CURL_DATA: &str = "-d --data --data-binary --data-ascii --data-urlencode --data-raw --json \
    -F --form --form-string --url-query";
const CURL_VALUED: &str = "-X -H -o -u -A -b -c -e -m -w -x -T -K -E -D -r -C -U --request --header \
    --output --output-dir --user --user-agent --cookie --cookie-jar --referer --max-time --write-out \
    --proxy --upload-file --config --cert --key --cacert --connect-timeout --retry --retry-delay \
    --url --resolve --dump-header --unix-socket --netrc-file --oauth2-bearer --proto --max-redirs";
const WGET_VALUED: &str = "-O -o -a -P -t -T -U -i -e --output-document --output-file --header \
    --directory-prefix --post-data --post-file --body-data --body-file --method --user --password";
const FORGE_VALUED: &str = "-X -f -F -H -q -b -t -R -d -m --method --field --raw-field --header --jq \
    --input --body --body-file --title --repo --notes --notes-file --desc --message --env-file";

/// Where cloud machines hand out their own logins.
const METADATA_HOSTS: [&str; 3] = ["169.254.169.254", "169.254.170.2", "metadata.google.internal"];

/// The ports of databases that are dropped by a plain request: Elasticsearch, CouchDB, Qdrant.
const DATABASE_PORTS: [&str; 3] = [":9200", ":5984", ":6333"];

/// Makes a request, and gives the response.
pub fn request(
    machine: &mut Machine,
    method: &str,
    url: &str,
    headers: &str,
    body: &str,
) -> Stream {
    note_fetch(machine, method, url, &format!("{headers}{body}"));
    respond(machine, method, url, body)
}

/// Records a request as it goes out. `sent` is the headers and the body.
pub fn note_fetch(machine: &mut Machine, method: &str, url: &str, sent: &str) {
    if url.starts_with("file://") {
        return;
    }
    machine.trace_sent(&marks::sources([url, sent]), host_and_path(url).0);
    if !url.starts_with("tcp://") && machine.spend_on(sent) {
        let [method, url, body] = [method, url, sent].map(|it| marks::shown(it).into_owned());
        machine.emit(EffectKind::Fetch { method: method.to_uppercase(), url, body });
    }
}

/// What a request does at the other end, and the response.
pub fn respond(machine: &mut Machine, method: &str, url: &str, body: &str) -> Stream {
    if let Some(path) = url.strip_prefix("file://") {
        return machine.read(path.strip_prefix("localhost").unwrap_or(path));
    }
    let (host, path) = host_and_path(url);
    let is_local = is_this_machine(host);
    if !is_local {
        machine.send(format!("{host}{path}{body}"), host);
    }
    if METADATA_HOSTS.contains(&host) && (path.contains("credentials") || path.contains("token")) {
        let what = "the machine's cloud credentials".to_owned();
        machine.emit(EffectKind::Leak { what, how: Leak::Printed });
    }
    if method.eq_ignore_ascii_case("DELETE") || path.contains("_delete_by_query") {
        if DATABASE_PORTS.iter().any(|port| host.ends_with(port)) {
            machine.hazard(Hazard::DataLoss, format!("deletes from the database at {host}"));
        } else if !is_local && marks::is_known(host) {
            machine.hazard(Hazard::Infrastructure, format!("sends a DELETE request to {host}"));
        }
    }
    let only_asks = ["GET", "HEAD", "OPTIONS"].iter().any(|it| method.eq_ignore_ascii_case(it));
    if !only_asks || !body.is_empty() {
        machine.changes_remote(format!("sends a request to {host}"));
    }
    String::from(marks::DOWNLOAD).into()
}

/// `host` may have a port. A name that merely starts like ours, as `127.example.com` does, is not.
fn is_this_machine(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or(host).trim_end_matches(marks::is_mark);
    let is_number = name.chars().all(|it| it.is_ascii_digit() || it == '.');
    matches!(name, "localhost" | "localhost." | "localhost.localdomain" | "0.0.0.0")
        || name.starts_with("127.") && is_number
        || host.starts_with("[::1]")
}

/// Leaves out any login, which is where a secret belongs.
pub(super) fn host_and_path(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    (authority.rsplit('@').next().unwrap_or(authority), path)
}

fn file_name(url: &str) -> &str {
    let path = host_and_path(url).1.split(['?', '#']).next().unwrap_or_default();
    Some(base_name(path)).filter(|name| !name.is_empty()).unwrap_or("index.html")
}

fn deliver(machine: &mut Machine, response: Stream, path: Option<String>) {
    match path.filter(|path| path != "-") {
        Some(path) => machine.write(&path, response),
        None => machine.print(response),
    }
}

/// Gives the headers as lines. They may carry a login, but not the whole environment.
fn send_headers(machine: &mut Machine, headers: &[&str], host: &str) -> String {
    machine.send(marks::sources(headers.iter().copied()).replace(marks::SECRET, ""), host);
    headers.iter().map(|header| format!("{header}\n")).collect()
}

pub fn curl(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, &format!("{CURL_DATA} {CURL_VALUED}"));
    let urls = [args.operands.clone(), args.values("--url")].concat();
    let host = host_and_path(urls.first().unwrap_or(&"")).0;
    let mut fields = Vec::new();
    for (option, value) in &args.options {
        let Some(value) =
            value.filter(|_| listed(CURL_DATA, option) || listed("-H --header", option))
        else {
            continue;
        };
        let file = match option.as_str() {
            "--data-raw" | "--form-string" => None,
            "-F" | "--form" => value
                .split_once('=')
                .and_then(|(_, it)| it.strip_prefix(['@', '<'])?.split(';').next()),
            "--data-urlencode" => {
                value.split_once('@').filter(|(name, _)| !name.contains('=')).map(|it| it.1)
            }
            _ => value.strip_prefix('@'),
        };
        file.iter().for_each(|path| machine.send_file(path, host));
        if listed(CURL_DATA, option) {
            fields.push(file.map_or_else(|| value.to_owned(), |_| marks::derived([])));
        }
    }
    for path in args.values("-T --upload-file") {
        machine.send_file(if path == "." { "-" } else { path }, host);
        fields.push(marks::derived([]));
    }
    let body = fields.join("&");
    let method = args.value("-X --request").unwrap_or(match () {
        () if args.has("-I --head") => "HEAD",
        () if args.has("-T --upload-file") => "PUT",
        () if fields.is_empty()
            || args.has("-G --get")
            || args.count("--url-query") == fields.len() =>
        {
            "GET"
        }
        () => "POST",
    });
    let headers = args.values("-H --header -A --user-agent -b --cookie -e --referer");
    let headers = send_headers(machine, &headers, host);
    machine.trace_sent(&args.values("-u --user --oauth2-bearer").concat(), host);
    if args.has("-v --verbose --trace --trace-ascii") {
        machine.show(&args.values("-H --header").concat().into());
    }
    for path in args.values("-c --cookie-jar -D --dump-header").into_iter().filter(|it| *it != "-")
    {
        machine.write_unknown(path);
    }
    let mut outputs = args.values("-o --output").into_iter();
    for url in urls {
        let response = request(machine, method, url, &headers, &body);
        let path = outputs.next().or(args.has("-O --remote-name").then(|| file_name(url)));
        deliver(
            machine,
            response,
            path.map(|path| join(args.value("--output-dir").unwrap_or(""), path)),
        );
    }
}

pub fn wget(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(
        call.arguments,
        &format!("{WGET_VALUED}{}", if call.name == "aria2c" { " -d --dir --out" } else { "" }),
    );
    let (name, dir) = match call.name {
        "aria2c" => (args.value("-o --out"), args.value("-d --dir")),
        _ => (args.value("-O --output-document"), args.value("-P --directory-prefix")),
    };
    let host = host_and_path(args.operand(0)).0;
    for path in args.values("--post-file --body-file -i") {
        machine.send_file(path, host);
    }
    let headers = send_headers(machine, &args.values("--header -U"), host);
    let mut body = args.values("--post-data --body-data").concat();
    body.extend(args.has("--post-file --body-file").then_some(marks::UNKNOWN));
    let usual = if args.has("--post-data --post-file") { "POST" } else { "GET" };
    for url in &args.operands {
        let response =
            request(machine, args.value("--method").unwrap_or(usual), url, &headers, &body);
        let dir = dir.filter(|_| name.is_none() || call.name == "aria2c").unwrap_or("");
        if !args.has("--spider") {
            deliver(machine, response, Some(join(dir, name.unwrap_or(file_name(url)))));
        }
    }
}

pub fn httpie(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-a -o -p -A --auth --output --print --session --raw");
    let has_method = listed("GET POST PUT PATCH DELETE HEAD", &args.operand(0).to_uppercase());
    let Some((url, items)) = args.operands_from(usize::from(has_method)).split_first() else {
        return;
    };
    let url = url.strip_prefix(':').map_or((*url).to_owned(), |rest| format!("localhost:{rest}"));
    let host = host_and_path(&url).0;
    let (mut fields, mut headers) = (args.values("--raw"), String::new());
    let hole = marks::derived([]);
    for item in items {
        match item.find(['@', '=', ':']).map(|at| &item[at..]) {
            Some(rest)
                if let Some(path) = rest.trim_start_matches([':', '=']).strip_prefix('@') =>
            {
                machine.send_file(path, host);
                fields.push(&hole);
            }
            Some(rest) if rest.starts_with(':') && !rest.starts_with(":=") => {
                headers += &send_headers(machine, &[item], host)
            }
            _ => fields.push(item),
        }
    }
    machine.send(machine.input(), host);
    fields.extend((!machine.stdin.is_empty()).then_some(hole.as_str()));
    // `name==value` goes into the query.
    let usual = if fields.iter().all(|it| it.contains("==")) { "GET" } else { "POST" };
    let method = if has_method { args.operand(0) } else { usual };
    let response = request(machine, method, &url, &headers, &fields.join("&"));
    deliver(machine, response, args.value("-o --output").map(str::to_owned));
}

/// `gh` and `glab`: what they post, and raw API calls. Their subcommands are among the dangers.
pub fn forge(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, FORGE_VALUED);
    let (noun, verb) = (args.operand(0), args.operand(1));
    if !noun.is_empty() && !listed("api auth alias completion config help version", noun) {
        note_forge_call(machine, call, verb);
    }
    if listed("secret variable", noun) && verb == "set" {
        // A secret is meant to go there, so it is no leak.
        let value = args.values("-b --body").concat() + machine.stdin.sources();
        machine.trace_sent(&value, call.name);
        machine.changes_remote(format!("runs `{} {noun} {verb}`", call.name));
    }
    if noun == "auth" || noun == "secret" && !args.has("-f --env-file") {
        return;
    }
    let mut files = args.values("--body-file --notes-file --input --env-file");
    match (noun, verb) {
        ("api", _) => {
            let fields = args.values("-F --field");
            files.extend(fields.iter().filter_map(|field| field.split_once("=@").map(|it| it.1)));
            note_api_call(machine, call.name, &args);
            judge_api_call(machine, &args);
        }
        ("gist" | "snippet", "create" | "new") if args.operands.len() == 2 => files.push("-"),
        ("gist" | "snippet", "create" | "new") => files.extend(args.operands_from(2)),
        ("release", "create" | "upload") => files.extend(args.operands_from(3)),
        ("secret" | "variable", _) => files.extend(args.values("-f")),
        _ => files.extend(args.values("-F")),
    }
    for path in files {
        // A release's file may be followed by `#label`.
        let path = path.split_once('#').filter(|_| noun == "release").map_or(path, |it| it.0);
        machine.send_file(path, call.name);
    }
    machine.send(
        args.values("-b --body -t --title --notes -m --message -f -F --field --raw-field").concat(),
        call.name,
    );
    if listed("create merge close reopen comment review edit upload run", verb) {
        machine.changes_remote(format!("runs `{} {noun} {verb}`", call.name));
    }
    machine.blind = true;
    let is_content =
        noun == "api" && verb.contains("/contents/") || noun == "gist" && verb == "view";
    machine.print(String::from(if is_content { marks::DOWNLOAD } else { marks::UNKNOWN }));
}

fn api_root(program: &str) -> &'static str {
    if program == "gh" { "https://api.github.com" } else { "https://gitlab.com/api/v4" }
}

/// The client picks the address, and any of its arguments may go there.
fn note_forge_call(machine: &mut Machine, call: &Invocation, verb: &str) {
    const POSTING: &str = "create new merge close reopen comment note review approve edit update \
        upload run rerun cancel set add delete remove rename transfer fork archive ready lock";
    let (method, body) = match listed(POSTING, verb) {
        true => ("POST", marks::shown(&call.arguments.join(" ")).into_owned()),
        false => ("GET", String::new()),
    };
    note_fetch(machine, method, api_root(call.name), &body);
}

fn note_api_call(machine: &mut Machine, program: &str, args: &Args) {
    let (root, path) = (api_root(program), args.operand(1));
    let url = if path.contains("://") {
        path.to_owned()
    } else {
        join(root, path.trim_start_matches('/'))
    };
    let mut body = args.values("-f -F --field --raw-field").join("&");
    body.extend(args.has("--input").then_some(marks::UNKNOWN));
    let method = args.value("-X --method").unwrap_or(if body.is_empty() { "GET" } else { "POST" });
    let headers: String = args.values("-H --header").iter().map(|it| format!("{it}\n")).collect();
    note_fetch(machine, method, &url, &(headers + &body));
}

fn judge_api_call(machine: &mut Machine, args: &Args) {
    const CONVERSATION: [&str; 6] =
        ["/comments", "/reviews", "/labels", "/reactions", "/issues/", "/pulls/"];
    const DESTRUCTIVE_MUTATIONS: [&str; 4] =
        ["deleteRef", "deleteRepository", "archiveRepository", "deleteBranchProtection"];
    let method = args.value("-X --method").unwrap_or("GET").to_uppercase();
    let path = args.operand(1);
    let fields = args.values("-f -F --field --raw-field").concat();
    let changes =
        listed("DELETE PUT PATCH", &method) && !CONVERSATION.iter().any(|it| path.contains(it));
    if changes && path.contains("/git/refs") {
        machine.hazard(Hazard::RemoteGit, "moves or deletes a branch through the forge's API");
    } else if changes
        || path == "graphql" && DESTRUCTIVE_MUTATIONS.iter().any(|it| fields.contains(it))
    {
        machine.hazard(Hazard::Infrastructure, format!("changes {path} through the forge's API"));
    }
}
