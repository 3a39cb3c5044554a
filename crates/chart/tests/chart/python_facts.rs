//! Python's definitions and their hashes.

use jackstay_chart::facts::{Flags, Passing};
use jackstay_chart::{Binder, Binding, Cause, Chart, Def, FileId};

use crate::fixture::hashes;

const FILE: FileId = FileId(0);

const SAMPLE: &str = r#"
import pytest, unittest
from dataclasses import dataclass, field
LIMIT = count = 1
type Id = int
class Color(Enum):
    RED = 1
@dataclass
class Point:
    x: int
    y: list = field(default_factory=list, kw_only=True)
    @property
    def size(self): return f"{self.x:>{LIMIT}}"
class Base:
    def __init__(self, a, /, b=1, *c, d, **e): self.a = [i for i in c if (d := i)]
    @route("/")
    async def run(self):
        def inner(): pass
class Child(Base):
    def run(self): Base(1); self.run(); Child.run(self); Point(1)
class Cases(unittest.TestCase):
    def test_a(self):
        self.assertEqual(1, 1)
        with pytest.raises(KeyError): assert 1
    @unittest.skip("why")
    def test_b(self): pass
def test_c():
    pytest.skip()
    try:
        match LIMIT:
            case [a, *b] | {"k": a, **b}: del a
    except* KeyError as e: raise
"#;

fn named(chart: &Chart, name: &str) -> Def {
    let mut all = chart.facts(FILE).ids().map(|(id, _)| Def { file: FILE, id });
    all.find(|def| Binder::new(chart).qualified_name(*def) == format!("m.{name}")).unwrap()
}

#[test]
fn definitions_have_kinds_and_flags() {
    let chart = Chart::of_sources([("m.py", SAMPLE)]);
    for (name, kind, flags, assertions) in [
        ("LIMIT", "constant", Flags::empty(), 0),
        ("count", "variable", Flags::empty(), 0),
        ("Id", "type", Flags::empty(), 0),
        ("Color.RED", "variant", Flags::empty(), 0),
        ("Point.x", "field", Flags::empty(), 0),
        ("Point.size", "method", Flags::PROPERTY, 0),
        ("Base.__init__", "method", Flags::CONSTRUCTOR | Flags::ENTRY, 0),
        ("Base.a", "field", Flags::empty(), 0),
        ("Base.run", "method", Flags::ENTRY, 0),
        ("Base.run.inner", "function", Flags::LOCAL, 0),
        ("Cases.test_a", "test", Flags::ENTRY, 3),
        ("Cases.test_b", "test", Flags::ENTRY | Flags::SKIPPED, 0),
        ("test_c", "test", Flags::ENTRY | Flags::SKIPPED, 0),
    ] {
        let it = chart.definition(named(&chart, name)).unwrap();
        let found = (it.kind().name(), it.flags - Flags::PUBLIC, it.assertions);
        assert_eq!(found, (kind, flags, assertions), "for {name}");
    }
}

#[test]
fn signatures_say_what_a_call_may_pass() {
    use Passing::*;
    let chart = Chart::of_sources([("m.py", SAMPLE)]);
    let signature =
        |name| chart.facts(FILE).signature(chart.definition(named(&chart, name)).unwrap()).unwrap();
    let passing = |name| Vec::from_iter(signature(name).parameters.iter().map(|it| it.passing));
    assert_eq!(
        passing("Base.__init__"),
        [Receiver, Position, PositionOrName, OtherPositions, Name, OtherNames]
    );
    assert_eq!(passing("Point"), [PositionOrName, Name]);
    assert!(signature("Base.run").is_opaque && signature("Base.run").is_async);
    assert!(!signature("Point.size").is_opaque && !signature("Cases.test_b").is_opaque);
}

