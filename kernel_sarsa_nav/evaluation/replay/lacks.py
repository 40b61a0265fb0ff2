"""What a recording lacks, and so a replay cannot show."""

from collections.abc import Sequence

from kernel_sarsa_nav.formats.bags import topics
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic

WORDS = {
    "laser": "the laser",
    "map": "the map (give it with --map)",
    "map_frame": "transforms that put the robot on its map",
    "plan": "the plan (give it with --plan)",
    "commands": "the velocity commands",
    "stops": "the stops and their reasons",
}


def lacks_of(
    bag: Bag, recording: Recording, odometry: Topic, map_given: bool, plan_given: bool
) -> list[str]:
    """Keys of `WORDS`. A topic that the user chose to ignore is not lacking."""
    types = {topic.type for topic in bag.counts}
    present = {
        "laser": topics.SCAN in types,
        "map": map_given or topics.topic_named(bag, "map", topics.GRID, odometry),
        "plan": plan_given or topics.PATH in types,
        "commands": types & {topics.TWIST, topics.TWIST_STAMPED},
        "stops": recording.stops_recorded,
    }
    return [name for name, found in present.items() if not found]


def lacks_in_words(lacks: Sequence[str]) -> str:
    """Such as "the laser and the velocity commands"; empty if there are none."""
    words = [WORDS[name] for name in lacks]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
