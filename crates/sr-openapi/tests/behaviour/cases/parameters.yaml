arguments are sent in the caller's order:
  operation: {parameters: [{name: a, in: query}, {name: "b c[]", in: query}]}
  calls: [{args: {"b c[]": 2, a: 1}, target: "/x?b%20c%5B%5D=2&a=1"}]
the operation's parameters override those of its path:
  item:
    parameters:
      - {name: a, in: query, required: true, schema: {type: string}}
      - {name: b, in: query}
      - {name: x-tag, in: header, required: true}
  operation: {parameters: [{name: a, in: query, schema: {type: integer}}, {name: X-Tag, in: header}]}
  calls:
    - {args: {b: 1}, target: "/x?b=1"}
    - {args: {a: one}, error: invalid_arguments}
a name in several locations gets a prefix in each:
  path: /x/{id}
  operation:
    parameters: [{name: id, in: path}, {name: id, in: query}, {name: id, in: header}, {name: query__id, in: query}]
    requestBody: {content: {application/json: {schema: {properties: {id: {}}}}}}
  calls:
    - args: {path__id: p, query__id_: q, header__id: h, body__id: b, query__id: own}
      target: /x/p?id=q&query__id=own
      headers: {id: h}
      body: '{"id":"b"}'
    - {args: {path__id: p, id: 1}, error: invalid_arguments}
content replaces the style:
  path: /x/{p}
  operation:
    parameters:
      - {name: p, in: path, content: {text/plain: {schema: {type: integer}}}}
      - {name: q, in: query, content: {application/json: {}}}
      - {name: h, in: header, content: {application/json: {}}}
  calls:
    - {args: {p: 1, q: [{a: b c}], h: {a: [1]}}, target: "/x/1?q=%5B%7B%22a%22%3A%22b%20c%22%7D%5D", headers: {h: '{"a":[1]}'}}
    - {args: {p: 1, q: text}, target: "/x/1?q=%22text%22"}
    - {args: {p: 1, q: null}, target: "/x/1"}
content that cannot be written is refused:
  operation: {parameters: [{name: q, in: query, content: {application/xml: {schema: {properties: {a: {}}}}}}]}
  findings: [media_type]
  calls: [{args: {q: {a: 1}}, error: unsupported}]
a required value cannot vanish:
  operation: {parameters: [{name: q, in: query, required: true}]}
  calls:
    - {args: {q: []}, error: invalid_arguments}
    - {args: {q: null}, error: invalid_arguments}
    - {args: {q: {}}, target: /x}
negotiated headers are no arguments, even when required:
  operation: {parameters: [{name: accept, in: header, required: true}, {name: Content-Type, in: header, required: true}]}
  findings: [reserved_parameter]
  calls: [{target: /x}, {args: {accept: text/html}, error: invalid_arguments}]
quoted flags and a schema in Swagger's manner are understood:
  operation: {parameters: [{name: q, in: query, required: "true", explode: "false", type: array}]}
  calls: [{args: {q: [1, 2]}, target: "/x?q=1,2"}, {args: {q: 1}, error: invalid_arguments}, {error: invalid_arguments}]
an optional parameter with no place is left out:
  operation: {parameters: [{name: q}, null]}
  findings: [document_repaired]
  calls: [{target: /x}]
a required parameter with no place blocks the endpoint:
  operation: {parameters: [{name: q, required: true}]}
  findings: [invalid_operation]
  calls: [{error: unsupported}]
a parameter that cannot be found blocks the endpoint:
  operation: {parameters: [{$ref: "#/components/parameters/gone"}]}
  findings: [unresolved_ref]
  calls: [{error: unsupported}]
an optional parameter in another document blocks only the calls that use it:
  operation: {parameters: [{name: q, in: query, schema: {$ref: other.json}}]}
  findings: [external_ref]
  calls: [{target: /x}, {args: {q: 1}, error: unsupported}]
the whole query as a form:
  version: 3.2.0
  operation:
    parameters:
      - name: search
        in: querystring
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {tags: {type: array}}}
            encoding: {tags: {explode: false}}
  calls: [{args: {search: {text: a + b, tags: [1, 2]}}, target: "/x?text=a+%2B+b&tags=1,2"}]
the whole query as JSON:
  version: 3.2.0
  operation: {parameters: [{name: search, in: querystring, content: {application/json: {}}}]}
  calls: [{args: {search: {a: "&"}}, target: "/x?%7B%22a%22%3A%22%26%22%7D"}]
