"""What rospy does not do by itself: give up on a call, register again, and reconnect."""

import socket
import xmlrpc.client
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

import rosgraph
import rospy
from rospy.impl.registration import get_topic_manager

CALL_TIMEOUT = 2.0  # s
UNREACHABLE = (OSError, HTTPException, xmlrpc.client.Error, rosgraph.MasterException)
NodesByTopic = dict[str, list[str]]


class _ImpatientTransport(xmlrpc.client.Transport):
    """Gives up after CALL_TIMEOUT."""

    def make_connection(self, host: Any) -> Any:
        connection = super().make_connection(host)
        connection.timeout = CALL_TIMEOUT
        return connection


def _proxy(uri: str) -> Any:
    return xmlrpc.client.ServerProxy(uri, _ImpatientTransport())


class RobotMaster:
    """The master at `uri`, as seen by the node `name`. Any call may raise one of UNREACHABLE."""

    def __init__(self, uri: str, name: str) -> None:
        self.uri, self._name = uri, name
        self._api = rosgraph.Master(name, uri)
        self._api.handle = _proxy(uri)

    def own_address(self) -> str:
        """This computer's address on the way to the master. The robot may not know its name."""
        place = urlsplit(self.uri)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((place.hostname, place.port))  # chooses a route, and sends nothing
            return probe.getsockname()[0]

    def graph(self) -> tuple[NodesByTopic, NodesByTopic]:
        """The nodes that publish each topic, and those that subscribe to it."""
        publishers, subscribers, _ = self._api.getSystemState()
        return dict(publishers), dict(subscribers)

    def reconnect(self, topic: str, nodes: list[str]) -> list[str]:
        """Connect to those of a topic's publishers that have hung up, or were never reached.

        Returns:
            The URIs of those that do not answer.
        """
        connected = {
            c.endpoint_id for c in get_topic_manager().get_subscriber_impl(topic).connections
        }
        if len(connected) >= len(nodes):
            return []
        missing = {self._api.lookupNode(node) for node in nodes} - connected
        # For one that does not answer, rospy would start a thread that tries for ever.
        answering = list(filter(self._answers, missing))
        _proxy(rospy.get_node_uri()).publisherUpdate(self._name, topic, answering)
        return sorted(missing.difference(answering))

    def register_again(self) -> None:
        """Tell a new master of this node's topics, and keep the connections that still work."""
        own_uri, manager = rospy.get_node_uri(), get_topic_manager()
        for topic, kind in manager.get_publications():
            self._api.registerPublisher(topic, kind, own_uri)
        for topic, kind in manager.get_subscriptions():
            self._api.registerSubscriber(topic, kind, own_uri)

    def _answers(self, uri: str) -> bool:
        try:
            _proxy(uri).getPid(self._name)
        except UNREACHABLE:
            return False
        return True
