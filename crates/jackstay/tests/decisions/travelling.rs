//! Decisions between clones: by commits, and by `sync`.

use crate::team::Desk;
use crate::user::{User, shows};

#[test]
fn a_fresh_clone_sees_what_is_committed_and_an_audit_finds_what_a_merge_brings() {
    let (user, other) = (User::new(), User::new());
    let home = Desk::new(&user, "one");
    home.decides("cache", "Redis");
    home.commit();
    let away = Desk::in_a_clone(user.repo.to_str().unwrap(), &other, "two");
    shows(&away.decides("caching", "Memcached"), &["HELD"]);
    assert_eq!(away.files().len(), 2);

    home.decides("database", "Postgres");
    away.decides("database", "MongoDB");
    [&home, &away].into_iter().for_each(Desk::commit);
    away.shell("git -c user.name=a -c user.email=a@example.com pull -q --no-rebase");
    shows(&away.run("decision audit"), &["MongoDB\t", "Postgres\t", "exit 3"]);
    assert_eq!(away.standing(), "Redis active, Memcached held, Postgres active, MongoDB active");
    shows(&away.run("decision audit --hold"), &["held\t", "exit 3"]);
    assert_eq!(away.standing(), "Redis active, Memcached held, Postgres active, MongoDB held");
    shows(&away.run("decision audit"), &["no conflict among 2 decisions", "exit 0"]);
}

#[test]
fn a_winner_carries_its_victory_to_a_branch_that_never_heard_of_it() {
    let (user, other) = (User::new(), User::new());
    let (home, apart) = (Desk::new(&user, "one"), Desk::apart(&user, "two"));
    home.decides("database", "Postgres");
    home.commit();
    apart.decides("database", "MongoDB");
    apart.resolve("MongoDB", "MongoDB");
    apart.commit();
    home.git("checkout .");
    home.git("merge two");
    assert_eq!(
        Desk::in_a_clone(user.repo.to_str().unwrap(), &other, "").standing(),
        "Postgres superseded, MongoDB active"
    );
}

#[test]
fn two_clones_sync_through_a_bare_repository() {
    let users = [User::new(), User::new(), User::new()];
    let hub = users[0].home.join("hub.git").display().to_string();
    users[0].git(&["clone", "--bare", ".", &hub]);
    let (here, there) =
        (Desk::in_a_clone(&hub, &users[1], "one"), Desk::in_a_clone(&hub, &users[2], "two"));
    here.decides("database", "Postgres");
    there.decides("database", "MongoDB");
    assert_eq!(here.run("decision sync"), "synced\tsent 1, received 0\nexit 0");
    shows(&there.run("decision sync"), &["sent 1, received 1", "held\t", "exit 3"]);
    shows(&here.run("decision sync"), &["sent 0, received 1", "exit 0"]);
    assert_eq!([here.standing(), there.standing()], ["Postgres active, MongoDB held"; 2]);
    assert_eq!([here.files().len(), there.files().len()], [1, 1]);

    there.resolve("MongoDB", "MongoDB");
    [&there, &here].into_iter().for_each(|it| shows(&it.run("decision sync"), &["exit 0"]));
    assert_eq!(here.standing(), "Postgres superseded, MongoDB active");
    shows(&here.run("decision sync"), &[".md` is behind", "Postgres is superseded"]);
    here.supersede("Postgres");
    assert_eq!(here.run("decision sync"), "synced\tsent 0, received 0\nexit 0");
    let failure = here.run("decision sync nowhere");
    shows(&failure, &["git ls-remote nowhere", "exit 2"]);
    assert!(!failure.contains("\\n"), "{failure}");
}

#[test]
fn a_pair_that_two_machines_settle_in_opposite_ways_is_held_again() {
    for (first, second, standing) in [
        ("MongoDB", "Postgres", "Postgres held, MongoDB active"),
        ("Postgres", "MongoDB", "Postgres active, MongoDB held"),
    ] {
        let users = [User::new(), User::new(), User::new()];
        let hub = users[0].home.join("hub.git").display().to_string();
        users[0].git(&["clone", "--bare", ".", &hub]);
        let [here, there] = [1, 2].map(|it| Desk::in_a_clone(&hub, &users[it], "one"));
        here.decides("database", "Postgres");
        there.decides("database", "MongoDB");
        [&here, &there, &here].into_iter().for_each(|it| _ = it.run("decision sync"));
        here.resolve("MongoDB", first);
        there.resolve("MongoDB", second);
        shows(&here.run("decision sync"), &["exit 0"]);
        shows(&there.run("decision sync"), &["each was kept over the other", "exit 3"]);
        shows(&here.run("decision sync"), &["1 held", "exit 0"]);
        assert_eq!([here.standing(), there.standing()], [standing; 2]);

        // To reverse a settlement that one knows of is no dispute.
        for (desk, other, kept) in [(&here, &there, second), (&there, &here, first)] {
            desk.resolve(kept, kept);
            [desk, other].into_iter().for_each(|it| shows(&it.run("decision sync"), &["exit 0"]));
            shows(&other.standing(), &[&format!("{kept} active"), "superseded"]);
        }
    }
}

#[test]
fn an_agent_hears_of_a_decision_that_is_pulled() {
    let (user, other) = (User::new(), User::new());
    let (home, away) =
        (Desk::new(&user, "one"), Desk::in_a_clone(user.repo.to_str().unwrap(), &other, "two"));
    away.hook("SessionStart", serde_json::json!({ "source": "startup" }));
    home.decides("database", "Postgres");
    home.commit();
    shows(&away.shell("git pull -q"), &["New: ", "Postgres"]);
    home.decides("cache", "Redis");
    home.commit();
    away.git("pull -q");
    shows(&away.prompt(), &["New: ", "Redis"]);
    assert_eq!(away.prompt(), "");
}
