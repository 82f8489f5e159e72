"""Work done in a child process, so that neither its slowness nor its death harms the worker."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Concatenate

from pds_stream.errors import PdsError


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
            self._receive(None, blameless=True)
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
        try:
            self._pipe.send((function, args, kwargs))
        except OSError:
            raise Crashed("a child process died while idle", blameless=True) from None
        return lambda: self._receive(self._seconds, blameless=False)

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _receive(self, seconds: float | None, blameless: bool) -> Any:
        try:
            if not self._pipe.poll(seconds):
                raise Crashed(f"the work took more than {seconds:g} s")
            reply = self._pipe.recv()
        except EOFError, OSError:
            self._process.join(5)
            raise Crashed(f"its process died ({self._process.exitcode})", blameless) from None
        if isinstance(reply, Crashed) and blameless:
            raise PdsError(f"a child process could not start:\n{reply.trace}")
        if isinstance(reply, Exception):
            raise reply
        return reply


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
        machine = isinstance(error, OSError | ImportError)
        return Crashed(f"{type(error).__name__}: {error}"[:500], machine, traceback.format_exc())
