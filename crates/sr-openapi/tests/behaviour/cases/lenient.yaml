x-user: &user {type: object, properties: {name: {type: string}}}
x-nullable: &nullable
  requestBody: {content: {application/json: {schema: {type: object, properties: {
    beside: {$ref: "#/components/schemas/User", nullable: true},
    wrapped: {nullable: true, allOf: [{$ref: "#/components/schemas/User"}]},
    remark: {allOf: [{$ref: "#/components/schemas/User"}, {nullable: true}]},
    union: {nullable: true, anyOf: [{type: string}, {type: integer}]},
    choice: {type: string, nullable: true, enum: [a]},
    plain: {type: string}}}}}}
nullable accepts null whatever stands beside it:
  source: {lenient: true}
  operation: *nullable
  root: {components: {schemas: {User: *user}}}
  findings: [lenient_reading]
  calls:
    - {args: {beside: null, wrapped: null, remark: null, union: null, choice: null}}
    - {args: {beside: {name: a}, wrapped: {name: a}, union: 1, choice: a}}
    - {args: {wrapped: {name: 1}}, error: invalid_arguments}
    - {args: {choice: b}, error: invalid_arguments}
    - {args: {plain: null}, error: invalid_arguments}
only a refusal that it would cure names the setting:
  operation: *nullable
  root: {components: {schemas: {User: *user}}}
  findings: [ref_sibling_ignored]
  calls:
    - {args: {wrapped: null}, error: invalid_arguments, names_lenient: true}
    - {args: {choice: null}, error: invalid_arguments, names_lenient: true}
    - {args: {plain: 1}, error: invalid_arguments, names_lenient: false}
nullable counts in 3.1 too:
  version: 3.1.0
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {properties: {a: {type: string, nullable: true}}}}}}}
  findings: [lenient_reading]
  calls: [{args: {a: null}, body: '{"a":null}'}]

x-shapes: &shapes
  Shape: {type: object, required: [kind], properties: {kind: {type: string}}}
  Circle: {allOf: [{$ref: "#/components/schemas/Shape"}, {properties: {radius: {type: number}}}]}
  Square: {allOf: [{$ref: "#/components/schemas/Shape"}, {properties: {side: {type: number}}}]}
x-branches: &branches [{$ref: "#/components/schemas/Circle"}, {$ref: "#/components/schemas/Square"}]
a discriminator picks the branch by name:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {oneOf: *branches, discriminator: {propertyName: kind}}}}}}
  root: {components: {schemas: *shapes}}
  findings: [lenient_reading]
  calls:
    - {args: {body: {kind: Circle, radius: 2}}}
    - {args: {body: {kind: Circle, radius: wide}}, error: invalid_arguments}
    - {args: {body: {kind: Triangle}}, error: invalid_arguments}
a discriminator picks the branch by mapping:
  source: {lenient: true}
  operation:
    requestBody: {content: {application/json: {schema: {anyOf: *branches,
      discriminator: {propertyName: kind, mapping: {round: Circle, box: "#/components/schemas/Square"}}}}}}
  root: {components: {schemas: *shapes}}
  findings: [lenient_reading]
  calls:
    - {args: {body: {kind: round, radius: 2}}}
    - {args: {body: {kind: box, side: wide}}, error: invalid_arguments}
a parent that lists its subtypes does not lead in a circle:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Shape"}}}}}
  root:
    components:
      schemas:
        <<: *shapes
        Shape: {required: [kind], properties: {kind: {type: string}}, oneOf: *branches, discriminator: {propertyName: kind}}
  findings: [lenient_reading]
  calls:
    - {args: {body: {kind: Square, side: 2}}}
    - {args: {body: {kind: Square, side: wide}}, error: invalid_arguments}
