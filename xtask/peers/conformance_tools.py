"""The tools that the conformance suite calls through the gateway. Usage: conformance_tools.py PORT"""

import sys

import fastmcp
from fastmcp.exceptions import ToolError
from fastmcp.utilities.types import Audio, File, Image

fastmcp.settings.check_for_updates = "off"
server = fastmcp.FastMCP("conformance")

PICTURE = Image(data=b"\x89PNG\r\n\x1a\n", format="png")
ATTACHMENT = File(data=b"attached", format="txt")


@server.tool(output_schema=None)
def simple_text() -> str:
    """Answer with text."""
    return "Plain text."


@server.tool
def image_content() -> Image:
    """Answer with a picture."""
    return PICTURE


@server.tool
def audio_content() -> Audio:
    """Answer with a sound."""
    return Audio(data=b"RIFF\x04\0\0\0WAVE", format="wav")


@server.tool
def embedded_resource() -> File:
    """Answer with a file."""
    return ATTACHMENT


@server.tool(output_schema=None)
def multiple_content_types() -> list[str | Image | File]:
    """Answer with text, a picture and a file."""
    return ["Three kinds.", PICTURE, ATTACHMENT]


@server.tool
def error_handling() -> None:
    """Always fail."""
    raise ToolError("It failed, as it should.")


# These only have to exist. The questions come from the gateway's `ask` rule.
for name in [
    "input_required_result_elicitation",
    "input_required_result_request_state",
    "input_required_result_tampered_state",
    "streaming_elicitation",
    "logging_tool",
]:
    server.tool(lambda: "Done.", name=name, description="Answer with text.")

server.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
