//! Fake tokens are assembled from pieces so that secret scanners stay quiet.

use jackstay_secrets::{Redactor, holds_token, redact};

const BODY: &str = "q7Zp2Lm9Xc4Vb8Nn1Kd5Rt3Yw6Hs0JfGa2Ue";

fn private_key(body: &str) -> String {
    let label = ["RSA PRIVATE", "KEY"].join(" ");
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----")
}

fn tokens() -> Vec<String> {
    let by_prefix = ["ghp_", "sk-ant-api03-", "sk_live_", "xoxb-", "npm_", "AIza", "glpat-"];
    let mut tokens: Vec<_> = by_prefix.iter().map(|prefix| format!("{prefix}{BODY}")).collect();
    tokens.push(["AKIA", "Q7ZP2LM9XC4VB8NN"].concat());
    tokens.push(["eyJ", "hbGciOiJIUzI1NiJ9.", "eyJ", "zdWIiOiJhbm4ifQ.", BODY].concat());
    tokens.push(private_key(&BODY.repeat(2)));
    tokens
}

#[test]
fn tokens_are_found_wherever_they_stand() {
    for token in tokens() {
        for (before, after) in [("", ""), ("é '", "'."), ("a\\n", " b"), ("?q=1%3D", "&r")] {
            let text = format!("{before}{token}{after}");
            assert!(holds_token(&text), "{text}");
            assert_eq!(redact(&text), format!("{before}[redacted]{after}"));
        }
    }
}

#[test]
fn placeholders_and_identifiers_are_not_tokens() {
    for text in [
        ["AKIA", "IOSFODNN7EXAMPLE"].concat(),
        format!("ghp_{}", "x".repeat(36)),
        "sk-your-api-key-goes-here-0123456789".to_owned(),
        "npm_package_config_server_port_number_value".to_owned(),
        "task-runner-for-continuous-delivery".to_owned(),
        private_key("..."),
    ] {
        assert!(!holds_token(&text), "{text}");
    }
}

