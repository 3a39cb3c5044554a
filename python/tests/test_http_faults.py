"""The proxy before a server that refuses, stalls, redirects or gives its client's secrets away."""

import asyncio
import gzip
import json
import signal
import socket

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from web import Proxy, serving, wait_for

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}}


def answer(text):
    return {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}}


def events(parts):
    async def slowly():
        for part in parts:
            yield part
            await asyncio.sleep(0.05)

    return StreamingResponse(slowly(), media_type="text/event-stream")


@pytest.fixture
def proxied(tmp_path):
    """Gives a proxy for a server that has `handle` for every request."""
    handlers = []

    async def route(request):
        return handlers[0](request)

    app = Starlette(routes=[Route("/{path:path}", route, methods=["GET", "POST"])])
    with serving(app) as port:

        def start(handle, target="/mcp"):
            handlers.append(handle)
            return Proxy(tmp_path, f"http://127.0.0.1:{port}{target}")

        yield start


def test_what_the_client_signs_in_with_reaches_the_server_and_not_the_trace(proxied):
    headers = {
        "Authorization": "Bearer plum-tree",
        "X-Api-Key": "pear-tree",
        "X-Forge-PAT": "pine-cones",
        "Cookie": "a=b; sid=fig-leaves",
    }
    key, heard = "Zk3acornCups9Qx7Lm2p", {}
    secrets = ["plum-tree", "pear-tree", "pine-cones", "fig-leaves", "oak/leaves", "elm-twigs"]
    secrets += ["yew-berries", "ash-branch", key]

    def repeat(request):
        heard.update(request.headers)
        response = JSONResponse(answer("you are " + " and ".join(secrets)))
        response.set_cookie("sid", "ash-branch")
        return response

    with proxied(repeat, f"/s/{key}/mcp?api_key=oak%2Fleaves&sig=elm-twigs") as proxy:
        httpx2.post(proxy.address, json=CALL, auth=("ann", "yew-berries"))
        told = httpx2.post(proxy.address, json=CALL, headers=headers).text
        while_running = proxy.responses()[1]
    assert all(heard[name.lower()] == value for name, value in headers.items())
    assert all(it in told for it in secrets) and len(proxy.responses()) == 2
    for trace in while_running, proxy.file.read_text():
        assert not [it for it in secrets if it in trace]


def test_a_compressed_answer_passes_with_a_warning(proxied):
    body, headers = gzip.compress(json.dumps(answer("a")).encode()), {"Content-Encoding": "gzip"}
    with proxied(lambda _: Response(body, 200, headers, "application/json")) as proxy:
        assert httpx2.post(proxy.address, json=CALL).json() == answer("a")
    assert "compresses an answer" in proxy.warnings and not proxy.lines("end")


@pytest.mark.parametrize(
    ("status", "code", "recorded"),
    [
        (401, None, []),
        (404, None, []),
        (400, -32020, []),
        (400, -32602, ["no"]),
        (429, None, ["HTTP 429 Too Many Requests"]),
        (503, None, ["HTTP 503 Service Unavailable"]),
        (500, -32603, ["no"]),
    ],
)
def test_a_refusal_is_an_entry_if_the_agent_would_see_it(proxied, status, code, recorded):
    body = {"id": 1, "error": {"code": code, "message": "no"}} if code else {"error": "no"}
    with proxied(lambda _: JSONResponse(body, status)) as proxy:
        got = httpx2.post(proxy.address, json=CALL)
    assert (got.status_code, got.json()) == (status, body)
    assert [it["message"] for it in proxy.responses()] == recorded and proxy.lines("end")
    assert ("nothing is recorded" in proxy.warnings) == (not recorded)
    assert ("wants a sign-in" in proxy.warnings) == (status == 401)


