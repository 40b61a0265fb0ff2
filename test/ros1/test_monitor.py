import numpy as np

from kernel_sarsa_nav.nodes.ros1_link.monitor import LinkMonitor


def open_times(monitor, start, end, hearing):
    times = []
    for now in np.arange(start, end, 0.03):
        if hearing:
            monitor.hear(now)
        if monitor.open(now):
            times.append(round(now, 2))
    return times


def test_it_opens_with_the_odometry_and_closes_within_the_bases_timeout():
    monitor = LinkMonitor(0.0)
    assert open_times(monitor, 0.0, 1.0, hearing=False) == []
    assert open_times(monitor, 1.0, 2.0, hearing=True)[0] == 1.0
    assert open_times(monitor, 2.0, 2.9, hearing=False)[-1] == 2.18
    assert not monitor.needs_replacing(2.9, ended=False)
    assert monitor.needs_replacing(3.1, ended=False)


def test_after_a_freeze_it_lets_the_waiting_command_go_by_and_keeps_the_connection():
    monitor = LinkMonitor(0.0)
    open_times(monitor, 0.0, 1.0, hearing=True)
    assert not monitor.open(5.0)
    assert not monitor.needs_replacing(5.0, ended=False)
    assert open_times(monitor, 5.0, 6.0, hearing=True)[0] == 5.06


def test_a_connection_that_brings_nothing_is_given_time_but_not_for_ever():
    monitor = LinkMonitor(0.0)
    assert [monitor.needs_replacing(now, ended=False) for now in (10, 20)] == [False, True]
    assert [monitor.needs_replacing(now, ended=True) for now in (0.5, 2)] == [False, True]
