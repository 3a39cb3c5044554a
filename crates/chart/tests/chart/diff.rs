//! What is said to differ between two projects.

use jackstay_chart::{Binder, diff};

use crate::fixture::chart;

#[track_caller]
fn check(old: &str, new: &str, expected: &[&str]) {
    let (old, new) = (chart(old), chart(new));
    let found = diff(&old, &new).differences.into_iter().map(|it| {
        let names = [(&old, it.old), (&new, it.new)]
            .map(|(chart, def)| def.map(|def| Binder::new(chart).qualified_name(def)));
        let mut words = Vec::from_iter(it.changes.iter().map(|it| it.name().to_owned()));
        words.extend(names.into_iter().flatten());
        words.dedup();
        words.join(" ")
    });
    assert_eq!(Vec::from_iter(found), expected);
}

const ONE: &str = "--- a.py\ndef area(w, h):\n    size = w * h\n    return size\n";

#[test]
fn each_kind_of_change() {
    check(ONE, &ONE.replace("size", "product").replace(" * ", "*"), &[]);
    check(ONE, &ONE.replace('*', "+"), &["body a.area"]);
    check(ONE, &ONE.replace("h)", "h, unit=1)"), &["signature a.area"]);
    check(ONE, &ONE.replace("area", "surface"), &["renamed a.area a.surface"]);
    check(ONE, &ONE.replace("a.py", "b.py"), &["moved a b"]);
    check(ONE, "--- a.py\ndef other(): pass", &["added a.other", "removed a.area"]);
    let moved = format!("--- a.py\n\n{}\nlimit = 1", ONE.replace("a.py", "b.py"));
    let changes = ["added b", "moved a.area b.area", "added b.limit"];
    check(ONE, &moved, &changes);
}

#[test]
fn members_follow_their_class() {
    let old = "--- a.ts\nclass Cart { add(n: number) { return n; } total() { return 0; } }";
    check(old, &old.replace("Cart", "Basket"), &["renamed a.Cart a.Basket"]);
    let edited = old.replace("Cart", "Basket").replace('0', "1");
    check(old, &edited, &["renamed a.Cart a.Basket", "body a.Cart.total a.Basket.total"]);
}

#[test]
fn a_member_outside_its_class_is_still_its_member() {
    let old = "--- a.js\nfunction A() {}\nA.prototype.size = function () { return 1; };";
    check(old, &old.replace('1', "2"), &["body a.A.size"]);
}

#[test]
fn a_rename_that_could_be_either_is_not_claimed() {
    let [old, new] = ["ab", "cd"].map(|names| {
        String::from_iter(names.chars().map(|name| format!("def {name}(): return 1\n")))
    });
    let [old, new] = [old, new].map(|text| format!("--- m.py\n{text}"));
    check(&old, &new, &["added m.c", "added m.d", "removed m.a", "removed m.b"]);
}
