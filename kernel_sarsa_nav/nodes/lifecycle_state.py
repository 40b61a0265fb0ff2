"""Nav2's clients wait for some of its nodes to be active, by name, before they send a goal."""

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.node import Node


def report_active(node: Node, name: str) -> None:
    """Answer for the Nav2 node `name`, whose job `node` does, that it is active."""

    def answer(request: GetState.Request, response: GetState.Response) -> GetState.Response:
        response.current_state = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        return response

    node.create_service(GetState, f"{name}/get_state", answer)
