text is sent as it is:
  operation: {requestBody: {content: {text/markdown: {}}}}
  calls: [{args: {body: "# é\n"}, body: "# é\n", headers: {content-type: text/markdown}}]
text is sent in its character set:
  operation: {requestBody: {content: {text/plain;charset=ISO-8859-1: {schema: {type: string}}}}}
  calls: [{args: {body: é!}, body: "\xe9!"}, {args: {body: 한}, error: invalid_arguments}]
a character set that cannot be written is refused:
  operation: {requestBody: {content: {text/plain; charset=utf-16: {}}}}
  calls: [{args: {body: a}, error: unsupported}]
bytes are given as base64:
  operation: {requestBody: {content: {image/png: {schema: {type: string, format: binary}}}}}
  calls: [{args: {body: AP8Q}, body: "\0\xff\x10", headers: {content-type: image/png}}]
a body that is base64 on the wire stays so:
  operation: {requestBody: {content: {application/octet-stream: {schema: {type: string, format: byte}}}}}
  calls: [{args: {body: AP8Q}, body: AP8Q}]
a range that no known type fits is reported:
  operation: {requestBody: {content: {image/*: {}}}}
  findings: [media_type]
  calls: [{args: {body: aGk=}, body: hi, headers: {content-type: application/octet-stream}}]
XML as a string is text:
  operation: {requestBody: {content: {application/xml: {schema: {type: string}}}}}
  calls: [{args: {body: <a/>}, body: <a/>}]
XML from an object is refused:
  operation: {requestBody: {required: true, content: {application/xml: {schema: {properties: {a: {}}}}}}}
  findings: [media_type]
  calls: [{args: {a: 1}, error: unsupported}]
YAML is written as the JSON that it includes:
  operation: {requestBody: {content: {application/yaml: {schema: {properties: {a: {}}}}}}}
  calls: [{args: {a: "no"}, body: '{"a":"no"}', headers: {content-type: application/yaml}}]
a sequence is one JSON text a line:
  version: 3.2.0
  operation: {requestBody: {content: {application/jsonl: {itemSchema: {type: object}}}}}
  calls: [{args: {body: [{a: 1}, {a: 2}]}, body: "{\"a\":1}\n{\"a\":2}\n"}, {args: {body: [1]}, error: invalid_arguments}]
