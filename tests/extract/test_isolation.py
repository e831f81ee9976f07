import ctypes
import os
import re
import subprocess
import sys
import time

import psutil
import pytest

from textcat.corpus.extract import limits
from textcat.corpus.extract.containers import Member
from textcat.corpus.extract.documents import call_isolated, read_members
from textcat.corpus.extract.formats import HTML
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


@pytest.mark.skipif(
    sys.platform == "darwin"
    or (sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")),
    reason="macOS and Wine enforce no limit on memory",
)
def test_a_parser_cannot_take_all_memory():
    with pytest.raises(MemoryError):
        call_isolated(eval, f"len(bytes({limits.PARSER_MEMORY}))")


def test_a_helper_that_died_while_idle_costs_no_call(wait_for_the_end):
    helper = psutil.Process(call_isolated(os.getpid))
    helper.kill()
    wait_for_the_end(helper)
    assert call_isolated(len, "abc") == 3


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from textcat.corpus.extract.documents import documents_from_bytes as read\n"
        "print('once', next(read(b'<html>wheat')).text)"
    )
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"])
    assert printed.split() == [b"once", b"wheat"]


def test_what_a_parser_prints_is_not_its_answer():
    assert call_isolated(os.write, 1, b"noise") == 5


def test_a_busy_helper_ends_with_a_killed_caller(wait_for_the_end):
    code = (
        "import os, time; from textcat.corpus.extract.documents import call_isolated as call;"
        "print(call(os.getpid), flush=True); call(time.sleep, 50)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as caller:
        helper = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    wait_for_the_end(helper)


def test_ctrl_c_does_not_wait_for_a_busy_helper(interruptible, wait_for_the_end):
    code = (
        "import os, time; from textcat.corpus.extract.documents import call_isolated as call;"
        "print(call(os.getpid), flush=True); call(time.sleep, 50)"
    )
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with interruptible([sys.executable, "-c", code], **streams) as caller:
        helper = psutil.Process(int(caller.stdout.readline()))
        time.sleep(0.1)  # for the second call to start
        caller.press_ctrl_c()
        assert b"KeyboardInterrupt" in caller.communicate(timeout=30)[1]
    wait_for_the_end(helper)


def test_plain_text_needs_no_parser_and_no_helper():
    code = (
        "import sys; from textcat.corpus.extract.documents import read_files;"
        "print(next(read_files(['-']))[1].text, *sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input="wheat", text=True
    ).split()
    assert printed[0] == "wheat"
    assert not {"subprocess", "pypdfium2", "selectolax", "email", "anydoc", "PIL", "tarfile"} & {
        *printed
    }


def test_a_crash_among_files_that_share_a_call_costs_only_its_own():
    page = Member(b"<p>wheat", "html", HTML)
    crash = Member(b"__import__('os').abort()", "html", HTML._replace(read=eval))
    found = dict(read_members(enumerate([page, crash, page]), None))
    assert [found[0].text, found[2].text] == ["wheat", "wheat"]
    assert "crashed" in found[1].reason
