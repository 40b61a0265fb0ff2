from dataclasses import replace

import numpy as np
import pytest

from kernel_sarsa_nav.cli.visits import stops_in_words, visits_in_words
from kernel_sarsa_nav.core.run import Run, Stop, Visit
from kernel_sarsa_nav.evaluation.tally import duration_text, lengths_of_stops, tally, with_places
from kernel_sarsa_nav.missions.mission import Mission, Waypoint

TIMES = np.arange(101.0)
STILL = Run("a", "kernel_sarsa", "failed", None, np.outer(TIMES, np.eye(6)[0]), np.empty((0, 3)))


def test_every_visit_of_a_mission_is_made_skipped_or_not_reached():
    visits = tuple(Visit("a", status, 1.0) for status in ("arrived", "skipped", "missed", "failed"))
    places = (Waypoint("a", 0, 0), Waypoint("b", 1, 0), Waypoint("c", 2, 0))
    twice, endless = (
        with_places(replace(STILL, visits=visits), Mission(places, n)) for n in (2, 0)
    )
    assert visits_in_words(twice) == "1 of 6 visits made, 1 skipped, 4 not reached"
    assert tally([endless])[:3] == (1, 1, 2)
    assert tally([with_places(STILL, Mission(places))])[:3] == (0, 0, 3)


def test_a_stop_lasts_until_it_drives_on_or_arrives_or_the_run_ends():
    speeds = np.interp(TIMES, [10, 12, 30, 31, 50, 51, 70, 71, 75, 76], [1, 0, 0, 1] * 2 + [1, 0])
    run = replace(
        STILL,
        commands=np.column_stack([TIMES, speeds, 0 * TIMES]),
        stops=(Stop(10, "a box"), Stop(50, "a box at the place"), Stop(75, "no way")),
        visits=(Visit("a", "skipped", 20), Visit("b", "arrived", 53)),
    )
    assert lengths_of_stops(run) == (21, 3, 25)
    assert stops_in_words(run) == "3, the longest 25.0 s"
    assert tally([replace(run, commands=STILL.commands)]).longest_stop_s is None


@pytest.mark.parametrize(
    ("seconds", "text"), [(4.24, "4.2 s"), (59.97, "1 min 0 s"), (18_130, "5 h 2 min")]
)
def test_durations_are_given_in_fitting_units(seconds, text):
    assert duration_text(seconds) == text
