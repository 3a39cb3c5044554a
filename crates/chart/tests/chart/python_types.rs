//! Python's classes, and the types of receivers.

use crate::fixture::check;

/// Each line is the body of a function of its own, in a module that has `A`, `B` and `Box`.
#[track_caller]
fn check_bodies(lines: &str) {
    let bodies = lines.trim().lines().map(|line| {
        let (parameters, body) = line.split_once(" :: ").unwrap();
        format!("async def f({parameters}):\n    {}\n", body.replace(" ⏎ ", "\n    "))
    });
    check(&format!("{PRELUDE}{}", String::from_iter(bodies)));
}

const PRELUDE: &str = "--- m.py
from typing import *
from typing import TypeVar, cast, overload
from contextlib import contextmanager
import collections.abc, enum
T = TypeVar('T')
class A:
    def get(self): return self
    def append(self) -> Self: ...
    def __enter__(self): return B()
    async def __aenter__(self) -> 'B': ...
    def __iter__(self): yield B()
    @property
    def b(self) -> 'B': ...
    @classmethod
    def new(cls): return cls()
class Sub(A):
    def own(self): pass
class B(Exception):
    def get(self): pass
class Box(Generic[T]):
    def __init__(self, item: T): self.item = item
    def take(self) -> T: ...
class BBox(Box[B]): pass
class Color(enum.Enum):
    RED = 1
    def get(self): pass
def same(x: T) -> T: ...
def build(c: type[T]) -> list[T]: ...
async def later() -> A: ...
@contextmanager
def managed(): yield A()
@overload
def pick(x: A) -> B: ...
@overload
def pick(x: B) -> A: ...
def pick(x): pass
Pair = tuple[A, T]
";

#[test]
fn annotations_type_receivers() {
    check_bodies(
        "
x: A :: x.get() # => get: ~m.A.get
x: 'A | None' :: x.get() # => get: ~m.A.get
x: Optional['A'] :: x.get() # => get: ~m.A.get
x: Union[A, Sub] :: x.get() # => get: ~m.A.get
x: A | B :: x.get() # => get: ambiguous
x: A | dict :: x.get() # => get: ambiguous
x: type[A] :: x().get() # => get: ~m.A.get
x: list[A] :: x[0].get() # => get: ~m.A.get
x: list[A] :: x.append(1) # => append: external
x: dict[str, A] :: x.get('k') # => get: external
x: dict[str, A] :: x.get('k').get() # => get: ~m.A.get
x: dict[B, A] :: [v.get() for k, v in x.items()] # => get: ~m.A.get
x: collections.abc.Iterable[A] :: for i, a in enumerate(x): a.get() # => get: ~m.A.get
x: Pair[B] :: x[-1].get() # => get: ~m.B.get
x: Callable[[B], A] :: x().get() # => get: ~m.A.get
*x: A :: x[0].get() # => get: ~m.A.get
x: BBox :: x.take().get() # => get: ~m.B.get
x: Any :: x.get() # => get: untyped-receiver
x :: x.get() # => get: untyped-receiver
x :: cast('A', x).get() # => get: ~m.A.get
",
    );
}

#[test]
fn values_type_receivers() {
    check_bodies(
        "
_ :: A.get # => get: m.A.get
k: type[A] :: k.get # => get: ~m.A.get
_ :: Sub.new().get().append().own() # => own: ~m.Sub.own
_ :: A().b.get() # => get: ~m.B.get
_ :: Box(A()).item.get() # => get: ~m.A.get
_ :: same(B()).get() # => get: ~m.B.get
_ :: build(A)[0].get() # => get: ~m.A.get
_ :: pick(A()).get() # => get: ~m.B.get
_ :: (await later()).get() # => get: ~m.A.get
_ :: later().get() # => get: external
_ :: with A() as b: b.get() # => get: ~m.B.get
_ :: async with A() as b: b.get() # => get: ~m.B.get
_ :: with managed() as a: a.get() # => get: ~m.A.get
_ :: for b in A(): b.get() # => get: ~m.B.get
_ :: a, *_, b = A(), 1, 2, B(); b.get() # => get: ~m.B.get
_ :: Color.RED.get() # => get: ~m.Color.get
_ :: {}.get(1); [].append(1) # => get: external; append: external
",
    );
}

