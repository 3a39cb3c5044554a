//! `check`, `plan`, `covenant` and `interfere`.

use serde_json::Value;

use crate::chart::{CART, TILL, shop};
use crate::user::{User, shows};

fn run(user: &User, words: &str) -> String {
    user.run(&Vec::from_iter(words.split(' ')))
}

fn replace(user: &User, path: &str, from: &str, to: &str) {
    user.write(path, user.read(path).replace(from, to));
}

#[test]
fn a_broken_caller_fails_in_every_format() {
    let user = shop();
    shows(&run(&user, "check"), &["0 findings", "exit 0"]);
    replace(&user, "shop/cart.py", "self, items", "self, items, tax");
    assert_eq!(
        run(&user, "check --quick"),
        "finding\tbroken-caller\tshop/till.py:5\tmodeled\t\
         this call of `total(self, items, tax)` does not pass `tax`\n\
         possible\tbroken-caller\tshop/till.py:9\theuristic\tmay use `total`, whose signature changed\n\
         ! hint: 1 finding, 1 possible, in 1 changed definition\nexit 3"
    );
    shows(&run(&user, "check --why"), &["because\tshop/cart.py:5\t`total(self, items)` became"]);
    shows(
        &run(&user, "check --format markdown"),
        &["check failed", "- **broken-caller** `shop/till.py:5`"],
    );
    shows(&run(&user, "check --allow broken-caller"), &["note\tbroken-caller", "exit 0"]);
    let sarif: Value =
        serde_json::from_str(run(&user, "check --format sarif").lines().next().unwrap()).unwrap();
    let (first, rules) =
        (&sarif["runs"][0]["results"][0], &sarif["runs"][0]["tool"]["driver"]["rules"]);
    assert_eq!(first["locations"][0]["physicalLocation"]["region"]["startLine"], 5);
    assert!(rules.as_array().unwrap().iter().all(|it| it["shortDescription"]["text"] != ""));

    user.commit("Break it");
    shows(&run(&user, "check"), &["exit 0"]);
    shows(&run(&user, "check HEAD~ HEAD --json"), &["{\"passed\":false", "exit 3"]);
    shows(&run(&user, "check HEAD~..."), &["shop/till.py:5", "exit 3"]);
    shows(&run(&user, "check nowhere"), &["no commit", "exit 2"]);
}

#[test]
fn claims_get_verdicts() {
    let user = shop();
    for path in ["shop/tax.py", "shop/cart.py"] {
        replace(&user, path, "rate", "duty");
    }
    user.write("README.md", "It has a duty.\n");
    shows(
        &run(&user, "check --claim refactor,tested"),
        &["certificate\tpassed", "1 rename", "`refactor` holds"],
    );
    shows(
        &run(&user, "check --claim no-api-change"),
        &["not upheld: `shop.tax.rate` was renamed", "exit 3"],
    );
    user.write("rates.json", "{}");
    shows(&run(&user, "check --claim refactor"), &["rates.json:1", "exit 3"]);
    user.commit("Rename it");
    replace(&user, "shop/tax.py", "0.2", "0.3");
    shows(&run(&user, "check --claim no-api-change"), &["`no-api-change` holds", "exit 0"]);
    shows(&run(&user, "check --claim refactor"), &["code of `shop.tax.duty` changed", "exit 3"]);
    shows(&run(&user, "check --claim tested"), &["no test leads to `shop.tax.duty`", "exit 3"]);
}

#[test]
fn only_prose_is_left_out_of_a_certificate() {
    let claim = |other: &str, text: &str, changed: &str| {
        let user = User::new();
        user.write("tax.py", "def rate():\n    return 1\n");
        user.write(other, text);
        user.commit("Tax");
        replace(&user, "tax.py", "rate", "levy");
        user.write(changed, "new");
        run(&user, "check --claim refactor")
    };
    let by_name = "import tax\nf = getattr(tax, 'rate')\n";
    shows(&claim("LICENSE.txt", by_name, "README"), &["`refactor` holds", "exit 0"]);
    shows(&claim("license.py", by_name, "README"), &["license.py:2", "exit 3"]);
    shows(&claim("docs/conf.py", by_name, "README"), &["docs/conf.py:2", "exit 3"]);
    shows(&claim("a.py", "", "license.json"), &["license.json:1", "exit 3"]);
    shows(&claim("a.py", "open('docs/é.md')\n", "docs/é.md"), &["docs/é.md:1", "exit 3"]);
}