/// `<` and `>` mark what must go.
#[test]
fn values_are_redacted_by_their_context() {
    for case in [
        "DB_PASSWORD=<hunter2> npm start",
        "export STRIPE_KEY='<two words>'; ls",
        "PGPASSWORD=<a&b,c>; ls",
        r#"{"password": "<a\"b>", "user": "ann"}"#,
        r#"curl -d "{\"apiKey\":\"<abc>\"}" host"#,
        "db:\n  password: <two words>\n  port: 1",
        r#"{"body": "DB_PASSWORD=<hunter2>\nMODE=wipe\n"}"#,
        r#"{'body': 'db:\n  password: <two words>\n  port: 1', 'size': 2}"#,
        r#"{"text":"user,password\nann,<Qw7Rt2Yu9>\n"}"#,
        r#"["é\t\"a\"\n- name: DB_PASSWORD\n  value: <Qw7Rt2Yu9>\n"]"#,
        r#"{"a": "{\"b\": \"API_KEY=<Qw7Rt2Yu9>\\nMODE=1\"}"}"#,
        r#"{"password": "<one\ntwo>", "user": "ann"}"#,
        r#"run "--password=<a\nb>" x"#,
        "secret: <|\n  line one\n  line two>\nnext: 1",
        "os.environ['API_TOKEN'] = '<abc>'",
        r#"DB_PASSWORD: str = "<Tr0ub4dor>""#,
        r#"const API_KEY: &'static str = "<Tr0ub4dor>";"#,
        "export const apiKey: string | null =\r\n  '<Tr0ub4dor>';",
        "const password =\n  `<Tr0ub4dor>`;",
        r#"var password string = "<Tr0ub4dor>""#,
        r#"let password = String::from("<Tr0ub4dor>");"#,
        r##"let password = r#"<Tr0ub4dor>"#;"##,
        r#"SECRET_KEY = b"<Tr0ub4dor>".decode("utf-8")"#,
        "SECRET_KEY = (\n    '<Tr0ub4dor>'\n)",
        r#"password = """<Tr0ub4dor>""""#,
        r#"connect(password=os.getenv("DB_PASSWORD", "<Tr0ub4dor>"), user="anna")"#,
        r#"password = config.get("database", "password") or "<Tr0ub4dor>""#,
        r#"const secret = process.env.SECRET ?? "<Tr0ub4dor>";"#,
        r#"{ secret: process.env.SECRET || '<Tr0ub4dor>', name: 'shop' }"#,
        r#"PASSWORD=<hunter2> psql -c "select""#,
        r#"TOKEN=<abc> || echo "none""#,
        r#"password: <hunter2 and name = >"anna""#,
        r#"const SECRET: &[u8; 9] = b"<Tr0ub4dor>";"#,
        "PASSWORD=<x9(k3ab>\nNAME='shop'",
        "tool --password <abc> --verbose",
        "tool --client-secret=<abc>",
        "curl -u ann:<abc> host",
        "curl -su 'ann:<a b>' host",
        "curl -uann:<abc> host",
        "curl --user <abc>: host",
        "curl -H 'Authorization: Bearer <abc>' host",
        "curl -H \"Authorization: Basic <YW5uOmFiYw==>\" host",
        "curl -H 'X-Api-Key: <abc>' host",
        "curl 'host/?a=1&access_token=<abc>'",
        "psql postgres://ann:<p@ss>@db/app",
        "`psql postgres://ann:<hunte> ...` is cut short",
        "mysql -uroot -p<abc> app",
        "sshpass -p <abc> ssh host",
        "docker login -u ann -p <abc>",
        "redis-cli -a <abc> ping",
        "aws configure set aws_secret_access_key <abc>",
        "ALTER USER ann WITH PASSWORD '<abc>';",
        "machine host login ann password <abc>",
        r#"[{"name":"DB_PASSWORD","value":"<Qw7zPl93>"},{"name":"MODE","value":"fast1"}]"#,
        r#"{\"name\": \"X-Api-Key\", \"value\": \"<9f8e7d6c>\"}"#,
        "{'value': '<Qw7zPl93>', 'key': 'api_token'}",
        "- name: DB_PASSWORD\r\n  value: <sesame>\r\n- name: MODE\r\n  value: fast1\r\n",
        r#"{"Name": "/prod/db", "Type": "SecureString", "Value": "<sesame>"}"#,
        r#"{"SecretString": "<sesame>"}"#,
        "aws ssm put-parameter --name a --value <abc> --type SecureString",
        r#"[["Authorization","Basic <YWRtaW46czNj>"]]"#,
        "[('X-Api-Key', '<9f8e7d6c5b>')]",
        r##"fill(selector="#password", value="<Br0wserPw55>")"##,
        r##"page.fill("#password", "<Br0wserPw55>")"##,
        "https://hooks.slack.com/services/<T01ABCDEF/B02GHIJKL/q8Zr3Xv7> now",
        "https://discord.com/api/webhooks/<123456789012/q8Zr3Xv7-Nm1Kd5>?wait=1",
        "https://a.webhook.office.com/webhookb2/<1f-2e@3d-4c/IncomingWebhook/5b6a/7f>",
        "https://a.logic.azure.com/run?sv=1.0&sig=<Ab3dEf6hIj9kLm2nOp5qRs8t>",
        "user,password\nbob,<Cs7vPa55wrdQ>\n\na,Other1\n",
        "\u{FEFF}\"Full name\";\"Password\";id\r\n\"a;b\";\"<c;d 1>\";7\r\n",
        "Log in with password <Ta5kPw0rd991> and go",
        "The password is \"<hunter2>\".",
        "My API key is <9f8e7d6c5b4a39281706>.",
    ] {
        let (before, rest) = case.split_once('<').unwrap();
        let (secret, after) = rest.split_once('>').unwrap();
        let expected = format!("{before}[redacted]{after}");
        assert_eq!(redact(&format!("{before}{secret}{after}")), expected);
        assert_eq!(redact(&expected), expected, "redacting twice changes nothing");
    }
}

