"""Offers one node's Trigger service under another node's name."""

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger


def relay_trigger(node: Node, name: str, target: str) -> None:
    """Answer `name` with what `target` answers. The node goes on working meanwhile."""
    group = ReentrantCallbackGroup()
    client = node.create_client(Trigger, target, callback_group=group)

    async def answer(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if client.service_is_ready():
            return await client.call_async(request)
        response.message = f"nothing answers on {node.resolve_service_name(target)}"
        return response

    node.create_service(Trigger, name, answer, callback_group=group)