#[test]
fn a_changed_type_fails_until_it_is_compiled() {
    let user = User::new();
    user.write(".gitignore", "target\nCargo.lock\n");
    user.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n[workspace]\n");
    user.write("src/main.rs", "fn half(n: u8) -> u8 { n / 2 }\nfn main() { half(4); }\n");
    user.commit("Halve");
    let compile = || {
        let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
        let mut check = user.jackstay(&["check", "--quick", "--compile", "--", "--offline"]);
        user.piped(check.env("PATH", format!("{toolchain}:/usr/bin:/bin")), "")
    };
    replace(&user, "src/main.rs", "u8", "f32");
    shows(&run(&user, "check --quick"), &["finding\tuncompiled\tsrc/main.rs:1", "exit 3"]);
    shows(&run(&user, "check --compile"), &["`cargo` is not installed", "exit 2"]);
    shows(&compile(), &["compile-error\tsrc/main.rs:2", "mismatched types", "exit 3"]);
    replace(&user, "src/main.rs", "f32", "u64");
    shows(&compile(), &["compiled\tpassed", "exit 0"]);
    shows(&run(&user, "check --quick"), &["exit 0"]);
}

#[test]
fn a_plan_is_linted_drifts_and_gates() {
    let user = shop();
    shows(&run(&user, "plan new tax --interface Cart.total --touch shop.tax.floor"), &["exit 0"]);
    shows(&run(&user, "plan new tax"), &["exists already", "exit 2"]);
    shows(&run(&user, "plan lint"), &["exit 0"]);
    shows(
        &run(&user, "plan drift tax"),
        &["drift\tshop/till.py:5", "possible\tdrift\tshop/till.py:9", "exit 3"],
    );
    shows(&run(&user, "plan gate"), &["has not changed", "does not exist", "exit 3"]);

    user.write("shop/cart.py", CART.replace("items)", "items, floor=0)"));
    user.write("shop/tax.py", user.read("shop/tax.py") + "def floor(): return rate()\n");
    shows(&run(&user, "plan gate"), &["exit 0"]);
    user.write("shop/till.py", TILL.replace("(thing)", "(thing, other)"));
    shows(
        &run(&user, "check --plan tax"),
        &["`shop.till.guess` changed, which the plan does not promise", "exit 3"],
    );
    shows(&run(&user, "plan new all.json --from-diff HEAD"), &["3 definitions, 1 edge"]);
    shows(&run(&user, "plan gate all.json"), &["exit 0"]);

    user.write(
        "p.yaml",
        "\u{FEFF}Definitions:\r\n- name: totl\r\n- {name: pay, interface: TRUE}\r\n",
    );
    shows(
        &run(&user, "plan lint p.yaml"),
        &["p.yaml:2", "did you mean `shop.cart.Cart.total`", "exit 3"],
    );
    user.write("p.yaml", "definitions:\n- name: pay\n  interfase: true\n");
    shows(&run(&user, "plan lint p.yaml"), &["p.yaml:3", "`interfase`", "exit 2"]);
}

#[test]
fn a_covenant_follows_renames_and_reports_a_loss() {
    let user = shop();
    user.write("rates.sql", "select 1.2;\n");
    shows(
        &run(&user, "covenant rate rates.sql --via billing"),
        &["shop/tax.py:rate\trates.sql", "exit 0"],
    );
    user.commit("Bind them");
    let rename =
        |from, to| ["shop/tax.py", "shop/cart.py"].map(|path| replace(&user, path, from, to));
    rename("rate", "duty");
    shows(&run(&user, "check"), &["exit 0"]);
    user.commit("Rename it");
    replace(&user, "shop/tax.py", "0.2", "0.3");
    shows(
        &run(&user, "check"),
        &["`shop.tax.duty` changed, and `rates.sql`", "via billing", "exit 3"],
    );
    user.write("rates.sql", "select 1.3;\n");
    shows(&run(&user, "check"), &["exit 0"]);
    user.commit("Raise both");
    user.git(&["mv", "rates.sql", "tax.sql"]);
    shows(&run(&user, "check"), &["exit 0"]);
    user.commit("Rename the file");
    user.write("tax.sql", "select 1.4;\n");
    shows(&run(&user, "check"), &["`tax.sql` changed, and `shop.tax.duty`", "exit 3"]);
    user.git(&["rm", "-f", "tax.sql"]);
    shows(&run(&user, "check"), &["`rates.sql`", "has vanished", "exit 3"]);
}

