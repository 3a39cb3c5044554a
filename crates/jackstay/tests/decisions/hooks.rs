use serde_json::json;

use crate::team::Desk;
use crate::user::{User, shows};

#[test]
fn an_agent_hears_once_of_others_decisions_and_of_resolutions() {
    let user = User::new();
    let (first, second, late) =
        (Desk::new(&user, "one"), Desk::apart(&user, "two"), Desk::new(&user, "three"));
    assert_eq!(second.prompt(), "");
    first.decides("database", "Postgres");
    assert_eq!(first.prompt(), "");
    shows(&second.prompt(), &["New: ", "[database] Postgres (by claude-code/one: it fits)"]);
    assert_eq!(second.prompt(), "");
    late.hook("SessionStart", json!({ "source": "startup" }));
    assert_eq!(late.prompt(), "");
    second.decides("database", "MongoDB");
    first.resolve("MongoDB", "Postgres");
    shows(&second.shell("true"), &["has resolved a conflict", "MongoDB is rejected"]);
}

#[test]
fn a_decision_is_shown_at_the_first_edit_of_what_it_governs() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    user.write("cart.py", "def total():\n    return 1\n\n\ndef label():\n    return 2\n");
    user.write("db/schema.sql", "");
    desk.run("decision record database Postgres -r mine -g db");
    desk.run("decision record money cents -r exact -g total");
    desk.run("decision record styling Tailwind -r quick -g '*.css'");
    desk.hook("SessionStart", json!({ "source": "startup" }));
    let governing = |line: &str| {
        let told = desk.shell(line);
        Vec::from_iter(["Postgres", "cents", "Tailwind"].into_iter().filter(|it| told.contains(it)))
            .join(" ")
    };
    assert_eq!(governing("cat db/schema.sql; touch dbx; sed -i s/2/3/ cart.py"), "");
    assert_eq!(governing("echo a >> db/schema.sql"), "Postgres");
    assert_eq!(governing("echo b >> db/schema.sql; sed -i s/1/4/ cart.py"), "cents");
    assert_eq!(governing("touch db/site.css"), "Tailwind");
    desk.hook("SessionStart", json!({ "source": "compact" }));
    assert_eq!(governing("echo c >> db/schema.sql"), "Postgres");
}

#[test]
fn a_governed_path_is_read_as_a_shell_would_read_it() {
    let user = User::new();
    user.write("src/db/schema.sql", "");
    user.write("docs/db.md", "");
    let top = Desk::new(&user, "one");
    let below = Desk { folder: user.repo.join("src"), ..top.clone() };
    let whole = user.repo.join("src/db").display().to_string();
    let places = [
        (&*whole, "src/db"),
        ("~/app/docs", "./docs"),
        ("db/schema.sql", "src/db/schema.sql"),
        ("db/*.sql", "src/db/*.sql"),
        ("./new", "src/new"),
        (".", "./src"),
        ("../docs/", "./docs"),
        ("docs/db.md", "docs/db.md"),
        ("/docs", "./docs"),
        ("**/*.sql", "**/*.sql"),
        ("Cart.total", "Cart.total"),
    ];
    for (number, (typed, kept)) in places.into_iter().enumerate() {
        let recorded = below.run(&format!("--json decision record t{number} c -r r -g '{typed}'"));
        shows(
            &recorded.split_whitespace().collect::<String>(),
            &[&format!(r#""governs":["{kept}"]"#)],
        );
    }
    top.hook("SessionStart", json!({ "source": "startup" }));
    shows(&top.shell("echo a >> src/db/schema.sql"), &["[t0]", "[t2]", "[t3]", "[t5]"]);
    for outside in ["../zz", "/nowhere/else", "src/../../zz"] {
        shows(
            &top.run(&format!("decision record a b -r c -g {outside}")),
            &["outside the project", "exit 2"],
        );
    }
}
