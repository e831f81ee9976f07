import operator
import socket

import distributed
import psutil
import pytest

from textcat.errors import TextcatError
from textcat.jobs import cluster
from textcat.jobs.workers import map_tasks


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        yield client


def test_a_killed_worker_loses_no_row(client, label, midway, big_table, tmp_path):
    label(big_table, to=tmp_path / "local.jsonl")
    out = tmp_path / "cluster.jsonl"
    run = midway(big_table, out, "--scheduler", client.scheduler.address)
    workers = client.run(lambda: psutil.Process().pid)
    psutil.Process(min(workers.values())).kill()
    run.resume()
    errors = run.communicate(timeout=120)[1]
    assert run.returncode == 0, errors
    assert out.read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "textcat" not in str(plugins)


def test_workers_read_a_folder_and_its_parsers_run(textcat, sample_model, client, tmp_path):
    (tmp_path / "a.html").write_text("<p>Wheat and grain exports rose.</p>")
    words = ["label", ".", "-m", sample_model, "-o", "-"]
    on_cluster = textcat(*words, "--scheduler", client.scheduler.address, cwd=tmp_path)
    assert on_cluster.stdout == textcat(*words, cwd=tmp_path).stdout != ""


def test_the_shared_value_is_loaded_once_on_each_worker(client):
    # Each task grows the list that it is given, so a fresh copy would start again from one.
    address = client.scheduler.address
    grown = list(map_tasks(operator.iadd, [], [[0]] * 20, scheduler=address, ahead=0))
    assert [len(outcome) for outcome in grown].count(1) in (1, 2)


def test_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(TextcatError, match="no Dask scheduler answers"):
            list(map_tasks(pow, 2, [1], scheduler=address))


def test_a_worker_that_joins_as_the_work_ends_is_no_error(client):
    def forget(dask_worker):
        [name] = (name for name in dask_worker.plugins if "textcat" in name)
        del dask_worker.plugins[name]

    outcomes = map_tasks(pow, 2, [3], scheduler=client.scheduler.address)
    assert next(outcomes) == 8
    client.run(forget)
    assert list(outcomes) == []
