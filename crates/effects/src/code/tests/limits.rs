//! Hostile and heavy input.

use jackstay_model::limits;

use super::{Language, examples, javascript, others, python, record};

const LANGUAGES: [Language; 6] = [
    Language::Python,
    Language::JavaScript,
    Language::TypeScript,
    Language::Perl,
    Language::Ruby,
    Language::Php,
];

#[track_caller]
fn check_refused(language: Language, source: &str) {
    let events = record(language, source, &[]).events;
    let start: String = source.chars().take(30).collect();
    assert!(
        events.iter().any(|event| event.starts_with("Limit")),
        "{language:?} `{start}`: {events:?}"
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for language in LANGUAGES {
        let not = if language == Language::Python { "not " } else { "!" };
        let chain =
            if matches!(language, Language::Perl | Language::Php) { "a->b()->" } else { "a.b()." };
        for unit in ["(", "[", "f(", "- ", not, "1+", chain] {
            check_refused(language, &format!("{}a", unit.repeat(100_000)));
        }
    }
    check_refused(Language::JavaScript, &format!("{}1", "a=>".repeat(100_000)));
    check_refused(Language::JavaScript, &format!("{}1{}", "`${".repeat(9_000), "}`".repeat(9_000)));
    check_refused(Language::Python, &format!("{}1", "lambda:".repeat(100_000)));
    check_refused(Language::Python, &format!("if a:1\n{}", "elif a:1\n".repeat(9_000)));
    check_refused(Language::Python, "c = 'exec(c)'; exec(c)");
    check_refused(Language::Ruby, &format!("{}1{}", "\"#{".repeat(9_000), "}\"".repeat(9_000)));
    check_refused(Language::Python, &" ".repeat(limits::CODE_BYTES + 1));
}

#[test]
fn nesting_that_the_scan_misses_does_not_overflow() {
    let unit = format!("{}\"{}\",", "(".repeat(100), ")".repeat(100));
    let hidden = format!("if (a) /'/; {}", unit.repeat(200));
    assert_eq!(record(Language::JavaScript, &hidden, &[]).events.len(), 1);
    check_refused(Language::JavaScript, &format!("if (a) /'/; {}", "[".repeat(200_000)));
    check_refused(Language::Python, &format!("f'{{{}1}}'", "-".repeat(50_000)));
}

#[test]
fn nesting_that_a_parser_goes_back_over_is_refused() {
    for (unit, count) in [("a<", 2_000), ("f<(a=", 30), ("f<{[", 30)] {
        let source = format!("{}1", unit.repeat(count));
        check_refused(Language::TypeScript, &source);
        assert_eq!(record(Language::JavaScript, &format!("{source};:"), &[]).events.len(), 1);
    }
    let wrapped = format!("{}[{}]{}", "(a=".repeat(390), "1,".repeat(50_000), ")".repeat(390));
    check_refused(Language::JavaScript, &wrapped);

    let typed = "const a: Map<B, { c: D<E[]> }> = f<G>(h < i ? j(k) : 1 << 2)\n";
    let source = format!("{}require('fs').unlinkSync('a')", format!("{{{typed}}}").repeat(2_000));
    assert_eq!(record(Language::TypeScript, &source, &[]).events, ["delete a"]);
}

#[test]
fn long_but_ordinary_code_is_followed() {
    let arms: String = (0..500).map(|n| format!("elif a == {n}: b = {n}\n")).collect();
    let sources = [
        format!("if a: pass\n{arms}"),
        format!("a = {}'b'", "'a' + ".repeat(1_500)),
        format!("a = [{}]", "{'a': (1, 'b')},".repeat(20_000)),
    ];
    for source in sources {
        assert_eq!(
            record(Language::Python, &format!("{source}\nos.remove('a')"), &[]).events,
            ["delete a"]
        );
    }
}

#[test]
fn heavy_work_is_summarised() {
    let doubling: String =
        (0..40).map(|n| format!("def f{n}(): f{0}(); f{0}()\n", n + 1)).collect();
    let sources = [
        "t = 0\nfor i in range(10**8): t += i".to_owned(),
        "while True: pass".to_owned(),
        "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(90)".to_owned(),
        "def f(s): f(s + 'a'); f(s + 'b'); f(s + 'c')\nf('')".to_owned(),
        "s = 'ab'\nfor c in 'a' * 60: s += s".to_owned(),
        "a = [1]\nfor c in 'a' * 60: a = a + a".to_owned(),
        "a = []; a.append(a); str(a)".to_owned(),
        format!("[0 {}]", "for c in 'abcdefghij' ".repeat(12)),
        format!("{doubling}f0()"),
    ];
    for source in sources {
        let world = record(Language::Python, &format!("{source}\nos.remove('a')"), &[]);
        assert_eq!(world.events, ["delete a"], "for {source}");
        assert!(world.steps < limits::STEPS / 5, "{} steps for {source}", world.steps);
    }
}

#[test]
fn hurry_hides_nothing() {
    let burn = format!("[0 {}]", "for c in 'abcdefghij' ".repeat(6));
    let source = format!("{burn}\ndef f(): os.remove(p)\np = 'a'; f(); p = 'b'; f()");
    assert_eq!(record(Language::Python, &source, &[]).events, ["delete a", "delete b"]);
}

#[test]
fn mutated_sources_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let rounds = std::env::var("JACKSTAY_FUZZ_ROUNDS").map_or(1_500, |it| it.parse().unwrap());
    let seeds = [
        python::FOLLOWED,
        javascript::FOLLOWED,
        javascript::FOLLOWED,
        others::PERL,
        others::RUBY,
        others::PHP,
    ];
    let odd: Vec<_> = "\u{FDD0}\u{FDD4}é😀\\\n\"'`{}()[]<>$@%#/.,-09 ".chars().collect();
    for (language, seeds) in LANGUAGES.into_iter().zip(seeds) {
        let sources: Vec<Vec<char>> =
            seeds.iter().chain(&examples(language)).map(|case| case.0.chars().collect()).collect();
        for _ in 0..rounds {
            let mut source = random.choice(&sources).unwrap().clone();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=source.len());
                let end = (start + random.usize(..4)).min(source.len());
                let other = random.choice(&sources).unwrap();
                let piece = match random.bool() {
                    true => vec![*random.choice(&odd).unwrap()],
                    false => other
                        .iter()
                        .skip(random.usize(..other.len()))
                        .take(random.usize(..12))
                        .copied()
                        .collect(),
                };
                source.splice(start..end, piece);
            }
            let source = String::from_iter(source);
            let outcome = std::panic::catch_unwind(|| record(language, &source, &["a"]));
            assert!(outcome.is_ok(), "{language:?} panics on {source:?}");
        }
    }
}
