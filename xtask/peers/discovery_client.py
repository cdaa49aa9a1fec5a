"""Google's Python client as a witness. It builds requests offline, and sends none.

discovery_client.py plan STRIDE ORIGIN  lists every STRIDEth document, with a seeded sample of calls
discovery_client.py compare FILE        lists the calls in FILE whose dry run differs from the client's
"""

import base64
import email
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from googleapiclient import discovery, http

Json = dict[str, Any]

FOLDER = Path(discovery.__file__).parent / "discovery_cache" / "documents"
# The best known APIs, and the two with a wire format of their own.
ALWAYS = {"calendar.v3", "drive.v3", "gmail.v1", "sheets.v4", "groupssettings.v1", "translate.v2"}
CALLS_PER_DOCUMENT = 2
TEXTS = ["a b/é&c=d+%2F", "a b", "name-1", "123"]
SYSTEM = {"key", "access_token", "oauth_token", "alt"}
FILE = "the file's content"


def methods(resource: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, method in resource.get("methods", {}).items():
        yield prefix + name, method
    for name, inner in resource.get("resources", {}).items():
        yield from methods(inner, f"{prefix}{name}.")


class Sampler:
    """Makes up calls to one API."""

    def __init__(self, document: Json, seed: str) -> None:
        self.document = document
        self.random = random.Random(seed)
        self.client = discovery.build_from_document(json.dumps(document), http=http.HttpMock())

    def calls(self) -> Iterator[Json]:
        every = sorted(methods(self.document))
        kinds = [("plain", "path", CALLS_PER_DOCUMENT), ("download", "supportsMediaDownload", 1)]
        for kind, key, count in [*kinds, ("media", "mediaUpload", 1), ("both", "mediaUpload", 1)]:
            fitting = [(name, method) for name, method in every if key in method]
            for name, method in self.random.sample(fitting, min(count, len(fitting))):
                if call := self.call(name, method, kind):
                    yield call

    def call(self, name: str, method: Json, kind: str) -> Json | None:
        declared = method.get("parameters", {})
        given = {}
        for key, parameter in sorted(declared.items()):
            is_wanted = key not in SYSTEM and self.random.random() < 0.5
            if parameter.get("required") or (
                is_wanted and parameter["type"] not in ("any", "object")
            ):
                if (value := self.value(parameter, 0)) is not None:
                    given[key] = value
                elif parameter.get("required"):
                    return None
        if "mediaUpload" in method:
            # The client cannot repeat a parameter in the URL of an upload.
            given = {key: it[:1] if isinstance(it, list) else it for key, it in given.items()}
        theirs = {discovery.key2param(key): value for key, value in given.items()}
        body, members, is_flat = self.body(method)
        uses = Counter([*declared, *members, *({"fields"} - set(declared))])
        ours = {
            f"{declared[k]['location']}__{k}" if uses[k] > 1 else k: v for k, v in given.items()
        }
        content_type = None
        if "mediaUpload" in method and (kind in ("media", "both") or body is None):
            accepted = method["mediaUpload"]["accept"][0]
            usual = {"image/*": "image/png", "message/*": "message/rfc822", "video/*": "video/mp4"}
            content_type = usual.get(accepted, accepted).replace("*/*", "application/octet-stream")
            theirs["media_body"] = http.MediaInMemoryUpload(FILE.encode(), content_type)
            content = base64.b64encode(FILE.encode()).decode()
            if kind == "both" and body is not None and is_flat:
                ours["media_body"] = content
                content_type = "multipart/related"
            else:
                ours["body"] = content
                body = None
        if body is not None:
            theirs["body"] = body
            if "dataWrapper" in self.document.get("features", []):
                ours["data"] = body
            elif is_flat:
                ours |= {f"body__{k}" if uses[k] > 1 else k: v for k, v in body.items()}
            else:
                ours["body"] = body
        is_download = "supportsMediaDownload" in method
        is_download &= kind == "download" or "response" not in method
        if is_download and "response" in method:
            ours["alt"] = "media"
        request = self.function(name, "_media" if is_download else "")(**theirs)
        sent = request.body.decode() if isinstance(request.body, bytes) else request.body
        built = {"method": request.method, "url": request.uri, "headers": request.headers}
        return {
            "method": name,
            "arguments": ours,
            "content_type": content_type,
            "built": built | {"body": sent},
        }

    def function(self, name: str, suffix: str) -> Callable[..., http.HttpRequest]:
        *resources, last = name.split(".")
        resource = self.client
        for step in resources:
            resource = getattr(resource, discovery.fix_method_name(step))()
        found = getattr(resource, discovery.fix_method_name(last + suffix))
        return cast(Callable[..., http.HttpRequest], found)

    def body(self, method: Json) -> tuple[Json | None, list[str], bool]:
        """A request, the names of the arguments that may make it up, and whether they are its members."""
        if "request" not in method:
            return None, [], False
        schema = self.resolved(method["request"])
        if "properties" not in schema or "additionalProperties" in schema or is_raw(schema):
            return {"any": [1]}, ["body"], False
        members = [name for name, it in schema["properties"].items() if not it.get("readOnly")]
        return self.members(schema, 0), members, True

    def resolved(self, schema: Json) -> Json:
        found: Json = self.document["schemas"][schema["$ref"]] if "$ref" in schema else schema
        return found

    def members(self, schema: Json, depth: int) -> Json:
        writable = [it for it in schema.get("properties", {}).items() if not it[1].get("readOnly")]
        chosen = self.random.sample(writable, min(3 if depth < 3 else 0, len(writable)))
        values = {name: self.value(it, depth + 1) for name, it in chosen}
        return {name: value for name, value in values.items() if value is not None}

    def value(self, schema: Json, depth: int) -> object:
        schema = self.resolved(schema)
        if schema.get("repeated") or schema["type"] == "array":
            item = schema.get("items", schema | {"repeated": False})
            items = [self.value(item, depth + 1) for _ in range(2 if depth < 4 else 0)]
            return None if None in items else items
        if schema["type"] == "object":
            return self.members(schema, depth)
        if "enum" in schema:
            return self.random.choice(schema["enum"])
        if schema["type"] == "string":
            return text(schema)
        scalars = {"integer": int(schema.get("minimum", 1)), "number": 1.5, "boolean": True}
        return scalars.get(schema["type"], "anything")


def is_raw(schema: Json) -> bool:
    return str(schema.get("id")).endswith("HttpBody")


def text(schema: Json) -> str | None:
    pattern = schema.get("pattern", ".*")
    shaped = pattern.strip("^$").replace("[^/]+", "a b@é").replace(".*", "c/d")
    texts = ["9223372036854775807"] if "int64" in schema.get("format", "") else TEXTS
    # Google's client takes `%2F` in a resource name for an escape, and we take it for text.
    texts = [it.replace("%2F", "") if schema.get("location") == "path" else it for it in texts]
    return next((it for it in [*texts, shaped] if re.fullmatch(pattern, it)), None)


def plan(stride: int, origin: str) -> Iterator[Json]:
    for index, path in enumerate(sorted(FOLDER.glob("*.*.json"))):
        if index % stride == 0 or path.stem in ALWAYS:
            document = json.loads(path.read_bytes()) | {"rootUrl": origin + "/"}
            calls = list(Sampler(document, path.name).calls())
            yield {"file": str(path), "methods": len(list(methods(document))), "calls": calls}


def meaning(request: Json) -> Json:
    """What a server reads. JSON is the default of `alt`, and only Google's client says so anyway."""
    url = urlsplit(request["url"])
    headers = {name.lower(): value for name, value in request["headers"].items()}
    query = sorted(parse_qsl(url.query, keep_blank_values=True), key=lambda pair: pair[0])
    return {
        "method": request["method"],
        "path": [url.netloc, *map(unquote, url.path.split("/"))],
        "query": [pair for pair in query if pair != ("alt", "json")],
        "version": headers.get("x-goog-api-version"),
        "body": content(headers.get("content-type", ""), request["body"]),
    }


def content(media_type: str, body: object) -> object:
    if media_type.startswith("multipart/") and isinstance(body, str):
        boundary = email.message_from_string(f"Content-Type: {media_type}").get_boundary()
        parts = [
            re.split(r"\r?\n\r?\n", it.strip(), maxsplit=1) for it in body.split(f"--{boundary}")
        ]
        return [
            content(email.message_from_string(head).get_content_type(), data)
            for head, data in parts[1:-1]
        ]
    if media_type == "application/json" and isinstance(body, str):
        return [media_type, json.loads(body)]
    return [media_type, body]


def compare(calls: list[Json]) -> Iterator[str]:
    for call in calls:
        ours, theirs = meaning(call["dry_run"]), meaning(call["built"])
        for key in (key for key in ours if ours[key] != theirs[key]):
            yield f"{call['method']}: {key} is {ours[key]}, and the client's is {theirs[key]}"


if __name__ == "__main__":
    if sys.argv[1] == "plan":
        print(json.dumps(list(plan(int(sys.argv[2]), sys.argv[3]))))
    else:
        print(json.dumps(list(compare(json.loads(Path(sys.argv[2]).read_bytes())))))
