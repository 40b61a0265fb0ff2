"""The planner's map and masks, from files or from the topics that Nav2's servers publish."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid as GridMessage
from rcl_interfaces.srv import GetParameters
from rclpy.task import Future

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.grid import FREE, UNKNOWN, OccupancyGrid
from kernel_sarsa_nav.formats.maps import read_map, rescaled_speed_mask, upright
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.options import PlannerOptions
from kernel_sarsa_nav.nodes.plan_topics import SURVEY_PERIOD
from kernel_sarsa_nav.nodes.process import ConfiguredNode

TOPICS = {"map": topics.MAP, "keepout": "keepout_filter_mask", "speed_mask": "speed_filter_mask"}
INFO_TOPICS = ("costmap_filter_info", "keepout_costmap_filter_info", "speed_costmap_filter_info")
KEEPOUT, PERCENT, METRES_PER_SECOND = range(3)  # the types of a CostmapFilterInfo


def grid_on_topic(node: ConfiguredNode, message: GridMessage) -> OccupancyGrid:
    """The grid in a message, where the localiser takes it to lie. May raise InputError."""
    grid = messages.read_grid(message)
    if "amcl" in node.get_node_names():  # it ignores the yaw, and defines the frame
        return replace(grid, origin=grid.origin._replace(yaw=0.0))
    return grid


class GridTopics:
    """Passes each grid to `use`, with its role ("map", "keepout" or "speed_mask") and its frame.

    Attributes:
        grids: By role, the last grid that `use` took and its frame. A speed mask is as it came.

    Raises:
        InputError: A file cannot be used.
    """

    def __init__(
        self,
        node: ConfiguredNode,
        options: PlannerOptions,
        use: Callable[[str, OccupancyGrid, str], None],
    ) -> None:
        self._node, self._options, self._use = node, options, use
        self.grids: dict[str, tuple[OccupancyGrid, str]] = {}
        self._speed_scale = 100.0, -1.0  # base and multiplier, in percent of the top speed
        self._sources: dict[str, topics.AnyPublisher] = {}
        self._map_to_check: OccupancyGrid | None = None
        if options.map and options.publish_map:
            self._publisher = node.create_publisher(GridMessage, topics.MAP, topics.LATCHED)
        elif not options.map:
            self._map_server = node.create_client(GetParameters, "map_server/get_parameters")
        for role, topic in TOPICS.items():
            if path := getattr(options, role):
                self.load(role, path)
            self._listen(role, topic)
        if find_spec("nav2_msgs"):
            from nav2_msgs.msg import CostmapFilterInfo

            for topic in INFO_TOPICS:
                node.create_subscription(CostmapFilterInfo, topic, self._on_info, topics.LATCHED)
        node.every(SURVEY_PERIOD, self._survey)

    def load(self, role: str, path: str) -> None:
        """Take a grid from its YAML file, and publish it if it is the map."""
        grid, frame = read_map(path), self._options.map_frame
        self._take(role, grid, frame)
        if role == "map" and self._options.publish_map:
            self._publisher.publish(messages.grid_message(upright(grid), frame))

    def _listen(self, role: str, topic: str) -> None:
        topic = self._node.resolve_topic_name(topic)
        if not getattr(self._options, role) and topic not in self._sources:
            on_grid = partial(self._on_grid, role, topic)
            self._sources[topic] = topics.AnyPublisher(self._node, GridMessage, topic, on_grid)

    def _take(self, role: str, grid: OccupancyGrid, frame: str) -> None:
        used = rescaled_speed_mask(grid, *self._speed_scale) if role == "speed_mask" else grid
        self._use(role, used, frame)
        self.grids[role] = grid, frame

    def _on_grid(self, role: str, topic: str, message: GridMessage) -> None:
        log = self._node.get_logger()
        try:
            grid = grid_on_topic(self._node, message)
            self._take(role, grid, message.header.frame_id or self._options.map_frame)
        except InputError as error:
            log.error(f"Ignoring a grid on {topic}: {error}")
        else:
            log.info(f"Using the grid on {topic}", throttle_duration_sec=60.0)
            if role == "map":
                self._map_to_check = grid

    def _on_info(self, info: Any) -> None:
        try:
            if info.type in (PERCENT, METRES_PER_SECOND):
                top_speed = self._node.robot.limits.max_linear_velocity
                percent = 1.0 if info.type == PERCENT else 100 / top_speed
                self._speed_scale = info.base * percent, info.multiplier * percent
                if "speed_mask" in self.grids:
                    self._take("speed_mask", *self.grids["speed_mask"])
                self._listen("speed_mask", info.filter_mask_topic)
            elif info.type == KEEPOUT:
                self._listen("keepout", info.filter_mask_topic)
        except RuntimeError:  # rclpy's, for what is no topic's name
            problem = f"its filter_mask_topic, {info.filter_mask_topic!r}, is no topic's name"
            self._node.get_logger().error(f"Ignoring a CostmapFilterInfo's mask: {problem}")

    def _survey(self) -> None:
        for source in self._sources.values():
            source.adapt()
        if self._map_to_check is not None and self._map_server.service_is_ready():
            answer = self._map_server.call_async(GetParameters.Request(names=["yaml_filename"]))
            answer.add_done_callback(partial(self._restore_unknown, self._map_to_check))
            self._map_to_check = None

    def _restore_unknown(self, grid: OccupancyGrid, answer: Future) -> None:
        """A map server may publish the saver's unknown grey as floor. Only its file can tell."""
        with suppress(InputError, IndexError):  # the file is on another computer, or there is none
            cells = read_map(answer.result().values[0].string_value).data
            latest, frame = self.grids["map"]
            as_floor = np.array_equal(cells.clip(FREE), grid.data) and (cells == UNKNOWN).any()
            if latest is grid and as_floor:
                self._take("map", replace(grid, data=cells), frame)
                self._node.get_logger().info("The grey of the map server's image is unknown space")
