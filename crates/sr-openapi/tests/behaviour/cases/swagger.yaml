collection formats:
  version: "2.0"
  path: /x/{p}
  root: {basePath: /v1}
  operation:
    parameters:
      - {name: p, in: path, type: array, collectionFormat: pipes}
      - {name: csv, in: query, type: array}
      - {name: ssv, in: query, type: array, collectionFormat: ssv}
      - {name: tsv, in: query, type: array, collectionFormat: tsv}
      - {name: multi, in: query, type: array, collectionFormat: multi}
      - {name: grid, in: query, type: array, collectionFormat: pipes, items: {type: array}}
      - {name: h, in: header, type: array, collectionFormat: ssv}
  calls:
    - args: {p: [1, 2], csv: [1, 2], ssv: [1, 2], tsv: [1, 2], multi: [1, 2], h: [1, 2]}
      target: /v1/x/1%7C2?csv=1,2&ssv=1%202&tsv=1%092&multi=1&multi=2
      headers: {h: 1 2}
    - {args: {p: [1], grid: [[1, 2], [3]]}, target: "/v1/x/1?grid=1%2C2%7C3"}
multi is not defined for a header:
  version: "2.0"
  operation: {parameters: [{name: h, in: header, type: array, collectionFormat: multi}]}
  findings: [parameter_style]
  calls: [{args: {h: [1]}, error: unsupported}]
a parameter's own keywords are its schema:
  version: "2.0"
  operation: {parameters: [{name: n, in: query, required: true, type: integer, minimum: 0, exclusiveMinimum: true}]}
  calls: [{args: {n: 1}, target: "/x?n=1"}, {args: {n: 0}, error: invalid_arguments}]
a body parameter is JSON unless something else is listed:
  version: "2.0"
  method: post
  operation: {parameters: [{name: payload, in: body, schema: {properties: {a: {type: string, x-nullable: true}}}}]}
  calls: [{args: {a: null}, body: '{"a":null}', headers: {content-type: application/json}}]
the operation's consumes overrides the document's:
  version: "2.0"
  method: patch
  root: {consumes: [application/json]}
  operation:
    consumes: [application/json-patch+json, application/merge-patch+json]
    parameters: [{name: payload, in: body, schema: {type: object}}]
  calls: [{args: {body: {}}, headers: {content-type: application/merge-patch+json}, warnings: 1}]
form data is URL-encoded:
  version: "2.0"
  method: post
  root: {consumes: [application/json]}
  operation:
    parameters:
      - {name: a, in: formData, type: string, required: true}
      - {name: b, in: formData, type: array}
  calls:
    - {args: {a: x y, b: [1, 2]}, body: "a=x+y&b=1,2", headers: {content-type: application/x-www-form-urlencoded}}
    - {error: invalid_arguments}
a file makes it multipart:
  version: "2.0"
  method: post
  operation:
    consumes: [application/x-www-form-urlencoded]
    parameters: [{name: f, in: formData, type: file}]
  calls:
    - {args: {f: aGk=}, body: "--B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n--B--\r\n"}
produces is asked for, and its schema holds:
  version: "2.0"
  root: {produces: [application/xml, application/json]}
  operation: {responses: {"200": {schema: {type: array}}}}
  calls:
    - {headers: {accept: application/json}, reply: {type: application/json, text: "[]"}, data: []}
    - {reply: {type: application/json, text: "{}"}, error: invalid_response}
a file is not held to a schema:
  version: "2.0"
  operation: {produces: [application/json], responses: {"200": {schema: {type: file}}}}
  calls: [{reply: {type: application/json, text: "{}"}, data: {}}]
