"""Load `textcat serve` from many clients, beside a bare FastAPI endpoint that echoes the request.

    python -m benchmarks.serving CORPUS -m MODEL

Every answer is checked against `textcat label`'s. The exit status is 1 if any is wrong or fails.
"""

import asyncio
import multiprocessing
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import orjson
import psutil
import typer
from fastapi import FastAPI, Request, Response

from textcat import read_corpus
from textcat.cli.terminal import print_table, say
from textcat.parallel import core_count, slices
from textcat.web.server import listen, run_app

COMMAND = (sys.executable, "-m", "textcat")
LOOPBACK = "127.0.0.1"
TEXTS = 2048
TOLERANCE = 1e-5
PATIENCE = 30  # seconds for one answer

Answer = dict[str, Any]
Exchange = tuple[bytes, Callable[[bytes], bool]]  # a body to send, and a check of the reply


class Running(NamedTuple):
    port: int
    pid: int

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])


@dataclass
class Outcome:
    latencies: list[float] = field(default_factory=list)
    failed: int = 0
    wrong: int = 0
    seconds: float = 0


def _outline(answer: Answer) -> tuple[object, ...]:
    return answer["status"], answer.get("reason"), set(answer["labels"]), len(answer["topics"])


def agrees(answer: Answer, expected: Answer) -> bool:
    """Topics may swap places only where their scores tie, to within the tolerance."""
    if _outline(answer) != _outline(expected):
        return False
    by_label = {topic["label"]: topic for topic in expected["topics"]}
    for topic, in_its_place in zip(answer["topics"], expected["topics"], strict=True):
        # One that the command does not list must tie with the last that it does.
        same = by_label.get(topic["label"], {**topic, "score": expected["topics"][-1]["score"]})
        gaps = (
            topic["score"] - in_its_place["score"],
            topic["score"] - same["score"],
            topic["threshold"] - same["threshold"],
        )
        if not all(abs(gap) <= TOLERANCE for gap in gaps):
            return False
    return True


def classifying(texts: list[str], expected: list[Answer]) -> Exchange:
    verified = set()  # so that the clients spend little of the shared cores

    def check(reply: bytes) -> bool:
        if reply not in verified:
            answers = orjson.loads(reply)
            numbered = [answer["id"] for answer in answers] == list(range(1, len(texts) + 1))
            if numbered and all(map(agrees, answers, expected, strict=True)):
                verified.add(reply)
        return reply in verified

    return orjson.dumps({"texts": texts}), check


async def client(port: int, exchanges: Iterator[Exchange], end: float, outcome: Outcome) -> None:
    """One kept-alive connection, spoken by hand: an HTTP library would be the bottleneck."""
    head = b"POST /classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    try:
        while (start := time.perf_counter()) < end:
            body, check = next(exchanges)
            writer.write(head % len(body) + body)
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            reply = await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
            outcome.latencies.append(time.perf_counter() - start)
            if not headers.startswith(b"http/1.1 200"):
                outcome.failed += 1
            elif not check(reply):
                outcome.wrong += 1
    except OSError, asyncio.IncompleteReadError:
        outcome.failed += 1
    finally:
        writer.close()


async def load(port: int, exchanges: list[Exchange], clients: int, seconds: float) -> Outcome:
    outcome, turns, start = Outcome(), cycle(exchanges), time.perf_counter()
    async with asyncio.timeout(seconds + PATIENCE):
        await asyncio.gather(
            *(client(port, turns, start + seconds, outcome) for _ in range(clients))
        )
    outcome.seconds = time.perf_counter() - start
    return outcome


@contextmanager
def textcat_server(model: Path) -> Iterator[Running]:
    words: list[str | Path] = [*COMMAND, "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = server.stderr.readline()
            if LOOPBACK not in line:
                sys.exit(line)
            yield Running(int(line.split(f"{LOOPBACK}:")[-1].split()[0]), server.pid)
        finally:
            server.terminate()


def run_echo(listener: socket.socket) -> None:
    app = FastAPI()

    @app.post("/classify")
    async def echo(request: Request) -> Response:
        return Response(await request.body(), media_type="application/json")

    run_app(app, listener)


@contextmanager
def echo_server() -> Iterator[Running]:
    with listen(LOOPBACK, 0) as listener:
        server = multiprocessing.get_context("spawn").Process(target=run_echo, args=[listener])
        server.start()
        try:
            assert server.pid
            yield Running(listener.getsockname()[1], server.pid)
        finally:
            server.terminate()
            server.join()


def answers_of_command(model: Path, texts: list[str]) -> list[Answer]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "texts.jsonl")
        table.write_bytes(b"\n".join(orjson.dumps({"text": text}) for text in texts))
        words: list[str | Path] = [*COMMAND, "label", table, "-m", model, "-o", "-"]
        done = subprocess.run(words, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return list(map(orjson.loads, done.stdout.splitlines()))


def main(
    corpus: Path,
    model: Annotated[Path, typer.Option("--model", "-m")],
    clients: int = 32,
    seconds: Annotated[float, typer.Option(help="For each of the four rows.")] = 30,
    batch: int = 32,
) -> None:
    whole = read_corpus(corpus)
    texts = list((whole.test_part() or whole).texts[:TEXTS])
    expected = answers_of_command(model, texts)
    rows, faults = [], 0
    with textcat_server(model) as textcat, echo_server() as echo:
        for size in (1, batch):
            parts = [part for part in slices(len(texts), size) if part.stop - part.start == size]
            real = [classifying(texts[part], expected[part]) for part in parts]
            echoed: list[Exchange] = [(body, body.__eq__) for body, _ in real]
            for name, server, work in (("textcat", textcat, real), ("echo", echo, echoed)):
                asyncio.run(load(server.port, work, 1, seconds / 30))  # warms up
                before = server.cpu_seconds()
                outcome = asyncio.run(load(server.port, work, clients, seconds))
                cpu = (server.cpu_seconds() - before) / len(outcome.latencies)
                rate = len(outcome.latencies) / outcome.seconds
                waits = [f"{1000 * s:.1f}" for s in np.percentile(outcome.latencies, [50, 95, 99])]
                rates = f"{rate:,.0f}", f"{rate * size:,.0f}", f"{1000 * cpu:.3f}"
                rows.append((name, size, *rates, *waits, outcome.failed, outcome.wrong))
                faults += outcome.failed + outcome.wrong
    say(f"{clients} clients, {seconds:g} s a row; they share {core_count()} cores with the server")
    header = ("server", "texts", "requests/s", "texts/s", "CPU ms", "p50 ms", "p95 ms", "p99 ms")
    print_table((*header, "failed", "wrong"), rows)
    sys.exit(bool(faults))


if __name__ == "__main__":
    typer.run(main)
