"""From an endpoint to the chat model that answers there."""

from tagwright.errors import needs_extra
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import ChatModel


def connect(endpoint: Endpoint) -> ChatModel:
    """Nothing is sent or loaded before the first request."""
    if endpoint.in_process:
        with needs_extra("neural", f"The model {endpoint.llm}"):
            from tagwright.prompts.llm.local import LocalChatModel
        return LocalChatModel(endpoint)
    from tagwright.prompts.llm.remote import RemoteChatModel

    return RemoteChatModel(endpoint)
