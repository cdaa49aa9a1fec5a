"""An adapter plugin that offers the CSV file in its `file` setting."""

import csv
import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open(newline="", encoding="utf-8-sig") as file:
            self.columns = next(csv.reader(file))

    def describe(self) -> Json:
        text = {"type": "string"}
        row = {"type": "object", "properties": dict.fromkeys(self.columns, text)}
        cells = [{"name": column, "schema": text} for column in self.columns]
        find = {
            "name": "find_rows",
            "description": f"Find the rows of {self.path.stem} that have the given values",
            "parameters": cells,
            "output": {"type": "array", "items": row},
        }
        append = {
            "name": "append_row",
            "description": f"Add a row to {self.path.stem}",
            "parameters": [{**cell, "required": True} for cell in cells],
            "output": row,
        }
        return {"endpoints": [find, append]}

    def find_rows(self, wanted: Json) -> list[Json]:
        with self.path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file, restval="")
            return [row for row in rows if wanted.items() <= row.items()]

    def append_row(self, row: Json) -> Json:
        is_ended = self.path.read_bytes().endswith(b"\n")
        with self.path.open("a", newline="", encoding="utf-8") as file:
            file.write("" if is_ended else "\n")
            csv.DictWriter(file, self.columns, lineterminator="\n").writerow(row)
        return row


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        params = request["params"]
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        try:
            match request["method"], params.get("endpoint"):
                case "initialize", _:
                    table = Table(Path(params["folder"], params["settings"]["file"]))
                    reply["result"] = {"protocol": 1}
                case "describe", _:
                    reply["result"] = table.describe()
                case "call", "find_rows":
                    reply["result"] = table.find_rows(params["arguments"])
                case "call", "append_row":
                    reply["result"] = table.append_row(params["arguments"])
                case _:
                    reply["error"] = {"code": -32601, "message": "no such method"}
        except KeyError as key:
            reply["error"] = {"code": -32602, "message": f"{key} is missing"}
        except OSError as error:
            reply["error"] = {"code": -32000, "message": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
