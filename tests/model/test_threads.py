import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from textcat import loops
from textcat.parallel import one_blas_thread


def test_overlapping_calls_give_blas_its_threads_back():
    with threadpool_limits(2), ExitStack() as first, ExitStack() as second:
        before = threadpool_info()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        second.close()
        assert threadpool_info() == before


FORKING = """
import os, sys, threading
from textcat import Categorizer, read_corpus

categorizer, texts = Categorizer.load(sys.argv[1]), (list(read_corpus(sys.argv[2]).texts) * 4)[:500]
expected = categorizer.classify(texts)

def classify_forever():
    while True:
        categorizer.classify(texts)

threading.Thread(target=classify_forever, daemon=True).start()
for _ in range(30):
    if not (child := os.fork()):
        os._exit(categorizer.classify(texts) != expected)
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_forking_while_another_thread_classifies(sample_model, sample):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    words = [sys.executable, "-c", FORKING, sample_model, sample]
    subprocess.run(words, env=environment, check=True, timeout=100)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", "*.o"])
def test_a_damaged_cache_of_compiled_code_is_made_again(tmp_path, pattern):
    if pattern == "*.o" and not loops.IS_NATIVE:
        pytest.skip("numba runs the loops here")
    code = f"from textcat import loops; loops.IS_NATIVE = {pattern == '*.o'}; "
    code += "from textcat.learners.ranking import *; print(best_labels(np.eye(3), 1).ravel())"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        files = list(tmp_path.rglob(pattern))
        assert printed.strip() == "[0 1 2]" and files and all(f.stat().st_size for f in files)
        for file in files:
            file.write_bytes(b"")
