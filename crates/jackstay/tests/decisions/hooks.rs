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
fn installing_what_is_barred_is_coached() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("database", "Postgres");
    desk.decides("database", "MongoDB");
    desk.decides("dates", "Do not use moment.js");
    let is_stopped = |line: &str| desk.run(&format!("try '{line}'")).contains("against-decision");
    let stopped = [
        "npm i mongodb",
        "pnpm add -D mongoose@8",
        "python3 -m pip install pymongo[srv]==4.1",
        "uv add motor",
        "cargo add mongodb",
        "cd a && yarn add @nestjs/mongoose",
        "npm install moment",
    ];
    assert_eq!(Vec::from_iter(stopped.into_iter().filter(|it| !is_stopped(it))), [""; 0]);
    let passed = [
        "npm i pg",
        "npm install",
        "npm uninstall mongodb",
        "npm run add mongodb",
        "echo npm i mongodb",
    ];
    assert_eq!(Vec::from_iter(passed.into_iter().filter(|it| is_stopped(it))), [""; 0]);
    shows(&desk.shell("npm i mongodb"), &["deny", "is held. What stands: ", "Postgres"]);
    desk.resolve("MongoDB", "Postgres");
    assert!(is_stopped("npm i mongodb"));
    desk.resolve("MongoDB", "MongoDB");
    assert!(!is_stopped("npm i mongodb"));
}
