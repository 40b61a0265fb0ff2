"""The learning curve, in bounded memory however long training runs."""

from statistics import fmean

COLUMNS = ("steps", "success", "reward", "samples")
EPISODES_A_POINT = 20
MAX_POINTS = 200


class LearningCurve:
    """Each point is a mean over episodes. When full, neighbouring points merge."""

    def __init__(self, columns: dict[str, list[float]] | None = None, episodes: int = 0) -> None:
        self.episodes = episodes
        self._points = (
            list(zip(*(columns[name] for name in COLUMNS), strict=True)) if columns else []
        )
        self._open: list[tuple[float, ...]] = []

    def add(self, steps: int, success: bool, reward: float, samples: int) -> None:
        """One episode: the steps trained so far, its mean reward a tick, the samples stored."""
        self.episodes += 1
        self._open.append((steps, success, reward, samples))
        if len(self._open) >= min(max(EPISODES_A_POINT, self.episodes // MAX_POINTS), 1000):
            self._points.append(_merged(self._open))
            self._open = []
        if len(self._points) >= MAX_POINTS:
            self._points = [_merged(self._points[i : i + 2]) for i in range(0, MAX_POINTS, 2)]

    def columns(self) -> dict[str, list[float]]:
        """The points so far, as one list for each of COLUMNS."""
        points = self._points + ([_merged(self._open)] if self._open else [])
        return {name: [point[i] for point in points] for i, name in enumerate(COLUMNS)}


def _merged(points: list[tuple[float, ...]]) -> tuple[float, ...]:
    steps, successes, rewards, samples = zip(*points, strict=True)
    return steps[-1], round(fmean(successes), 4), round(fmean(rewards), 4), samples[-1]
