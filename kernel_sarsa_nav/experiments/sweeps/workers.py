"""Where trials run. Either way they come back one by one, as they finish."""

import asyncio
from collections.abc import Callable, Generator

from joblib import Parallel, delayed
from joblib.externals.loky.process_executor import TerminatedWorkerError

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.extras import require
from kernel_sarsa_nav.experiments.sweeps.trials import Scores, Trial, run_trial

CONNECT_TIMEOUT = 10.0  # s
RESUME = "finished trials are kept, so run the same command again"

Finished = Generator[tuple[Trial, Scores | None], None, None]


def on_this_machine(trials: list[Trial], jobs: int | None) -> Finished:
    """Run trials in `jobs` processes, by default one for each core."""
    require("joblib")
    parallel = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
    try:
        yield from parallel(delayed(run_trial)(trial) for trial in trials)
    except TerminatedWorkerError as error:
        raise KsnavError(f"a worker was killed, perhaps for want of memory; {RESUME}") from error


def on_cluster(trials: list[Trial], scheduler: str, say: Callable[[str], None]) -> Finished:
    """Dask gives a lost worker's trials to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise KsnavError("--scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, asyncio.TimeoutError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler}; give the address that it printed, "
            "such as tcp://HOST:8786"
        ) from error
    with client:
        workers = len(client.nthreads())
        say(f"Workers at {scheduler}: {workers or 'none yet; waiting for one'}")
        try:
            # No list of the futures is kept, so the cluster forgets each result once it is read.
            for future in as_completed(client.map(run_trial, trials, pure=False), loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise KsnavError(f"a trial lost one worker after another; {RESUME}") from error
        except (FutureCancelledError, OSError) as error:
            raise KsnavError(f"lost the scheduler at {scheduler}; {RESUME}") from error
        except (ImportError, RuntimeError) as error:  # Dask's word for a graph it cannot load
            raise KsnavError(
                "the cluster cannot run a trial; install this release of kernel_sarsa_nav on the "
                f"scheduler and every worker ({' '.join(str(error).split())})"
            ) from error
