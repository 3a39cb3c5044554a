//! The ordinary effects, by which rules on writing and deleting go.

use jackstay_model::{EffectKind, Target};

use super::{Project, action, check};

/// Each line must have an effect for which `target` gives the folder `m` or something in it.
fn expect(table: &str, target: fn(&EffectKind) -> Option<&Target>) {
    let project = Project::with(&[("m/1.sql", "a\n"), ("x/2.sql", "b\n"), ("a.tar", "")]);
    let folder = project.root().join("m");
    check(table, |line| {
        let effects = project.effects(&action(line));
        let mut paths = effects.iter().filter_map(|effect| target(effect)?.path());
        (!paths.any(|path| path.starts_with(&folder))).then(|| format!("{effects:?}"))
    });
}

#[test]
fn every_spelling_of_a_write_has_its_effect() {
    let table = r#"
        {"action": "edit", "path": "m/1.sql", "replacements": []}
        {"action": "mcp", "server": "fs", "tool": "create_text_file", "arguments": {"relative_path": "m/2.sql"}}
        cd m && cat > 2.sql <<E⏎b⏎E
        echo b | sudo tee -a m/1.sql
        : > m/1.sql
        touch m/$(date +%s)_new.sql
        truncate -s 0 m/1.sql
        install -D -m 644 x/2.sql m/new/2.sql
        cp x/* m
        cp -r x/. m/
        mv x/2.sql m/
        git mv x/2.sql m/2.sql
        ln -s ../x/2.sql m/2.sql
        dd if=x/2.sql of=m/1.sql
        rsync -a x/ m/
        scp web:2.sql m/
        curl -o m/2.sql x.test
        wget -P m x.test/2.sql
        tar xf a.tar -C m
        tar xf a.tar m/1.sql
        unzip -o a.zip -d m
        unzip -o a.zip 'm/*'
        gunzip -c a.gz > m/2.sql
        find m -name '*.sql' -exec sed -i s/a/b/ {} +
        ls m/* | xargs perl -pi -e s/a/b/
        grep -rl a m | xargs sed -i s/a/b/
        for f in m/*; do sort -o $f $f; done
        printf '1d\nw\n' | ed -s m/1.sql
        sqlfluff fix m
        npx prettier --write 'm/**/*.sql'
        pg_format -i m/1.sql
        sql-formatter --fix m/1.sql
        rename s/1/2/ m/1.sql
        git show HEAD:m/1.sql > m/1.sql
        git apply <<E⏎--- a/m/1.sql⏎+++ b/m/1.sql⏎E
        git apply --directory=m <<E⏎--- a/1.sql⏎+++ b/1.sql⏎E
        git apply <<E⏎rename from x/2.sql⏎rename to m/2.sql⏎E
        python3 -c "from pathlib import Path; (Path('m') / '2.sql').write_text('b')"
        python3 -c "from pathlib import Path; Path('m/2.sql').touch()"
        python3 -c "import shutil; shutil.copy('x/2.sql', 'm')"
        python3 -c "import tarfile; tarfile.open('a.tar').extractall('m')"
        node -e "fs.createWriteStream('m/2.sql').end('b')"
        ruby -e 'File.write("m/2.sql", "b")'
    "#;
    expect(table, |effect| match effect {
        EffectKind::Write { target, .. } | EffectKind::Move { to: target, .. } => Some(target),
        _ => None,
    });
}

#[test]
fn every_spelling_of_a_deletion_has_its_effect() {
    let table = r#"
        {"action": "delete", "path": "m/1.sql"}
        {"action": "mcp", "server": "fs", "tool": "delete_file", "arguments": {"path": "m/1.sql"}}
        rm -rf ./m/
        cd m; rm -- *
        rm -r {m,x}
        unlink m/1.sql
        shred -u m/1.sql
        trash m
        npx rimraf m
        npx shx rm -rf m
        mv m /tmp/flow-old
        git rm -r m
        git -C m rm -f 1.sql
        git mv m/1.sql x
        find . -name '1.*' -delete
        find m -type f -exec rm {} +
        find m -type f -print0 | xargs -0 rm
        ls m | while read f; do rm "m/$f"; done
        fd -e sql . m -X rm
        rsync -a --delete x/ m/
        rsync -a --remove-source-files m/ x/
        tar cf b.tar --remove-files m
        zip -rm b.zip m
        gzip m/1.sql
        git apply <<E⏎--- a/m/1.sql⏎+++ /dev/null⏎E
        git apply -R <<E⏎--- /dev/null⏎+++ b/m/1.sql⏎E
        git apply <<E⏎rename from m/1.sql⏎rename to x/1.sql⏎E
        apply_patch <<E⏎*** Delete File: m/1.sql⏎E
        apply_patch <<E⏎*** Update File: m/1.sql⏎*** Move to: x/1.sql⏎E
        python3 -c "import shutil; shutil.rmtree('m')"
        python3 -c "from pathlib import Path; [p.unlink() for p in Path('m').glob('*')]"
        node -e "fs.rmSync('m', {recursive: true})"
        perl -e 'unlink glob "m/*"'
        ruby -e 'FileUtils.rm_rf("m")'
    "#;
    expect(table, |effect| match effect {
        EffectKind::Delete { target } | EffectKind::Move { from: target, .. } => Some(target),
        _ => None,
    });
}
