path: /a/{id}/b{m}.json?fixed=1
source: {}
operation:
  parameters:
    - {name: id, in: path, required: true, schema: {}}
    - {name: m, in: path, required: true, style: matrix, explode: true, schema: {}}
    - {name: q, in: query, style: deepObject, schema: {}}
    - {name: r, in: query, allowReserved: true, schema: {}}
    - {name: X-H, in: header, schema: {}}
  requestBody:
    content:
      multipart/form-data:
        schema: {properties: {file: {type: string, format: binary}, meta: {type: object}}}
        encoding: {file: {contentType: image/png}}
calls:
  - args: {id: a/b, m: [1, 2], q: {a: {b: [c]}}, r: "a/b&c", X-H: {k: v}, file: AAEC, meta: {a: 1}}
