import numpy as np

from kernel_sarsa_nav.evaluation.routes import curve, mixed_routes, office_route, point_goal


def turns(route):
    steps = np.diff(route, axis=0)
    return np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))))


def turning_per_metre(routes):
    lengths = [np.hypot(*np.diff(route, axis=0).T).sum() for route in routes]
    return sum(turns(route).sum() for route in routes) / sum(lengths)


def test_a_seed_names_one_route():
    first, second = mixed_routes(3, 0), mixed_routes(3, 1)
    assert np.array_equal(first["office_1"], second["office_1"])
    assert np.array_equal(first["curve_2"], second["curve_2"])
    assert not np.array_equal(first["office_0"], second["office_3"])


def test_raw_routes_move_from_cell_to_cell_and_smoothing_keeps_their_ends():
    raw, smooth = office_route(0, smoothed=False), office_route(0)
    assert np.allclose(np.abs(np.diff(raw, axis=0)).max(axis=1), 0.1)
    assert np.allclose(raw[[0, -1]], smooth[[0, -1]])


def test_curves_have_corners_up_to_a_right_angle():
    assert np.isclose(max(turns(curve(seed)).max() for seed in range(20)), np.pi / 2)


def test_point_goals_lie_all_round():
    goals = np.concatenate([point_goal(seed) for seed in range(100)])
    assert np.all(np.abs(np.hypot(*goals.T) - 1.5) <= 1.0)
    assert len(np.unique(np.sign(goals), axis=0)) == 4


def test_office_routes_bend_about_as_much_as_those_in_a_real_building(shared_data):
    files = sorted((shared_data / "plans").glob("willow_0?.csv"))
    real = turning_per_metre([np.loadtxt(file, delimiter=",", skiprows=1) for file in files])
    assert 0.8 < turning_per_metre([office_route(seed) for seed in range(8)]) / real < 1.5
