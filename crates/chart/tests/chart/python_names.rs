//! Python's imports and scopes.

use crate::fixture::check;

#[test]
fn imports_lead_through_packages() {
    check(
        "
--- src/shop/__init__.py
from . import cart # => cart: shop.cart
from .cart import total as sum_up # => total: shop.cart.total
from .tax import tax
--- src/shop/cart.py
def total(): pass
--- src/shop/tax.py
def tax(): pass
--- src/shop/deep/part.py
from ..cart import total # => total: shop.cart.total; cart: shop.cart
from .. import sum_up # => sum_up: shop.cart.total
--- tests/test_it.py
import shop.cart, os.path # => cart: shop.cart; path: external
import shop.deep.part as part # => part: shop.deep.part
from shop import tax, gone # => tax: shop.tax.tax; gone: missing
from shop.gone import it # => gone: missing; it: missing
shop.cart.total(total=1) # => total: shop.cart.total
shop.deep.part.total() # => total: shop.cart.total
shop.deep.other # => other: external
shop.__file__ # => __file__: external
",
    );
}

#[test]
fn each_file_has_its_own_roots() {
    check(
        "
--- pyproject.toml
[tool.setuptools.packages.find]
where = ['python']
--- python/hinted/__init__.py
--- libs/a/pyproject.toml
--- libs/a/src/alpha/__init__.py
--- libs/a/twice.py
--- libs/b/setup.py
--- libs/b/twice.py
--- tests/typing/case.py
--- tests/basic/__init__.py
--- tests/basic/models.py
--- tests/basic/json.py
--- tests/other/__init__.py
--- tests/other/tests.py
from basic import models # => models: tests.basic.models
import hinted, alpha, twice # => hinted: python.hinted; alpha: alpha; twice: ambiguous
import typing, json, helper # => typing: external; json: external; helper: external
--- tools/helper.py
--- tools/redis.py
import helper, redis # => helper: tools.helper; redis: external
",
    );
}

#[test]
fn stars_bring_what_is_exported() {
    check(
        "
--- listed.py
__all__ = ['a'] + ['b'] # => a: listed.a
__all__.append('c')
a = b = c = d = early = 1
--- plain.py
from user import *
e = _f = before = after = 1
--- user.py
before = 0
from listed import *
from plain import *
after = wrap(after) # => after: plain.after
def use():
    a, c, d # => a: listed.a; c: listed.c; d: missing
    e, _f # => e: plain.e; _f: missing
    before, after # => before: plain.before; after: user.after
--- open.py
from tkinter import *
def own(): Tk, own, len # => Tk: external; own: open.own; len: external
",
    );
}

#[test]
fn conditions_leave_several_readings() {
    check(
        "
--- a.py
def f(): pass
--- b.py
def f(): pass
--- c.py
try:
    from a import f
except ImportError:
    f = None
try:
    from a import f as g
except ImportError:
    from b import f as g
try:
    from fast import h
except ImportError:
    def h(): pass
if f:
    def k(): pass
else:
    def k(): pass
from a import f as m
def m(): pass
def use(): f, g, h, k, m # => f: a.f; g: ambiguous; h: ambiguous; k: c.k; m: c.m
if __name__ == '__main__':
    from b import f as m
    m # => m: b.f
",
    );
}

#[test]
fn only_a_fully_known_module_lacks_a_name() {
    check(
        "
--- lazy.py
def __getattr__(name): pass
--- made.py
globals()['x'] = 1
--- broken.py
def (
--- fast.py
def make(): pass
--- fast.pyi
class Thing:
    def go(self): ...
def make() -> Thing: ...
--- plain.py
--- user.py
import lazy, made, broken, fast, plain
lazy.x # => x: dynamic
made.x # => x: dynamic
broken.x # => x: dynamic
import made.moves # => moves: dynamic
plain.x # => x: missing
plain.patched = 1
plain.patched # => patched: dynamic
fast.make().go() # => make: fast.make; go: ~fast.Thing.go
",
    );
}

#[test]
fn scopes_follow_the_language() {
    check(
        "
--- m.py
x = y = z = 0
class C:
    x = x # => x: m.x
    a = x # => x: m.C.x
    b = [x for _ in ()] # => x: m.x
    c = [_ for _ in x] # => x: m.C.x
    def f(self, p=x): # => x: m.C.x
        return x # => x: m.x
def local(y):
    print(x, y) # => x: none; y: none
    x = 1
    [z for z in y] # => z: none
    z # => z: m.z
def shared():
    global x
    x = 2 # => x: m.x
    y = 1
    def inner():
        nonlocal y
        y = 2 # => y: none
    inner() # => inner: m.shared.inner
def captures(v):
    [(x := i) for i in v]
    match v:
        case {'k': y, **z}: pass
    x, y, z # => x: none; y: none; z: none
def generic[x](a: x, b: 'list[C]', c: Literal['y']): pass # => x: none; C: m.C; y: none
f'{x!r:{y}}' # => x: m.x; y: m.y
dict(z=1) # => z: none
",
    );
}
