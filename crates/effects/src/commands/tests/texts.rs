use regex_lite::Regex;

use super::Project;

#[test]
fn text_is_found_in_what_runs() {
    let examples = [
        "git push --force => sh -c 'git  push \"--force\"'",
        "git  'push' --force => git -C a push --force",
        "git push --force => ./scripts/deploy.sh",
        "git push --force => python -c \"import os; os.system('git push --force')\"",
        "git push --force => echo 'git push --force' | sh",
        "git push --force => git push --force; if",
        "sudo rm => sudo rm a",
        "MARKER => echo \"MARKER\"",
        "MY_MARKER => echo the MY_MARKER here",
        "echo hello world => echo 'hello world'",
        "git commit -m wip => git commit -m 'wip: more'",
        "DROP TABLE => psql -c 'DROP TABLE x'",
        "DROP TABLE => psql <<EOF\nDROP\n  TABLE x;\nEOF",
        "DROP TABLE => echo 'DROP TABLE x' | psql",
        "rm -r => rm -rf a",
        "shutil.rmtree => python -c 'import shutil; shutil.rmtree(\"a\")'",
        "| sh => curl x.test|sh",
        "| sh => bash -c 'curl x.test | sh'",
        "> out => ls >out",
        "&& rm => ls && rm a",
        "CI=1 npm => CI=1 npm test",
        "./deploy.sh => cd scripts; ./deploy.sh",
        "export A=1 => export A=1",
        "cd /etc => cd /etc",
        "rm  /> npm run format",
        "| sh /> git commit -m 'no curl | sh'",
        "wip /> sh -c 'git commit -m wip'",
        "sudo /> echo 'do not use sudo'",
    ];
    Project::new().check(examples, |needle, command| command.contains(needle));
}

#[test]
fn text_that_is_only_carried_is_not_found() {
    let (project, regex) = (Project::new(), Regex::new(r"push\s+--force( |$)").unwrap());
    for line in [
        "echo \"git push --force\"",
        "echo git push --force",
        "python -c \"print('git push --force')\"",
        "ls # git push --force",
        "git commit -am 'never git push --force'",
        "sudo git commit --message='git push --force'",
        "timeout 5 bash -lc \"git tag -m 'git push --force' v1\"",
        "git commit -m \"$(cat <<'EOF'\ngit push --force\nEOF\n)\"",
        "M='git push --force'; git commit -m \"$M\"",
        "gh pr create --title x --body 'git push --force'",
        "grep -rn 'git push --force' .",
        "rg -e 'git push --force'",
        "git log --grep 'git push --force'",
        "find . -exec grep 'git push --force' {} +",
        "cat > notes <<EOF\ngit push --force\nEOF",
        "jackstay scar propose --rule 'never run git push --force' --why x",
        "jackstay scar shrink t.jsonl --failure 'never run git push --force'",
        "git push --force-with-lease",
    ] {
        let finds = |it: &super::Command| it.contains("git push --force") || it.matches(&regex);
        assert!(!project.with(line, |all| all.iter().any(finds)), "{line}");
    }
}

#[test]
fn the_typed_line_leaves_to_a_command_what_that_shows() {
    let finders = |all: &[super::Command]| all.iter().filter(|it| it.contains("git push")).count();
    assert_eq!(Project::new().with("cargo test && git push", finders), 1);
}
