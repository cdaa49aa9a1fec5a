several variables share a segment:
  path: /x/{name}.{format}:run/{name}
  operation: {parameters: [{name: name, in: path}, {name: format, in: path}]}
  calls: [{args: {name: "a:b", format: json}, target: "/x/a%3Ab.json:run/a%3Ab"}]
the document's own text is made fit to send:
  path: "/é x/a%2Fb/100%/$count(a='b')/"
  calls: [{target: "/%C3%A9%20x/a%2Fb/100%25/$count(a='b')/"}]
an undeclared variable is a required string:
  path: /x/{id}
  findings: [document_repaired]
  calls: [{args: {id: a}, target: /x/a}, {args: {id: 1}, error: invalid_arguments}, {error: invalid_arguments}]
a path parameter with no variable is no argument:
  operation: {parameters: [{name: id, in: path, required: true}]}
  findings: [document_repaired]
  calls: [{target: /x}]
a fragment is dropped and a missing slash added:
  path: "x#Action=List"
  findings: [document_repaired]
  calls: [{target: /x}]
a literal query is kept:
  path: "/x?uploads&q={q}&at={at}"
  operation: {parameters: [{name: q, in: query}]}
  findings: [document_repaired]
  calls:
    - {args: {q: 1, at: "a&b"}, target: "/x?uploads&at=a%26b&q=1"}
    - {args: {at: ""}, target: "/x?uploads&at="}
the operators of URI templates are dropped:
  path: "/x/{+rest}{?q}"
  operation: {parameters: [{name: rest, in: path}, {name: q, in: query}]}
  findings: [document_repaired]
  calls: [{args: {rest: a/b, q: 1}, target: "/x/a%2Fb?q=1"}]
the document's server has its variables filled in:
  root: {servers: [{url: "/{stage}/v{n}/", variables: {stage: {default: live}, n: {default: 2}}}]}
  calls: [{target: /live/v2/x}]
a path's server overrides the document's:
  root: {servers: [{url: /root}]}
  item: {servers: [{url: /path}]}
  operation: {servers: []}
  calls: [{target: /path/x}]
an operation's server overrides its path's:
  item: {servers: [{url: /path}]}
  operation: {servers: [{url: /operation}]}
  calls: [{target: /operation/x}]
a Path Item and an operation can be references:
  item: {$ref: "#/x-item", parameters: [{name: q, in: query}]}
  root: {x-item: {put: {$ref: "#/x-operation"}}, x-operation: {operationId: op}}
  calls: [{args: {q: 1}, method: PUT, target: "/x?q=1"}]
QUERY carries a body:
  version: 3.2.0
  method: query
  operation: {requestBody: {content: {application/json: {}}}}
  calls: [{args: {body: [1]}, method: QUERY, body: "[1]"}]
an additional operation is sent as it is spelled:
  version: 3.2.0
  item: {additionalOperations: {PURGE: {operationId: op}}}
  calls: [{method: PURGE}]
