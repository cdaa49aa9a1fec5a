a value stays inside its segment:
  path: /x/{id}/y
  operation: {parameters: [{name: id, in: path}]}
  calls:
    - {args: {id: "../a?b#c\\d;e"}, target: /x/..%2Fa%3Fb%23c%5Cd%3Be/y}
    - {args: {id: "%2e%2e"}, target: /x/%252e%252e/y}
    - {args: {id: "{id}"}, target: /x/%7Bid%7D/y}
    - {args: {id: ".."}, error: invalid_arguments}
    - {args: {id: "."}, error: invalid_arguments}
    - {args: {id: ""}, error: invalid_arguments}
    - {args: {id: [""]}, error: invalid_arguments}
    - {args: {id: []}, error: invalid_arguments}
    - {args: {id: null}, error: invalid_arguments}
pieces do not add up to a dot segment:
  path: /x/{a}.{b}/{label}
  operation: {parameters: [{name: a, in: path}, {name: b, in: path}, {name: label, in: path, style: label}]}
  calls:
    - {args: {a: ".", b: "", label: x}, error: invalid_arguments}
    - {args: {a: x, b: y, label: "."}, error: invalid_arguments}
    - {args: {a: x, b: y, label: ""}, error: invalid_arguments}
allowReserved does not open a segment:
  version: 3.2.0
  path: /x/{id}
  source: {allow_reserved: true}
  operation: {parameters: [{name: id, in: path, allowReserved: true}]}
  calls: [{args: {id: "a:b/?#%2F"}, target: "/x/a:b%2F%3F%23%252F"}]
the document's own path cannot climb:
  path: /x/../../admin
  findings: [invalid_operation]
  calls: [{error: unsupported}]
nor can it in disguise:
  path: /x/%2E%2e;a/admin
  findings: [invalid_operation]
  calls: [{error: unsupported}]
nor with backslashes:
  path: '/x\..\admin'
  findings: [invalid_operation]
  calls: [{error: unsupported}]
a path cannot name a host:
  path: "@other.invalid/x"
  findings: [document_repaired]
  calls: [{target: /@other.invalid/x}]
a server with an unknown variable is not guessed at:
  root: {servers: [{url: "/{tenant}"}]}
  findings: [server_variable, unapproved_server]
  calls: [{error: unbound}]
a method cannot carry a request line:
  version: 3.2.0
  item: {additionalOperations: {"GET /admin HTTP/1.1\r\nX:": {operationId: op}}}
  findings: [invalid_operation]
  calls: [{error: unsupported}]
