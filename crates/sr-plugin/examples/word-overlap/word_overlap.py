"""A backend plugin. It abstains below the share of words in its `threshold` setting."""

import json
import re
import sys
from typing import Any

Json = dict[str, Any]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))


def decide(request: Json, threshold: float) -> Json:
    asked = words(request["query"])
    choices = []
    for candidate in request["candidates"]:
        shared = asked & words(candidate["description"])
        score = len(shared) / max(len(asked), 1)
        if score >= threshold:
            choices.append({"id": candidate["id"], "score": score})
    choices.sort(key=lambda choice: -choice["score"])
    return {"choices": choices[:1]}


def main() -> None:
    threshold = 0.3
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        match request["method"]:
            case "initialize":
                threshold = request["params"]["settings"].get("threshold", threshold)
                reply["result"] = {"protocol": 1}
            case "decide":
                reply["result"] = decide(request["params"], threshold)
            case _:
                reply["error"] = {"code": -32601, "message": "no such method"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
