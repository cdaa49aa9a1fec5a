allOf is flattened and still validated whole:
  operation:
    requestBody:
      required: true
      content:
        application/json:
          schema:
            maxProperties: 2
            allOf:
              - {$ref: "#/components/schemas/Base"}
              - {required: [a], properties: {a: {maximum: 5}, c: {}}}
  root: {components: {schemas: {Base: {type: object, properties: {a: {type: integer}, b: {type: string, nullable: true}}}}}}
  calls:
    - {args: {b: null, a: 1}, body: '{"b":null,"a":1}', headers: {content-type: application/json}}
    - {args: {a: 6}, error: invalid_arguments}
    - {args: {b: x}, error: invalid_arguments}
    - {args: {a: 1, b: x, c: 3}, error: invalid_arguments}
a required object with no arguments is empty:
  operation: {requestBody: {required: true, content: {application/json: {schema: {properties: {a: {}}}}}}}
  calls: [{body: "{}"}]
an optional object is left out, or else complete:
  operation: {requestBody: {content: {application/json: {schema: {required: [a, undeclared], properties: {a: {}, b: {}}}}}}}
  calls:
    - {body: "", headers: {content-type: null}}
    - {args: {b: 1}, error: invalid_arguments}
    - {args: {a: 1, undeclared: 2}, body: '{"a":1,"undeclared":2}'}
a body that requires what it forbids blocks the endpoint:
  operation: {requestBody: {required: true, content: {application/json: {schema: {required: [b], properties: {a: {}}, additionalProperties: false}}}}}
  findings: [invalid_operation]
  calls: [{args: {a: 1}, error: unsupported}]
an array is the root:
  operation: {requestBody: {required: true, content: {application/json: {schema: {type: array}}}}}
  calls: [{args: {body: [한]}, body: '["한"]'}, {error: invalid_arguments}]
a scalar is the root:
  operation: {requestBody: {content: {application/json: {schema: {type: string}}}}}
  calls: [{args: {body: hi}, body: '"hi"'}]
a nullable object is the root:
  operation: {requestBody: {content: {application/json: {schema: {type: object, nullable: true, properties: {a: {}}}}}}}
  calls: [{args: {body: null}, body: "null"}, {args: {body: {a: 1}}, body: '{"a":1}'}]
a free-form object is the root:
  operation: {requestBody: {content: {application/json: {schema: {properties: {a: {}}, additionalProperties: {type: integer}}}}}}
  calls: [{args: {body: {z: 1}}, body: '{"z":1}'}, {args: {body: {z: x}}, error: invalid_arguments}]
a union is the root:
  operation: {requestBody: {content: {application/json: {schema: {properties: {a: {}}, anyOf: [{required: [a]}, {required: [b]}]}}}}}
  calls: [{args: {body: {b: 1}}, body: '{"b":1}'}, {args: {body: {}}, error: invalid_arguments}]
JSON is chosen among several types:
  operation: {requestBody: {content: {application/xml: {}, multipart/form-data: {}, application/*+json: {}, text/json: {}, application/json: {}}}}
  calls: [{args: {body: 1}, headers: {content-type: application/json}}]
a JSON type is sent as it is declared:
  operation: {requestBody: {content: {application/vnd.shop+json; version=2: {}}}}
  calls: [{args: {body: 1}, headers: {content-type: application/vnd.shop+json; version=2}}]
a range with a schema means JSON:
  operation: {requestBody: {content: {"*/*": {schema: {properties: {a: {}}}}}}}
  calls: [{args: {a: 1}, body: '{"a":1}', headers: {content-type: application/json}}]
a GET sends a body only when it is given one:
  method: get
  operation: {requestBody: {content: {application/json: {schema: {properties: {a: {}}}}}}}
  calls: [{args: {a: 1}, method: GET, body: '{"a":1}'}, {body: "", headers: {content-type: null}}]
an optional body in another document blocks only the calls that use it:
  operation: {requestBody: {content: {application/json: {schema: {properties: {a: {$ref: other.json}}}}}}}
  findings: [external_ref]
  calls: [{body: ""}, {args: {a: 1}, error: unsupported}]
