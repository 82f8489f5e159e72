"""Work done in a child process, so that neither its slowness nor its death harms the worker."""

import mmap
import multiprocessing
import signal
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Concatenate

import psutil

from pds_stream.errors import PdsError

GREEDY_BYTES = 256_000_000
_SAMPLE_SECONDS = 0.02
_KILLED = -9  # SIGKILL, which is how the kernel frees memory.


class Crashed(Exception):
    """The child raised, died or overran. `blameless`: the cause cannot have been its input."""

    def __init__(self, cause: str, blameless: bool = False, trace: str = "") -> None:
        super().__init__(cause, blameless, trace)
        self.cause, self.blameless, self.trace = cause, blameless, trace


class Child[Resident]:
    """Holds the object that `make` returns, and calls functions on it. Closed after a crash."""

    def __init__(self, make: Callable[[], Resident], seconds: float) -> None:
        self._seconds = seconds
        self._ready = False
        context = multiprocessing.get_context("spawn")  # A forked Kafka client hangs.
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, make), daemon=True)
        self._process.start()
        theirs.close()

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._await_start()
            self._ready = True
        elif not self._process.is_alive():
            raise Crashed("a child process died while idle", blameless=True)

    def call[**Arguments, Result](
        self,
        function: Callable[Concatenate[Resident, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return self.start(function, *args, **kwargs)()

    def start[**Arguments, Result](
        self,
        function: Callable[Concatenate[Resident, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Callable[[], Result]:
        """Begin a call. What comes back waits for its result."""
        self.wait_until_ready()
        before = self._memory()
        try:
            self._pipe.send((function, args, kwargs))
        except OSError:
            raise Crashed("a child process died while idle", blameless=True) from None
        return lambda: self._result(before)

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _await_start(self) -> None:
        try:
            failure = self._pipe.recv()
        except EOFError, OSError:
            raise Crashed(f"its process died ({self._exit_code()})", blameless=True) from None
        if isinstance(failure, Crashed):
            raise PdsError(f"a child process could not start:\n{failure.trace}")
        if failure:
            raise failure

    def _result(self, memory_before: int) -> Any:
        deadline, peak = time.monotonic() + self._seconds, memory_before
        try:
            while not self._pipe.poll(_SAMPLE_SECONDS):
                peak = max(peak, self._memory())
                if time.monotonic() > deadline:
                    raise Crashed(f"the work took more than {self._seconds:g} s")
            reply = self._pipe.recv()
        except EOFError, OSError:
            raise _death(self._exit_code(), peak - memory_before) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _exit_code(self) -> int | None:
        self._process.join(5)
        return self._process.exitcode

    def _memory(self) -> int:
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0


def _death(exit_code: int | None, growth: int) -> Crashed:
    """A full machine kills whatever runs next, so only a greedy input is blamed for a kill."""
    if exit_code != _KILLED:
        return Crashed(f"its process died ({exit_code})")
    cause = f"its process was killed (out of memory?) after growing by {growth // 10**6} MB"
    return Crashed(cause, blameless=growth < GREEDY_BYTES)


def _serve(pipe: Connection, make: Callable[[], object]) -> None:
    # The worker decides when to stop. If it is killed, the pipe closes and so ends this loop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        resident = _attempt(make)
        pipe.send(resident if isinstance(resident, Exception) else None)
        while True:
            function, args, kwargs = pipe.recv()
            pipe.send(_attempt(function, resident, *args, **kwargs))
    except EOFError, OSError:
        return


def _attempt(function: Callable[..., object], *args: object, **kwargs: object) -> object:
    try:
        return function(*args, **kwargs)
    except PdsError as error:
        return PdsError(str(error))
    except Exception as error:
        full = isinstance(error, MemoryError) and not _has_room()
        machine = full or isinstance(error, OSError | ImportError)
        return Crashed(f"{type(error).__name__}: {error}"[:500], machine, traceback.format_exc())


def _has_room() -> bool:
    try:
        mmap.mmap(-1, GREEDY_BYTES).close()
    except OSError, MemoryError:
        return False
    return True