def test_a_server_that_is_down_is_named_once(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with Proxy(tmp_path, f"{origin}/mcp") as proxy:
            assert [httpx2.post(proxy.address, json=CALL).status_code for _ in "ab"] == [502, 502]
    assert proxy.warnings.count(f"{origin} does not answer: Connection refused") == 1


def test_events_pass_byte_for_byte_however_they_are_cut(proxied):
    first, second = json.dumps(answer("é"), ensure_ascii=False).split(",", 1)
    text = f"\ufeff: hello\r\n\r\nid: 1\ndata:\n\ndata: {first},\r\ndata:{second}\r\n\r\n".encode()
    cut = text.index("é".encode()) + 1
    with proxied(lambda _: events([text[:2], text[2:cut], text[cut:-1], text[-1:]])) as proxy:
        assert httpx2.post(proxy.address, json=CALL).content == text
    assert proxy.responses() == ["é"]


@pytest.mark.parametrize("session", [{}, {"Mcp-Session-Id": "s"}])
def test_to_hang_up_reaches_the_server_and_cancels_only_outside_a_session(proxied, session):
    closed = []

    async def stall():
        try:
            yield ": working\n\n"
            await asyncio.sleep(60)
        finally:
            closed.append(True)

    with proxied(lambda _: StreamingResponse(stall(), media_type="text/event-stream")) as proxy:
        with httpx2.stream("POST", proxy.address, json=CALL, headers=session) as response:
            assert next(response.iter_text()) == ": working\n\n"
        wait_for(lambda: closed)
    assert ("cut short" in proxy.warnings) == bool(session) == (not proxy.lines("end"))


def test_an_answer_on_a_resumed_stream_is_recorded(proxied):
    def handle(request):
        is_resumed = "last-event-id" in request.headers
        return events([f"data: {json.dumps(answer('late'))}\n\n" if is_resumed else "id: 7\n\n"])

    with proxied(handle) as proxy:
        httpx2.post(proxy.address, json=CALL, headers={"Mcp-Session-Id": "s"})
        httpx2.get(proxy.address, headers={"Mcp-Session-Id": "s", "Last-Event-ID": "7"})
    assert proxy.responses() == ["late"] and proxy.lines("end")


def test_a_stream_that_ends_with_no_answer_leaves_the_trace_cut_short(proxied):
    with proxied(lambda _: events([": working\n\n"])) as proxy:
        httpx2.post(proxy.address, json=CALL)
    assert "cut short" in proxy.warnings and not proxy.lines("end")


def test_a_proxy_that_is_killed_keeps_every_answered_call(proxied):
    with proxied(lambda _: JSONResponse(answer("kept"))) as proxy:
        httpx2.post(proxy.address, json=CALL)
        proxy.process.send_signal(signal.SIGKILL)
        proxy.process.wait()
    assert proxy.responses() == ["kept"] and not proxy.lines("end")


def test_the_servers_own_address_for_posts_becomes_the_proxys(proxied):
    def handle(request):
        link = f"{request.base_url}post?session=1"
        return events([": hi\n\n", f"event: endpoint\ndata: {link[:12]}", f"{link[12:]}\n\n"])

    with proxied(handle) as proxy:
        told = httpx2.get(proxy.address).text
    assert told == f": hi\n\nevent: endpoint\ndata: {proxy.origin}/post?session=1\n\n"


def test_a_redirect_to_another_server_is_passed_on_with_a_warning(proxied):
    link = "https://other.invalid/mcp?key=1"
    with proxied(lambda _: Response(status_code=307, headers={"Location": link})) as proxy:
        assert httpx2.post(proxy.address, json=CALL).headers["location"] == link
    assert "redirects to https://other.invalid; " in proxy.warnings


def test_the_server_is_not_asked_under_another_name_or_past_the_limit(proxied):
    asked = []
    with proxied(asked.append) as proxy:
        assert httpx2.post(proxy.address, headers={"Host": "site.invalid"}).status_code == 403
        assert httpx2.post(proxy.address, content=b" " * ((64 << 20) + 1)).status_code == 413
    assert not asked
