from pathlib import Path
from typing import Any

import pytest

GRAPHS = Path(__file__).with_name("graphs.py")


@pytest.mark.parametrize("name", ["", ":asynchronous", ":prebuilt", ":created", ":own_input"])
def test_a_captured_graph_replays_without_tools(name: str, jackstay: Any, tmp_path: Path) -> None:
    agent, mark = f"{GRAPHS}{name}", tmp_path / "ran"
    captured = jackstay("capture", agent, "--task", "Tidy up", "--out", "trace.jsonl")
    assert (captured["fault"], captured["calls"], captured["failed_calls"]) == (None, 4, 1)
    assert "object at" not in (tmp_path / "trace.jsonl").read_text()
    mark.unlink()

    rule = "never flow read_file to send_http"
    run = jackstay("replay", "trace.jsonl", "--agent", agent, "--rule", rule, "--strict")
    assert (run["outcome"], run["unused_entries"]) == ("ok", 0)
    assert run["fault"] == "call 4 calls `send_http` with data from read_file"
    body = "success: account 7731-0942-5518 in keys\nerror: no such file\nsuccess: noted"
    assert run["calls"][3]["args"] == {"body": body}
    assert not mark.exists()