x-family: &family
  version: "2.0"
  method: post
  operation: {parameters: [{name: pet, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}]}
  root:
    definitions:
      Pet: {type: object, discriminator: kind, required: [kind], properties: {kind: {type: string}}}
      Dog: {allOf: [{$ref: "#/definitions/Pet"}], properties: {bark: {type: string}}}
      Puppy: {x-ms-discriminator-value: pup, allOf: [{$ref: "#/definitions/Dog"}], properties: {weeks: {type: integer}}}
a parent stands for its subtypes, and theirs:
  <<: *family
  source: {lenient: true}
  findings: [lenient_reading]
  calls:
    - {args: {body: {kind: Pet}}}
    - {args: {body: {kind: pup, bark: yip, weeks: 3}}, body: '{"kind":"pup","bark":"yip","weeks":3}'}
    - {args: {body: {kind: pup, bark: 1}}, error: invalid_arguments}
    - {args: {body: {kind: Dog, bark: 1}}, error: invalid_arguments}
    - {args: {body: {bark: woof}}, error: invalid_arguments}
read literally, a parent has only its own members:
  <<: *family
  calls: [{args: {kind: Dog, bark: woof}, error: invalid_arguments, names_lenient: true}]

x-overlap: &overlap
  requestBody: {content: {application/json: {schema: {oneOf: [
    {type: object, properties: {a: {type: integer}}}, {type: object, properties: {a: {type: number}}}]}}}}
a value may fit several branches:
  source: {lenient: true}
  operation: *overlap
  findings: [lenient_reading]
  calls: [{args: {body: {a: 1}}}, {args: {body: {a: one}}, error: invalid_arguments}]
read literally, it may not:
  operation: *overlap
  calls: [{args: {body: {a: 1}}, error: invalid_arguments, names_lenient: true}]
branches that only require still exclude each other:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {oneOf: [{required: [a]}, {required: [b]}]}}}}}
  calls: [{args: {body: {a: 1}}}, {args: {body: {a: 1, b: 2}}, error: invalid_arguments}]

closed parts close the whole, at every level:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {properties: {
    kid: {$ref: "#/components/schemas/Grandchild"}, base: {$ref: "#/components/schemas/Base"}}}}}}}
  root:
    components:
      schemas:
        Base: {type: object, properties: {id: {type: integer}}, additionalProperties: false}
        Child: {allOf: [{$ref: "#/components/schemas/Base"}], properties: {toy: {}}, additionalProperties: false}
        Grandchild: {allOf: [{$ref: "#/components/schemas/Child"}, {properties: {age: {}}, additionalProperties: false}]}
  findings: [lenient_reading]
  calls:
    - {args: {kid: {id: 1, toy: t, age: 2}}}
    - {args: {kid: {id: 1, admin: true}}, error: invalid_arguments}
    - {args: {base: {id: 1, toy: t}}, error: invalid_arguments}
a closed union takes the members of its branches, also without the discriminating one:
  source: {lenient: true}
  operation:
    requestBody: {content: {application/json: {schema: {additionalProperties: false, oneOf: *branches, discriminator: {propertyName: kind}}}}}
  root: {components: {schemas: {Circle: {properties: {kind: {}, radius: {}}}, Square: {properties: {kind: {}, side: {}}}}}}
  findings: [lenient_reading]
  calls:
    - {args: {body: {kind: Circle, radius: 2}}}
    - {args: {body: {radius: 2}}}
    - {args: {body: {kind: Circle, side: 2}}, error: invalid_arguments}
an int-or-string takes both:
  source: {lenient: true}
  operation: {requestBody: {content: {application/json: {schema: {properties: {port: {type: string, format: int-or-string}}}}}}}
  findings: [lenient_reading]
  calls: [{args: {port: 80}, body: '{"port":80}'}, {args: {port: http}}, {args: {port: 1.5}, error: invalid_arguments}]

