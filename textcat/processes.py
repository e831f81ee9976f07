"""A pool of worker processes with limits on time and memory, for jobs and for document parsers.

Each worker has its own two pipes. The caller sees a worker's death as the end of one, and a worker
sees the caller's as the end of the other, so neither can wait for ever. The workers of
ProcessPoolExecutor, loky and pebble share pipes and locks, and those pools can hang when a worker
is killed in the middle of a message. Workers are not started by `multiprocessing`, which would
import the user's script again, and refuses to run inside a Dask worker.
"""

import faulthandler
import gc
import mmap
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import cache
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from textcat.parallel import keep_freed_memory

# Forked workers start at once and share the caller's memory. Only Linux forks safely.
CAN_FORK = sys.platform == "linux"
# The caller's import path comes first, and keeps the current folder's files from being imported.
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import spawned; spawned()"
ALIGNMENT = 64  # of shared arrays, in bytes: a cache line

_pipes: set[Any] = set()  # this process's ends of its pipes to other processes
_call_seconds: float | None = None  # in a worker, the time limit of its current call


class WorkerLostError(Exception):
    """The worker crashed or was killed before it answered."""


class WorkerTimeoutError(WorkerLostError):
    """The worker was ended because its call took too long."""


class Pool:
    """Runs `function` in up to `size` processes, which end with this one, however it ends.

    With `fork`, and on Linux, they all start now as copies of this process. Otherwise each is a
    fresh Python that starts when it is needed, may use `memory` bytes, and is replaced if it dies.
    """

    def __init__(
        self, function: Callable[..., Any], size: int, fork: bool = False, memory: int | None = None
    ) -> None:
        self._callers = ThreadPoolExecutor(size)  # a thread waits on each busy worker
        self._lock = threading.Lock()  # held to start or to kill a worker
        self._closed = False
        self._workers: list[Any] = []
        self._files = ExitStack()
        if fork and CAN_FORK:
            self._workers += (_Fork(function) for _ in range(size))
        else:
            self._inherited, shared = _share(function, self._files)
            self._setup = _pickled((memory, *shared))
        self._idle = self._workers.copy()

    def submit(self, *arguments: Any, seconds: float | None = None) -> Callable[[], Any]:
        """Queue a call, and return a function that waits for its result or raises its error."""
        future = self._callers.submit(self._call, _pickled((seconds, arguments)), seconds)

        def result() -> Any:
            while not wait([future], timeout=0.1).done:
                pass  # on Windows, Ctrl-C cannot interrupt a wait
            return future.result()

        return result

    def call(self, *arguments: Any, seconds: float | None = None) -> Any:
        """As `submit(...)()`, but with no thread between. Close the pool if it is interrupted."""
        if sys.platform == "win32":  # where Ctrl-C cannot interrupt a read
            return self.submit(*arguments, seconds=seconds)()
        return self._call(_pickled((seconds, arguments)), seconds)

    def close(self) -> None:
        """End the workers at once, busy or not."""
        with self._lock:
            self._closed = True
            for worker in self._workers:
                worker.kill()
        self._callers.shutdown(cancel_futures=True)
        while self._workers:
            _release(self._workers.pop())
        self._files.close()

    def _call(self, request: Message, seconds: float | None) -> Any:
        worker = self._take_worker()
        start = time.perf_counter()
        try:
            _send(worker.stdin, request)
            answer = _receive(worker.stdout)
        except EOFError, OSError:
            late = seconds is not None and time.perf_counter() - start >= seconds
            with self._lock:
                worker.kill()
                worker.wait()
            raise (WorkerTimeoutError if late else WorkerLostError) from None
        finally:
            self._idle.append(worker)
        result, error = pickle.loads(answer)
        if error:
            raise error
        return result

    def _take_worker(self) -> Any:
        with self._lock:
            if self._closed:
                raise WorkerLostError
            while self._idle:
                worker = self._idle.pop()
                if isinstance(worker, _Fork) or worker.poll() is None:
                    return worker
                self._workers.remove(worker)
                _release(worker)
            spawn: Any = subprocess.Popen(
                [sys.executable, "-c", START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=self._inherited,
                # On Windows, no console: no window opens, and Ctrl-C does not reach the worker.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._workers.append(spawn)
            _pipes.update((spawn.stdin, spawn.stdout))
        with suppress(OSError):  # a worker that is already dead fails its first call
            _send(spawn.stdin, self._setup)
        return spawn


class _Fork:
    """A forked worker, with the part of Popen's interface that the pool uses."""

    def __init__(self, function: Callable[..., Any]) -> None:
        requests, self.stdin = _pipe()
        self.stdout, answers = _pipe()
        _pipes.update((self.stdin, self.stdout))
        self._pid = os.fork()
        if not self._pid:
            _serve(lambda: function, requests, answers)
        requests.close()
        answers.close()

    def kill(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> None:
        if self._pid:
            with suppress(ChildProcessError):  # where SIGCHLD is ignored, the system has waited
                os.waitpid(self._pid, 0)
            self._pid = 0  # the system may now give it to another process


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    _enlarge(writing)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _enlarge(pipe: int | IO[bytes]) -> None:
    """So that most messages pass without waiting for their reader."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)


def _release(worker: Any) -> None:
    worker.wait()
    for pipe in (worker.stdin, worker.stdout):
        _pipes.discard(pipe)
        pipe.raw.close()  # without a flush, which would fail


def _close_inherited_pipes() -> None:
    """A forked copy of a pipe would hide its owner's death from the process at the other end."""
    while _pipes:
        _pipes.pop().raw.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_pipes)


class Message(list[memoryview]):
    """A pickle in parts, so that a large value in it is not copied."""

    def write(self, part: Any) -> None:
        self.append(pickle.PickleBuffer(part).raw())


def _pickled(value: object) -> Message:
    pickle.dump(value, message := Message())
    return message


def _send(pipe: IO[bytes], message: Message) -> None:
    pipe.write(sum(map(len, message)).to_bytes(8))
    pipe.writelines(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(header := pipe.read(8))
    if len(header) < 8 or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def _share(value: object, files: ExitStack) -> tuple[list[int], tuple[Any, ...]]:
    """Pickle `value` with its arrays in shared memory, so that all workers use one copy of a model.

    Returns the descriptors that a worker must inherit, and the arguments for `_unshare`.
    The memory has no name in any folder, so a killed run leaves nothing behind.
    """
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    if not buffers:
        return [], (pickled, [], ())
    inherited: list[int]
    spans, size = [], 0
    for buffer in buffers:
        spans.append(slice(size, size + buffer.raw().nbytes))
        size = (spans[-1].stop // ALIGNMENT + 1) * ALIGNMENT
    if sys.platform == "win32":
        inherited, address = [], (-1, size, f"textcat-{os.urandom(16).hex()}")
        memory = files.enter_context(mmap.mmap(*address))
    else:
        from tempfile import TemporaryFile

        memory = files.enter_context(TemporaryFile())  # noqa: SIM115
        memory.truncate(size)
        inherited, address = [memory.fileno()], (memory.fileno(), size)
    for span, buffer in zip(spans, buffers, strict=True):
        memory.seek(span.start)
        memory.write(buffer.raw())
    memory.flush()
    return inherited, (pickled, spans, address)


def _unshare(pickled: bytes, spans: list[slice], address: Any) -> Any:
    memory = memoryview(mmap.mmap(*address, access=mmap.ACCESS_COPY) if spans else b"")  # type: ignore[misc]
    return pickle.loads(pickled, buffers=[memory[span] for span in spans])


def spawned() -> NoReturn:
    """The main function of a worker that was not forked."""
    # Move the pipes off the standard streams, so that nothing a parser prints gets into them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    _enlarge(requests)
    _enlarge(answers)
    memory, *shared = pickle.loads(_receive(requests))
    if memory:
        _limit_memory(memory)
    _serve(cache(lambda: _unshare(*shared)), requests, answers)


def _serve(load: Callable[[], Any], requests: IO[bytes], answers: IO[bytes]) -> NoReturn:
    """Answer calls to the function that `load` gives, until the caller is gone."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
        if sys.platform != "win32":  # the caller may ignore, handle or block the timer's signal
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        _pipes.update((requests, answers))
        # Calls make many short-lived objects, and a full collection would copy a fork's pages.
        gc.freeze()
        keep_freed_memory()
        gc.set_threshold(100_000)
        inbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
        while True:
            answer = _answer(load, inbox)
            _send(answers, answer)
    finally:
        os._exit(1)


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> NoReturn:
    """On its own thread, so that a busy worker also notices that the caller is gone."""
    try:
        while True:
            inbox.put(_receive(requests))
    finally:
        os._exit(1)


def _answer(load: Callable[[], Any], inbox: SimpleQueue[bytes]) -> Message:
    global _call_seconds
    seconds, arguments = pickle.loads(inbox.get())
    _call_seconds = seconds
    restart_timer()
    try:
        return _pickled((load()(*arguments), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return _pickled((None, error))
    finally:
        if seconds:
            _end_after(0)


def restart_timer() -> None:
    """Give a worker's current call its whole time again, for its next step. Elsewhere, nothing."""
    if _call_seconds:
        # A little long, so that by the caller's clock the time is surely up.
        _end_after(_call_seconds + 0.05)


def _end_after(seconds: float) -> None:
    """Or never, given 0. Neither timer needs the GIL, so both work inside compiled code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:  # it starts a thread, which takes as long as parsing a small file
        faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    else:
        faulthandler.cancel_dump_traceback_later()


def _limit_memory(limit: int) -> None:
    """Make this process's allocations fail beyond `limit` bytes."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), as the 18 words of 64-bit Windows.
        limits = (ctypes.c_uint64 * 18)()
        limits[2] = 0x100 | 0x400  # LimitFlags: PROCESS_MEMORY, and no dialog after a crash
        limits[14] = limit  # ProcessMemoryLimit
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
    else:
        import resource

        with suppress(ValueError, OSError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
