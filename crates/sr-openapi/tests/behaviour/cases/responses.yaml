the exact status comes before the range:
  operation:
    responses:
      "200": {content: {application/json: {schema: {enum: [exact]}}}}
      "204": {description: nothing}
      2xx: {content: {application/json: {schema: {enum: [range]}}}}
      default: {content: {application/json: {schema: {enum: [default]}}}}
  calls:
    - {reply: {type: application/json, text: '"exact"'}, data: exact}
    - {reply: {status: 202, type: application/json, text: '"range"'}, data: range}
    - {reply: {status: 202, type: application/json, text: '"default"'}, error: invalid_response}
    - {reply: {status: 204}, data: null}
default describes a status that nothing else does:
  operation: {responses: {"200": {description: anything}, default: {content: {application/json: {schema: {type: string}}}}}}
  calls:
    - {reply: {type: application/json, text: "1"}, data: 1, headers: {accept: null}}
    - {reply: {status: 201, type: application/json, text: "1"}, error: invalid_response}
errors that are described elsewhere do not block the endpoint:
  operation: {responses: {"200": {description: fine}, "404": {$ref: errors.json}, default: {$ref: errors.json}}}
  findings: [external_ref]
  calls:
    - {reply: {type: application/json, text: "1"}, data: 1}
    - {reply: {status: 201, type: application/json, text: "1"}, error: invalid_response}
the media type picks the schema:
  operation:
    responses:
      "200":
        content:
          text/csv: {schema: {type: object}}
          application/vnd.short+json: {schema: {type: string}}
          application/json: {schema: {type: object}}
  calls:
    - {reply: {type: Application/VND.short+JSON; v=1, text: '"s"'}, data: s, headers: {accept: application/json}}
    - {reply: {type: application/json, text: '"s"'}, error: invalid_response}
    - {reply: {type: text/csv, text: "[1]"}, data: "[1]"}
without JSON, every type is accepted:
  operation: {responses: {"200": {content: {image/png: {}, text/html: {}}}}}
  calls: [{headers: {accept: "text/html, image/png"}}]
bodies that no schema describes:
  calls:
    - {reply: {type: application/json, text: "\uFEFF{\"id\":18446744073709551615}"}, data: {id: 18446744073709551615}}
    - {reply: {type: application/json, text: "[18446744073709551616]"}, warnings: 1}
    - {reply: {type: application/json; charset=latin1, base64: Iuki}, data: é}
    - {reply: {type: application/json, text: "{"}, error: invalid_response}
    - {reply: {type: application/json}, data: null}
    - {reply: {type: text/plain, text: "[é]"}, data: "[é]"}
    - {reply: {type: 'text/plain ; charset="EUC-KR";', base64: x9E=}, data: 한}
    - {reply: {type: text/plain, base64: /wA=}, data: {media_type: text/plain, base64: /wA=}}
    - {reply: {type: application/atom+xml, text: <feed/>}, data: <feed/>}
    - {reply: {type: image/png, text: hi}, data: {media_type: image/png, base64: aGk=}}
    - {reply: {text: "[1]"}, data: [1]}
    - {reply: {text: hi}, data: hi}
mislabelled JSON is still held to its schema:
  operation: {responses: {"200": {content: {application/vnd.api+json: {schema: {type: object}}}}}}
  calls:
    - {reply: {type: text/html, text: '{"a":1}'}, data: {a: 1}}
    - {reply: {type: text/html, text: "[1]"}, error: invalid_response}
    - {reply: {type: application/json, text: "[1]"}, error: invalid_response}
    - {reply: {type: text/html, text: <p>}, error: invalid_response}
