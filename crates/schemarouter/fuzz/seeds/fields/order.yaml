schema:
  type: object
  required: [id]
  properties:
    id: {type: integer, maximum: 9007199254740992}
    a.b: {type: string, pattern: "^(?!x)\\w+$"}
    total: {multipleOf: 0.01, unit: EUR}
    lines: {type: array, items: {$ref: "#/$defs/a"}}
    owner: {oneOf: [{properties: {ssn: {type: string}}, required: [ssn]}, {type: "null"}]}
  $defs: {a: {properties: {sku: {enum: [x, y]}, parts: {items: {$ref: "#/$defs/a"}}}}}
value: {id: 7, a.b: ok, total: 19.99, lines: [{sku: x, parts: [{sku: y}]}], owner: {ssn: "1"}}
fields: [id, total, "lines[].parts[].sku", owner]
hide: [owner.ssn]
