"""What the planner shows to RViz: obstacles that the map lacks, people, and a mission's places."""

from geometry_msgs.msg import Point, Vector3
from nav_msgs.msg import GridCells
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.people import BODY_RADIUS, People
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.orders import Order
from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.nodes.messages import header
from kernel_sarsa_nav.nodes.process import ConfiguredNode

PERIOD = 0.5  # s
PREDICTION = 3.0  # s of each walk that are drawn
CELL = 0.05  # m, the side of the square that is drawn for each obstacle point
MOST_PLACES = 200  # a taught route that is driven as a mission has thousands
PLACE_COLOUR = ColorRGBA(r=0.1, g=0.4, b=0.9, a=1.0)
PERSON_COLOUR = ColorRGBA(r=0.8, g=0.2, b=0.6, a=0.6)


class PlannerDisplay:
    """Publishes `obstacles` and `people` while someone listens, and `places` when they change."""

    def __init__(self, node: ConfiguredNode, dispatcher: Dispatcher, tree: TransformTree) -> None:
        self._dispatcher, self._tree = dispatcher, tree
        self._obstacles = node.create_publisher(GridCells, topics.OBSTACLES, 1)
        self._places = node.create_publisher(MarkerArray, topics.PLACES, topics.LATCHED)
        self._people = node.create_publisher(MarkerArray, topics.PEOPLE, 1)
        self._order: Order | None = None
        node.every(PERIOD, self._show)

    def _show(self) -> None:
        dispatcher = self._dispatcher
        if dispatcher.order is not self._order:
            self._order = dispatcher.order
            self._places.publish(_markers(self._order))
        located = dispatcher.located
        if located is not None and self._obstacles.get_subscription_count():
            # In the base frame, because the planner's may be an odometry frame that TF lacks.
            points = (located.pose.to_local(x, y) for x, y in dispatcher.planner.obstacles.tolist())
            cells = [Point(x=x, y=y) for x, y in points]
            head = header(located.time, self._tree.base_frame)
            message = GridCells(header=head, cell_width=CELL, cell_height=CELL, cells=cells)
            self._obstacles.publish(message)
        if located is not None and self._people.get_subscription_count():
            people = dispatcher.planner.people.moved(located.pose.inverse())
            self._people.publish(
                _people_markers(people, header(located.time, self._tree.base_frame))
            )


def _people_markers(people: People, head: Header) -> MarkerArray:
    """A sphere for each body, and a line along each predicted walk."""
    now, later = (
        [Point(x=place.real, y=place.imag) for place in places.tolist()]
        for places in (people.positions, people.positions + PREDICTION * people.velocities)
    )
    walks = [point for pair in zip(now, later, strict=True) for point in pair]
    kinds = (Marker.SPHERE_LIST, now, 2 * BODY_RADIUS), (Marker.LINE_LIST, walks, CELL)
    return MarkerArray(
        markers=[
            Marker(
                header=head,
                id=kind,
                type=kind,
                action=Marker.ADD if points else Marker.DELETE,
                points=points,
                scale=Vector3(x=size, y=size, z=size),
                color=PERSON_COLOUR,
            )
            for kind, points, size in kinds
        ]
    )


def _markers(order: Order | None) -> MarkerArray:
    markers = [Marker(action=Marker.DELETEALL)]
    if order is not None and order.mission is not None:
        for place in order.mission.waypoints[:MOST_PLACES]:
            for kind, height in ((Marker.SPHERE, 0.0), (Marker.TEXT_VIEW_FACING, 0.6)):
                marker = Marker(header=header(0.0, order.frame), id=len(markers), type=kind)
                marker.pose.position = Point(x=float(place.x), y=float(place.y), z=height)
                marker.scale = Vector3(x=0.25, y=0.25, z=0.25)
                marker.color, marker.text = PLACE_COLOUR, place.name
                markers.append(marker)
    return MarkerArray(markers=markers)
