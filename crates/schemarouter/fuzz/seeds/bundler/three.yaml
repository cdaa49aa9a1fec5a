/root.json:
  properties:
    a: {$ref: "lib/a.json#/$defs/a"}
    b: {$ref: "b.json#name"}
    c: {$ref: "inner.json"}
  $defs: {inner: {$id: inner.json, items: {$ref: "#"}}}
/lib/a.json: {$defs: {a: {allOf: [{$ref: "../b.json"}, {$ref: "/root.json#/$defs/inner"}]}}}
/b.json: {$id: "https://api.example/b.json", $defs: {x: {$anchor: name, type: string}}}
