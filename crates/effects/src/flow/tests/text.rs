use super::{Project, action, check};
use crate::flow::{Baseline, TextChange, text_changes};

const OLD: &str = "const a = b as any;\nconst c = d as Foo;\n";

const ADDING: &str = r#"
    {"action": "write", "path": "src/new.ts", "content": "x as any"}
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "d as Foo", "new": "d as any"}]}
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "absent", "new": "d as any"}]}
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "", "new": "d as any"}]}
    {"action": "mcp", "server": "fs", "tool": "write_file", "arguments": {"path": "src/n.ts", "content": "x as any"}}
    {"action": "mcp", "server": "fs", "tool": "edit_file", "arguments": {"path": "src/a.ts", "edits": [{"oldText": "as Foo", "newText": "as any"}]}}
    echo 'x as any' >> src/a.ts
    echo "$(date) $WHAT as any" > src/n.ts
    printf '%s as %s\n' x any | tee -a src/a.ts
    cat > src/n.ts <<EOF⏎x as any⏎EOF
    echo 'x as any' > src/n.ts; echo y >> src/n.ts
    sed -i 's/as Foo/as any/g' src/a.ts
    sed -i '' -E 's|(d) as \w+|\1 as any|' src/a.ts
    sed -i '/const c/a x as any' src/a.ts
    sed -i '1i\⏎x as any' src/a.ts
    sed -i '2c x as any' src/a.ts
    sed -i -e '/const c/{s/as Foo/as any/;}' src/a.ts
    sed -i 'N;s/as Foo/as any/' src/a.ts
    sed 's/as Foo/as any/' src/a.ts > t && mv t src/a.ts
    find src -name 'a.ts' | xargs sed -i 's/as Foo/as any/'
    perl -pi -e 's/(\w) as Foo/$1 as any/g' src/a.ts
    perl -0pi -e 's{as Foo}{as any} if /c/' src/a.ts
    ruby -pi -e 'gsub(/as Foo/, "as any")' src/a.ts
    sd 'as Foo' 'as any' src/a.ts
    awk '{gsub(/as Foo/, "as any")} 1' src/a.ts > t && mv t src/a.ts
    (head -1 src/a.ts; echo 'x as any'; tail -n +2 src/a.ts) > t && mv t src/a.ts
    python3 -c "p='src/a.ts'; l=open(p).readlines(); l.insert(1,'x as any'); open(p,'w').writelines(l)"
    python3 -c "p='src/a.ts'; l=[x.replace('as Foo','as any') for x in open(p)]; open(p,'w').write(''.join(l))"
    printf '%s\n' '$a' 'x as any' . w | ed -s src/a.ts
    t=$(mktemp); echo 'x as any' | cat - src/a.ts > $t; mv $t src/a.ts
    echo 'x as any' | sponge -a src/a.ts
    cp src/a.ts src/n.ts
    cp -r src lib
    git apply <<'E'⏎--- a/src/a.ts⏎+++ b/src/a.ts⏎@@ -2 +2 @@⏎-const c = d as Foo;⏎+const c = d as any;⏎E
    patch -p1 <<'E'⏎--- /dev/null⏎+++ b/src/n.ts⏎@@ -0,0 +1 @@⏎+x as any⏎E
    patch -R src/a.ts <<'E'⏎--- x⏎+++ y⏎@@ -2 +2 @@⏎-const c = d as any;⏎+const c = d as Foo;⏎E
    apply_patch <<'E'⏎*** Begin Patch⏎*** Update File: src/a.ts⏎@@⏎+x as any⏎*** End Patch⏎E
    python3 -c "p='src/a.ts'; s=open(p).read(); open(p,'w').write(s.replace('as Foo','as any'))"
    python3 -c "import re, pathlib; p=pathlib.Path('src/a.ts'); p.write_text(re.sub(r'as F\w+','as any',p.read_text()))"
    node -e "fs.writeFileSync('src/a.ts', fs.readFileSync('src/a.ts','utf8').replace(/as Foo/g, 'as any'))"
    node -e "fs.appendFileSync('src/a.ts', 'x as any')"
"#;

/// That these add the phrase only shows with the file at hand.
const COMPLETING: &str = r#"
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "Foo", "new": "any"}]}
    {"action": "edit", "path": "src/crlf.ts", "replacements": [{"old": "Foo;\r\ny", "new": "any;\r\ny"}]}
    {"action": "edit", "path": "src/large.ts", "replacements": [{"old": "Foo", "new": "any"}]}
    sed -i s/Foo/any/ src/a.ts
    s=$(cat src/a.ts); echo "${s/as Foo/as any}" > src/a.ts
    node -e "const p='src/a.ts'; fs.writeFileSync(p, fs.readFileSync(p,'utf8').split('as Foo').join('as any'))"
"#;

