"""Where batches run: in this process, in local processes or on Dask, behind one interface."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from joblib.externals import loky

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.given import Workers
from eraca_dash.importing.generation.shipping import pack
from eraca_dash.importing.generation.time_limit import WORKER_NAME

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

# The hash seed, which sets the order of a set of strings, is the one that Dask's workers use.
_WORKER_ENVIRONMENT = {
    "PYTHONHASHSEED": "6640",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Pool:
    """Runs each task at once in this process, where a debugger can follow it."""

    is_remote = False
    lost: tuple[type[Exception], ...] = ()
    """What a task raises when its worker died."""

    def slots(self) -> int:
        return 1

    def send(self, value: object) -> object:
        """An argument in the form in which it travels."""
        return pack(value) if self.is_remote else value

    def share(self, value: object) -> object:
        """Like `send`, for an argument that many tasks take."""
        return self.send(value)

    def submit(self, task: Callable[..., T], *arguments: object) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(task(*arguments))
        return future

    def stop(self) -> None:
        """End what is running. The pool starts afresh if it is used again."""


class Threads(Pool):
    """A thread a core, for work that is done outside Python."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(self.slots())

    def slots(self) -> int:
        return int(loky.cpu_count())

    def submit(self, task: Callable[..., T], *arguments: object) -> Future[T]:
        return self._executor.submit(task, *arguments)

    def stop(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._executor = ThreadPoolExecutor(self.slots())


class Processes(Pool):
    """Fresh interpreters rather than forks, which need no `if __name__ == "__main__"`."""

    is_remote = True
    lost = (loky.BrokenProcessPool,)

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: loky.ProcessPoolExecutor | None = None

    def slots(self) -> int:
        return self._count

    def submit(self, task: Callable[..., T], *arguments: object) -> Future[T]:
        if self._executor is None:
            unset = {name: v for name, v in _WORKER_ENVIRONMENT.items() if name not in os.environ}
            self._executor = loky.ProcessPoolExecutor(
                self._count, env=unset, initializer=_start_worker, initargs=[os.getpid()]
            )
        try:
            return self._executor.submit(task, *arguments)
        except loky.BrokenProcessPool:
            self._executor = None  # It ends its own workers.
            return self.submit(task, *arguments)

    def stop(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def _start_worker(parent: int) -> None:
    threading.current_thread().name = WORKER_NAME

    def watch() -> None:
        """Without this, the workers of a killed notebook kernel would wait for ever."""
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


class Cluster(Pool):
    """The user's own Dask cluster, which stays open afterwards."""

    is_remote = True

    def __init__(self, client: "Client") -> None:
        from distributed import KilledWorker

        self.lost = (KilledWorker,)
        self._client = client
        self._executor = client.get_executor(pure=False)

    def slots(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def share(self, value: object) -> object:
        # A task's result, unlike scattered data, is made again if its worker dies.
        return self._client.submit(bytes, self.send(value), pure=False)

    def submit(self, task: Callable[..., T], *arguments: object) -> Future[T]:
        return self._executor.submit(task, *arguments)

    def stop(self) -> None:
        self._executor.shutdown(wait=False)
        self._executor = self._client.get_executor(pure=False)


def pool_for(workers: Workers, tasks: int) -> Pool:
    if workers is None:
        return Processes(min(loky.cpu_count(), tasks))
    if isinstance(workers, int) and workers >= 0:
        return Processes(min(workers, tasks)) if workers else Pool()
    if not isinstance(workers, int) and hasattr(workers, "get_executor"):
        return Cluster(workers)
    raise EracaError(
        f"workers is {workers!r}. Give a number of processes, 0 for this process, or a Dask Client."
    )
