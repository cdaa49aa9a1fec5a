a lenient source takes no undeclared argument:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {properties: {n: {type: integer}}}}}}}
  calls: [{args: {n: 1, admin: true}, error: invalid_arguments}, {args: {n: one}, error: invalid_arguments}]
a dangling reference never lets an argument through unchecked:
  source: {lenient: true}
  operation:
    parameters: [{name: q, in: query, schema: {$ref: "#/components/schemas/Shared"}}]
    responses: {200: {content: {application/json: {schema: {$ref: "#/components/schemas/Shared"}}}}}
  root: {components: {schemas: {Shared: {allOf: [{$ref: "#/components/schemas/Gone"}]}}}}
  findings: [lenient_reading, unresolved_ref]
  calls: [{target: /x}, {args: {q: 1}, error: unsupported}]
a dynamic reference with two possible targets is not guessed:
  version: 3.1.0
  source: {lenient: true}
  operation: {requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Strict"}}}}}
  root:
    components:
      schemas:
        Tree: {$dynamicAnchor: node, properties: {child: {$dynamicRef: "#node"}}}
        Strict: {$dynamicAnchor: node, $ref: "#/components/schemas/Tree", required: [child]}
  findings: [reference_refused]
  calls: [{args: {child: {}}, error: unsupported}]
a list in an object cannot repeat a pinned name:
  source: {lenient: true}
  pin: {tenant: acme}
  operation: {parameters: [{name: tenant, in: query}, {name: filter, in: query, schema: {type: object}}]}
  findings: [lenient_reading]
  calls: [{args: {filter: {tenant: [other]}}, error: invalid_arguments}]
a value that spans segments is judged in each:
  path: /x/{+name}/{one}/{scope}
  source: {allow_reserved: true}
  operation:
    parameters: [{name: name, in: path}, {name: one, in: path}, {name: scope, in: path, x-ms-skip-url-encoding: true}]
  findings: [document_repaired]
  calls:
    - {args: {name: "a/b?c#", one: d/e, scope: f/%2F}, target: "/x/a/b%3Fc%23/d%2Fe/f/%252F"}
    - {args: {name: a/../../admin, one: b, scope: c}, error: invalid_arguments}
    - {args: {name: a/./b, one: b, scope: c}, error: invalid_arguments}
    - {args: {name: a//b, one: b, scope: c}, error: invalid_arguments}
    - {args: {name: /a, one: b, scope: c}, error: invalid_arguments}
    - {args: {name: a, one: b, scope: c/..}, error: invalid_arguments}
    - {args: {name: a, one: b, scope: c/}, error: invalid_arguments}
no value spans segments unless the source allows it:
  path: /x/{+name}
  source: {lenient: true}
  operation: {parameters: [{name: name, in: path}]}
  findings: [document_repaired]
  calls: [{args: {name: a/b}, target: /x/a%2Fb}]
