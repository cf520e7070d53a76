"""Stop a call to a user's function that runs for too long."""

import ctypes
import faulthandler
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Self, TypeVar

A = TypeVar("A")
T = TypeVar("T")

WORKER_NAME = "eraca worker"
"""The main thread's name in a process that we started, and so may end."""
_GRACE_SECONDS = 2


class TimeLimitReached(BaseException):
    """Not an Exception, which a function's own retry loop would catch."""


class TimeLimit:
    """A limit on each call that is made through `on`, within a `with` block."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds, self._renew_at = seconds, 0.0
        thread = threading.current_thread()
        has_alarm = hasattr(signal, "setitimer") and thread is threading.main_thread()
        self._call = _with_alarm if has_alarm else _in_thread
        self._may_exit = thread.name == WORKER_NAME

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._renew_at:
            faulthandler.cancel_dump_traceback_later()

    def on(self, function: Callable[[A], T]) -> Callable[[A], T]:
        return partial(self._within, function, self._seconds) if self._seconds else function

    def _within(self, function: Callable[[A], T], seconds: float, argument: A) -> T:
        # Compiled code heeds no exception, so only the end of its process stops it. That
        # deadline costs a thread to set, and so is put off just once a second.
        if self._may_exit and time.monotonic() > self._renew_at:
            self._renew_at = time.monotonic() + 1
            faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=2)
        return self._call(function, argument, seconds)


def _with_alarm(function: Callable[[A], T], argument: A, seconds: float) -> T:
    def ring(*_: object) -> None:
        raise TimeLimitReached(f"it ran for more than {seconds:g} s")

    earlier = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return function(argument)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def _in_thread(function: Callable[[A], T], argument: A, seconds: float) -> T:
    """For Windows and Dask. A thread that is waiting is left, and ends when its wait does."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(function(argument))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    if wait([outcome], seconds).done:
        return outcome.result()
    stop = ctypes.py_object(TimeLimitReached)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), stop)
    thread.join(0.1)  # so that it draws no random numbers meant for the next artifact
    raise TimeLimitReached(f"it ran for more than {seconds:g} s")
