import shutil
import sqlite3

import numpy as np
import pytest
from recordings import command, header, make, odometry, plan, save, straight

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.formats.bags import topics
from kernel_sarsa_nav.formats.bags.columns import Columns
from kernel_sarsa_nav.formats.bags.recording import read_recording
from kernel_sarsa_nav.formats.bags.storage import open_bag, standard_types
from kernel_sarsa_nav.formats.bags.writing import odometry_message

DRIVE = [*straight(), command(1.01, 0.5, -0.25), plan(0.5, [[0, 0, 0], [2, 0, 1]])]


def read(path, asked=None):
    with open_bag(path) as bag:
        odom = topics.odometry_topic(bag, Interface(), asked)
        commands = topics.command_topic(bag, Interface(), None, odom)
        recording = read_recording(bag, odom, commands, topics.plan_topic(bag, None, odom))
    return recording, bag.notes


def storage_file(folder):
    return folder if folder.is_file() else next(folder.glob(f"{folder.name}.*"))


FORMATS = [
    *[("ros1", compression) for compression in ("none", "bz2", "lz4")],
    *[("sqlite3", compression) for compression in ("none", "file", "message")],
    *[("mcap", compression) for compression in ("none", "file", "message", "storage")],
]


@pytest.mark.parametrize(("storage", "compression"), FORMATS)
def test_every_format_reads_alike_as_a_folder_and_as_a_bare_file(tmp_path, storage, compression):
    bag = save(tmp_path / ("a.bag" if storage == "ros1" else "a"), DRIVE, storage, compression)
    for path in (bag, storage_file(bag)):
        recording, notes = read(path)
        assert (recording.messages, recording.frames, notes) == (81, ("odom", "base_link"), [])
        assert recording.odometry[-1] == pytest.approx([4.0, 2.0, 0, 0, 0.5, 0])
        assert recording.commands[0] == pytest.approx([1.01, 0.5, -0.25])
        assert recording.plans[0].poses == pytest.approx(np.array([[0, 0, 0], [2, 0, 1]]))


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize("padding", [0, 3])
def test_batches_decode_as_rosbags_does(tmp_path, little_endian, padding):
    types, random = standard_types(), np.random.default_rng(0)
    sent = [
        odometry_message(7.25 + n, "f" * (n % 9), "c" * (n % 5), random.normal(size=5).tolist())
        for n in range(45)
    ]
    with open_bag(save(tmp_path / "a", DRIVE)) as bag:
        columns = Columns(bag, topics.odometry_topic(bag, Interface(), None))
        for message in sent:
            data = types.serialize_cdr(message, topics.ODOMETRY, little_endian=little_endian)
            columns.pending.append(bytes(data) + bytes(padding))
            columns.received.append(0)
        rows = columns.finish()
    expected = [
        (
            m.header.stamp.sec,
            m.pose.pose.position.y,
            m.pose.pose.orientation.w,
            m.twist.twist.angular.z,
        )
        for m in sent
    ]
    assert np.array_equal(rows[:, [2, 5, 9, 11]], expected)


def test_split_files_are_read_in_numerical_order_and_a_missing_one_is_named(tmp_path):
    folder = tmp_path / "split"
    folder.mkdir()
    names = [f"split_{n}.mcap" for n in range(12)]
    for n, name in enumerate(names):
        part = save(tmp_path / f"p{n}", straight(0.95, start=n, x=n / 2), "mcap")
        shutil.move(storage_file(part), folder / name)
    recording, _ = read(folder)
    assert (recording.messages, len(recording.time_jumps)) == (240, 0)

    metadata = f"rosbag2_bagfile_information:\n  relative_file_paths: {names}"
    (folder / "metadata.yaml").write_text(metadata)
    (folder / names[4]).unlink()
    recording, notes = read(folder)
    assert (recording.messages, notes) == (220, ["split_4.mcap is missing from the bag"])


