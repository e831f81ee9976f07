import http.client
import json
import runpy
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import ANY

import pytest

from textcat import read_corpus
from textcat.web import guard, limits

WHEAT = "Wheat exports rose as the grain harvest ended."


def close_to(value):
    """Equal but for the last digits of scores, which depend on the batch. An answer from the server
    also names its model.
    """
    if isinstance(value, dict):
        value = value | {"model": ANY} if "status" in value else value
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, abs=1e-5) if isinstance(value, float) else value


def printed(done):
    return list(map(json.loads, done.stdout.splitlines()))


@pytest.fixture(scope="module")
def texts(sample):
    return [*read_corpus(sample).texts[:70], "", "zzyzx qwfp", "😀 Weizen"]


@pytest.fixture(scope="module")
def labelled(textcat, sample_model, texts, tmp_path_factory):
    table = tmp_path_factory.mktemp("texts") / "texts.jsonl"
    table.write_text("\n".join(json.dumps({"text": text}) for text in texts))

    def label(**options):
        words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        rows = printed(textcat("label", table, "-m", sample_model, "-o", "-", *words))
        return [{key: value for key, value in row.items() if key != "text"} for row in rows]

    return label


@pytest.mark.parametrize(
    "options",
    [{}, {"top": 1, "threshold": 0.1, "max_labels": 2}, {"min_labels": 2, "precision": 0.9}],
)
def test_answers_are_the_commands(server, texts, labelled, options):
    answers = server.client.post("/classify", json={"texts": texts, **options}).json()
    assert answers == close_to(labelled(**options))


@pytest.mark.parametrize("explain", [False, True])
def test_answers_bear_the_callers_ids_and_the_models_checksum(server, explain):
    ids = ["T-17", 2**63, "007", "T-17"]
    question = {"texts": [WHEAT, "", WHEAT, "oil"], "ids": ids, "explain": explain}
    answers = server.client.post("/classify", json=question).json()
    assert [answer["id"] for answer in answers] == ids
    assert {answer["model"] for answer in answers} == {server.client.get("/health").json()["model"]}


def test_concurrent_clients_each_get_their_own_answers(server, texts, labelled):
    expected = {top: labelled(top=top) for top in (1, 3)}

    def ask(turn):
        top, start = (1, 3)[turn % 2], turn % len(texts)
        part = slice(start, start + turn % 4)
        reply = server.client.post("/classify", json={"texts": texts[part], "top": top})
        rows = [{**row, "id": number} for number, row in enumerate(expected[top][part], 1)]
        assert reply.json() == close_to(rows)

    with ThreadPoolExecutor(32) as clients:
        list(clients.map(ask, range(400)))


