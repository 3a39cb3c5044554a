//! Version control, package managers, build tools and test runners.

use super::{Program, Style, program};

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    program("git hub", "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --no-pager --help|-h")
        .style(Style::Abbreviating)
        .subcommands(&[
            ("push", "--force|-f --force-with-lease --force-if-includes --delete|-d --dry-run|-n --all|--branches \
                --mirror --tags --follow-tags --prune --no-verify --set-upstream|-u --push-option|-o= --repo= \
                --receive-pack|--exec= --quiet|-q --verbose|-v --atomic"),
            ("commit", "--no-verify|-n --all|-a --amend --message|-m= --file|-F= --reuse-message|-C= \
                --reedit-message|-c= --author= --date= --fixup= --squash= --template|-t= --trailer= --signoff|-s \
                --gpg-sign|-S? --untracked-files|-u? --no-gpg-sign --allow-empty --allow-empty-message \
                --edit|-e --no-edit --patch|-p --dry-run --quiet|-q --verbose|-v"),
            ("add, stage", "--all|-A --force|-f --update|-u --patch|-p --intent-to-add|-N --dry-run|-n --verbose|-v"),
            ("reset", "--hard --soft --mixed --merge --keep --patch|-p --quiet|-q"),
            ("clean", "--force|-f -d -x -X --dry-run|-n --exclude|-e= --interactive|-i --quiet|-q"),
            ("checkout", "--force|-f -b= -B= --orphan= --ours --theirs --track|-t --patch|-p --quiet|-q"),
            ("switch", "--create|-c= --force-create|-C= --force|-f|--discard-changes --detach|-d --quiet|-q"),
            ("restore", "--staged|-S --worktree|-W --source|-s= --ours --theirs --patch|-p"),
            ("branch", "--delete|-d --force|-f --delete+--force|-D --move|-m --move+--force|-M --copy|-c \
                --copy+--force|-C --all|-a --remotes|-r --list|-l --set-upstream-to|-u= --verbose|-v"),
            ("tag", "--delete|-d --force|-f --annotate|-a --sign|-s --message|-m= --file|-F= --list|-l"),
            ("merge", "--no-ff --ff --ff-only --squash --abort --no-verify --gpg-sign|-S? --message|-m= --strategy|-s= \
                --strategy-option|-X="),
            ("rebase", "--interactive|-i --onto= --exec|-x= --abort --continue --skip --root --no-verify \
                --gpg-sign|-S? --strategy|-s= --strategy-option|-X="),
            ("pull", "--rebase|-r --no-rebase --gpg-sign|-S? --force|-f --ff --ff-only --strategy|-s= \
                --strategy-option|-X="),
            ("fetch", "--prune|-p --force|-f --tags|-t --all --depth= --dry-run --quiet|-q"),
            ("cherry-pick", "--gpg-sign|-S? --no-commit|-n --mainline|-m= --strategy-option|-X="),
            ("status", "--untracked-files|-u? --short|-s --branch|-b"),
            ("revert", "--gpg-sign|-S? --no-commit|-n --mainline|-m="),
            ("rm", "--force|-f -r --cached --dry-run|-n --quiet|-q"),
            ("mv", "--force|-f --dry-run|-n"),
            ("clone", "--branch|-b= --depth= --recurse-submodules|--recursive"),
            ("config", "--global --system --local --unset --unset-all --file|-f= --list|-l"),
            ("log", "--max-count|-n= --patch|-p --grep= --author= -S= -G="),
            ("diff", "--cached|--staged"),
            ("stash", "--include-untracked|-u --all|-a --keep-index|-k --message|-m="),
            ("stash drop", ""), ("stash clear", ""), ("stash pop", ""),
            ("stash push, stash save", "--include-untracked|-u --all|-a --keep-index|-k --message|-m="),
            ("remote remove, remote rm", ""),
            ("worktree remove", "--force|-f"),
            ("worktree add", "--force|-f -b= -B="),
            ("submodule update", "--force|-f --init --recursive --remote"),
        ])
        .examples(&[
            "git push --force => git -C app push origin main -f",
            "git push -f => git -c a.b=c push -uf origin x",
            "git push --force => git push origin +main",
            "git push --force /> git push --force-with-lease",
            "git push --force /> git push -o --force",
            "git push --force /> git push -fn",
            "git push --force /> git push --force --help",
            "git push --force /> git push --force --no-force",
            "git push --force /> git push origin -- --force",
            "git push --force /> git commit -m 'push --force'",
            "git push /> git log push",
            "git push /> git stash push",
            "git push -n => git push --dry-run",
            "git push origin main => git push origin HEAD:refs/heads/main",
            "git push origin main /> git push origin main:draft",
            "git push origin main /> git push origin $BRANCH",
            "git push origin release/* => git push -u origin release/2",
            "git push --delete => git push origin :old",
            "git commit --no-verify => git commit -anm x",
            "git commit --no-verify /> git commit -m -n",
            "git commit --no-verify /> git commit -uno",
            "git commit --no-verify /> git commit -aunormal -Sname",
            "git commit --no-verify => git commit -nuno",
            "git commit -uno => git commit --untracked-files=no",
            "git reset --hard => git reset HEAD~ --har",
            "git branch -D => git branch -f --delete x",
            "git branch -D /> git branch -d x",
            "git checkout -- /> git checkout main",
            "git add . => git stage ./",
        ]),
    program("gh", "--repo|-R= --help|-h")
        .subcommands(&[
            ("pr create, pr new", "--title|-t= --body|-b= --body-file|-F= --base|-B= --head|-H= --draft|-d \
                --fill|-f --label|-l= --reviewer|-r= --assignee|-a="),
            ("pr merge", "--squash|-s --merge|-m --rebase|-r --delete-branch|-d --body|-b= --subject|-t= --admin"),
            ("pr review", "--approve|-a --request-changes|-r --comment|-c --body|-b="),
            ("pr close", "--delete-branch|-d --comment|-c="),
            ("pr checkout, co", "--force|-f"),
            ("issue create, issue new", "--title|-t= --body|-b= --label|-l= --assignee|-a="),
            ("release create, release new", "--title|-t= --notes|-n= --draft|-d --prerelease|-p"),
            ("repo create, repo new", "--description|-d="),
            ("workflow run", "--ref|-r= --raw-field|-f= --field|-F="),
            ("secret delete, secret remove", ""),
            ("api", "--method|-X= --raw-field|-f= --field|-F= --header|-H= --jq|-q="),
        ])
        .examples(&["gh pr merge --squash => gh pr -R a/b merge 3 -sd", "gh pr merge /> gh pr view merge"]),
    program("npm", "--global|-g --force|-f --prefix|-C= --workspace|-w= --registry= --loglevel= --tag= \
            --save-dev|-D --save-exact|-E --save|-S --yes|-y --silent|-s --omit= --access= --otp= --help|-h")
        .subcommands(&[
            ("install, i, add, in, ins, inst, insta, instal, isntall", ""),
            ("ci, clean-install, ic, install-clean", ""),
            ("uninstall, un, unlink, remove, rm, r", ""),
            ("update, up, upgrade, udpate", ""),
            ("run, run-script, rum, urn", ""),
            ("run test, run-script test, test, t, tst", ""),
            ("run start, run-script start, start", ""),
            ("exec, x", ""), ("link, ln", ""), ("ls, list", ""), ("audit fix", ""),
        ])
        .examples(&[
            "npm install -g => npm --global add x",
            "npm i lodash => npm install lodash@4",
            "npm test => npm run test",
            "npm run test => npm --prefix web t",
            "npm test /> npm run test:e2e",
            "npm install /> npm run install",
            "npm publish /> npm publish --dry-run",
        ]),
    program("pnpm", "--global|-g --dir|-C= --filter|-F= --recursive|-r --workspace-root|-w --save-dev|-D --help|-h")
        .subcommands(&[
            ("install, i, add", ""), ("remove, rm, uninstall, un", ""), ("update, up, upgrade", "--latest|-L"),
            ("run, run-script", ""), ("run test, test, t, tst", ""), ("exec", ""), ("dlx", ""), ("publish", ""),
        ])
        .implied("run")
        .examples(&["pnpm run build => pnpm -F web build", "pnpm test => pnpm t"]),
    program("yarn yarnpkg", "--cwd= --help|-h")
        .subcommands(&[
            ("add", "--dev|-D --exact|-E"), ("install", ""), ("remove", ""), ("upgrade, up", ""), ("run", ""),
            ("dlx", ""), ("publish, npm publish", ""),
        ])
        .implied("run")
        .examples(&["yarn test => yarn --cwd web run test", "yarn add /> yarn run add"]),
    program("bun", "--cwd= --filter|-F= --global|-g --help|-h")
        .subcommands(&[
            ("install, i, add, a", "--dev|-d|-D"), ("remove, rm", ""), ("update", ""), ("run", ""), ("build", ""),
            ("test", "--update-snapshots|-u --test-name-pattern|-t="), ("publish", ""), ("x", ""),
        ])
        .implied("run")
        .examples(&["bun add x => bun i x", "bun test /> bun run test"]),
    program("cargo", "--package|-p= --manifest-path= --features|-F= --target= --target-dir= --profile= --jobs|-j= \
            --config= --color= -Z= -C= --release|-r --workspace|--all --exclude= --bin= --test= --example= \
            --message-format= --quiet|-q --verbose|-v --help|-h")
        .subcommands(&[
            ("test, t", ""), ("build, b", ""), ("check, c", ""), ("run, r", ""), ("doc, d", ""),
            ("remove, rm", ""), ("install", "--force|-f --version= --git= --path="),
            ("publish", "--dry-run|-n"), ("update", "--dry-run|-n --precise="), ("clean", "--dry-run|-n"),
            ("nextest run, nextest r", "--filterset|-E="),
        ])
        .examples(&[
            "cargo test => cargo +nightly -q t -p core",
            "cargo test --workspace => cargo test --all",
            "cargo test -p core => cargo test --package=core",
            "cargo test -p core /> cargo test -p cli core",
            "cargo test /> cargo build --bin test",
        ]),
    program("pip", "--python= --proxy= --cache-dir= --quiet|-q --verbose|-v --help|-h")
        .style(Style::Abbreviating)
        .subcommands(&[
            ("install", "--upgrade|-U --upgrade-strategy= --requirement|-r= --editable|-e= --constraint|-c= \
                --index-url|-i= --extra-index-url= --target|-t= --user --pre --force-reinstall \
                --break-system-packages --dry-run"),
            ("uninstall", "--yes|-y --requirement|-r="),
        ])
        .examples(&["pip install -U => python3 -m pip install --upgrade x",
            "python -m pip install x => pip3.12 install x==2"]),
    program("uv", "--directory= --project= --python|-p= --quiet|-q --verbose|-v --help|-h")
        .subcommands(&[
            ("pip install", "--upgrade|-U --requirements|--requirement|-r= --editable|-e="),
            ("add", "--group= --upgrade|-U"), ("lock", "--upgrade|-U"), ("sync", "--upgrade|-U --extra= --group="),
        ])
        .examples(&["uv lock --upgrade => uv --project a lock -U", "uv add /> uv run add"]),
    program("poetry", "--directory|-C= --project|-P= --no-interaction|-n --quiet|-q --verbose|-v --help|-h")
        .subcommands(&[("add", "--group|-G= --dev|-D"), ("publish", "--repository|-r=")])
        .examples(&["poetry add --group dev => poetry -C a add -G dev x"]),
    program("prisma", "--schema= --config= --help|-h")
        .subcommands(&[
            ("migrate dev", "--name|-n= --create-only"), ("migrate reset", "--force|-f"), ("migrate deploy", ""),
            ("migrate resolve", "--applied= --rolled-back="), ("db push", "--force-reset --accept-data-loss"),
            ("db execute", "--file= --url="), ("db pull", "--force"), ("db seed", ""), ("generate", ""),
        ])
        .examples(&["prisma migrate reset => npx prisma migrate reset -f",
            "prisma migrate reset /> prisma migrate dev --name reset"]),
    program("pytest py.test", "--exitfirst|-x -k= -m= -p= -c= -n= -W= -r= --override-ini|-o= --last-failed|--lf \
            --collect-only|--co|--collectonly --maxfail= --ignore= --deselect= --tb= --rootdir= --quiet|-q \
            --verbose|-v --version|-V --help|-h")
        .examples(&["pytest => uv run python -m pytest -q", "uv run pytest tests/ => py.test -x ./tests",
            "pytest slow /> pytest -k slow"]),
    program("jest", "--updateSnapshot|-u --testNamePattern|-t= --config|-c= --runInBand|-i --help|-h")
        .examples(&["npx jest -u => yarn jest --updateSnapshot"]),
    program("vitest", "--update|-u --testNamePattern|-t= --config|-c= --help|-h")
        .examples(&["vitest -u => npx vitest run --update"]),
    program("eslint", "--config|-c= --format|-f= --max-warnings= --ext= --help|-h")
        .examples(&["eslint --fix src => npx eslint src/ --fix"]),
    program("prettier", "--write|-w --check|-c --config= --help|-h")
        .examples(&["prettier --write . => npx prettier -w ."]),
    program("tsc", "-project|-p= -build|-b -watch|-w -version|-v -help|-h")
        .style(Style::SingleDash)
        .examples(&["tsc --noEmit => npx tsc -p web --noEmit"]),
    program("ruff", "--config= --select= --ignore= --quiet|-q --help|-h")
        .subcommands(&[("check", ""), ("format", "")])
        .examples(&["ruff check --fix => uvx ruff check . --fix"]),
    program("go", "-C= -tags= -o= -ldflags= -mod= -help|-h -dry-run|-n")
        .style(Style::SingleDash)
        .subcommands(&[("test", "-run= -count= -timeout= -bench= -list= -p= -no-run|-c"), ("mod tidy", ""),
            ("get", "")])
        .examples(&["go test -race => go test --race ./...", "go test -count=1 => go test -count 1",
            "go test -race /> go test -trace x"]),
    program("make gmake", "--directory|-C= --file|--makefile|-f= --include-dir|-I= --always-make|-B --keep-going|-k \
            --ignore-errors|-i --jobs|-j --dry-run|-n|--just-print|--recon --question|-q --touch|-t --silent|-s \
            --version|-v --help|-h")
        .style(Style::Abbreviating)
        .examples(&["make deploy => make -j4 -C app build deploy", "make deploy /> make -n deploy",
            "make deploy /> make -C deploy"]),
    program("just", "--justfile|-f= --working-directory|-d= --dry-run|-n --list|-l --show|-s= --help|-h")
        .examples(&["just deploy => just -f x deploy", "just deploy /> just --show deploy"]),
    program("mvn mvnw", "-file|-f= -projects|-pl= -activate-profiles|-P= -quiet|-q -offline|-o -help|-h")
        .style(Style::SingleDash)
        .examples(&["mvn deploy => ./mvnw -q clean deploy"]),
    program("gradle gradlew", "--exclude-task|-x= --project-dir|-p= --tests= --dry-run|-m --quiet|-q --help|-h")
        .examples(&["./gradlew test => gradle clean test", "gradle test /> gradle build -x test"]),
];
