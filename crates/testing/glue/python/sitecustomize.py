"""Traces a Python that a test has started, and then loads the `sitecustomize` that this hides."""

import os
import sys


def _load_the_hidden_one() -> None:
    from importlib.machinery import PathFinder

    own = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != own])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


# A test may start any Python 3, and this file has to load in all of them.
if sys.version_info >= (3, 8):  # noqa: UP036
    _load_the_hidden_one()
    if "JACKSTAY_SCOPE" in os.environ and os.path.isdir(os.environ.get("JACKSTAY_TRACE", "")):
        import _jackstay_process

        _jackstay_process.start(is_child=True)
