use jackstay_worktree::Look;

use crate::sandbox::Sandbox;

#[test]
fn later_layers_win() {
    let mut sandbox = Sandbox::new(
        r#"put ../system '[layer]\na = system\nb = system'
        git config --global layer.b global; git config --global layer.c global
        git config --global include.path '~/included'; put ~/included '[alias]\nco = checkout -f'
        git config --global "includeIf.gitdir:$PWD/.path" here; put ~/here '[only]\nhere'
        git config --global includeIf.onbranch:other.path there; put ~/there '[only]\nthere'
        git config layer.c local; git config layer.d local; git config remote.a.b.mirror true"#,
    );
    sandbox.set("GIT_CONFIG_NOSYSTEM", "0");
    sandbox.set("GIT_CONFIG_SYSTEM", sandbox.top.join("system").to_str().unwrap());
    sandbox.set("GIT_CONFIG_COUNT", "1");
    sandbox.set("GIT_CONFIG_KEY_0", "layer.d");
    sandbox.set("GIT_CONFIG_VALUE_0", "environment");
    let repo = sandbox.repo();
    for (key, value) in [
        ("layer.a", Some("system")),
        ("LAYER.B", Some("global")),
        ("layer.c", Some("local")),
        ("layer.d", Some("environment")),
        ("alias.co", Some("checkout -f")),
        ("remote.a.b.mirror", Some("true")),
        ("only.here", Some("true")),
        ("only.there", None),
        ("nodot", None),
        ("", None),
    ] {
        assert_eq!(repo.config(key).as_deref(), value, "for `{key}`");
    }
    let outside = sandbox.site_at("../home");
    assert_eq!(outside.git_config("layer.c").as_deref(), Some("global"));
    assert_eq!(outside.git_config("only.here"), None);
}

#[test]
fn a_broken_config_fails_the_sweep_by_name() {
    let sandbox = Sandbox::new("echo '[broken' >> .git/config");
    let error = sandbox.repo().sweep(&[], Look::ALL).unwrap_err().to_string();
    let expected = format!("cannot read git's config `{}/.git/config`: ", sandbox.dir.display());
    assert!(error.starts_with(&expected), "{error}");
}
