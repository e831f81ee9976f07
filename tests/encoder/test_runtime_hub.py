"""Encoders by name, from a stand-in for the Hugging Face Hub."""

import hashlib
import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

POOLING = "1_Pooling/config.json"
REVISION = "1" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves the folders under `server.root` as the repositories of the owner `tiny`."""

    def do_GET(self):
        self.server.requests.append(self.path)
        name, _, rest = self.path.partition("?")[0].partition("/tiny/")[2].partition("/")
        folder = self.server.root / name
        found = bool(name) and folder.is_dir()
        if rest.startswith("resolve/"):
            body = (folder / rest.split("/", 2)[2]).read_bytes()
        else:
            files = [{"rfilename": p.relative_to(folder).as_posix()} for p in folder.rglob("*.*")]
            body = json.dumps({"id": name, "sha": REVISION, "siblings": files}).encode()
        self.send_response(200 if found else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.root, server.requests = tmp_path, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def through_hub(port, home, name_or_encoder):
    """The Encoder, or its refusal. The Hub's client reads its settings once in a process."""
    script = """
import pickle, sys
from textcat.errors import TextcatError
from textcat.features.encoder.encoder import Encoder
outcome = pickle.load(sys.stdin.buffer)
try:
    outcome = Encoder.named(outcome) if isinstance(outcome, str) else outcome
    outcome.encode(["a"])
except TextcatError as error:
    outcome = str(error)
pickle.dump(outcome, sys.stdout.buffer)
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(home)}
    environment |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    sent = pickle.dumps(name_or_encoder)
    return pickle.loads(
        subprocess.check_output([sys.executable, "-c", script], input=sent, env=environment)
    )


def test_a_hub_encoder_is_downloaded_once_and_pinned(
    tmp_path, hub, closed_port, make_folder, make_graph
):
    home, port = tmp_path / "home", hub.server_port
    make_folder(tmp_path / "one", {POOLING: {"pooling_mode": "cls"}, "modeling.py": "code"})
    make_graph(tmp_path / "one/onnx/model_quantized.onnx", quantized=True)
    encoder = through_hub(port, home, "tiny/one")
    assert (encoder.name, encoder.revision, encoder.pooling) == ("tiny/one", REVISION, "cls")
    fetched = {path.partition(f"{REVISION}/")[2] for path in hub.requests if "/resolve/" in path}
    assert fetched == {POOLING, "tokenizer.json", "onnx/model.onnx"}

    hub.requests.clear()
    assert through_hub(port, home, encoder) == encoder
    assert not hub.requests
    assert through_hub(closed_port, home, "tiny/one") == encoder

    shutil.rmtree(home)
    assert "check the network, or set TEXTCAT_ENCODER" in through_hub(closed_port, home, encoder)
    assert through_hub(port, home, encoder) == encoder
    assert all(REVISION in path for path in hub.requests)


def test_hub_refusals(tmp_path, hub, closed_port):
    home = tmp_path / "home"
    (tmp_path / "bare").mkdir()
    assert "check the name" in through_hub(hub.server_port, home, "tiny/unknown")
    assert "no ONNX file" in through_hub(hub.server_port, home, "tiny/bare")
    assert "check the network" in through_hub(closed_port, home, "tiny/bare")