@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information:\n  vers"])
def test_damaged_bag_without_metadata(tmp_path, metadata):
    bag = save(tmp_path / "a", DRIVE)
    (bag / "metadata.yaml").unlink()
    if metadata is not None:
        (bag / "metadata.yaml").write_text(metadata)
    recording, notes = read(bag)
    assert recording.messages == 81
    assert "metadata.yaml is missing" in notes[0]


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("ros1", "none"), ("ros1", "lz4"), ("sqlite3", "none"), ("mcap", "none")],
)
def test_damaged_bag_cut_short(tmp_path, storage, compression):
    name = "a.bag" if storage == "ros1" else "a"
    file = storage_file(save(tmp_path / name, straight(40), storage, compression))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10 + 1])
    before = file.read_bytes()
    recording, notes = read(tmp_path / name)
    assert 350 < recording.messages < 600
    assert recording.distance() == pytest.approx((recording.messages - 1) / 40)
    assert "cut short" in notes[0]
    assert file.read_bytes() == before


def test_damaged_bag_whose_sqlite_table_has_lost_its_top(tmp_path):
    long = np.arange(600).reshape(-1, 2)  # takes several pages
    file = storage_file(save(tmp_path / "a", [*straight(150), plan(1, long)]))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    recording, notes = read(file)
    assert 1400 < recording.messages < 1600
    assert recording.odometry[:, 1] == pytest.approx(np.arange(recording.messages) / 40)
    assert np.array_equal(recording.plans[0].poses, long)
    assert "cut short" in notes[0]


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_damaged_bag_with_a_hole(tmp_path, storage):
    file = storage_file(save(tmp_path / "a", straight(40), storage))
    with file.open("r+b") as stream:
        stream.seek(file.stat().st_size // 2)
        stream.write(bytes(9000))
    recording, notes = read(file)
    assert 350 < recording.messages < 801
    assert any("damaged" in note for note in notes)


def test_damaged_bag_whose_messages_are_still_in_the_sqlite_log(tmp_path):
    file = storage_file(save(tmp_path / "a", straight(1)))
    database = sqlite3.connect(file)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("INSERT INTO messages SELECT id + 99, 1, timestamp + 2e9, data FROM messages")
    database.commit()
    shutil.copytree(tmp_path / "a", tmp_path / "killed")
    database.close()
    assert read(tmp_path / "killed")[0].messages == 42


def test_damaged_bag_without_type_definitions(tmp_path):
    file = storage_file(save(tmp_path / "a", DRIVE))
    database = sqlite3.connect(file, isolation_level=None)
    database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    database.close()
    assert read(file)[0].distance() == pytest.approx(2.0)


def test_damaged_bag_with_a_broken_message(tmp_path):
    file = storage_file(save(tmp_path / "a", straight()))
    database = sqlite3.connect(file, isolation_level=None)
    database.execute("UPDATE messages SET data = substr(data, 1, 50) WHERE id IN (1, 30)")
    database.close()
    recording, notes = read(file)
    assert recording.messages == 79
    assert "/odom are damaged" in notes[0]


def test_damaged_bag_without_odometry_lists_what_it_has(tmp_path):
    with pytest.raises(InputError, match=r"no odometry; record .* /cmd_vel \(Twist\)"):
        read(save(tmp_path / "a", [command(0, 1.0)]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bag", b"", "rosbag reindex"),
        ("a.mcap", b"not a bag", "empty, cut short or no bag"),
        ("a.db3", b"SQLite format 3\0" + bytes(99), "ros2 bag reindex"),
        ("a.csv", b"0,0", "is no bag"),
        ("absent.bag", None, "No such file"),
        ("", None, "holds no .db3"),
    ],
)
def test_what_is_no_bag_is_refused_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["/wheels/data"], "/wheels/data"),
        (["/odom", "/odometry/filtered", "/camera/odom"], "/odom"),
        (["/r1/odom", "/r1/ground_truth"], "/r1/odom"),
        (["/base_odometry/odom", "/ground_truth"], "/base_odometry/odom"),
    ],
)
def test_odometry_is_found_by_type_and_usual_name(tmp_path, names, chosen):
    with open_bag(save(tmp_path / "a", [odometry(0, 0, topic=name) for name in names])) as bag:
        assert topics.odometry_topic(bag, Interface(), None).name == chosen


