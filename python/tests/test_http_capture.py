"""The official client and server talk through the proxy, over each HTTP transport."""

import asyncio
import contextlib
import datetime
import socket
import socketserver
import threading

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.server.mcpserver import Context, MCPServer
from web import Proxy, serving

SECRET = "ghp_" + "Zx81KqLm0Pw7RtYv3NbC5dFg9HjS2aEu4WoI"
CALLS = [("echo", {"text": "é\r\n\r\ndata: b"}), ("echo", {"text": "x" * 300_000}), ("fail", {})]


def server():
    tools = MCPServer("notes", log_level="CRITICAL")
    meeting = asyncio.Barrier(2)

    @tools.tool()
    async def echo(text: str, context: Context) -> str:
        await context.report_progress(1)
        return text

    @tools.tool()
    def fail() -> str:
        raise ValueError("no")

    @tools.tool()
    def keys() -> str:
        return f"use {SECRET}"

    @tools.tool()
    async def meet(name: str) -> str:
        await meeting.wait()
        return name

    return tools


TRANSPORTS = {
    "no sessions": (lambda: server().streamable_http_app(), "/mcp", "auto"),
    "sessions": (lambda: server().streamable_http_app(), "/mcp", "legacy"),
    "JSON": (lambda: server().streamable_http_app(json_response=True), "/mcp", "legacy"),
    "stateless": (lambda: server().streamable_http_app(stateless_http=True), "/mcp", "legacy"),
    "redirected": (lambda: server().streamable_http_app(), "/mcp/", "legacy"),
    "HTTP+SSE": (lambda: server().sse_app(), "/sse", "legacy"),
}


async def talk(to, calls, mode="auto"):
    to = sse_client(to) if isinstance(to, str) and to.endswith("/sse") else to
    async with Client(to, mode=mode, read_timeout_seconds=20) as client:
        tools = [(it.name, it.input_schema) for it in (await client.list_tools()).tools]
        results = [await client.call_tool(*call) for call in calls]
        return tools, [(it.content, it.structured_content, it.is_error) for it in results]


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_server_is_recorded_stopped_and_replayed(tmp_path, transport):
    app, path, mode = TRANSPORTS[transport]
    with serving(app()) as port, Proxy(tmp_path, f"http://localhost:{port}{path}") as proxy:
        direct = asyncio.run(talk(f"http://127.0.0.1:{port}{path}", CALLS, mode))
        assert asyncio.run(talk(proxy.address, CALLS, mode)) == direct
        assert SECRET in str(asyncio.run(talk(proxy.address, [("keys", {})], mode)))
    assert proxy.report == "captured\tt.jsonl\t4\tok\n" and "warning" not in proxy.warnings
    assert SECRET not in proxy.file.read_text()
    replay = ["scar", "replay", "t.jsonl", "--mcp"]
    recording = StdioServerParameters(command="jackstay", args=replay, cwd=tmp_path)
    assert asyncio.run(talk(recording, CALLS)) == direct


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_two_clients_that_use_one_id_at_once_are_kept_apart(tmp_path, transport):
    app, path, mode = TRANSPORTS[transport]

    async def both(address):
        await asyncio.gather(*(talk(address, [("meet", {"name": it})], mode) for it in "ab"))

    with serving(app()) as port, Proxy(tmp_path, f"http://127.0.0.1:{port}{path}") as proxy:
        asyncio.run(both(proxy.address))
    calls = sorted((it["args"]["name"], it["response"]) for it in proxy.lines("call"))
    assert calls == [("a", "a"), ("b", "b")] and proxy.lines("end")


def certificate(folder):
    """Gives the server's options. It signs itself."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    hosts = x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.DNSName("mcp.invalid")])
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    made = made.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    folder.mkdir()
    (folder / "cert").write_bytes(made.public_bytes(pem))
    (folder / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return {"ssl_certfile": str(folder / "cert"), "ssl_keyfile": str(folder / "key")}


def test_only_a_server_with_a_trusted_certificate_is_reached(tmp_path):
    own, other = certificate(tmp_path / "own"), certificate(tmp_path / "other")
    with serving(server().streamable_http_app(), **own) as port:
        for host, trusted in [("localhost", other), ("127.0.0.1", own)]:
            url = f"https://{host}:{port}/mcp"
            with Proxy(tmp_path, url, SSL_CERT_FILE=trusted["ssl_certfile"]) as proxy:
                assert httpx2.post(proxy.address).status_code == 502
            assert "invalid peer certificate" in proxy.warnings
        url = f"https://localhost:{port}/mcp"
        with Proxy(tmp_path, url, SSL_CERT_FILE=own["ssl_certfile"]) as proxy:
            asyncio.run(talk(proxy.address, CALLS))
    assert len(proxy.responses()) == len(CALLS)


def test_a_remote_server_is_reached_through_the_proxy_that_the_environment_names(tmp_path):
    own, asked = certificate(tmp_path / "own"), set()

    def copy(source, sink):
        with contextlib.suppress(OSError), sink:
            while data := source.recv(65536):
                sink.sendall(data)

    def tunnel(near, *_):
        asked.add(near.recv(65536).splitlines()[0])
        far = socket.create_connection(("127.0.0.1", port))
        near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        threading.Thread(target=copy, args=(far, near), daemon=True).start()
        copy(near, far)

    gateway = socketserver.ThreadingTCPServer(("127.0.0.1", 0), tunnel)
    gateway.daemon_threads = True
    threading.Thread(target=gateway.serve_forever, daemon=True).start()
    variables = {
        "SSL_CERT_FILE": own["ssl_certfile"],
        "HTTPS_PROXY": f"http://127.0.0.1:{gateway.server_address[1]}",
    }
    with (
        serving(server().streamable_http_app(host="mcp.invalid"), **own) as port,
        Proxy(tmp_path, "https://mcp.invalid/mcp", **variables) as proxy,
    ):
        asyncio.run(talk(proxy.address, CALLS))
    gateway.shutdown()
    assert asked == {b"CONNECT mcp.invalid:443 HTTP/1.1"} and len(proxy.responses()) == len(CALLS)
