x-key: &key {components: {securitySchemes: {key: {type: apiKey, in: query, name: api_key}}}}

an exploded object cannot set another parameter:
  root: *key
  operation:
    parameters:
      - {name: f, in: query}
      - {name: g, in: query}
      - {name: max_rows, in: query}
      - {name: "page[size]", in: query}
  calls:
    - {args: {f: {max_rows_shown: 1, "page[number]": 2, f: 3}}, target: "/x?max_rows_shown=1&page%5Bnumber%5D=2&f=3"}
    - {args: {f: {max_rows: 1}}, error: invalid_arguments}
    - {args: {f: {MAX.ROWS: 1}}, error: invalid_arguments}
    - {args: {f: {"max_rows[]": 1}}, error: invalid_arguments}
    - {args: {f: {" [max_rows]": 1}}, error: invalid_arguments}
    - {args: {f: {"max_rows\0x": 1}}, error: invalid_arguments}
    - {args: {f: {"[]": 1}}, error: invalid_arguments}
    - {args: {f: {page: 1}}, error: invalid_arguments}
    - {args: {f: {api_key: 1}}, error: invalid_arguments}
    - {args: {f: {_method: DELETE}}, error: invalid_arguments}
    - {args: {f: {a: 1}, g: {a: 2}}, error: invalid_arguments}
nor can a deep object:
  operation: {parameters: [{name: f, in: query, style: deepObject}, {name: "f[tenant]", in: query}]}
  calls:
    - {args: {f: {a: 1}, "f[tenant]": t}, target: "/x?f%5Ba%5D=1&f%5Btenant%5D=t"}
    - {args: {f: {tenant: t}}, error: invalid_arguments}
    - {args: {f: {"a][b": t}}, error: invalid_arguments}
a pin is protected wherever it is:
  path: /x/{tenant}
  pin: {tenant: acme, scope: {owner: me}}
  operation: {parameters: [{name: tenant, in: path}, {name: scope, in: query}, {name: f, in: query}]}
  calls:
    - {args: {f: {a: 1}}, target: "/x/acme?a=1&owner=me"}
    - {args: {f: {tenant: other}}, error: invalid_arguments}
    - {args: {f: {owner: other}}, error: invalid_arguments}
    - {args: {f: {"owner[]": other}}, error: invalid_arguments}
a pin cannot vanish:
  pin: {tenants: []}
  operation: {parameters: [{name: tenants, in: query}]}
  calls: [{error: invalid_arguments}]
the path's own query cannot be overridden:
  path: /x?action=list
  operation: {parameters: [{name: action, in: query}, {name: f, in: query}]}
  findings: [document_repaired]
  calls:
    - {args: {action: delete}, error: invalid_arguments}
    - {args: {f: {action: delete}}, error: invalid_arguments}
a free-form form cannot set a query parameter:
  root: *key
  operation:
    parameters: [{name: tenant, in: query}]
    requestBody: {content: {application/x-www-form-urlencoded: {}}}
  calls:
    - {args: {body: {tenant: other}}, error: invalid_arguments}
    - {args: {body: {api_key: mine}}, error: invalid_arguments}
nor can a multipart body:
  root: *key
  pin: {tenant: acme}
  operation:
    parameters: [{name: tenant, in: query}]
    requestBody: {content: {multipart/form-data: {}}}
  calls:
    - {args: {body: {tenant: other}}, error: invalid_arguments}
    - {args: {body: {api_key: mine}}, error: invalid_arguments}
    - {args: {body: {_method: DELETE}}, error: invalid_arguments}
an exploded member cannot set its sibling, from the form or from the query:
  version: 3.1.0
  operation:
    parameters: [{name: f, in: query}]
    requestBody:
      content:
        multipart/form-data:
          schema: {properties: {role: {type: string}, extra: {type: object}}}
          encoding: {extra: {explode: true}}
  calls:
    - {args: {extra: {role: admin}}, error: invalid_arguments}
    - {args: {f: {role: admin}}, error: invalid_arguments}
nor can it in a form that is given whole:
  operation:
    requestBody:
      content:
        application/x-www-form-urlencoded:
          schema: {additionalProperties: true, properties: {role: {type: string}, extra: {type: object}}}
          encoding: {extra: {explode: true}}
  calls:
    - {args: {body: {role: guest, extra: {a: 1}, b: 2}}, body: role=guest&a=1&b=2}
    - {args: {body: {extra: {role: admin}}}, error: invalid_arguments}
    - {args: {body: {ROLE: admin}}, error: invalid_arguments}
the whole query cannot hold a credential:
  version: 3.2.0
  root: *key
  operation: {parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {}}}]}
  calls: [{args: {q: {api_key: mine}}, error: invalid_arguments}]