def test_the_benchmark_finds_no_wrong_answer(sample, sample_model):
    words = [sys.executable, "-m", "benchmarks.serving", sample, "-m", sample_model]
    done = subprocess.run(
        [*words, "--seconds=0.3", "--batch=8"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.split()[-2:] for line in done.stdout.splitlines()[2:]] == [["0", "0"]] * 4


def test_the_benchmark_would_notice_a_wrong_answer(server):
    benchmark = runpy.run_path(Path(__file__).parents[2] / "benchmarks/serving.py")
    reply = server.client.post("/classify", json={"texts": [WHEAT]})
    _, check = benchmark["classifying"]([WHEAT], reply.json())
    assert check(reply.content)
    [answer] = reply.json()
    best, *rest = answer["topics"]
    for change in (
        {"id": 0},
        {"labels": []},
        {"topics": [*rest, best]},
        {"topics": [{**best, "score": best["score"] + 1e-4}, *rest]},
        {"topics": [{**best, "label": "another"}, *rest]},
    ):
        assert not check(json.dumps([answer | change]).encode())


def test_evidence_is_the_commands(server, textcat, sample_model):
    done = textcat("classify", "-", "-m", sample_model, "--json", "--why=crude", input=WHEAT)
    [answer] = server.client.post("/classify", json={"texts": [WHEAT], "why": ["crude"]}).json()
    assert answer["topics"] == close_to(printed(done)[0]["topics"])
    assert answer["topics"][0]["evidence"]


def test_pieces_join_up_to_the_text(server):
    text = "😀𝒳 İ WHEAT, cafe\u0301 wheat\r\nand buckwheat"
    [answer] = server.client.post("/classify", json={"texts": [text], "highlight": True}).json()
    assert "".join(piece["text"] for piece in answer["pieces"]) == text
    assert [p["text"] for p in answer["pieces"] if p["word"] == "WHEAT"] == ["WHEAT", "wheat"]


def test_pieces_join_up_when_passages_spell_a_word_differently(server, sample):
    stories = read_corpus(sample).texts[:12]
    text = "\n\n".join(story.upper() if n % 2 else story for n, story in enumerate(stories))
    [answer] = server.client.post("/classify", json={"texts": [text], "highlight": True}).json()
    assert "".join(piece["text"] for piece in answer["pieces"]) == text
    passages = {one["start"]: one["pieces"] for one in answer["passages"]}
    assert len(passages) > 1
    for topic in (topic for topic in answer["topics"] if "passage" in topic):
        start, end = topic["passage"]["start"], topic["passage"]["end"]
        assert "".join(piece["text"] for piece in passages[start]) == text[start:end]
        assert {item["text"] for item in topic["evidence"]} <= {p["word"] for p in passages[start]}


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("blé.txt", WHEAT.encode("utf-16"), "ok"),
        ("page.HTML", f"<p>{WHEAT}<script>oil</script>".encode(), "ok"),
        ("broken.pdf", b"%PDF-1.4 and no more", "error"),
        ("photo.png", b"\x89PNG", "skipped"),
        ("empty.txt", b"", "empty"),
    ],
)
def test_an_upload_is_read_as_the_command_reads_it(
    server, textcat, sample_model, tmp_path, name, content, status
):
    (tmp_path / name).write_bytes(content)
    words = ("classify", name, "-m", sample_model, "--json", "--top=2")
    expected = printed(textcat(*words, cwd=tmp_path, status=int(status == "error")))
    answers = server.client.post("/classify/file?top=2", files={"file": (name, content)}).json()
    assert answers == close_to(expected)
    assert answers[0]["status"] == status


