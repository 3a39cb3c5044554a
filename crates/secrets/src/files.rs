//! Files that hold credentials. Names are compared without regard to case.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use jackstay_model::saved::decode;

use crate::names::{is_secret_variable, parse_variables};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    /// A `.env` file, which a process may load.
    Variables,
    /// A key or a login known by its name, wherever it lies.
    Key,
    /// A login in its usual place, or a folder of them.
    Store,
}

/// Below the home folder. A folder counts with all that is in it.
#[rustfmt::skip]
const STORES: &[&str] = &[
    // Keys and passwords.
    ".ssh", ".gnupg", ".password-store", ".netrc", ".authinfo", ".git-credentials", ".secrets",
    ".config/git/credentials", ".config/op", ".config/sops", ".config/age", ".local/share/keyrings",
    "Library/Keychains", ".vault-token",
    // Clouds and clusters.
    ".aws", ".azure", ".config/gcloud", ".boto", ".s3cfg", ".oci", ".kube", ".config/doctl",
    ".config/hcloud", ".config/rclone", ".terraformrc", ".terraform.d/credentials.tfrc.json",
    ".pulumi/credentials.json", ".databrickscfg", ".snowflake", ".cloudflared",
    // Forges and hosting.
    ".config/gh/hosts.yml", ".config/hub", ".config/glab-cli", ".config/github-copilot",
    ".fly/config.yml", ".config/netlify", ".netlify/config.json", ".local/share/com.vercel.cli",
    ".wrangler/config", ".config/.wrangler/config", ".config/configstore/firebase-tools.json",
    ".config/stripe", ".supabase/access-token", ".sentryclirc", ".doppler",
    // Registries.
    ".docker/config.json", ".config/containers/auth.json", ".config/helm/registry", ".npmrc",
    ".yarnrc.yml", ".pypirc", ".config/pypoetry/auth.toml", ".cargo/credentials",
    ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials", ".bundle/config",
    ".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties",
    ".composer/auth.json", ".config/composer/auth.json", ".nuget/NuGet/NuGet.Config",
    ".cache/huggingface/token", ".huggingface/token", ".kaggle",
    // Databases.
    ".pgpass", ".my.cnf", ".mylogin.cnf",
    // Browsers.
    ".mozilla/firefox", ".config/google-chrome", ".config/chromium", "Library/Cookies",
    "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
    ".config/mozilla/firefox", ".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi",
    "snap/firefox/common", "snap/chromium/common", ".var/app/org.mozilla.firefox",
    ".var/app/com.google.Chrome", "Library/Safari", "Library/Containers/com.apple.Safari",
    "Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
];

/// What lies in a store and is meant to be seen.
const PUBLIC_IN_STORES: &[&str] = &[".ssh/config", ".ssh/known_hosts", ".ssh/allowed_signers"];

const SYSTEM_STORES: &[&str] = &[
    "/etc/shadow",
    "/etc/gshadow",
    "/etc/master.passwd",
    "/etc/ssl/private",
    "/etc/kubernetes/admin.conf",
    "/run/secrets",
    "/var/run/secrets",
];

#[rustfmt::skip]
const KEY_NAMES: &[&str] = &[
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk", ".netrc", "_netrc",
    ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", ".vault_pass", ".vault-token", ".dockercfg",
    "kubeconfig", "credentials.json", ".credentials.json", "credentials.yml", "credentials.yaml",
    "credentials.toml", "credentials.csv", "secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml",
    "serviceaccountkey.json", "application_default_credentials.json", "terraform.tfstate",
    "terraform.tfstate.backup",
];
const KEY_ENDINGS: &[&str] =
    &[".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx", ".kubeconfig"];
const JSON_KEY_STARTS: &[&str] = &["service-account", "service_account", "client_secret"];

/// A file with one of these in its name is a pattern for the real one.
const PATTERNS: &[&str] = &["example", "examples", "sample", "template", "tpl", "tmpl", "dist"];

/// A `.env` file with one of these endings is source code, encrypted, or meant to be shared.
const NOT_VARIABLES: &[&str] = &[
    "default", "defaults", "schema", "j2", "md", "js", "ts", "mjs", "cjs", "py", "enc", "vault",
    "age", "gpg",
];

/// Keys below these folders are made for tests, or belong to someone else's package.
const FIXTURE_FOLDERS: &[&str] = &[
    "fixtures",
    "__fixtures__",
    "testdata",
    "test-data",
    "test_data",
    "node_modules",
    "site-packages",
];

