//! Holds the parser to the real bash.

use std::io::Write;
use std::process::{Command, Stdio};

use super::{ParseError, parse};

const AWKWARD: [&str; 24] = [
    "git commit -m \"$(cat <<'EOF'\nit's (odd `\nEOF\n)\"",
    "x=$(cat <<EOF\na\nEOF)",
    "cat <<A <<-'B' | wc\n$(ls)\nA\n\t$(\n\tB",
    "echo $(case x in a) echo 1;; (b|c) echo 2;& *) ;; esac)",
    "echo \"${x:-\"a b\"}\" ${#y[@]} ${z//\\//_} ${!p*} \"${q:-'}'}\"",
    "echo $((1 + (2 * 3))) $[4] $( (ls) ) $((ls) | wc)",
    "((i++)) && ((cd x; ls) | wc)",
    "for ((i = 0; i < 3; i++)); do :; done; for x do :; done; for y in a; { :; }",
    "[[ $a =~ ^(x|y z)$ && ! ( -f b || c < d ) ]]",
    "f() ( ls ) > out; function g { :; }; function h() { :; }",
    "a=(1 # one\n 2) b[$i]+=x; declare -A m=([k]=v)",
    "diff <(ls) >(cat) 2>&1 {fd}>log &>>all 3<>rw",
    "echo $'a\\'b' $\"c\" `echo \\`ls\\``",
    "ls !(a|b) @(c)*",
    "time -p { ls; } |& cat; ! ! ls",
    "if a; then b; elif c; then d; else e; fi < in",
    "until a\ndo b &\ndone",
    "select x in a; do :; done",
    "coproc worker { ls; }",
    "echo a#b # comment 'x",
    "ls &&\n\n# why\nls |\nwc",
    "echo } { done if ]] a\\\nb",
    "echo é\\é \"é\" 'é'",
    "",
];

/// Pieces that bash checks as it parses. It leaves backticks, `[[` and arithmetic until they run.
const PIECES: [&str; 44] = [
    "a",
    "b c",
    "x=1",
    "$x",
    "${x:-a}",
    "'q'",
    "\"q\"",
    "'",
    "\"",
    "$(",
    "<(",
    "( ",
    " )",
    ";",
    ";",
    "\n",
    "\n",
    "&&",
    "||",
    "|",
    "&",
    "{",
    "}",
    "if",
    "then",
    "else",
    "fi",
    "for x in a;",
    "while",
    "do",
    "done",
    "case x in",
    "a)",
    ";;",
    "esac",
    "f()",
    ">",
    "> f",
    "2>&1",
    "< f",
    "<<< a",
    "#",
    "\\",
    "$(a)",
];

fn bash_accepts(script: &str) -> bool {
    let mut bash = Command::new("bash")
        .args(["-n", "-O", "extglob"])
        .env_clear()
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("these tests need bash");
    bash.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    bash.wait().unwrap().success()
}

#[test]
fn awkward_scripts_parse() {
    for script in AWKWARD {
        assert!(bash_accepts(script), "bash refuses {script:?}");
        assert_eq!(parse(script).err(), None, "for {script:?}");
    }
}

#[test]
fn random_scripts_are_accepted_exactly_when_bash_accepts_them() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..1500 {
        let pieces: Vec<&str> =
            (0..random.usize(1..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let script = pieces.join(" ");
        let is_valid = bash_accepts(&script);
        assert_eq!(parse(&script).is_ok(), is_valid, "for {script:?}");
        accepted += usize::from(is_valid);
    }
    assert!(accepted > 100, "only {accepted} of the scripts were valid");
}

#[test]
fn an_error_names_its_line_and_cause() {
    let error =
        |line, problem: &str| Some(ParseError::Syntax { line, problem: problem.to_owned() });
    assert_eq!(parse("ls\nif a; then b").err(), error(2, "`fi` is missing"));
    assert_eq!(parse("ls; done").err(), error(1, "`done` is out of place"));
    assert_eq!(parse("\n\necho 'a").err(), error(3, "a `'` is never closed"));
}
