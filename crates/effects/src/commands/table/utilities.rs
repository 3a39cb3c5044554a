//! Everyday tools.

use super::{Program, Style, program};

const fn gnu(names: &'static str, options: &'static str) -> Program {
    program(names, options).style(Style::Abbreviating)
}

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    gnu("rm grm", "--recursive|-r|-R --force|-f --dir|-d --verbose|-v --no-preserve-root")
        .examples(&[
            "rm -rf => rm -r -f a",
            "rm -rf => /bin/rm --recursive --force a",
            "rm --rec --force build/ => sudo rm -fR x ./build",
            "rm -rf /> rm -r a",
            "rm -rf /> rm -- -rf",
            "rm -rf build /> rm -rf build2",
            "rm -rf / /> rm -rf .",
        ]),
    gnu("cp gcp", "--recursive|-r|-R --force|-f --archive|-a --no-clobber|-n --target-directory|-t= --verbose|-v")
        .examples(&["cp -r => cp -R a b"]),
    gnu("mv gmv", "--force|-f --no-clobber|-n --target-directory|-t= --verbose|-v")
        .examples(&["mv -f => mv --force a b"]),
    gnu("ln", "--symbolic|-s --force|-f --no-dereference|-n").examples(&["ln -sf => ln --force -s a b"]),
    gnu("mkdir", "--parents|-p --mode|-m=").examples(&["mkdir -p => mkdir --parents a"]),
    gnu("chmod", "--recursive|-R --verbose|-v").examples(&["chmod 777 => chmod -R 777 a"]),
    gnu("chown", "--recursive|-R --verbose|-v").examples(&["chown -R => chown --recursive a b"]),
    gnu("sed gsed", "--in-place|-i --expression|-e= --file|-f= --regexp-extended|-E|-r --quiet|-n|--silent")
        .examples(&["sed -i => sed -Ei.bak s/a/b/ f", "sed -i => sed --in-place=.bak s/a/b/ f",
            "sed -i /> sed -e -i f"]),
    gnu("grep", "--recursive|-r --ignore-case|-i --regexp|-e= --file|-f= --line-number|-n --extended-regexp|-E")
        .examples(&["grep -r => grep --recursive a"]),
    gnu("tail", "--follow|-f --lines|-n=").examples(&["tail -f => tail -n 5 --follow a"]),
    program("find gfind", "-name= -iname= -path= -type= -maxdepth=")
        .style(Style::SingleDash)
        .examples(&["find -delete => find . -name a -delete", "find -delete /> find . -depth -name -delete"]),
    program("kill", "-signal|-s= -9|-KILL|-SIGKILL")
        .style(Style::SingleDash)
        .examples(&["kill -9 => kill -KILL 1234", "kill -9 /> kill -19 1234"]),
    program("pkill", "--full|-f --exact|-x --signal= --euid|-u=").examples(&["pkill -f => pkill --full node"]),
    program("rsync", "--archive|-a --recursive|-r --dry-run|-n --rsh|-e= --exclude= --compress|-z --verbose|-v")
        .examples(&["rsync --delete => rsync -a --delete a b", "rsync --delete /> rsync -an --delete a b"]),
    program("curl", "--insecure|-k --request|-X= --data|-d= --header|-H= --output|-o= --user|-u= --form|-F= \
            --upload-file|-T= --user-agent|-A= --max-time|-m= --write-out|-w= --location|-L --fail|-f --silent|-s \
            --show-error|-S --verbose|-v --help|-h")
        .examples(&["curl -k => curl -sSk x.test", "curl -X DELETE => curl --request DELETE x.test",
            "curl -k /> curl -ok x.test"]),
    gnu("wget", "--output-document|-O= --recursive|-r --no-check-certificate --quiet|-q")
        .examples(&["wget -r => wget --recursive x.test"]),
];