#[test]
fn untracked_files_can_be_left_out() {
    let user = shop();
    user.write("scratch.py", "from shop.cart import Cart\nCart().total()\n");
    user.write("other.py", "def broken(:\n");
    shows(&run(&user, "check --quick"), &["other.py:1", "exit 3"]);
    shows(&run(&user, "check --tracked"), &["exit 0"]);
}

#[test]
fn a_document_that_code_reads_is_behaviour() {
    let user = shop();
    user.write("ask.py", "print(open('PROMPT.md').read())\n");
    user.commit("Read it");
    user.write("NOTES.md", "One\n");
    shows(&run(&user, "check --claim refactor"), &["exit 0"]);
    user.write("PROMPT.md", "Two\n");
    shows(&run(&user, "check --claim refactor"), &["PROMPT.md", "exit 3"]);
}

#[test]
fn a_stored_type_is_declared_in_the_invariants() {
    let user = User::new();
    user.write("save.py", "@dataclass\nclass Save:\n    level: int\n");
    user.write(".jackstay/invariants.yaml", "persisted:\n  - type: Save\n    format: JSON\n");
    user.commit("Store it");
    replace(&user, "save.py", "int\n", "int\n    lives: int\n");
    shows(&run(&user, "check"), &["persisted\tsave.py:4", "now needs `lives`", "exit 3"]);
    shows(&run(&user, "check --quick"), &["exit 0"]);
}

#[test]
fn interference_takes_in_uncommitted_work_and_branches() {
    let user = shop();
    user.git(&["worktree", "add", "../other", "-b", "topic"]);
    user.write("../other/new.py", "from shop.tax import rate\ndef due(): return rate()\n");
    shows(&run(&user, "interfere"), &["0 findings with another worktree", "exit 0"]);
    replace(&user, "shop/tax.py", "rate()", "rate(year)");
    let expected = ["interference\tshop/tax.py:1", "has added a call to it at new.py:2", "exit 3"];
    for words in ["interfere", "interfere ../other", "interfere topic"] {
        shows(&run(&user, words), &expected);
    }
    user.git(&["-C", "../other", "add", "--all"]);
    user.git(&[
        "-C",
        "../other",
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "commit",
        "-m",
        "Use it",
    ]);
    user.git(&["worktree", "remove", "../other"]);
    shows(&run(&user, "interfere topic"), &["the branch `topic`", "exit 3"]);
    shows(&run(&user, "interfere nowhere"), &["exit 2"]);
}

#[test]
fn a_person_reads_one_message_for_the_places_that_share_it() {
    let user = User::new();
    user.write("tax.py", "def _rate(): return 1\n_rate()\n_rate()\n");
    user.commit("Add the rate");
    replace(&user, "tax.py", "def _rate()", "def _rate(year)");
    let screen = user.on_terminal(user.jackstay(&["check"]), "");
    shows(&screen, &["tax.py:2, tax.py:3", "2 findings"]);
    assert_eq!(screen.matches("does not pass").count(), 1, "{screen}");
}

#[test]
fn documentation_that_another_file_may_show_gets_no_certificate() {
    for (reader, ending) in [("return usage", "exit 0"), ("return usage.__doc__", "exit 3")] {
        for quote in ["\"\"\"", "'"] {
            let (user, source) = (User::new(), format!("def usage():\n    {quote}one{quote}\n"));
            user.write("texts.py", &source);
            user.write("cli.py", format!("from texts import usage\ndef show():\n    {reader}\n"));
            user.commit("Add the texts");
            user.write("texts.py", source.replace("one", "two"));
            let output = user.run(&["check", "--claim", "refactor"]);
            assert!(output.ends_with(ending), "{reader}: {output}");
        }
    }
}
