//! `scope`, `uses` and `chart`, on a small Python project.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::user::{User, shows};

pub const CART: &str = "\
from shop.tax import rate


class Cart:
    def total(self, items):
        return sum(items) * rate()

    def _unused(self):
        return 0
";
pub const TILL: &str = "\
from shop.cart import Cart


def pay(cart: Cart):
    return cart.total([1])


def guess(thing):
    return thing.total([])


def main():
    pay(Cart())
";

pub fn shop() -> User {
    let user = User::new();
    user.write("shop/__init__.py", "");
    user.write("shop/tax.py", "def rate():\n    base = 1\n    return base + 0.2\n");
    user.write("shop/cart.py", CART);
    user.write("shop/till.py", TILL);
    user.commit("Open the shop");
    user
}

fn ask(user: &User, words: &str) -> Value {
    let output = user.run(&Vec::from_iter(words.split(' ').chain(["--json"])));
    serde_json::from_str(output.lines().next().unwrap()).unwrap()
}

fn hash_of(user: &User, name: &str) -> String {
    let found = ask(user, &format!("chart resolve {name}"));
    found["definitions"][0]["body_hash"].as_str().unwrap().to_owned()
}

#[test]
fn uses_are_graded_and_the_rest_are_possible() {
    let user = shop();
    assert_eq!(
        user.run(&["uses", "Cart.total"]),
        "modeled\t1\tshop/till.py:5\tcall\tshop.till.pay\tshop.cart.Cart.total\n\
         possible\t1\tshop/till.py:9\tcall\tshop.till.guess\tuntyped-receiver\nexit 0"
    );
    shows(&user.run(&["uses", "rate", "--depth", "3"]), &["proven\t3\tshop/till.py:13\tcall"]);
    let short = user.run(&["uses", "rate", "--depth", "3", "--budget", "0"]);
    shows(&short, &["frontier\t1\tshop.cart.Cart.total", "complete to depth 1 only"]);
    user.write("new.py", "import shop.tax as t\nt.rate()\n");
    shows(&user.run(&["uses", "rate"]), &["proven\t1\tnew.py:2\tcall"]);
}

#[test]
fn a_name_is_any_unique_suffix_or_a_place() {
    let user = shop();
    for name in ["total", "cart.Cart.total", "Cart::total", "shop/cart.py:6", "cart.py:Cart.total"]
    {
        shows(&user.run(&["chart", "resolve", name]), &["shop.cart.Cart.total\tmethod\t"]);
    }
    shows(&user.run(&["uses", "totl"]), &["shop.cart.Cart.total", "exit 2"]);
    shows(&user.run(&["chart", "resolve", "shop/cart.py:99"]), &["no line", "exit 2"]);
    user.write("other.py", "def total(): pass\n");
    shows(&user.run(&["scope", "total"]), &["other.total", "shop.cart.Cart.total", "exit 2"]);
}

#[test]
fn a_pack_keeps_to_its_budget_and_says_what_it_left() {
    let user = shop();
    let whole = user.run(&["scope", "Cart.total"]);
    shows(&whole, &["sum(items)", "base + 0.2", "cart.total([1])", "depth 1 in bodies"]);
    let calls = (0..200).map(|number| format!("def user_{number}():\n    return rate()\n"));
    user.write("many.py", format!("from shop.tax import rate\n{}", String::from_iter(calls)));
    for budget in [200, 500, 2000] {
        let pack = user.run(&["scope", "rate", "--budget", &budget.to_string()]);
        shows(&pack, &["base + 0.2", "depth 0 in signatures", "Left at the edge"]);
        assert!(pack.len() <= 4 * budget, "{} bytes for {budget} tokens", pack.len());
    }
}

#[test]
fn a_pack_leaves_out_what_its_reader_has_seen_or_may_not_see() {
    let user = shop();
    let snapshot = ask(&user, "scope Cart.total")["snapshot"].as_str().unwrap().to_owned();
    user.write("shop/cart.py", CART.replace("sum", "max"));
    let pack = user.run(&["scope", "Cart.total", "--since", &snapshot]);
    assert!(pack.contains("max(items)") && !pack.contains("base + 0.2"), "{pack}");
    shows(&user.run(&["scope", "--since", &snapshot]), &["Cart.total shop/cart.py:5 (target"]);
    shows(&user.run(&["scope", "--since", "nowhere"]), &["`nowhere` is no commit", "exit 2"]);
    user.write(".jackstay/policy.yaml", "zeroAccessPaths: [shop/tax.py]\n");
    assert!(!user.run(&["scope", "Cart.total"]).contains("base + 0.2"));
}

