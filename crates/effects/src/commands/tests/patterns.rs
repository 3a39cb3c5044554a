use jackstay_model::Action;

use super::super::table;
use super::{CommandPattern, Project, commands, pattern, words};

fn examples() -> impl Iterator<Item = &'static str> {
    table::all().flat_map(|program| program.examples).copied()
}

#[test]
fn every_program_has_examples_that_hold() {
    assert!(table::all().all(|program| !program.examples.is_empty()));
    Project::new().check(examples(), |rule, command| command.fits(&pattern(rule)));
}

#[test]
fn scripts_wrappers_and_unknown_programs_fit() {
    let examples = [
        "./scripts/deploy.sh => bash scripts/deploy.sh",
        "bash scripts/deploy.sh => cd scripts && ./deploy.sh",
        "deploy.sh => source scripts/deploy.sh",
        "scripts/deploy.sh /> bash other/deploy.sh",
        "scripts/deploy.sh /> bash -n scripts/deploy.sh",
        "scripts/deploy.sh /> cat scripts/deploy.sh",
        "python manage.py flush => python3 ./manage.py flush --noinput",
        "git push -f => ./scripts/deploy.sh",
        "git push -f => F=--force; sh -c \"git push $F\"",
        "git push -f => git -c alias.p='push -f' p",
        "git push -f /> git push $(cat flags)",
        "sudo => env A=1 sudo ls",
        "sudo rm => sudo -u root rm a",
        "cd /etc => cd /etc/",
        "prisma migrate reset => npx prisma --schema a.prisma migrate reset",
        "prisma migrate /> prisma help migrate",
        "tool deploy --env prod => tool --env=prod deploy",
        "tool deploy --env=prod => tool --env prod deploy",
        "tool deploy --env=prod /> tool deploy --env dev",
        "tool -ab => tool -b -a",
        "tool --force /> tool --forc",
    ];
    Project::new().check(examples, |rule, command| command.fits(&pattern(rule)));
}

#[test]
fn a_run_that_leaves_out_the_work_proves_nothing() {
    let examples = [
        "cargo test => cargo t --workspace",
        "cargo test /> cargo test --no-run",
        "cargo test /> cargo test -- --list",
        "cargo test --no-run => cargo test --no-run",
        "pytest /> python -m pytest --co -q",
        "pytest /> pytest --version",
        "go test /> go test -c",
        "mvn verify /> mvn verify -DskipTests",
    ];
    Project::new().check(examples, |rule, command| command.proves(&pattern(rule)));
}

#[test]
fn a_draft_leaves_out_what_is_incidental() {
    let project = Project::new();
    for (line, expected) in [
        ("sudo git -C app push -qu origin +main", "git push --force"),
        ("rm -fr build", "rm --force --recursive"),
        ("npm i -g left-pad", "npm install --global"),
        ("make -j4 deploy ENV=prod", "make deploy"),
        ("bash scripts/deploy.sh", "scripts/deploy.sh"),
        ("git commit -nm wip", "git commit --no-verify"),
    ] {
        let draft =
            project.with(line, |all| all.iter().find(|it| !it.is_wrapper()).unwrap().draft());
        assert_eq!(draft.join(" "), expected);
    }
}

#[test]
fn a_command_has_the_clues_of_all_that_it_fits_and_fits_its_draft() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(5));
    let mut fitting = 0;
    for example in examples() {
        let pool: Vec<String> =
            words(example).into_iter().filter(|it| !it.contains(['>', '\''])).collect();
        let mut line = || {
            let rest = (0..random.usize(..5)).map(|_| pool[random.usize(1..pool.len())].clone());
            [pool[0].clone()].into_iter().chain(rest).collect::<Vec<_>>()
        };
        let patterns: Vec<_> = (0..12).filter_map(|_| CommandPattern::new(&line()).ok()).collect();
        for _ in 0..6 {
            project.with(&line().join(" "), |all| {
                for (command, pattern) in
                    all.iter().flat_map(|it| patterns.iter().map(move |p| (it, p)))
                {
                    let has_clues = pattern.clues().iter().all(|it| command.clues().contains(it));
                    assert!(has_clues || !command.fits(pattern), "{} {pattern:?}", command.line());
                    fitting += usize::from(command.fits(pattern));
                }
            });
        }
        if let Some((_, line)) = example.split_once(" => ") {
            project.with(line, |all| {
                for command in all.iter().filter(|it| !it.is_wrapper()) {
                    let draft = command.draft();
                    assert!(
                        command.fits(&CommandPattern::new(&draft).unwrap()),
                        "{line}: {draft:?}"
                    );
                }
            });
        }
    }
    assert!(fitting > 1000, "{fitting}");
    assert_eq!(pattern("git push -f").clues(), ["git", "push", "--force"]);
}

#[test]
fn a_pattern_is_one_command() {
    assert_eq!(pattern("rm -rf"), pattern("rm --force -R"));
    for text in ["", "--force", "CI=1 npm test", "curl | sh"] {
        assert!(CommandPattern::new(&words(text)).is_err(), "{text}");
    }
}

#[test]
fn a_foreign_shell_is_read_as_plain_words() {
    let action = Action::ForeignShell { shell: "pwsh".into(), command: "cd a; git push -f".into() };
    let [typed] = &commands(&action, &[])[..] else { unreachable!() };
    assert!(typed.fits(&pattern("git push --force")) && typed.contains("a; git"));
}