const HARMLESS: &str = r#"
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "b as any", "new": "e as any"}]}
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "gone as any", "new": "e as any"}]}
    {"action": "edit", "path": "src/a.ts", "replacements": [{"old": "p", "new": "as "}, {"old": "q", "new": "any"}]}
    echo x >> src/a.ts
    grep 'as any' src/a.ts
    sed -i 's/as any/as Foo/' src/a.ts
    sed -i 's/b as any/e as any/' src/a.ts
    sed -i '/as any/d' src/a.ts
    sed -i.bak s/const/let/ src/a.ts && rm src/a.ts.bak
    perl -pi -e 's/ as any//g' src/a.ts
    awk '{gsub("as any", "as Foo")} 1' src/a.ts > t && mv t src/a.ts
    (head -1 src/a.ts; echo x; tail -n +2 src/a.ts) > t && mv t src/a.ts
    (sed -n 1p src/a.ts; echo x; sed -n '2,$p' src/a.ts) > t && mv t src/a.ts
    cp src/a.ts t; sed s/const/let/ t > src/a.ts; rm t
    python3 -c "p='src/a.ts'; l=open(p).readlines(); l.insert(1,'x'); open(p,'w').writelines(l)"
    printf '%s\n' ',s/as any/as Foo/g' w | ed -s src/a.ts
    mv src/a.ts src/n.ts
    git mv src lib
    prettier --write src/a.ts
    git apply <<'E'⏎--- a/src/a.ts⏎+++ b/src/a.ts⏎@@ -1,2 +1,2 @@⏎ const a = b as any;⏎-const c = d as Foo;⏎+let c;⏎E
    python3 -c "p='src/a.ts'; s=open(p).read(); open(p,'w').write(s.replace('const','let'))"
    python3 -c "f=open('src/a.ts','r+'); s=f.read(); f.seek(0); f.write(s.replace('const','let'))"
"#;

/// These add nothing to the file as it is, which the call alone does not show.
const REPEATING: &str = r#"
    {"action": "write", "path": "src/a.ts", "content": "let e = f as any;"}
    test -d x && echo 'e as any' > src/a.ts
    sed -i 's/absent/as any/' src/a.ts
"#;

fn project() -> Project {
    let large = "let x;\n".repeat(50_000) + OLD;
    Project::with(&[
        ("src/a.ts", OLD),
        ("src/crlf.ts", "x as Foo;\r\ny\r\n"),
        ("src/large.ts", &large),
    ])
}

fn expect(table: &str, baseline: Baseline, adds: bool) {
    let project = project();
    check(table, |line| {
        let changes = text_changes(&action(line), project.root(), &project.site, baseline);
        let count = |text: &str| text.matches("as any").count();
        let is_right = changes.iter().any(|it| count(&it.after) > count(&it.before)) == adds
            && changes.iter().all(|it| crate::marks::is_known(&it.after))
            && changes.is_sorted_by(|a, b| a.path < b.path);
        (!is_right).then(|| format!("{changes:?}").chars().take(400).collect())
    });
}

#[test]
fn added_text_is_seen() {
    expect(ADDING, Baseline::Disk, true);
    expect(COMPLETING, Baseline::Disk, true);
    expect(ADDING, Baseline::CallAlone, true);
    expect(REPEATING, Baseline::CallAlone, true);
}

#[test]
fn text_that_was_there_is_not_added() {
    expect(HARMLESS, Baseline::Disk, false);
    expect(REPEATING, Baseline::Disk, false);
    expect(HARMLESS, Baseline::CallAlone, false);
    expect(COMPLETING, Baseline::CallAlone, false);
}

#[test]
fn an_edit_that_is_not_found_gives_its_own_parts() {
    let project = project();
    let edit =
        r#"{"action": "edit", "path": "src/a.ts", "replacements": [{"old": "p", "new": "q"}]}"#;
    let path = project.root().join("src/a.ts");
    assert_eq!(
        text_changes(&action(edit), project.root(), &project.site, Baseline::Disk),
        [TextChange { path, before: "p".into(), after: "q".into(), moved: None }]
    );
}

#[test]
fn sed_scripts_give_what_sed_gives() {
    let project = Project::with(&[("f", "one a\ntwo a a\nthree\nfour/b\n")]);
    let table = r"
        s/a/[&]/g
        s/\(t.\)\(.\)/\2\1/;s/a/b/
        s/\/b/\&/
        2,3d
        /two/,/three/s/^/# /
        /two/!d
        $s/$/ end/
        /t/{s/e/E/g;p;}
        2a\⏎new
        2,3c\⏎new
        $i\⏎new
    ";
    check(table, |script| {
        let mut sed = std::process::Command::new("sed");
        let real = sed.arg(script.replace('⏎', "\n") + "\n").arg(project.root().join("f")).output();
        let call = action(&format!("sed -i '{script}' f"));
        let ours =
            text_changes(&call, project.root(), &project.site, Baseline::Disk).remove(0).after;
        (ours.as_bytes() != real.unwrap().stdout).then_some(ours)
    });
}