#[test]
fn history_follows_a_rename_and_a_move() {
    let user = shop();
    user.write("shop/tax.py", user.read("shop/tax.py").replace("0.2", "0.3"));
    user.commit("Raise it");
    user.write("shop/tax.py", user.read("shop/tax.py").replace("rate", "duty"));
    user.commit("Rename it");
    user.git(&["mv", "shop/tax.py", "shop/state.py"]);
    let log = ask(&user, "chart log duty");
    let steps = log.as_array().unwrap().iter().map(|it| json!([it["subject"], it["changes"][0]]));
    let expected = json!([
        [null, "moved"],
        ["Rename it", "renamed"],
        ["Raise it", "body"],
        ["Open the shop", "added"]
    ]);
    assert_eq!(Value::from_iter(steps), expected);
    assert_eq!(
        user.run(&["chart", "diff", "HEAD~", "HEAD"]),
        "renamed\tfunction\tshop.tax.duty\tshop/tax.py:1\tshop.tax.rate\nexit 0"
    );
}

#[test]
fn the_whole_is_counted_and_ranked() {
    let user = shop();
    let survey = user.run(&["chart", "survey"]);
    shows(&survey, &["files\tPython\t4", "definitions\tmethod\t2", "untyped-receiver\t1"]);
    shows(&user.run(&["doctor"]), &["chart\t4 files, 0 skipped"]);
    assert_eq!(ask(&user, "chart survey HEAD")["snapshot"], ask(&user, "chart survey")["snapshot"]);
    shows(&user.run(&["chart", "orphans", "--private"]), &["Cart._unused\n! hint: 1 orphan;"]);
    assert_eq!(ask(&user, "chart hotspots")["hotspots"][0]["name"], "shop.cart.Cart");
    for word in survey.lines().skip(1).flat_map(|line| line.split('\t').take(2)) {
        if !matches!(word, "Python" | "exit 0") {
            shows(&user.run(&["explain", word]), &["exit 0"]);
        }
    }
}

#[test]
fn a_syntax_error_is_said_beside_a_stale_answer() {
    let user = shop();
    user.write("shop/till.py", TILL.replace("def main():", "def main(:"));
    shows(&user.run(&["uses", "Cart.total"]), &["till.py:5", "till.py:12: syntax error", "exit 0"]);
}

#[test]
fn edits_are_made_all_or_none() {
    let user = shop();
    user.write("shop/cart.py", format!("\u{FEFF}{}", CART.replace('\n', "\r\n")));
    let (total, rate) = (hash_of(&user, "total"), hash_of(&user, "rate"));
    let edit = |rate: &str, text: &str| {
        let edits = json!([
            { "name": "total", "hash": total, "text": "def total(self, items):\n    return 1\n" },
            { "name": "rate", "hash": rate, "text": text },
        ]);
        user.piped(&mut user.jackstay(&["chart", "edit"]), &edits.to_string())
    };
    shows(&edit("000000", "def rate(): pass"), &["has changed", &rate, "exit 4"]);
    shows(&edit(&rate, "def rate(:"), &["syntax error", "exit 2"]);
    assert_eq!(hash_of(&user, "total"), total);
    let done = edit(&rate, "def rate():\n    return 2");
    shows(&done, &[&hash_of(&user, "total"), &hash_of(&user, "rate"), "exit 0"]);
    let expected = CART.replace("sum(items) * rate()", "1").replace('\n', "\r\n");
    assert_eq!(user.read("shop/cart.py"), format!("\u{FEFF}{expected}"));
    shows(&edit(&rate, "def rate(): pass"), &["exit 4"]);
}