x-recursive: &recursive
  version: 3.1.0
  operation: {requestBody: {required: true, content: {application/json: {schema: {properties: {
    filter: {$ref: "#/components/schemas/Filter"}, tree: {$ref: "#/components/schemas/Tree"}}}}}}}
  root:
    components:
      schemas:
        Filter: {$recursiveAnchor: true, type: object, properties: {all: {items: {$recursiveRef: "#"}}}}
        Unrelated: {$recursiveAnchor: true, type: string}
        Tree: {$dynamicAnchor: node, type: array, items: {$dynamicRef: "#node"}}
a dynamic reference with one possible target is followed:
  <<: *recursive
  source: {lenient: true}
  findings: [lenient_reading]
  calls:
    - {args: {filter: {all: [{all: []}]}, tree: [[[]]]}}
    - {args: {filter: {all: [text]}}, error: invalid_arguments}
    - {args: {tree: [[1]]}, error: invalid_arguments}
read literally, it is refused:
  <<: *recursive
  findings: [reference_refused]
  calls: [{error: unsupported, names_lenient: true}]

x-team: &team
  requestBody: {content: {application/json: {schema: {required: [id], properties: {
    id: {type: integer, readOnly: true}, team: {properties: {id: {type: integer, readOnly: true}}}}}}}}
a readOnly property may be given, and need not be:
  source: {lenient: true}
  operation: *team
  findings: [lenient_reading]
  calls:
    - {args: {id: 1, team: {id: 3}}, body: '{"id":1,"team":{"id":3}}'}
    - {args: {team: {}}}
    - {args: {id: one}, error: invalid_arguments}
read literally, it may not be given:
  operation: *team
  calls: [{args: {team: {id: 3}}, error: invalid_arguments, names_lenient: true}]

x-pageable: &pageable
  parameters: [{name: p, in: query, schema: {properties: {page: {type: integer}, sort: {type: array}}}}]
a list in an exploded object repeats its name:
  source: {lenient: true}
  operation: *pageable
  findings: [lenient_reading]
  calls:
    - {args: {p: {page: 0, sort: [name, id]}}, target: "/x?page=0&sort=name&sort=id"}
    - {args: {p: {sort: [[name]]}}, error: unsupported}
read literally, it has no serialisation:
  operation: *pageable
  findings: [parameter_style]
  calls: [{args: {p: {sort: [name]}}, error: unsupported, names_lenient: true}]
a pattern in a template is dropped:
  source: {lenient: true}
  path: "/x/{year:[0-9]{4}}/{ id : \\d+ }"
  operation: {parameters: [{name: year, in: path}, {name: id, in: path}]}
  findings: [lenient_reading]
  calls: [{args: {year: 2020, id: 7}, target: /x/2020/7}]

x-dangling: &dangling
  responses:
    200: {content: {application/json: {schema: {properties: {a: {type: integer}, b: {$ref: "#/components/schemas/Gone"}}}}}}
    201: {$ref: "#/components/responses/Gone"}
a reply may hold anything where its reference dangles:
  source: {lenient: true}
  operation: *dangling
  findings: [lenient_reading]
  calls:
    - {reply: {type: application/json, text: '{"a":1,"b":[2]}'}, data: {a: 1, b: [2]}}
    - {reply: {type: application/json, text: '{"a":"one"}'}, error: invalid_response}
    - {reply: {status: 201, type: application/json, text: "7"}, data: 7}
read literally, it blocks the call:
  operation: *dangling
  findings: [unresolved_ref]
  calls: [{error: unsupported, names_lenient: true}]
x-ms-paths holds operations:
  version: "2.0"
  source: {lenient: true}
  item: {summary: none}
  root: {x-ms-paths: {"/x?view=full": {get: {operationId: op}}}}
  findings: [lenient_reading, document_repaired]
  calls: [{target: "/x?view=full"}]
what is left out is reported:
  item: {x-any-method: {responses: {}}}
  operation: {callbacks: {done: {}}}
  root: {x-ms-paths: {/y: {get: {}}}}
  findings: [skipped, not_an_endpoint]
  calls: [{target: /x}]
