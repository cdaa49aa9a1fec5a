each media type has its own arguments:
  operation:
    parameters: [{name: id, in: query}]
    requestBody:
      content:
        text/plain: {schema: {type: string}}
        application/json: {schema: {properties: {n: {type: integer}}}}
        application/x-www-form-urlencoded: {schema: {properties: {id: {type: string}}}}
        application/xml: {schema: {properties: {n: {type: integer}}}}
  findings: [skipped]
  calls:
    - {args: {n: 1}, headers: {content-type: application/json}, body: '{"n":1}'}
    - {content_type: Application/JSON; charset=utf-8, args: {n: 1}, body: '{"n":1}'}
    - {content_type: text/plain, args: {body: hello}, headers: {content-type: text/plain}, body: hello}
    - {content_type: application/x-www-form-urlencoded, args: {id: 1, body__id: a}, target: "/x?id=1", body: id=a}
    - {content_type: text/plain, args: {n: 1}, error: invalid_arguments}
    - {content_type: application/xml, args: {n: 1}, error: invalid_arguments}
an endpoint without a body takes no media type:
  calls: [{content_type: application/json, error: invalid_arguments}]
a Swagger form is sent either way:
  version: "2.0"
  method: post
  operation:
    consumes: [multipart/form-data, application/x-www-form-urlencoded]
    parameters: [{name: a, in: formData, type: string}]
  calls:
    - {args: {a: b}, body: a=b}
    - {content_type: multipart/form-data, args: {a: b}, headers: {content-type: multipart/form-data; boundary=B}}
x-patch: &patch
  version: "2.0"
  method: patch
  operation:
    consumes: [application/json-patch+json, application/merge-patch+json, application/strategic-merge-patch+json]
    parameters: [{name: body, in: body, required: true, schema: {type: object}}]
a patch whose format is left open earns a warning:
  <<: *patch
  calls:
    - {args: {body: {n: 1}}, headers: {content-type: application/merge-patch+json}, warnings: 1}
    - {content_type: application/merge-patch+json, args: {body: {n: 1}}}
    - {content_type: application/json-patch+json, args: {body: []}, error: invalid_arguments, names_lenient: true}
a JSON Patch is a list, whatever the shared schema says:
  <<: *patch
  source: {lenient: true}
  findings: [lenient_reading]
  calls:
    - {content_type: application/json-patch+json, args: {body: [{op: remove, path: /n}]}, body: '[{"op":"remove","path":"/n"}]'}
    - {content_type: application/json-patch+json, args: {body: [{op: erase, path: /n}]}, error: invalid_arguments}
    - {content_type: application/strategic-merge-patch+json, args: {body: {n: 1}}, headers: {content-type: application/strategic-merge-patch+json}}
