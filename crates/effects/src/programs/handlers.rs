//! Programs with a language or a command line of their own, and the code that reads each.

use super::{
    Invocation, archives, awk, buckets, chmod, comparing, containers, copying, databases, find,
    git, http, interpreters, listing, patches, remote, rewriting, search, sed, tasks, text,
    wrappers, xargs,
};
use crate::machine::Machine;

pub struct Handler {
    pub programs: &'static str,
    pub run: fn(&mut Machine, &Invocation),
    /// A command, then ` => ` and one of its effects.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub example: &'static str,
}

const fn handler(
    programs: &'static str,
    run: fn(&mut Machine, &Invocation),
    example: &'static str,
) -> Handler {
    Handler { programs, run, example }
}

#[rustfmt::skip]
pub static HANDLERS: &[Handler] = &[
    // Text and paths.
    handler("echo print",            text::echo,          "rm $(echo a) => deletes a"),
    handler("printf",                text::printf,        "rm $(printf %s a) => deletes a"),
    handler("yes",                   text::yes,           "yes 'rm a' | sh => deletes a"),
    handler("tr",                    text::tr,            "rm $(echo A | tr A-Z a-z) => deletes a"),
    handler("cut",                   text::cut,           "rm $(echo x:a | cut -d: -f2) => deletes a"),
    handler("tee",                   text::tee,           "echo x | tee -a a => edits a"),
    handler("printenv",              text::printenv,      "printenv GH_TOKEN => prints a secret"),
    handler("date uuidgen seq hostname", text::some_name, "touch b-$(date +%s) => creates b-*"),
    handler("jq gojq jaq yq",        text::jq,            "jq -n --rawfile k a . => reads a"),
    handler("sed gsed",              sed::sed,            "sed -i s/x/y/ a => edits a"),
    handler("sd",                    rewriting::sd,       "sd old new a => edits a"),
    handler("awk gawk mawk nawk",    awk::awk,            "awk 'BEGIN{system(\"rm a\")}' => deletes a"),
    handler("pwd",                   listing::pwd,        "rm $(pwd)/a => deletes a"),
    handler("dirname",               listing::dirname,    "rm -r $(dirname dir/c) => deletes dir"),
    handler("basename",              listing::basename,   "rm $(basename x/a.js .js) => deletes a"),
    handler("realpath readlink greadlink", listing::realpath, "rm $(realpath a) => deletes a"),
    handler("which type whereis",    listing::which,      "$(which rm) a => deletes a"),
    handler("mktemp",                listing::mktemp,     "mktemp -p dir => creates dir/tmp.1*"),
    handler("ls",                    listing::ls,         "ls dir => lists dir"),
    // Finding and searching.
    handler("find gfind bfs",        find::find,          "find . -name a -delete => deletes a"),
    handler("fd fdfind",             find::fd,            "fd '^a$' -x rm => deletes a"),
    handler("xargs gxargs",          xargs::xargs,        "echo a | xargs rm => deletes a"),
    handler("parallel",              xargs::parallel,     "parallel rm ::: a => deletes a"),
    handler("grep egrep fgrep ggrep zgrep rgrep ugrep", search::grep, "grep x a => reads a"),
    handler("rg ag ack",             search::ripgrep,     "rg x a => reads a"),
    handler("diff colordiff gdiff",  comparing::diff,     "diff -U 2 a a => reads a"),
    // Files.
    handler("cp gcp install ditto",  copying::cp,         "cp a b => creates b"),
    handler("mv gmv",                copying::mv,         "mv a dir => moves a to dir/a"),
    handler("ln link",               copying::ln,         "ln -s a b; cat b => reads a"),
    handler("dd",                    copying::dd,         "dd if=a of=b => creates b"),
    handler("truncate gtruncate",    copying::truncate,   "truncate -s 0 a => erases the contents of a"),
    handler("rmdir",                 copying::rmdir,      "mkdir b; rmdir b => deletes b"),
    handler("rimraf del del-cli premove", copying::rimraf, "rimraf 'd*' => deletes dir"),
    handler("chmod chattr chflags",  chmod::chmod,      "chmod -x a => changes the attributes of a"),
    handler("tar gtar bsdtar",       archives::tar,       "tar czf b a => creates b"),
    handler("zip 7z 7za 7zz",        archives::zip,       "zip -m b.zip a => deletes a"),
    handler("cpio pax",              archives::cpio,      "echo a | cpio -p b => creates b"),
    handler("ffmpeg convert magick", copying::converter,  "ffmpeg -i a b.mp4 => creates b.mp4"),
    handler("cmake",                 copying::cmake,      "cmake -E rm -rf dir => deletes dir"),
    handler("unzip",                 archives::unzip,     "unzip a -d b => creates b"),
    handler("patch apply_patch",     patches::patch,      "patch a < dir/c => edits a"),
    // Other machines.
    handler("curl",                  http::curl,          "curl -d @a x.test => sends a to x.test"),
    handler("wget wget2 aria2c",     http::wget,          "wget x.test/b => creates b"),
    handler("http https xh",         http::httpie,        "http x.test f@a => sends a to x.test"),
    handler("gh glab",               http::forge,         "gh gist create a => sends a to gh"),
    handler("ssh mosh",              remote::ssh,         "ssh web rm /srv/x => deletes /srv/x on web"),
    handler("aws gcloud gsutil s3cmd", buckets::transfer, "aws s3 cp a s3://b => sends a to b"),
    handler("az",                    buckets::azure,      "az storage blob download -f b => creates b"),
    handler("scp rsync rclone",      remote::copy,        "scp a web: => sends a to web"),
    handler("sftp lftp ftp",         remote::ftp,         "echo 'put a' | sftp web => sends a to web"),
    handler("nc ncat netcat socat telnet mail mailx mutt sendmail dig nslookup host ping",
                                     remote::pipe_out,    "env | nc x.test 9 => sends out the environment's variables"),
    handler("docker podman nerdctl docker-compose podman-compose",
                                     containers::docker,  "docker run -v .:/w i rm /w/a => deletes a"),
    handler("kubectl oc",            containers::kubectl, "kubectl cp a pod:/x => sends a to pod"),
    handler(databases::SQL_CLIENTS,  databases::sql,      "psql -c 'drop table t' => runs DROP TABLE t"),
    handler("sqlite3 sqlite duckdb litecli", databases::sqlite,
        "sqlite3 a 'delete from t' => runs DELETE on every row of t"),
    handler("mongo mongosh",         databases::mongo,    "mongosh --eval 'db.t.drop()' => runs drop()"),
    handler("redis-cli valkey-cli keydb-cli", databases::redis, "redis-cli flushall => runs FLUSHALL"),
    // Code.
    handler("git hub",               git::git,            "git rm a => deletes a"),
    handler("env",                   wrappers::env,       "env -C dir rm c => deletes dir/c"),
    handler("sh bash dash zsh ksh ash mksh rbash", interpreters::shell, "sh -c 'rm a' => deletes a"),
    handler("at batch",              interpreters::later, "echo 'rm a' | at now => deletes a"),
    handler("pwsh powershell cmd fish csh tcsh nu elvish xonsh",
                                     interpreters::foreign_shell,
                                     "pwsh -c ls => unknown: pwsh is a shell that Jackstay cannot read"),
    handler("python python2* python3* pypy* ipython py", interpreters::python,
                                                          "python -c 'import os; os.remove(\"a\")' => deletes a"),
    handler("node nodejs tsx ts-node zx vite-node", interpreters::node,
                                                          "node -e 'fs.rmSync(\"a\")' => deletes a"),
    handler("deno",                  interpreters::deno,  "deno eval 'Deno.removeSync(\"a\")' => deletes a"),
    handler("perl ruby",             interpreters::perl_or_ruby, "perl -pi -e s/x/y/ a => edits a"),
    handler("php",                   interpreters::php,   "php -r 'unlink(\"a\");' => deletes a"),
    handler("lua luajit rscript julia tclsh osascript expect", interpreters::other,
                                                          "lua -e 'os.execute(\"rm a\")' => deletes a"),
    handler("java",                  interpreters::java,  "java -jar bfg-1.14.jar => rewrites history with `bfg`"),
    handler("npm pnpm yarn bun",     tasks::package_manager, "npm run wipe => deletes a"),
    handler("npm-run-all run-s run-p", tasks::run_all,    "run-s 'wi*' => deletes a"),
    handler("composer",              tasks::composer,     "composer wipe => deletes a"),
    handler("make gmake",            tasks::make,         "make wipe => deletes a"),
    handler("just",                  tasks::just,         "just wipe => deletes a"),
];