def test_a_path_that_a_client_names_is_never_read(server, stories):
    path = str(stories / "wheat.txt")
    [document] = server.client.post("/extract", files={"file": (path, b"only this")}).json()
    assert document["text"] == "only this"
    assert server.client.post("/extract", data={"file": path}).status_code == 422
    assert server.client.post("/classify", json={"texts": [], "path": path}).status_code == 422
    for url in (path, "/%2e%2e/app.py", "/static/index.html"):
        assert server.client.get(url).status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "Invalid JSON"),
        (b'{"texts": ["secret', 422, "Invalid JSON"),
        (b'{"texts": ["secret \xff"]}', 422, "Invalid JSON"),
        (b'{"texts": ["secret \\ud800"]}', 422, "Invalid JSON"),
        pytest.param(b'{"texts":' + b"[" * 100_000, 422, "Invalid JSON", id="nested"),
        (b'{"texts": [], "threshold": NaN}', 422, "threshold"),
        (["secret"], 422, "object"),
        ({}, 422, "texts"),
        ({"texts": "secret"}, 422, "texts"),
        ({"texts": ["secret", None]}, 422, "texts.1"),
        ({"texts": ["secret"], "ids": []}, 422, "0 ids for 1 text"),
        ({"texts": ["secret"], "ids": [None]}, 422, "ids.0"),
        ({"texts": ["secret"], "ids": [2**64]}, 422, "ids.0"),
        ({"texts": ["secret"], "top": -1}, 422, "top"),
        ({"texts": ["secret"], "top": 10**30}, 422, "top"),
        ({"texts": ["secret"], "treshold": 1}, 422, "treshold"),
        ({"texts": ["secret"], "min_labels": 3, "max_labels": 1}, 422, "is above"),
        ({"texts": ["secret"], "why": ["weat"]}, 422, "did you mean 'wheat'"),
        ({"texts": ["a"] * (limits.MAX_TEXTS + 1)}, 413, "split it"),
        ({"texts": ["a"] * (limits.MAX_EXPLAINED + 1), "explain": True}, 413, "split it"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(server, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    reply = server.client.post("/classify", content=content)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]
    assert "secret" not in reply.text


@pytest.mark.parametrize("kind", ["multipart/form-data", "multipart/form-data; boundary=x"])
def test_a_broken_upload_is_refused(server, kind):
    reply = server.client.post("/extract", content=b"secret", headers={"content-type": kind})
    assert reply.status_code == 400


@pytest.mark.parametrize("options", [{"top": 5000}, {"min_labels": 5000}, {"threshold": 0}])
def test_an_answer_may_not_list_millions_of_topics(options):
    limits.check_work(1000, 1000, limits.Options(**options))
    with pytest.raises(limits.HTTPException, match="send fewer texts"):
        limits.check_work(1000, 5000, limits.Options(**options))


@pytest.mark.parametrize(
    ("url", "limit"), [("/classify", guard.MAX_JSON), ("/classify/file", limits.MAX_UPLOAD)]
)
def test_an_oversized_body_is_refused_declared_or_not(server, url, limit):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("POST", url, headers={"content-length": str(limit + 1)})
    assert connection.getresponse().status == 413  # before any of it is sent
    connection.close()

    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    chunks = iter([start, *[b"a" * 2**20] * (limit // 2**20)])
    kind = {"content-type": "multipart/form-data; boundary=x"}
    assert server.client.post(url, content=chunks, headers=kind).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "LOCALHOST:9"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "localhost:9", "origin": "http://localhost:9"}, 200),
        ({"host": "site.example"}, 400),
        ({"host": "127.0.0.1.site.example"}, 400),
        ({"host": "localhost.site.example:8000"}, 400),
        ({"host": "["}, 400),
        ({"origin": "http://site.example"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_only_local_names_and_the_servers_own_page_get_in(server, headers, status):
    reply = server.client.post("/classify", json={"texts": [WHEAT]}, headers=headers)
    assert reply.status_code == status
    assert reply.headers["content-security-policy"].startswith("default-src 'none'")


def test_it_describes_itself(server, textcat, sample_model):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.client.get("/health").json()["status"] == "ok"
    inspected = printed(textcat("inspect", sample_model, "--json"))
    assert [server.client.get("/model").json()] == inspected
    assert server.client.get("/docs").status_code == 404

    schema = server.client.get("/openapi.json").json()
    assert set(schema["paths"]) == {
        "/classify",
        "/classify/file",
        "/extract",
        "/health",
        "/metrics",
        "/model",
    }
    question = {"texts": [WHEAT, "", WHEAT + " " * 200_000], "highlight": True}
    fields = set().union(*server.client.post("/classify", json=question).json())
    assert fields == set(schema["components"]["schemas"]["Answer"]["properties"])


def test_it_logs_no_text_and_stops_cleanly(serving, sample_model):
    with serving(sample_model) as server:
        server.client.post("/classify?secret", json={"texts": ["secret"]})
        server.client.post("/extract", files={"file": ("secret.pdf", b"secret")})
        with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as leaver:
            leaver.sendall(b"POST /classify HTTP/1.1\r\nHost: localhost\r\n")
            leaver.sendall(b"Content-Length: 99\r\n\r\nsecret")
        assert server.client.get("/health").is_success
    assert server.log.splitlines() == [f"Serving {sample_model} at {server.url} (Ctrl-C stops it)"]
    assert server.process.returncode == 0


def test_a_port_in_use_gets_one_line(server, textcat, sample_model):
    port = server.client.base_url.port
    done = textcat("serve", "-m", sample_model, "--port", port, status=1)
    assert done.stderr == f"error: port {port} is in use; choose another with --port\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prlimit")
def test_it_needs_neither_its_models_file_nor_room_on_disk(serving, sample_model, tmp_path):
    import resource

    model = tmp_path / "model.textcat"
    model.write_bytes(sample_model.read_bytes())
    with serving(model) as server:
        model.write_bytes(b"")  # as `cp` does first
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        upload = {"file": ("a.txt", b"Wheat exports rose." + b" " * 2**21)}
        assert "wheat" in server.client.post("/classify/file", files=upload).json()[0]["labels"]


def test_the_first_request_has_nothing_left_to_load(sample_model):
    code = """
import sys
from textcat import Categorizer, loops
from textcat.web.app import App

categorizer = Categorizer.load(sys.argv[1])
App(categorizer)
ready = loops._runner.cache_info().currsize
assert ready
categorizer.classify(["Wheat exports rose."], explain=True)
categorizer.classify(["Oil prices fell."] * 100)
assert loops._runner.cache_info().currsize == ready
"""
    subprocess.run([sys.executable, "-c", code, sample_model], check=True)