/// Files that hold a secret only sometimes.
const JUDGED_BY_CONTENT: &[&str] = &[".npmrc", ".yarnrc.yml", ".envrc"];

/// What `path`, which is absolute, holds. Only a few ambiguous names are opened to find out.
pub fn credential(path: &Path, home: &Path) -> Option<Credential> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    if name.ends_with(".pub") {
        return None;
    }
    if is_in_store(path, home) {
        return Some(Credential::Store);
    }
    let kind = kind_by_name(&name).filter(|_| !path.is_dir())?;
    let is_fixture = path.iter().any(|folder| FIXTURE_FOLDERS.iter().any(|it| folder == *it));
    let holds_secret = match name.as_str() {
        ".envrc" => parse_variables(&head(path))
            .any(|(name, value)| !value.contains('$') && is_secret_variable(name, value)),
        ".npmrc" | ".yarnrc.yml" => head(path).lines().any(|it| {
            it.to_lowercase().contains("auth") && !it.contains("${") && !it.contains("always")
        }),
        _ if name.ends_with(".pem") => {
            let text = head(path);
            let looks_public = ["cert", "chain", "pub", "ca."].iter().any(|it| name.contains(it));
            text.contains("PRIVATE KEY") || !text.contains("-----BEGIN") && !looks_public
        }
        _ => true,
    };
    (holds_secret && !is_fixture).then_some(kind)
}

/// A quick test on the name alone, for walks.
pub fn may_be_credential(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        kind_by_name(&name.to_lowercase())
    } else {
        kind_by_name(&name)
    }
    .is_some()
}

/// The places below `home` where logins are kept, whether or not they exist.
pub fn credential_stores(home: &Path) -> impl Iterator<Item = PathBuf> {
    STORES.iter().map(move |store| home.join(store))
}

fn kind_by_name(name: &str) -> Option<Credential> {
    let is_pattern = || {
        name.split(['.', '-', '_']).any(|part| PATTERNS.contains(&part))
            && !name.contains("example.com")
    };
    let after_env = name.strip_prefix(".env");
    if after_env.is_some_and(|rest| {
        rest.is_empty() || rest == "rc" || rest.starts_with(['.', '-', '_', '~', '*'])
    }) || name.ends_with(".env")
        || matches!(name, ".dev.vars" | ".secrets" | ".flaskenv")
    {
        let is_other =
            name.rsplit('.').next().is_some_and(|ending| NOT_VARIABLES.contains(&ending));
        return (!is_pattern() && !is_other).then_some(Credential::Variables);
    }
    let is_key = KEY_NAMES.contains(&name)
        || JUDGED_BY_CONTENT.contains(&name)
        || name.ends_with(".pem")
        || KEY_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.ends_with(".json") && JSON_KEY_STARTS.iter().any(|start| name.starts_with(start))
        || name.starts_with("ssh_host_") && name.ends_with("_key");
    (is_key && !is_pattern()).then_some(Credential::Key)
}

fn is_in_store(path: &Path, home: &Path) -> bool {
    let text = path.to_string_lossy();
    let is_below = |text: &str, place: &str| {
        text.get(..place.len()).is_some_and(|start| start.eq_ignore_ascii_case(place))
            && matches!(text.as_bytes().get(place.len()), None | Some(b'/'))
    };
    // Another user's home, or one behind an unknown path, is laid out the same way.
    let other_home =
        ["/home/", "/Users/"].iter().find_map(|it| Some(text.strip_prefix(it)?.split_once('/')?.1));
    let own_home = path.strip_prefix(home).ok().and_then(Path::to_str);
    let in_home = own_home
        .or(other_home)
        .or(text.strip_prefix("/root/"))
        .or(text.strip_prefix("*/").filter(|it| it.contains('/')));
    // On macOS `/etc` and `/var` are links into `/private`.
    let in_system = text.strip_prefix("/private").unwrap_or(&text);
    SYSTEM_STORES.iter().any(|store| is_below(in_system, store))
        || in_home.is_some_and(|inside| {
            STORES.iter().any(|it| is_below(inside, it)) && !PUBLIC_IN_STORES.contains(&inside)
        })
}

fn head(path: &Path) -> String {
    const ENOUGH: u64 = 64 << 10;
    let mut bytes = Vec::new();
    if path.is_file() {
        // What cannot be read is judged by its name.
        let _ = File::open(path).and_then(|file| file.take(ENOUGH).read_to_end(&mut bytes));
    }
    decode(bytes).text
}
