"""Reloading, metrics, and clients that leave."""

import asyncio
import json
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.requests import ClientDisconnect
from starlette.testclient import TestClient

from textcat import Categorizer, read_corpus
from textcat.parallel import core_count
from textcat.web import metrics
from textcat.web.app import App
from textcat.web.guard import Access, Guard
from textcat.web.service import Workers

WHEAT = "Wheat exports rose as the grain harvest ended."


def parsed(exposition):
    return {
        (sample.name.removeprefix("textcat_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(exposition)
        for sample in family.samples
    }


def scraped(server):
    return parsed(server.client.get("/metrics").text)


def wait_for(server, key, value):
    deadline = time.monotonic() + 60
    while scraped(server).get(key) != value:
        assert time.monotonic() < deadline, scraped(server)
        time.sleep(0.05)


def test_a_replaced_model_is_taken_up_and_a_damaged_one_is_not(
    serving, sample_model, odd, tmp_path
):
    model = shutil.copy(sample_model, tmp_path / "model.textcat")
    old, new = Categorizer.load(sample_model), Categorizer.load(odd.model)
    labels = {one.model.identity: set(one.labels) for one in (old, new)}
    stop = Event()

    def keep_asking(explain):
        models = []
        while not stop.wait(0.005):
            reply = server.client.post(
                "/classify", json={"texts": ["alpha wheat"], "explain": explain}
            )
            [answer] = reply.raise_for_status().json()
            assert answer["topics"][0]["label"] in labels[answer["model"]]
            models.append(answer["model"])
        return [model for place, model in enumerate(models) if models[place - 1 : place] != [model]]

    with serving(model) as server, ThreadPoolExecutor(2) as clients:
        seen = [clients.submit(keep_asking, explain) for explain in (False, True)]
        try:
            new.save(model)  # by renaming, as `train` does
            wait_for(server, ("model_info", new.model.identity), 1)
            assert set(server.client.get("/model").json()["labels"]) == set(new.labels)

            model.write_bytes(sample_model.read_bytes()[:-100])
            wait_for(server, ("model_reloads_total", "refused"), 1)
            model.unlink()
            wait_for(server, ("model_reloads_total", "refused"), 2)
            assert scraped(server)["model_stale",] == 1
            assert server.client.get("/health").json()["model"] == new.model.identity

            shutil.copy(sample_model, model)
            wait_for(server, ("model_stale",), 0)
            if hasattr(signal, "SIGHUP"):
                server.process.send_signal(signal.SIGHUP)
                wait_for(server, ("model_reloads_total", "loaded"), 3)
            assert server.client.get("/health").json()["model"] == old.model.identity
        finally:
            stop.set()
        for client in seen:
            assert new.model.identity in client.result()
    assert f"Still serving the earlier model: {model} is damaged" in server.log
    assert server.process.returncode == 0


def test_metrics_count_requests_answers_and_drift(serving, sample_model, sample):
    own = list(read_corpus(sample).test_part().texts)
    with serving(sample_model) as server:
        post = server.client.post
        assert ("drift", "review") not in scraped(server)  # too few documents to tell
        answers = post("/classify", json={"texts": [*own, ""]}).json()
        post("/classify", content="secret")
        post("/secret", headers={"origin": "null"})
        found = scraped(server)
        assert "secret" not in server.client.get("/metrics").text
        assert found["requests_total", "200", "/classify"] == 1
        assert found["requests_total", "422", "/classify"] == 1
        assert found["requests_total", "403", "(other)"] == 1
        assert found["request_duration_seconds_count", "/classify"] == 2
        assert found["request_duration_seconds_sum", "/classify"] > 0
        for status in ("ok", "review", "empty"):
            assert found["documents_total", status] == sum(a["status"] == status for a in answers)
        assert found["topics_total", "wheat"] == sum("wheat" in a["labels"] for a in answers) > 0

        # Options change the answers, not the documents.
        post("/classify", json={"texts": own * 3, "precision": 1, "min_labels": 4})
        found = scraped(server)
        assert (found["drift", "review"], found["drift", "topics"]) == (0, 0)
        post("/classify", json={"texts": ["Wie lange muss ein Ei kochen?"] * 1000})
        found = scraped(server)
        assert found["drift", "review"] == found["review_rate", "recent"] == 1
        assert found["review_rate", "expected"] < 0.1


def test_only_the_commonest_topics_have_a_series(sample_model, monkeypatch):
    monkeypatch.setattr(metrics, "MOST_TOPICS", 2)
    categorizer = Categorizer.load(sample_model)
    counts, policy = (
        metrics.ServerMetrics(categorizer, ()),
        metrics.Policy(min_labels=5, max_labels=5),
    )
    counts.count_results(categorizer, categorizer.answer([WHEAT], policy), policy)
    series = [
        n for key, n in parsed(counts.exposition().decode()).items() if key[0] == "topics_total"
    ]
    assert (len(series), sum(series)) == (3, 5)


def test_the_request_of_a_client_that_has_gone_is_dropped(server, sample):
    before = scraped(server)
    texts = [" ".join(read_corpus(sample).texts[:100])] * 32
    body = json.dumps({"texts": texts, "explain": True}).encode()
    with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as leaver:
        leaver.sendall(b"POST /classify HTTP/1.1\r\nHost: localhost\r\n")
        leaver.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        for _ in range(5):
            server.client.get("/health")
    key = "requests_total", "499", "/classify"
    wait_for(server, key, before.get(key, 0) + 1)
    assert scraped(server)["documents_total", "ok"] == before["documents_total", "ok"]


def test_dropped_work_stops_at_its_next_step_or_never_begins():
    steps, go_on = [], Event()

    def work(number, check):
        for step in range(3):
            check()
            steps.append((number, step))
            go_on.wait(30)
        return number

    async def scenario():
        workers, gone = Workers(), asyncio.Event()

        async def client():
            await gone.wait()
            return {"type": "http.disconnect"}

        jobs = [
            asyncio.create_task(workers.run(partial(work, n), client))
            for n in range(core_count() + 2)
        ]
        while len(steps) < core_count():
            await asyncio.sleep(0.01)
        gone.set()
        for job in jobs:
            with pytest.raises(ClientDisconnect):
                await job
        await asyncio.sleep(0)
        go_on.set()
        return await workers.run(partial(work, "last"), asyncio.Event().wait)

    # On a thread of its own: a browser's driver may have an event loop on this one.
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, scenario()).result() == "last"
    assert sorted(step for step in steps if step[0] != "last") == [
        (n, 0) for n in range(core_count())
    ]


@pytest.mark.parametrize("explain", [False, True])
def test_a_fault_gets_a_500_and_is_logged_without_its_message(sample_model, capsys, explain):
    def fail(*_, **__):
        raise RuntimeError(WHEAT)

    categorizer = Categorizer.load(sample_model)
    client = TestClient(Guard(App(categorizer), Access(), None))
    question = {"texts": [WHEAT], "explain": explain}
    categorizer.answer = fail
    reply = client.post("/classify", json=question)
    log = capsys.readouterr().err
    assert reply.status_code == 500 and "RuntimeError" in log
    assert WHEAT not in log + reply.text
    del categorizer.answer
    assert client.post("/classify", json=question).is_success
