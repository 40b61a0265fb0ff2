"""The map that the follower fits its scans to, from a file and from the map topic."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from nav_msgs.msg import OccupancyGrid as GridMessage

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.estimation.map_localiser import MapIndex
from kernel_sarsa_nav.formats.maps import read_map, upright
from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.nodes.grid_topics import grid_on_topic
from kernel_sarsa_nav.nodes.mailbox import Mailbox
from kernel_sarsa_nav.nodes.options import FollowerOptions
from kernel_sarsa_nav.nodes.plan_topics import SURVEY_PERIOD
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.localisation import Localisation


class FollowerMap:
    """Hands each new map to `localisation`. One from the topic is prepared in another thread.

    Raises:
        InputError: The map file cannot be used.
    """

    def __init__(
        self, node: ConfiguredNode, localisation: Localisation, options: FollowerOptions
    ) -> None:
        self._node, self._localisation, self._frame = node, localisation, options.map_frame
        self._worker, self._mailbox = ThreadPoolExecutor(1), Mailbox(node)
        self._pending: Future[None] | None = None
        self._known: tuple[OccupancyGrid, str] | None = None  # as it is, or would be, published
        if options.map:
            grid = read_map(options.map)
            localisation.set_map(MapIndex(grid), self._frame)
            self._known = upright(grid), self._frame
        source = topics.AnyPublisher(node, GridMessage, topics.MAP, self._on_map)
        node.every(SURVEY_PERIOD, source.adapt)

    def close(self) -> None:
        """Wait for the other thread."""
        self._worker.shutdown(cancel_futures=True)

    def _on_map(self, message: GridMessage) -> None:
        if self._pending is not None:  # a mapper may publish faster than its maps are prepared
            self._pending.cancel()
        self._pending = self._worker.submit(self._prepare, message)

    def _prepare(self, message: GridMessage) -> None:
        try:
            grid = grid_on_topic(self._node, message)
        except InputError as error:
            self._node.get_logger().error(f"Ignoring a grid on {topics.MAP}: {error}")
            return
        frame = message.header.frame_id or self._frame
        if not (self._known and frame == self._known[1] and _alike(grid, self._known[0])):
            self._known = grid, frame
            self._mailbox.post(self._localisation.set_map, MapIndex(grid), frame)


def _alike(one: OccupancyGrid, other: OccupancyGrid) -> bool:
    """A message holds the resolution in single precision."""
    placed = np.allclose(
        [*one.origin, one.resolution], [*other.origin, other.resolution], atol=1e-6
    )
    return placed and np.array_equal(one.data, other.data)
