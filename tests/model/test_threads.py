from contextlib import ExitStack

from threadpoolctl import threadpool_info, threadpool_limits

from textcat.parallel import one_blas_thread


def test_overlapping_calls_give_blas_its_threads_back():
    with threadpool_limits(2), ExitStack() as first, ExitStack() as second:
        before = threadpool_info()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        second.close()
        assert threadpool_info() == before
