"""FastMCP in front of an OpenAPI service. Usage: fastmcp_openapi.py DOCUMENT BASE_URL TOKEN PORT"""

import json
import sys
from pathlib import Path

import fastmcp
import httpx2

document, base_url, token, port = sys.argv[1:]

fastmcp.settings.check_for_updates = "off"
client = httpx2.AsyncClient(base_url=base_url, headers={"Authorization": token}, trust_env=False)
spec = json.loads(Path(document).read_bytes())
server = fastmcp.FastMCP.from_openapi(spec, client=client, validate_output=False)
server.run(
    "http",
    host="127.0.0.1",
    port=int(port),
    show_banner=False,
    log_level="error",
    json_response=True,
)