#[test]
fn types_follow_the_flow() {
    check_bodies(
        "
c :: x = A(); x = B(); x.get() # => get: ~m.B.get
c :: x = A(); x = c; x.get() # => get: untyped-receiver
c :: x = A() ⏎ if c: x = B() ⏎ x.get() # => get: ambiguous
c :: x = A() ⏎ if c: x = B(); return ⏎ x.get() # => get: ~m.A.get
c :: x = A() ⏎ while c: x.get(); x = B() # => get: ambiguous
c :: x = A() ⏎ for _ in c: x = B(); break ⏎ x.get() # => get: ambiguous
c :: x = A(); g = lambda: x.get(); x = B() # => get: ambiguous
c :: x = A() ⏎ try: x = B(); c() ⏎ except c: x.get() # => get: ambiguous
c :: try: c() ⏎ except B as e: e.get() # => get: ~m.B.get
x :: isinstance(x, A) and x.get() # => get: ~m.A.get
x :: isinstance(x, A) or x.get() # => get: untyped-receiver
x: A | B :: if isinstance(x, A): return ⏎ x.get() # => get: ~m.B.get
x :: if isinstance(x.y, A): x.y.get() # => get: ~m.A.get
x :: if isinstance(x.y, A): pass ⏎ x.y.get() # => get: untyped-receiver
x :: assert isinstance(x.y, A); x.y = 1; x.y.get() # => get: untyped-receiver
x :: match x: ⏎  case A(b=b): b.get() # => get: ~m.B.get
",
    );
}

#[test]
fn members_are_found_in_the_c3_order() {
    check(
        "
--- m.py
import abc, lib
class Top(abc.ABC):
    def __init__(self): self.field = Right(); self.__own = 1
    def f(self): self.left_open() # => left_open: dynamic
    class Inner:
        def g(self): pass
class Left(Top):
    def left_open(self): pass
class Right(Top):
    def f(self): pass
class Both(Left, Right):
    def __init__(self):
        super().__init__() # => __init__: ~m.Top.__init__
        self.f() # => f: ~m.Right.f
        super(Right, self).f() # => f: ~m.Top.f
        self.field.f() # => field: ~m.Top.field; f: ~m.Right.f
        self.Inner().g() # => g: ~m.Top.Inner.g
        self.gone() # => gone: missing
        self.__own # => __own: missing
        self.new = 1 # => new: none
    @staticmethod
    def plain(self): self.f() # => f: untyped-receiver
Both.Inner.g # => g: m.Top.Inner.g
class Late(lib.Base, Right): pass
class Early(Right, lib.Base): pass
class Open:
    def __getattr__(self, name): pass
Late().f() # => f: ambiguous
Early().f() # => f: ~m.Right.f
Early().other() # => other: external
Open().other() # => other: dynamic
",
    );
}

#[test]
fn fixtures_are_found_by_name() {
    check(
        "
--- conftest.py
import pytest
class App:
    def run(self): pass
@pytest.fixture
def app(): yield App()
--- tests/test_it.py
import pytest
@pytest.fixture(name='app')
def wrapped(app): return app # => app: ~conftest.app
def test_one(app, tmp_path): app.run() # => app: ~tests.test_it.wrapped; run: ~conftest.App.run; tmp_path: none
@pytest.mark.parametrize('n, app', [])
def test_two(n, app): app.run() # => run: untyped-receiver
def helper(app): app.run() # => run: untyped-receiver
",
    );
}

#[test]
fn cycles_end() {
    check(
        "
--- a.py
from b import x, Q
class P(Q):
    def __init__(self): self.next = P(); self.next = self.next.next
    def f(self): return self.g()
    def g(self): return self.f() or self
P().next.next.f().g() # => g: ~a.P.g
x.y # => y: untyped-receiver
--- b.py
from a import x, P
class Q(P): pass
",
    );
}

#[test]
fn a_member_is_missing_only_where_nothing_can_supply_it() {
    check(
        "
--- m.py
from typing import Protocol
class Bag: pass
class Shape(Protocol):
    def area(self): ...
class Base:
    __slots__ = ['slot']
    def f(self): self.hook, self.slot, self.gone # => hook: dynamic; slot: dynamic; gone: missing
def use(shape: Shape): shape.radius, Bag().any # => radius: dynamic; any: dynamic
--- n.py
from m import Base as Parent
class Base(Parent):
    def hook(self): pass
",
    );
}