#[test]
fn an_element_is_redacted_by_its_name() {
    for (before, after) in [
        ("<password>", "</password>"),
        ("<a:Password Type=\"text\">\n  ", "\n</a:Password>"),
        ("<apiKey><![CDATA[", "]]></apiKey>"),
        ("<add key=\"ApiKey\" value=\"", "\"/>"),
    ] {
        let expected = format!("{before}[redacted]{after}");
        assert_eq!(redact(&format!("{before}Xm4lPa55wrdZ{after}")), expected);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "mkdir -p src && git push -u origin main",
        "docker run -u 1000:1000 -p 80:80 app",
        "mysql -p app",
        "git commit -m 'Fix the password reset'",
        "TOKEN=$GITHUB_TOKEN max_tokens=100 tokenizer=bpe",
        "if password == other: sorted(items, key=len)",
        "docker login --password-stdin",
        r#"password = os.environ["DB_PASSWORD"]; token = getpass("Type it: ")"#,
        "def parse(token: str, depth: int): pass",
        "git clone ssh://git@host:22/app",
        r#"fields = ["password", "password2"]; h = ("Authorization", "Content-Type")"#,
        r#"get("token", "utf-8"); set("Authorization", "Bearer " + t); ["auth", "oauth2_client"]"#,
        r#"<input name="password" value={password} /> <input type="password" value="">"#,
        "{\n  name: 'password',\n  value: form.password,\n}",
        r#"[{label: "Password", value: "password"}, {name: "auth", value: "basic"}]"#,
        "- name: TOKEN_TTL\n  value: \"3600\"\n- name: DB_PASSWORD\n  valueFrom: {}\n",
        "- name: API_TOKEN\n  value: ${{ env.A }}\n",
        "let a: SecretString = read(); fn f(a: Vec<Token>) -> Option<Secret> {}",
        "<password>${env.PASSWORD}</password> usage: login <password> <host>",
        "name,pass,fail\nparser,12,0\n",
        "import os, token\nimport re, Thing2\n",
        "Hash the password Argon2id style, keep the password base64-encoded",
        "password VARCHAR(255), token *oauth2.Token, the password is required",
        "https://hooks.slack.com/services/${PATH} https://discord.com/channels/12345678901234567890",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn a_secret_that_is_its_own_argument_goes_whole() {
    let argv = ["tool", "--password", "two words", "TOKEN=a b", "db://a:b@c", "x(token='a', 1)"];
    let expected = [
        "tool",
        "--password",
        "[redacted]",
        "TOKEN=[redacted]",
        "db://a:[redacted]@c",
        "x(token='[redacted]', 1)",
    ];
    assert_eq!(Redactor::default().arguments(&argv), expected);
}

#[test]
fn a_secret_seen_once_is_known_without_its_context() {
    let mut redactor = Redactor::new([("API_TOKEN", "from-the-host"), ("EDITOR", "an-editor")]);
    assert_eq!(redactor.text("PASSWORD=hunter2222"), "PASSWORD=[redacted]");
    assert_eq!(
        redactor.text("a hunter2222 from-the-host an-editor"),
        "a [redacted] [redacted] an-editor"
    );
    assert_eq!(redactor.text("go ./... hunte ... in a.sh"), "go ./... [redacted] ... in a.sh");
}

#[test]
fn no_text_panics() {
    let pieces = "password|-p|-u|--user|curl|mysql|login|=|:| |\n|'|\"|\\|é|://|@|Bearer |>|%|\
                  -----BEGIN |PRIVATE KEY|-----|eyJ|.|ghp_|q7Zp2Lm9Xc4Vb8Nn1Kd5|set |...|\
                  value|name|<|</|,|[|(|]| is |<![CDATA[|hooks.slack.com/services/|&sig=";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let words: Vec<_> = (0..10).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_eq!(Redactor::default().arguments(&words).len(), words.len());
        let text = words.concat();
        assert!(!holds_token(&text) || redact(&text) != text, "{text}");
    }
}
