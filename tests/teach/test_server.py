"""The real command, spoken to as the page speaks to it."""

import json
import sys
import threading
from contextlib import suppress

import httpx
import pytest

from textcat import Categorizer
from textcat.corpus.answers import read_answers


def answer(server, browser="one", labels=("billing",)):
    question = server.post("/next", browser=browser)
    server.post("/answer", hash=question["hash"], labels=labels, asked=question["asked"])
    return question["hash"]


def test_nothing_works_without_the_token(inbox, teach):
    server = teach()
    paths = ["/", "/teach.js", "/topics", "/status", "/next", "/document", "/answer", "/search"]
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        for path in [*paths, "/save", "/spreadsheet", "/leave", "/?token=", "/?token=wrong"]:
            assert {stranger.request(how, path).status_code for how in ("GET", "POST")} == {401}
    assert server.client.get("/", headers={"host": "other.example"}).status_code == 400
    foreign = {"origin": "http://other.example"}
    assert server.client.post("/save", headers=foreign).status_code == 403
    assert server.client.post("/answer", json={"hash": "h0", "labels": []}).status_code == 422


def test_no_saved_answer_is_lost_to_a_kill(inbox, teach, textcat):
    saved, path = [], inbox.folder / "answers.jsonl"
    for goal in (3, 25):
        server, enough = teach(), threading.Event()

        def work(server=server, enough=enough, goal=goal):
            with suppress(httpx.HTTPError):
                while True:
                    saved.append(answer(server))
                    if len(saved) >= goal:
                        enough.set()

        (thread := threading.Thread(target=work)).start()
        assert enough.wait(60)
        server.process.kill()
        thread.join()
        server.kill()
        path.write_bytes(path.read_bytes() + '{"text": "half a liné'.encode()[:-1])
        assert set(saved) <= read_answers(path).keys()
    server = teach()
    assert server.post("/status")["answers"] >= len(set(saved)) == len(saved)
    assert answer(server) not in saved
    last = [json.loads(line) for line in path.read_bytes().splitlines()][-1]
    assert last.keys() >= {"text", "labels", "id", "at", "asked"}
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0

    second = textcat("teach", "inbox.csv", "--port", 0, cwd=inbox.folder, status=1)
    assert "another `textcat teach` is writing answers.jsonl" in second.stderr
    server.process.press_ctrl_c()
    assert "the same command goes on" in server.process.communicate(timeout=60)[0]
    assert server.process.returncode == 0


@pytest.mark.posix("limit on a file's size")
def test_a_full_disk_refuses_the_answer_and_keeps_the_others(inbox, teach):
    import resource

    server, path = teach(), inbox.folder / "answers.jsonl"
    saved = [answer(server), answer(server)]
    before, usual = path.read_bytes(), server.process.rlimit(resource.RLIMIT_FSIZE)
    server.process.rlimit(resource.RLIMIT_FSIZE, (len(before) + 20, usual[1]))
    waiting = server.post("/next")["hash"]
    refusal = server.client.post("/answer", json={"hash": waiting, "labels": []})
    assert (refusal.status_code, path.read_bytes()) == (422, before)
    assert "make room" in refusal.json()["detail"]
    server.process.rlimit(resource.RLIMIT_FSIZE, usual)
    assert [*saved, answer(server)] == [*saved, waiting] == list(read_answers(path))


def test_a_first_model_suggests_and_is_never_replaced(inbox, teach, textcat):
    inbox.answered(200, name="old.jsonl")
    textcat("train", "old.jsonl", "--preset", "fast", cwd=inbox.folder)
    first = (inbox.folder / "model.textcat").read_bytes()
    server = teach("inbox.csv")
    server.until(lambda status: not status["learning"])
    [found, *_] = server.post("/search", among="documents", query="VOUCHER ribbon")["rows"]
    best = server.post("/document", hash=found["hash"])["suggestions"][0]
    assert (best["id"], best["ticked"]) == ("gifts", True)
    answer(server)
    server.post("/save")
    assert (inbox.folder / "model.textcat").read_bytes() == first
    taught = Categorizer.load(inbox.folder / "model-taught.textcat")
    assert taught.classify(["a birthday voucher"])[0].labels == ["gifts"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing/"], "does not exist"),
        (["inbox.csv", "--answers", "topics.txt"], "topics.txt, line 1"),
        (["inbox.csv", "--answers", "nowhere/a.jsonl"], "its folder does not exist"),
        (["inbox.csv", "-m", "topics.txt"], "not a textcat model"),
    ],
)
def test_a_bad_start_changes_nothing(inbox, textcat, words, message):
    before = {path: path.read_bytes() for path in inbox.folder.iterdir()}
    assert message in textcat("teach", *words, "--port", 0, cwd=inbox.folder, status=1).stderr
    assert {path: path.read_bytes() for path in inbox.folder.iterdir()} == before
