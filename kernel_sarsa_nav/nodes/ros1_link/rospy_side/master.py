"""What rospy does not do for its master: give up on a call, and notice a restart."""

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

    def address_of(self, node: str) -> str:
        """The URI at which a node says that it can be reached."""
        return self._api.lookupNode(node)

    def register_again(self) -> None:
        """Tell a new master of this node's topics, and keep the connections that still work."""
        own_uri, manager = rospy.get_node_uri(), get_topic_manager()
        for topic, kind in manager.get_publications():
            self._api.registerPublisher(topic, kind, own_uri)
        for topic, kind in manager.get_subscriptions():
            publishers = self._api.registerSubscriber(topic, kind, own_uri)
            _proxy(own_uri).publisherUpdate(self._name, topic, publishers)
