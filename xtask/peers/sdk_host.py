"""An MCP host on the official Python SDK. Usage: sdk_host.py JOB

The job is JSON: `server` (a URL or a command line), `revision` and `calls`.
In a call's arguments, `{"earlier": "/a/b"}` stands for that part of the result before it.
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters, types


class User:
    """Gives one answer to every prompt, and remembers what was asked."""

    def __init__(self) -> None:
        self.approves = False
        self.prompts: list[str] = []

    async def answer(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        self.prompts.append(params.message)
        if not self.approves or not isinstance(params, types.ElicitRequestFormParams):
            return types.ElicitResult(action="decline")
        boxes = params.requested_schema["properties"]
        return types.ElicitResult(action="accept", content=dict.fromkeys(boxes, True))


def filled(value: object, earlier: dict[str, Any]) -> object:
    if not isinstance(value, dict):
        return value
    if "earlier" not in value:
        return {key: filled(member, earlier) for key, member in value.items()}
    for key in value["earlier"].split("/")[1:]:
        earlier = earlier[key]
    return earlier


async def converse(job: dict[str, Any]) -> dict[str, Any]:
    server = job["server"]
    if isinstance(server, list):
        server = StdioServerParameters(command=server[0], args=server[1:])
    user = User()
    mode = "legacy" if job["revision"] < "2026" else "auto"
    async with Client(server, mode=mode, elicitation_callback=user.answer) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results: list[dict[str, Any]] = []
        for call in job["calls"]:
            user.approves, user.prompts = call.get("approve", False), []
            earlier = results[-1]["structuredContent"] if results else {}
            arguments = {key: filled(it, earlier) for key, it in call["arguments"].items()}
            result = await client.call_tool(call["tool"], arguments)
            results.append(
                result.model_dump(mode="json", by_alias=True) | {"prompts": user.prompts}
            )
        return {"revision": client.protocol_version, "tools": tools, "results": results}


print(json.dumps(asyncio.run(converse(json.loads(sys.argv[1])))))
