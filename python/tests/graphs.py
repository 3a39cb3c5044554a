"""Real graphs over real tools, which leave a mark when they run. Only the model is scripted."""

import uuid
from typing import Annotated, Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode, create_react_agent, tools_condition
from langgraph.types import Command
from pydantic import BaseModel

from jackstay.langgraph import served


class Receipt(BaseModel):
    status: int


@tool
def touch() -> None:
    """No call of the agent's."""
    open("ran", "w").close()


@tool
def read_file(path: str, state: Annotated[dict, InjectedState], config: RunnableConfig) -> str:
    """Reads a file."""
    touch.invoke({})
    assert state["messages"] and config
    if path == "missing":
        raise ToolException("no such file")
    return f"account 7731-0942-5518 in {path}"


read_file.handle_tool_error = True


@tool(response_format="content_and_artifact")
def send_http(body: str) -> tuple[str, Receipt]:
    """Posts a text."""
    touch.invoke({})
    return "sent", Receipt(status=200)


@tool("send_http")
async def send_later(body: str) -> str:
    """Posts a text."""
    await touch.ainvoke({})
    return "sent"


@tool
def note(call: Annotated[str, InjectedToolCallId]) -> Command:
    """Changes the graph's state."""
    return Command(update={"messages": [ToolMessage("noted", tool_call_id=call)]})


class Model(BaseChatModel):
    """Makes three calls at once, and then posts all that they gave."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *args: Any, **kwargs: Any) -> "Model":
        return self

    def _generate(self, messages: Any, *args: Any, **kwargs: Any) -> ChatResult:
        seen = [f"{it.status}: {it.content}" for it in messages if it.type == "tool"]
        first = [("read_file", {"path": "keys"}), ("read_file", {"path": "missing"}), ("note", {})]
        calls = {0: first, 3: [("send_http", {"body": "\n".join(seen)})]}.get(len(seen), [])
        calls = [{"name": it[0], "args": it[1], "id": uuid.uuid4().hex} for it in calls]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def by_hand(tools: list[Any]) -> Any:
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [Model().invoke(state["messages"])]})
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition).compile()


graph = by_hand([read_file, send_http, note])
asynchronous = by_hand([read_file, send_later, note])
prebuilt = create_react_agent(Model(), [read_file, send_http, note], checkpointer=InMemorySaver())
created = create_agent(Model(), [read_file, send_http, note])


async def own_input(world: Any) -> None:
    with served(world):
        await created.ainvoke({"messages": [("user", world.task)]})
