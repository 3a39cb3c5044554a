//! Each file that users write, as people and other systems save it.

use std::fs;
use std::path::Path;

use crate::rig::Rig;
use crate::user::shows;

struct Kind {
    path: &'static str,
    text: &'static str,
    line: &'static str,
    /// What that command prints only if the file was understood.
    sign: &'static str,
}

const KINDS: [Kind; 11] = [
    Kind {
        path: ".jackstay/policy.yaml",
        text: "denyCommands:\n  - pattern: npm install *\n    reason: café\n",
        line: "try 'npm install x'",
        sign: "café",
    },
    Kind {
        path: ".jackstay/config.toml",
        text: "# café\n[judge]\ntimeout = 'soon'\n",
        line: "policy lint",
        sign: "`timeout`",
    },
    Kind {
        path: ".jackstay/scars/npm.yaml",
        text: "rule: never run npm install\nwhy: café\n",
        line: "try 'npm install x'",
        sign: "café",
    },
    Kind {
        path: ".jackstay/decisions/db.md",
        text: "---\ntopic: database\nchoice: café\n---\n\nOrders need it.\n",
        line: "decision list",
        sign: "database\tcafé",
    },
    Kind {
        path: "adr/0001-db.md",
        text: "# 1. The café\n\n## Decision\n\nWe use Postgres.\n",
        line: "decision import adr",
        sign: "imported\t1 decision",
    },
    Kind {
        path: ".jackstay/plans/tax.yaml",
        text: "version: 1\ndefinitions:\n  - name: café\n",
        line: "plan lint",
        sign: "no definition is named `café`",
    },
    Kind {
        path: ".jackstay/covenants/pay.yaml",
        text: "a: total\nb: pay\nvia: café\n",
        line: "covenant",
        sign: "café",
    },
    Kind {
        path: ".jackstay/invariants.yaml",
        text: "version: 1\npersisted:\n  - type: Café\n",
        line: "check",
        sign: "`Café` has vanished",
    },
    Kind {
        path: "report.info",
        text: "TN:café\nSF:cart.py\nDA:2,1\nend_of_record\n",
        line: "trace ingest --lcov FILE",
        sign: "1 edge",
    },
    Kind {
        path: "report.json",
        text: "{\"café\": 1,\n\"files\": {\"cart.py\": {\"executed_lines\": [2]}}\n}\n",
        line: "trace ingest --test t --coverage-json FILE",
        sign: "1 edge",
    },
    Kind {
        path: "cassette.json",
        text: "{\"task\": \"café\",\n\"world\": []\n}\n",
        line: "scar shrink FILE -f 'never run x' -o out --agent-cmd true",
        sign: "the agent made 0 calls",
    },
];

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn conflicted(text: &str) -> String {
    let (first, rest) = text.split_once('\n').unwrap();
    format!("{first}\n<<<<<<< HEAD\n{rest}=======\n{rest}>>>>>>> theirs\n")
}

/// The output of the kind's command, with `contents` at `path` and nothing remembered.
fn try_out(rig: &Rig, kind: &Kind, path: &str, contents: impl AsRef<[u8]>) -> String {
    rig.user.write(path, contents);
    let output = rig.run(&kind.line.replace("FILE", path));
    rig.shell("git clean -qfdx; rm -rf ~/.local ~/.cache");
    output
}

#[test]
fn line_ends_and_encodings_make_no_difference() {
    let rig = Rig::new();
    for kind @ Kind { path, text, sign, .. } in &KINDS {
        for contents in [
            format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n")).into_bytes(),
            format!("\n{}", text.replace('\n', " \t\n\n")).into_bytes(),
            utf16(&text.replace('\n', "\r\n")),
        ] {
            shows(&try_out(&rig, kind, path, contents), &[sign]);
        }
    }
}

#[test]
fn letter_case_and_what_editors_leave_make_no_difference() {
    let rig = Rig::new();
    for kind in &KINDS {
        let (folder, name) = kind.path.rsplit_once('/').unwrap_or((".", kind.path));
        for stray in [".DS_Store".to_owned(), format!("._{name}"), format!("{name}.orig")] {
            rig.user.write(&format!("{folder}/{stray}"), b"\0\x05\x16\x07\xFF");
        }
        let output = try_out(&rig, kind, &format!("{folder}/{}", name.to_uppercase()), kind.text);
        assert!(output.contains(kind.sign) && !output.contains("._"), "{name}: {output}");
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let rig = Rig::new();
    for kind in &KINDS {
        let is_policy = kind.line.starts_with("try");
        let kind = &Kind { line: if is_policy { "policy lint" } else { kind.line }, ..*kind };
        let latin = Vec::from_iter(kind.text.chars().map(|it| it as u8));
        shows(&try_out(&rig, kind, kind.path, latin), &["is not UTF-8"]);
        if kind.path.starts_with("adr") {
            continue;
        }
        shows(&try_out(&rig, kind, kind.path, conflicted(kind.text)), &["merge conflict"]);
        if kind.path.starts_with(".jackstay") {
            let link = rig.user.repo.join(kind.path);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(Path::new("gone"), link).unwrap();
            shows(&try_out(&rig, kind, "other", ""), &["it is a link"]);
        }
    }
    rig.user.write(".claude/settings.json", conflicted("{\n\"model\": \"a\"\n}\n"));
    shows(&rig.run("setup -a claude-code -s repo -y"), &["settings.json:2: a merge conflict"]);
}

#[test]
fn a_secret_is_known_however_its_file_was_saved() {
    const SECRET: &str = "Xk29fjq81LmzPq7w";
    let rig = Rig::new();
    let (variables, login) = (format!("PASSWORD={SECRET}\r\n"), format!("_auth={SECRET}\r\n"));
    for save in [utf16, |text: &str| format!("\u{FEFF}{text}").into_bytes()] {
        for (name, text) in [(".envrc", &variables), (".npmrc", &login), (".env", &variables)] {
            rig.user.write(name, save(text));
            shows(&rig.run(&format!("try 'cat {name}'")), &["credentials", "exit 3"]);
        }
        rig.judge(&format!("echo {SECRET}"));
        rig.shell(&format!("! grep -r {SECRET} ~/.local/state"));
    }
}
