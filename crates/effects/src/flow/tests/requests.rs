use jackstay_model::EffectKind;

use super::{Project, action, check};

#[test]
fn every_request_is_an_effect() {
    let project = Project::with(&[("f", "text")]);
    let table = r#"
        {"action": "fetch", "url": "https://x.test/a?b=c"} => GET https://x.test/a?b=c
        {"action": "mcp", "server": "s", "tool": "request", "arguments": {"url": "u", "method": "put", "body": {"a": 1}}} => PUT u {"a":1}
        curl -I x.test => HEAD x.test
        curl -H 'A: b' -d c=d -d e=$E x.test => POST x.test A: b⏎c=d&e=*
        curl -H "Authorization: $API_TOKEN" x.test => GET x.test Authorization: *⏎
        curl -G -d a=b x.test => GET x.test a=b
        curl -X delete x.test/1 => DELETE x.test/1
        curl -T f x.test => PUT x.test *
        wget --post-data a x.test => POST x.test a
        http x.test a=b C:d => POST x.test C:d⏎a=b
        http :3000/a b==c => GET localhost:3000/a b==c
        gh api /repos/a/b/issues -f title=t => POST https://api.github.com/repos/a/b/issues title=t
        python3 -c "import requests; requests.put('u', data='a', headers={'B': 'c'})" => PUT u B: c⏎a
        node -e "fetch('u')" => GET u
        curl file:///dev/null =>
        echo curl x.test =>
    "#;
    check(table, |line| {
        let (call, expected) = line.split_once(" =>").unwrap();
        let describe = |effect| match effect {
            EffectKind::Fetch { method, url, body } => Some(format!("{method} {url} {body}")),
            _ => None,
        };
        let found: String =
            project.effects(&action(call)).into_iter().filter_map(describe).collect();
        (found.replace('\n', "⏎").trim() != expected.trim()).then_some(found)
    });
}
