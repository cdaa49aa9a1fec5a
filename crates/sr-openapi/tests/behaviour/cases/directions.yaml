x-root: &root
  components:
    schemas:
      Id: {type: integer, readOnly: true}
      User:
        type: object
        required: [id, name, password]
        properties:
          id: {$ref: "#/components/schemas/Id"}
          name: {type: string}
          password: {type: string, writeOnly: true}
          friends: {type: array, items: {$ref: "#/components/schemas/User"}}
      Stamped: {properties: {at: {type: string, readOnly: true}}}
      Demanding: {required: [at, text], properties: {at: {type: string}, text: {type: string}}}

one recursive definition serves both directions:
  root: *root
  operation:
    requestBody: {required: true, content: &user {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
    responses: {"200": {content: *user}}
  calls:
    - args: {name: a, password: p, friends: [{name: b, password: q}]}
      reply: {type: application/json, text: '{"id":1,"name":"a","friends":[{"id":2,"name":"b"}]}'}
      data: {id: 1, name: a, friends: [{id: 2, name: b}]}
    - {args: {name: a, password: p}, reply: {type: application/json, text: '{"name":"a"}'}, error: invalid_response}
    - {args: {name: a}, error: invalid_arguments}
    - {args: {id: 1, name: a, password: p}, error: invalid_arguments}
    - {args: {name: a, password: p, friends: [{id: 2, name: b, password: q}]}, error: invalid_arguments}
one part of allOf requires what another marks:
  root: *root
  operation:
    requestBody:
      required: true
      content:
        application/json:
          schema:
            properties:
              joined: {allOf: [{$ref: "#/components/schemas/Stamped"}, {$ref: "#/components/schemas/Demanding"}]}
              alone: {$ref: "#/components/schemas/Demanding"}
  calls:
    - {args: {joined: {text: t}}, body: '{"joined":{"text":"t"}}'}
    - {args: {joined: {text: t, at: now}}, error: invalid_arguments}
    - {args: {alone: {text: t}}, error: invalid_arguments}
a marked constant may still tell branches apart:
  operation:
    requestBody:
      content:
        application/json:
          schema:
            oneOf:
              - {required: [kind], properties: {kind: {enum: [cat], readOnly: true}}}
              - {required: [kind], properties: {kind: {enum: [dog], readOnly: true}}}
  calls: [{args: {body: {kind: cat}}, body: '{"kind":"cat"}'}]
a property named readOnly is a property:
  operation: {requestBody: {content: {application/json: {schema: {properties: {readOnly: {type: boolean}, a: {default: {readOnly: true}}}}}}}}
  calls: [{args: {readOnly: true, a: 1}, body: '{"readOnly":true,"a":1}'}]
