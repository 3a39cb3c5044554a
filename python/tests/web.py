"""Servers on loopback, and `jackstay scar capture --url` in front of them."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import threading
import time

import uvicorn


def wait_for(condition):
    started = time.monotonic()
    while not condition():
        assert time.monotonic() - started < 20
        time.sleep(0.01)


@contextlib.contextmanager
def serving(app, **options):
    """Gives the port."""
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0, **options)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_for(lambda: server.started)
    try:
        yield listener.getsockname()[1]
    finally:
        server.should_exit = True
        thread.join()


class Proxy:
    def __init__(self, folder, url, **variables):
        self.file = folder / "t.jsonl"
        self.process = subprocess.Popen(
            ["jackstay", "scar", "capture", "--out", "t.jsonl", "--url", url],
            cwd=folder,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().strip()
        self.origin = "/".join(self.address.split("/")[:3])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.report, self.warnings = self.process.communicate(timeout=20)

    def lines(self, kind):
        lines = map(json.loads, self.file.read_text().splitlines())
        return [line for line in lines if line["type"] == kind]

    def responses(self):
        return [call["response"] for call in self.lines("call")]
