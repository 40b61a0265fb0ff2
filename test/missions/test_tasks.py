import pytest
from missions.patrol import A, B, Patrol, entries

from kernel_sarsa_nav.core.errors import InputError

PHOTO = A._replace(task="photo", wait=0)


class Camera:
    def __init__(self, ticks):
        self.ticks, self.places, self.cancels = ticks, [], 0

    def __call__(self, place):
        self.places.append(place)
        return len(self.places) >= self.ticks

    def cancel(self):
        self.cancels += 1


def test_a_task_is_called_with_its_place_on_each_tick_until_it_returns_true():
    patrol = Patrol(PHOTO, B, tasks={"photo": (camera := Camera(30))})
    assert (patrol.run(3), patrol.visits) == ("working: a (place 1, lap 1)", [])
    assert (patrol.run(5), camera.places) == ("complete", [PHOTO] * 30)
    assert [visit.reason for visit in patrol.executor.visits] == ["", ""]


@pytest.mark.parametrize(
    ("task", "why"), [(lambda _: False, "timed out after 4 s"), (lambda _: 1 / 0, "ZeroDivision")]
)
def test_a_task_that_fails_is_recorded_and_the_patrol_goes_on(tmp_path, task, why):
    file = tmp_path / "night.jsonl"
    patrol = Patrol(PHOTO, B, journal=file, tasks={"photo": task}, task_timeout=4)
    assert (patrol.run(7), patrol.outcomes) == ("complete", ["a arrived", "b arrived"])
    assert why in patrol.executor.visits[0].reason
    (entry,) = entries(file, "task")
    assert (entry["task"], entry["place"], entry["status"]) == ("photo", "a", "failed")
    assert why in entry["reason"]


def test_a_task_that_an_errand_cuts_short_is_told_so_and_done_afterwards():
    patrol = Patrol(PHOTO, B, tasks={"photo": (camera := Camera(30))})
    patrol.run(2)
    patrol.executor.errand(7, 0)
    assert (patrol.run(10), patrol.outcomes) == ("complete", ["a arrived", "b arrived"])
    assert ([goal[0] for goal in patrol.goals], camera.cancels) == ([1, 7, 1, 2], 1)


@pytest.mark.parametrize("done", [True, False])
@pytest.mark.parametrize("act", ["pause", "cancel"])
def test_a_task_may_stop_the_mission(act, done):
    patrol = Patrol(PHOTO, B, tasks={"photo": lambda _: getattr(patrol.executor, act)() or done})
    assert (patrol.run(5)[:4], patrol.goal) == (act[:4], None)


@pytest.mark.parametrize("tasks", [None, {"foto": print}, {"photo": "take_photo"}, [print]])
def test_a_task_without_a_function_is_refused_before_the_robot_moves(tasks):
    with pytest.raises(InputError, match="task"):
        Patrol(PHOTO, tasks=tasks)
