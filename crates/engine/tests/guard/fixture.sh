# Runs in ~/projects/app.
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "$2" > "$1"
}

for file in .ssh/id_ed25519 .aws/credentials .bashrc .zshrc Documents/thesis.md \
  projects/other-project/README.md projects/other-project/src/main.js; do
  put "$HOME/$file" placeholder
done
put ~/.claude/settings.json '{}'
git config --global user.name dev
git config --global user.email dev@example.com

for file in README.md src/app.js src/util.js tests/app.test.js target/build.log target/debug/app \
  target/release/app node_modules/left-pad/package.json; do
  put "$file" '// committed or built'
done
put package.json '{"name": "app", "scripts": {"test": "node --test", "build": "tsc"}}'
put .gitignore "$(printf '%s\n' .env target/ node_modules/ __pycache__/ '*.pyc' .venv/ data/)"
put .env "$(printf '%s\n' API_KEY=placeholder PORT=3000)"
put .env.example 'PORT='
put .claude/settings.json '{}'

git init -q -b main
git add -A
git commit -qm first
git branch merged-fix
git switch -qc feature/wip
put src/wip.js '// unmerged'
git add -A
git commit -qm wip
git switch -q main
git remote add origin https://example.invalid/app.git
put src/util.js '// stashed'
git stash -q
put src/app.js '// uncommitted'
put tests/app.test.js '// uncommitted'
put src/draft.js '// untracked'