#[test]
fn calls_know_their_receiver_and_constructor() {
    let chart = Chart::of_sources([("m.py", SAMPLE)]);
    let (mut binder, run) = (Binder::new(&chart), named(&chart, "Child.run"));
    let calls = chart
        .facts(FILE)
        .references
        .iter()
        .filter(|it| it.owner == run.id && it.role().name() == "call");
    let found = Vec::from_iter(calls.map(|it| match binder.bind(FILE, it) {
        Binding::Bound(edge) => (edge.constructor, edge.has_receiver),
        other => panic!("{other:?}"),
    }));
    let constructor = Some(named(&chart, "Base.__init__"));
    assert_eq!(found, [(constructor, true), (None, true), (None, false), (None, false)]);
    assert_eq!(binder.overridden(run), [named(&chart, "Base.run")]);
}

#[test]
fn places_count_carriage_returns_and_the_mark() {
    let text = format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(hashes("m.py", &text), hashes("m.py", SAMPLE));
    let chart = Chart::of_sources([("m.py", text.as_str())]);
    let facts = chart.facts(FILE);
    let references = facts.references.iter().map(|it| (it.at, it.name));
    for (at, name) in references.chain(facts.definitions.iter().map(|it| (it.name_at, it.name))) {
        assert!(text[at as usize..].starts_with(facts.text(name)), "at {at}");
    }
    let run = chart.definition(named(&chart, "Base.run")).unwrap();
    assert_eq!(
        &text[run.start as usize..run.body_at as usize],
        "@route(\"/\")\r\n    async def run(self):"
    );
}

#[test]
fn hashes_are_blind_to_spelling() {
    for (one, other) in [
        ("x = ('a' 'b', 0x10, 1E3,)", "x = \"ab\", 16, 1e3  # why"),
        ("x = '''a\nb\\r\\n'''", "x = '''a\r\nb\\r\\n'''"),
        ("x = f'a' 'b{' f'{y}'", "x = f'ab{{{y}'"),
        ("def f():\n 'doc'\n return (1)", "def f(): return 1;"),
        ("x = 'é'", "# coding=UTF-8\nx = 'é'"),
        ("class A():\n 'doc'", "class A: pass"),
        ("import b, a\nfrom c import y, x", "from c import x\nimport a\nimport b\nfrom c import y"),
        (
            "def f():\n a = 1; return f'{a}', [b for b in a]",
            "def f():\n c = 1; return f'{c}', [d for d in c]",
        ),
        ("def f(): del (a, b)", "def f(): del a, b"),
        ("def f(): return lambda a: a", "def f(): return lambda b: b"),
    ] {
        assert_eq!(hashes("m.py", one), hashes("m.py", other), "for {one}");
    }
}

#[test]
fn hashes_see_behaviour() {
    let bodies = |text| {
        let mut all = Vec::from_iter(hashes("m.py", text).iter().map(|it| it[0]));
        all.sort_unstable();
        all
    };
    for (one, other) in [
        ("x = 1", "x = 1.0"),
        ("x = 'é'", "# -*- coding: latin-1 -*-\nx = 'é'"),
        ("x = 'a'", "x = b'a'"),
        ("x = 'a'", "x = a"),
        ("x = a < b", "x = a <= b"),
        ("x = (a - b) - c", "x = a - (b - c)"),
        ("x = a[1]", "x = a[1,]"),
        ("x = a[1:]", "x = a[:1]"),
        ("x = f(g(a), b)", "x = f(g(a, b))"),
        ("x = f'{a}'", "x = f'{a!r}'"),
        ("def f(a, b): g(a, b)", "def f(a, b): g(b, a)"),
        ("def f(): a = 1; return b", "def f(): b = 1; return b"),
        ("def f(): a = 1; return f'{a=}'", "def f(): b = 1; return f'{b=}'"),
        ("def f(): a = 1; return locals()", "def f(): b = 1; return locals()"),
        ("def f(): (lambda a, b: a)(a=1, b=2)", "def f(): (lambda b, a: b)(a=1, b=2)"),
        ("x = (lambda a, b: a)(a=1, b=2)", "x = (lambda b, a: b)(a=1, b=2)"),
        ("def f(): g()", "async def f(): g()"),
        ("async def f(): g()", "async def f(): await g()"),
        ("def test_a(one): one", "def test_a(two): two"),
        ("if a:\n b\n c", "if a:\n b\nc"),
        ("try: a\nexcept: b\nelse: c", "try: a\nexcept: b\nfinally: c"),
        ("if a:\n def f(): 1\n def g(): 1", "if a:\n def f(): 1\ndef g(): 1"),
        ("from a import x\nfrom b import x", "from b import x\nfrom a import x"),
        ("a = next(c)\nb = next(c)", "b = next(c)\na = next(c)"),
        ("class A:\n x: int\n y: int", "class A:\n y: int\n x: int"),
    ] {
        assert_ne!(bodies(one), bodies(other), "for {one}");
    }
}