def test_of_two_robots_one_must_be_named_and_brings_its_own_topics(tmp_path):
    messages = []
    for n in (1, 2):
        messages += [odometry(0, n, topic=f"/r{n}/odom"), command(0, n, topic=f"/r{n}/cmd_vel")]
        messages += [plan(0, [[n, n]], topic=f"/r{n}/route"), plan(0, [], topic=f"/r{n}/trail")]
    bag = save(tmp_path / "a", messages)
    with pytest.raises(InputError, match="/r1/odom, /r2/odom; choose one with --odom-topic"):
        read(bag)
    with pytest.raises(InputError, match="choose from /r1/odom, /r2/odom"):
        read(bag, "odom")
    recording, _ = read(bag, "r2/odom")
    assert (recording.commands[0, 1], recording.plans[0].poses.tolist()) == (2, [[2, 2]])


def test_another_robots_commands_are_never_taken(tmp_path):
    messages = [odometry(0, 0, topic=f"/r{n}/odom") for n in (1, 2)]
    bag = save(tmp_path / "a", [*messages, command(0, 1.0, topic="/r1/cmd_vel")])
    assert len(read(bag, "/r2/odom")[0].commands) == 0


@pytest.mark.parametrize(("stamp", "placed"), [(100.98, 0.98), (0.0, 1.0), (5000.0, 1.0)])
def test_a_stamped_command_goes_by_its_stamp_only_on_the_odometrys_clock(tmp_path, stamp, placed):
    stamped = make(topics.TWIST_STAMPED, header(stamp, "base_link"), command(0, 0.3, 0.1)[2])
    recording, _ = read(save(tmp_path / "a", [*straight(), (1.0, "/cmd_vel", stamped)]))
    assert recording.commands[0] == pytest.approx([placed, 0.3, 0.1])


def test_time_is_the_robots_when_a_simulator_runs_fast(tmp_path):
    fast = [(time / 5, *rest) for time, *rest in [*straight(), command(2.0, 0.5)]]
    recording, _ = read(save(tmp_path / "a", fast))
    assert (recording.odometry[-1, 0], recording.commands[0, 0]) == pytest.approx((4.0, 2.0))


@pytest.mark.parametrize("jump", [-90.0, 1e6])
def test_a_jump_of_the_clock_adds_no_time(tmp_path, jump):
    messages = [odometry(t, t / 2, stamp=100 + t + jump * (t > 2)) for t in np.arange(41) / 10]
    recording, _ = read(save(tmp_path / "a", messages))
    assert (recording.odometry[-1, 0], recording.time_jumps.tolist()) == (pytest.approx(4.0), [21])


def test_a_jump_of_the_pose_adds_no_distance_but_a_gap_does(tmp_path):
    messages = [*straight(), *straight(start=7, x=3.5), *straight(start=11.05, x=-20)]
    recording, _ = read(save(tmp_path / "a", messages))
    assert (recording.distance(), len(recording.pose_jumps)) == (pytest.approx(7.5), 1)


def test_two_nodes_that_publish_odometry_in_turn_add_no_distance(tmp_path):
    recording, _ = read(save(tmp_path / "a", straight() + straight(start=0.02, x=5)))
    assert (recording.distance(), len(recording.pose_jumps)) == (0, 161)


def test_unset_stamps_empty_twists_and_nan_are_survived(tmp_path):
    messages = [odometry(t, np.nan if t == 3 else t, stamp=0.0) for t in range(9)]
    recording, notes = read(save(tmp_path / "a", messages))
    assert (recording.messages, recording.distance(), recording.odometry[-1, 0]) == (9, 8, 8)
    assert len(notes) == 2
