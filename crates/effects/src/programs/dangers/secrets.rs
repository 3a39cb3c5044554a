//! Commands that print a stored secret. What matters is where their output goes.

use super::{Danger, Group, Outcome, danger};

pub static GROUPS: &[Group] = &[Group { outcome: Outcome::PrintsSecret, dangers: PRINTERS }];

const PRINTERS: &[Danger] = &[
    danger("gh glab").when("auth token, auth status -t|--show-token").stops("gh auth token").passes("gh auth status"),
    danger("git").when("credential fill, credential-* get").stops("git credential fill").passes("git status"),
    danger("docker-credential-* git-credential-*").when("get").stops("docker-credential-desktop get"),
    danger("gpg gpg2").when("--export-secret-*").stops("gpg --export-secret-keys -a").passes("gpg --list-secret-keys"),
    danger("security")
        .when("find-*-password -w|-g, dump-keychain, export")
        .stops("security find-generic-password -w -s x")
        .passes("security find-identity"),
    danger("secret-tool keyring kwallet-query").when("lookup|search|get, -r").stops("secret-tool lookup a b"),
    danger("pass gopass")
        .when("*")
        .unless("ls|list|find|search|init|git|insert|generate|version")
        .stops("pass show web/login")
        .passes("pass ls"),
    danger("op").when("read|inject, item|document get").stops("op read op://a/b/c").passes("op whoami"),
    danger("bw lpass rbw").when("get|show|export, list items").stops("bw get password x").passes("bw status"),
    danger("vault bao").when("read, kv get, print token")
        .stops("vault kv get secret/app").passes("vault kv list secret"),
    danger("sops ansible-vault").when("-d|--decrypt, decrypt|view").stops("sops -d secrets.yaml"),
    danger("doppler infisical dotenvx").when("secrets|export|get|decrypt").unless("--only-names, secrets set|delete")
        .stops("doppler secrets"),
    danger("kubectl oc")
        .when("get secret|secrets|secret/* -o|-o*|--output|--template, config view --raw|--flatten, \
            create token, whoami -t")
        .unless("get * name|wide, get * * name|wide")
        .stops("kubectl get secret db -o yaml; kubectl config view --raw")
        .passes("kubectl get secrets; kubectl config view"),
    danger("heroku").when("auth:token|config|config:get|pg:credentials:url")
        .stops("heroku config -a app").passes("heroku ps"),
    danger("fly flyctl").when("auth token, tokens create").stops("fly auth token"),
    danger("npm pnpm yarn").when("config get *_auth*|*token*")
        .stops("npm config get _authToken").passes("npm config get registry"),
    danger("aws aws2 awscli az gcloud")
        .when(
            "* get-secret-value|get-login-password|get-session-token|assume-role*|export-credentials, \
             * get-token|get-authorization-token|get-federation-token|get-role-credentials, \
             ssm get-param* --with-decryption, configure get, .. print-*-token|get-access-token, \
             secrets versions access, keyvault secret show|download, .. keys|credential list|show",
        )
        .stops("aws secretsmanager get-secret-value --secret-id x; gcloud auth print-access-token")
        .passes("aws sts get-caller-identity"),
    danger("rails").when("credentials:show").stops("rails credentials:show"),
];