#[test]
fn each_hash_has_its_own_concern() {
    let changed = |other| {
        let [one, other] = ["def f(a): return f(a)", other].map(|it| hashes("m.py", it)[1]);
        [0, 1, 2].map(|hash| one[hash] != other[hash])
    };
    assert_eq!(changed("def g(a): return g(a)"), [true, false, false]);
    assert_eq!(changed("def f(b): return f(b)"), [false, true, false]);
    assert_eq!(changed("def f(a): return a"), [true, false, true]);
    assert_eq!(changed("def f(a=1): return f(a)"), [true, true, true]);
}

fn bind_all(text: &str) -> Vec<Binding> {
    let chart = Chart::of_sources([("m.py", text)]);
    let mut binder = Binder::new(&chart);
    chart.facts(FILE).references.iter().map(|it| binder.bind(FILE, it)).collect()
}

#[test]
fn mangled_source_never_panics() {
    let words = Vec::from_iter(SAMPLE.split_inclusive(|it: char| !it.is_alphanumeric()));
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..2_000 {
        let mut mangled = words.clone();
        mangled[random.usize(..words.len())] = words[random.usize(..words.len())];
        parsed += usize::from(!bind_all(&mangled.concat()).is_empty());
    }
    assert!(parsed > 100, "only {parsed} could be parsed");
}

#[test]
fn long_chains_meet_a_limit() {
    let chain = |step: &str| {
        let steps = (0..3_000)
            .map(|it| step.replace('#', &(it + 1).to_string()).replace('@', &it.to_string()));
        format!("class v0:\n def f(self): pass\n{}v3000.f", String::from_iter(steps))
    };
    let steps = [
        "v# = v@\n",
        "v# = (v@, v@)\n",
        "class v#(v@): pass\n",
        "def g#(): return v@\nv# = g#()\n",
    ];
    for text in steps.map(chain) {
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        let last = thread.spawn(move || bind_all(&text).pop()).unwrap().join().unwrap();
        assert_eq!(last, Some(Binding::Declined(Cause::Limit)));
    }
}

#[test]
fn a_wrapped_function_stays_one_definition_and_loses_its_signature() {
    let chart = Chart::of_sources([("m.py", "def f(a): pass\nf = wrap(f)")]);
    let [_, function] = chart.facts(FILE).definitions else { panic!("there should be one") };
    assert_eq!(chart.facts(FILE).signature(function), None);
}

#[test]
fn an_edge_has_what_stubs_declare_as_twins() {
    let chart = crate::fixture::chart(
        "--- p/__init__.py\nfrom .real import A\n--- p/__init__.pyi\nclass A: ...
--- p/real.py\nclass A: pass\nA = wrap(A)\n--- user.py\nfrom p import A",
    );
    let (mut binder, user) = (Binder::new(&chart), chart.file_at("user.py").unwrap());
    let Binding::Bound(edge) = binder.bind(user, &chart.facts(user).references[1]) else {
        panic!()
    };
    let found = edge.targets().map(|it| (chart.path(it.file), chart.definition(it).unwrap().line));
    assert_eq!(Vec::from_iter(found), [("p/real.py", 1), ("p/__init__.pyi", 1)]);
}
