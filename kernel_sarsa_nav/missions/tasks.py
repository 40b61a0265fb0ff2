"""What the robot does at a place: the user's own code, under a time limit."""

from collections.abc import Callable, Iterable, Mapping

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.missions.logbook import Logbook
from kernel_sarsa_nav.missions.mission import Waypoint
from kernel_sarsa_nav.missions.progress import FAILED

Tasks = Mapping[str, Callable[[Waypoint], object]]  # each returns true once it is done


class TaskRunner:
    """Runs one task at a time.

    Args:
        tasks: By name. One that has a `cancel` method is told when it is given up.
        log: Is told how each has ended.
    """

    def __init__(self, tasks: Tasks, log: Logbook) -> None:
        if not isinstance(tasks, Mapping):
            raise InputError(f"tasks must map names to functions, not be {tasks!r}")
        self._tasks, self._log = tasks, log
        self._running, self._spent = "", 0.0

    def check(self, names: Iterable[str]) -> None:
        """Raise `InputError` unless each name stands for a function."""
        for name in names:
            try:
                task = self._tasks[name]
            except KeyError:
                raise InputError(
                    f"the mission has a task {name!r}; give MissionExecutor a function for it, "
                    f"as in tasks={{{name!r}: function}}"
                ) from None
            if not callable(task):
                raise InputError(f"the task {name!r} must be a function of a place, not {task!r}")

    def run(self, name: str, place: Waypoint, elapsed: float, limit: float) -> str | None:
        """Call the task once, `elapsed` s after the last call, unless `limit` s have passed.

        Returns None while it goes on. At its end, returns why it failed, which is empty if it
        did not.
        """
        spent = self._spent = self._spent + elapsed if self._running else 0.0
        self._running, failure = name, ""
        try:
            if spent > limit - 1e-6:
                failure = f"timed out after {limit:g} s"
                self.abandon()
            elif not self._tasks[name](place):
                return None
        except KsnavError as error:
            failure = str(error)
        except Exception as error:  # a user's bug must not end the patrol
            failure = f"{type(error).__name__}: {error}"
        self._running = ""
        outcome = {"status": FAILED if failure else "done", "reason": failure}
        self._log.write("task", place=place.name, task=name, **outcome, seconds=round(spent, 1))
        return failure

    def abandon(self) -> None:
        """Give up the task that is running, if any."""
        name, self._running = self._running, ""
        if name and (cancel := getattr(self._tasks[name], "cancel", None)):
            cancel()
