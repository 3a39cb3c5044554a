"""The official Python client calls each of the server's tools."""

import asyncio
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

CALLS = [
    ("record_decision", {"topic": "database", "choice": "Postgres", "reason": "joins"}, "Recorded"),
    ("check_decisions", {"topic": "datastore", "choice": "MongoDB"}, "CONFLICT"),
    ("checkpoint", {"label": "start", "note": "all green"}, "Saved as `start`"),
    ("scope", {"target": "total"}, "return 1"),
    ("uses", {"name": "total"}, "test_cart.py:5"),
    ("test", {}, "ran 1 test (0 failed)"),
    ("interfere", {}, ""),
    ("propose_scar", {"rule": "never run yarn", "why": "We use npm", "preventive": True}, "accept"),
]
AFTER_AN_EDIT = [
    ("check", {}, "does not pass `tax`"),
    ("test", {}, "missing 1 required positional argument"),
    ("suspects", {"test": "test_total"}, "total\tcart.py:1"),
]


def test_each_tool(tmp_path):
    (tmp_path / "cart.py").write_text("def total():\n    return 1\n")
    (tmp_path / "test_cart.py").write_text(
        "from cart import total\n\n\ndef test_total():\n    assert total() == 1\n"
    )
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"
    subprocess.run(git, shell=True, cwd=tmp_path, check=True)
    env = {**os.environ, "JACKSTAY_JUDGE": "heuristic", "JACKSTAY_PYTHON": sys.executable}
    server = StdioServerParameters(command="jackstay", args=["mcp"], cwd=tmp_path, env=env)

    async def talk():
        async with Client(server) as client:
            replies = {}

            async def call(name, arguments, expected):
                result = await client.call_tool(name, arguments)
                replies[name] = result.content[0].text
                assert not result.is_error and expected in replies[name], replies[name]

            for each in CALLS:
                await call(*each)
            identity = replies["record_decision"].split()[1]
            await call("get_decision", {"decision_id": identity}, "Reason: joins")
            (tmp_path / "cart.py").write_text("def total(tax):\n    return 1\n")
            for each in AFTER_AN_EDIT:
                await call(*each)
            assert set(replies) == {tool.name for tool in (await client.list_tools()).tools}

    asyncio.run(talk())
