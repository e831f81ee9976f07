import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from textcat.corpus.extract import limits
from textcat.corpus.extract.isolation import call_isolated
from textcat.errors import CorpusError


def test_one_helper_serves_call_after_call():
    assert call_isolated(os.getpid) == call_isolated(os.getpid) != os.getpid()


def test_a_crash_costs_one_call():
    with pytest.raises(CorpusError, match="crashed"):
        call_isolated(os.abort)
    assert call_isolated(len, "abc") == 3


def test_a_hang_in_compiled_code_costs_one_call(monkeypatch):
    monkeypatch.setattr(limits, "PARSER_SECONDS", 0.3)
    with pytest.raises(CorpusError, match=r"took over 0\.3 seconds"):
        call_isolated(re.match, "(a+)+b", "a" * 99)
    assert call_isolated(len, "abc") == 3


def test_what_a_parser_prints_is_not_its_answer():
    assert call_isolated(os.write, 1, b"noise") == 5


def test_a_busy_helper_ends_with_a_killed_caller():
    code = (
        "import os, time; from textcat.corpus.extract.isolation import call_isolated as call;"
        "print(call(os.getpid), flush=True); call(time.sleep, 50)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as caller:
        helper = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 20
        while helper.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_plain_text_needs_no_parser_and_no_helper():
    code = (
        "import sys; from textcat.corpus.extract.documents import read_files;"
        "print(next(read_files(['-']))[1].text, *sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input="wheat", text=True
    ).split()
    assert printed[0] == "wheat"
    assert not {"subprocess", "pypdfium2", "selectolax", "email"} & {*printed}
