use crate::team::Desk;
use crate::user::{User, shows};

#[test]
fn installing_what_is_barred_is_coached() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("database", "Postgres");
    desk.decides("database", "MongoDB");
    desk.decides("test runner", "Vitest instead of Jest");
    desk.decides("dates", "Do not use moment.js");
    let stopped = [
        "npm i mongodb",
        "pnpm add -D mongoose@8",
        "python3 -m pip install pymongo[srv]==4.1",
        "uv add motor",
        "cargo add mongodb",
        "cd a && yarn add @nestjs/mongoose",
        "npm install moment",
        "npm i jest-environment-jsdom",
        "bundle add mongoid",
        "dotnet add package MongoDB.Driver",
        "brew install mongodb-community@7.0",
        "go get go.mongodb.org/mongo-driver/v2",
        "dnf install php-mongodb",
    ];
    assert_eq!(Vec::from_iter(stopped.into_iter().filter(|it| !desk.bars(it))), [""; 0]);
    let passed = [
        "npm i pg",
        "npm install",
        "npm uninstall mongodb",
        "npm run add mongodb",
        "echo npm i mongodb",
        "npm i momentum",
        "npm i @testing-library/jest-dom",
        "npm i motor-controller",
        "pip install -r mongo-requirements.txt",
        "pnpm add zod --filter mongodb-service",
    ];
    assert_eq!(Vec::from_iter(passed.into_iter().filter(|it| desk.bars(it))), [""; 0]);
    shows(&desk.shell("npm i mongodb"), &["deny", "is held. What stands: ", "Postgres"]);
    shows(&desk.run("approve"), &["npm i mongodb"]);
    desk.resolve("MongoDB", "Postgres");
    shows(&desk.run("approve"), &["no call is waiting"]);
    assert!(desk.bars("npm i mongodb"));
    desk.resolve("MongoDB", "MongoDB");
    assert!(!desk.bars("npm i mongodb"));
}

#[test]
fn only_what_conflicted_is_barred() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("frontend framework", "React");
    shows(&desk.decides("frontend framework", "Vue with TypeScript and Vite"), &["HELD"]);
    let barred = || ["vue", "typescript", "vite"].map(|it| desk.bars(&format!("npm i -D {it}")));
    assert_eq!(barred(), [true, false, false]);
    desk.resolve("Vue with TypeScript and Vite", "React");
    assert_eq!(barred(), [true, false, false]);
}

#[test]
fn what_an_active_decision_takes_is_spared_though_its_family_is_barred() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("frontend framework", "Vue");
    desk.decides("frontend framework", "React");
    assert!(desk.bars("npm i react-native"));
    desk.run("decision record 'mobile framework' 'React Native' -r mine");
    assert!(!desk.bars("npm i react-native") && desk.bars("npm i react-router"));
}

#[test]
fn a_hold_against_nothing_bars_nothing_and_says_how_to_end_it() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("database", "Postgres");
    desk.decides("database", "MongoDB");
    let keep = format!("jackstay decision resolve {0} --keep {0}", desk.id("MongoDB"));
    shows(&desk.supersede("Postgres"), &["MongoDB is still held", &keep, "exit 0"]);
    shows(
        &desk.run("decision conflicts"),
        &["nothing that is active", "Postgres, which is now superseded"],
    );
    assert!(!desk.bars("npm i mongodb"));
}
