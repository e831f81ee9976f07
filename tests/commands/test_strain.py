"""Full disks, read-only places, closed streams and rival runs: the right result, or one line."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

resource = pytest.importorskip("resource", reason="needs Linux")
pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")

WRITERS = {
    "out.textcat": "train {sample} --preset fast -m",
    "out.xlsx": "label {sample} -o",
    "out.html": "evaluate {sample} --html",
    "out.json": "audit {sample} -o",
}
# Enough to be taken for an earlier output. The other kinds must be real ones.
EARLIER = {
    "out.textcat": b'12345678{"__metadata__":{"textcat":',
    "out.html": b"<!doctype html><!-- textcat report -->",
}


@pytest.fixture
def shell(command, sample, sample_model, stories, tmp_path):
    """Run a line of sh in an empty folder, with standard output buffered as it is for users."""
    environment = os.environ | {
        "PATH": f"{Path(command[0]).parent}:{os.environ['PATH']}",
        "TEXTCAT_MODEL": str(sample_model),
        "PYTHONUNBUFFERED": "",
        # Under a limit on file size, Python would cache bytecode that is cut short.
        "PYTHONDONTWRITEBYTECODE": "1",
    }

    def run(line, **options):
        line = line.format(sample=f"'{sample}'", story=f"'{stories / 'wheat.txt'}'")
        options |= {"cwd": tmp_path, "env": environment, "timeout": 120}
        done = subprocess.run(line, shell=True, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr
        return done

    return run


def refusal(done):
    assert done.returncode == 1, done.stderr
    [line] = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    return line


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_leaves_the_earlier_output(shell, tmp_path, name):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    if name in EARLIER:
        (tmp_path / name).write_bytes(EARLIER[name])
    else:
        shell(f"textcat {WRITERS[name]} {name}")
    earlier = (tmp_path / name).read_bytes()
    done = shell(f"textcat {WRITERS[name]} {name}", preexec_fn=little_room)
    assert f"{name}: File too large; make room" in refusal(done)
    assert contents(tmp_path) == {name: earlier}


@pytest.mark.parametrize("locked", [".", "out.xlsx"])
def test_a_read_only_place_is_refused_before_the_work(shell, tmp_path, locked):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    humbly = "setpriv --bounding-set -dac_override" if os.geteuid() == 0 else ""
    (tmp_path / "out.xlsx").write_bytes(b"before")
    (tmp_path / locked).chmod(0o555)
    done = shell(f"{humbly} textcat label {{sample}} -o out.xlsx")
    (tmp_path / locked).chmod(0o755)
    assert "cannot write out.xlsx" in refusal(done)
    assert contents(tmp_path) == {"out.xlsx": b"before"}


def test_two_runs_leave_one_whole_report(shell, tmp_path):
    run = "textcat evaluate {sample} --html"
    assert shell(f"{run} alone.html").returncode == 0
    assert shell(f"{run} both.html & {run} both.html && wait $!").returncode == 0
    alone = (tmp_path / "alone.html").read_bytes()
    assert contents(tmp_path) == {"alone.html": alone, "both.html": alone}


def test_endless_input_is_refused_at_the_limit_for_text(shell):
    done = shell("ulimit -d 400000; yes wheat | textcat classify -")
    assert "over the limit of 32 MB" in refusal(done)


@pytest.mark.parametrize("words", ["classify {story}", "label {story} -o -"])
def test_a_full_standard_output_is_one_error(shell, words):
    assert "No space left" in refusal(shell(f"textcat {words} >/dev/full"))


def test_a_reader_that_has_gone_ends_the_run_quietly(shell):
    assert shell("textcat classify {story} | true").stderr == ""


@pytest.mark.parametrize("stream", ["2>&-", "2>/dev/full"])
def test_notes_that_cannot_be_shown_change_no_result(shell, stream):
    done = shell(f"textcat classify {{story}} --json --precision 0.8 {stream}")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "ok")


def test_closed_streams_count_as_empty(shell):
    assert json.loads(shell("textcat classify - --json <&-").stdout)["status"] == "empty"
    assert shell("textcat classify {story} --json >&-").returncode == 0


def test_running_out_of_memory_is_one_error(shell):
    done = shell("ulimit -d 300000; (echo %PDF-; cat /dev/zero) | textcat classify -")
    assert "too little memory" in refusal(done)
