a value cannot end its header, or differ from what policy saw:
  operation: {parameters: [{name: h, in: header, explode: true}]}
  calls:
    - {args: {h: "a\r\nX-Admin: 1"}, error: invalid_arguments}
    - {args: {h: ["a\0"]}, error: invalid_arguments}
    - {args: {h: {"a\nb": 1}}, error: invalid_arguments}
    - {args: {h: "a\x7f"}, error: invalid_arguments}
    - {args: {h: " admin"}, error: invalid_arguments}
a document cannot make a header of its own:
  operation: {parameters: [{name: "h: 1\r\nX-Admin", in: header}]}
  findings: [invalid_operation]
  calls: [{args: {"h: 1\r\nX-Admin": 1}, error: unsupported}]
nor through a media type:
  operation:
    requestBody: {content: {"text/plain\r\nX-Admin: 1": {}}}
    responses: {"200": {content: {"text/plain;a=\"\r\nX-Admin: 1\"": {}}}}
  findings: [media_type]
  calls: [{args: {body: a}, error: unsupported}, {headers: {accept: null, x-admin: null}}]
credentials and steering headers are no arguments:
  root:
    components:
      securitySchemes:
        header: {type: apiKey, in: header, name: X-Key}
        query: {type: apiKey, in: query, name: key}
  operation:
    parameters:
      - {name: AUTHORIZATION, in: header, required: true}
      - {name: Host, in: header}
      - {name: Transfer-Encoding, in: header}
      - {name: X_HTTP_Method_Override, in: header}
      - {name: x-key, in: header, required: true}
      - {name: key, in: query, required: true}
      - {name: session, in: cookie, required: true}
  findings: [reserved_parameter]
  calls:
    - {target: /x}
    - {args: {AUTHORIZATION: a}, error: invalid_arguments}
    - {args: {Host: a}, error: invalid_arguments}
    - {args: {Transfer-Encoding: a}, error: invalid_arguments}
    - {args: {X_HTTP_Method_Override: DELETE}, error: invalid_arguments}
    - {args: {x-key: a}, error: invalid_arguments}
    - {args: {key: a}, error: invalid_arguments}
    - {args: {session: a}, error: invalid_arguments}
a part's name cannot end its header, and a file is never a path:
  operation:
    requestBody:
      content: {multipart/form-data: {schema: {additionalProperties: true, properties: {f: {type: string, format: binary}}}}}
  calls:
    - {args: {body: {"a\r\nContent-Type: text/html": 1}}, error: invalid_arguments}
    - {args: {body: {'a"; filename="run.php': 1}}, error: invalid_arguments}
    - {args: {body: {'a\': 1}}, error: invalid_arguments}
    - {args: {body: {f: "@notes.txt"}}, error: invalid_arguments}