#[test]
fn an_edit_is_read_however_it_was_saved() {
    let user = shop();
    let text = "\u{FEFF}def rate():\r\n    return 7\r\n";
    user.write("new.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let hash = hash_of(&user, "rate");
    shows(&user.run(&["chart", "edit", "rate", "--hash", &hash, "--from", "new.txt"]), &["exit 0"]);
    assert_eq!(user.read("shop/tax.py"), "def rate():\n    return 7\n");
}

#[test]
fn an_edit_leaves_strings_alone_and_a_deletion_leaves_nothing_behind() {
    let user = User::new();
    let class = "class Q:\n    def sql(self): pass\n";
    let property =
        "    @property\n    def size(self): pass\n    @size.setter\n    def size(self, it): pass\n";
    user.write("a.py", format!("{class}{property}"));
    user.write("a.rs", "enum K {\n    A,\n    B,\n}\n");
    for name in ["size", "K::A"] {
        shows(
            &user.run(&["chart", "edit", name, "--hash", &hash_of(&user, name), "--delete"]),
            &["exit 0"],
        );
    }
    let text = "def sql(self):\n    it = '''a\nb'''\n    return it\n";
    user.piped(
        &mut user.jackstay(&["chart", "edit", "sql", "--hash", &hash_of(&user, "sql")]),
        text,
    );
    assert_eq!(
        user.read("a.py"),
        "class Q:\n    def sql(self):\n        it = '''a\nb'''\n        return it\n"
    );
    assert_eq!(user.read("a.rs"), "enum K {\n    B,\n}\n");
}

#[test]
fn a_base_member_has_its_overrides_and_their_callers() {
    let user = shop();
    let gift = "from shop.cart import Cart\nclass Gift(Cart):\n    def _unused(self): pass\nGift()._unused()\n";
    user.write("gift.py", gift);
    shows(
        &user.run(&["uses", "Cart._unused"]),
        &["gift.py:3\toverride", "gift.py:4\tcall\tgift\tdispatch"],
    );
    shows(&user.run(&["scope", "Cart._unused"]), &["gift.Gift._unused"]);
    shows(&user.run(&["chart", "orphans", "--private"]), &["0 orphans"]);
}

#[test]
fn what_has_gone_or_cannot_be_read_is_said() {
    let user = shop();
    user.write("shop/__init__.py", "from .cart import *\n");
    shows(&user.run(&["chart", "resolve", "shop.Cart"]), &["shop.cart.Cart"]);
    user.write("shop/tax.py", "");
    user.write("shop/till.py", b"# \xe9");
    shows(&user.run(&["scope", "--since", "HEAD"]), &["Removed, 1: shop.tax.rate"]);
    shows(&user.run(&["chart", "diff"]), &["shop/till.py is skipped as not-utf8"]);
    shows(&user.run(&["uses", "total"]), &["uses in 1 file that the chart skips"]);
}

#[test]
fn an_edit_is_held_to_the_policy_and_the_scars() {
    let user = shop();
    let edit = |text: &str| {
        let arguments = ["chart", "edit", "rate", "--hash", &hash_of(&user, "rate")];
        user.piped(&mut user.jackstay(&arguments), text)
    };
    let scar = "rule: never write \"**/*.py\" containing \"eval(\"\nwhy: It ran a user's text.\n";
    user.write(".jackstay/scars/no-eval.yaml", scar);
    shows(&edit("def rate(): return eval('1')"), &["refused", "no-eval", "exit 3"]);
    shows(&edit("def rate(): return 1"), &["exit 0"]);
    user.write(".jackstay/policy.yaml", "readOnlyPaths: [shop/tax.py]\n");
    shows(&edit("def rate(): return 3"), &["refused", "exit 3"]);
    assert_eq!(user.read("shop/tax.py"), "def rate(): return 1\n");
}

#[test]
fn watch_prints_each_change() {
    let user = shop();
    let mut watch = user.jackstay(&["chart", "watch"]);
    let mut watch = watch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(watch.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    user.write("new.tmp", CART.replace("sum", "max"));
    std::fs::rename(user.repo.join("new.tmp"), user.repo.join("shop/cart.py")).unwrap();
    let line = BufReader::new(watch.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(line, "body\tmethod\tshop.cart.Cart.total\tshop/cart.py:5\t-");
    user.write("shop/cart.py", CART);
    assert!(watch.wait().unwrap().success(), "it ends once nobody reads what it writes");
}
