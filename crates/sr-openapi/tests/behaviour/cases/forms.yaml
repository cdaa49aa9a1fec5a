x-any: &any {properties: {a: {}, b: {}}}
x-file: &file {type: string, format: binary}

with no encoding, scalars are text, arrays repeat and objects are JSON:
  operation: {requestBody: {required: true, content: {application/x-www-form-urlencoded: {schema: *any}}}}
  calls:
    - {args: {b: x y&é, a: true}, body: b=x+y%26%C3%A9&a=true, headers: {content-type: application/x-www-form-urlencoded}}
    - {args: {a: [1, 2], b: ""}, body: a=1&a=2&b=}
    - {args: {a: {k: 1}, b: null}, body: a=%7B%22k%22%3A1%7D}
    - {body: "", headers: {content-type: application/x-www-form-urlencoded}}
an encoding gives a style or a type:
  operation:
    requestBody:
      content:
        application/x-www-form-urlencoded:
          schema: {properties: {a: {}, b: {}, c: {}}}
          encoding: {a: {explode: false}, b: {style: deepObject}, c: {contentType: application/json}}
  calls:
    - {args: {a: [x y, "1,2"], b: {k: 1}, c: [s]}, body: "a=x%20y,1%2C2&b%5Bk%5D=1&c=%5B%22s%22%5D"}
    - {args: {b: {k: [1]}}, error: unsupported}
brackets replace JSON:
  source: {nested_params: brackets}
  operation: {requestBody: {content: {application/x-www-form-urlencoded: {schema: *any}}}}
  calls: [{args: {a: [{k: 1}], b: [1, 2]}, body: "a%5B0%5D%5Bk%5D=1&b=1&b=2"}]
a free-form object is a form too:
  operation: {requestBody: {content: {application/x-www-form-urlencoded: {}}}}
  calls: [{args: {body: {k: v}}, body: k=v}, {args: {body: text}, error: invalid_arguments}]
multipart holds text, JSON and files:
  operation:
    requestBody:
      content:
        multipart/form-data:
          schema: {properties: {a: {}, b: {}, files: {type: array, items: *file}, logo: *file}}
          encoding: {logo: {contentType: "image/*, image/png"}}
  source: {nested_params: brackets}
  calls:
    - args: {a: [1, é], b: {k: 1}}
      headers: {content-type: multipart/form-data; boundary=B}
      body: "--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n\
        --B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\né\r\n\
        --B\r\nContent-Disposition: form-data; name=\"b\"\r\nContent-Type: application/json\r\n\r\n{\"k\":1}\r\n--B--\r\n"
    - args: {files: [AP8=, ""], logo: UE5H}
      body: "--B\r\nContent-Disposition: form-data; name=\"files\"; filename=\"files\"\r\nContent-Type: application/octet-stream\r\n\r\n\0\xff\r\n\
        --B\r\nContent-Disposition: form-data; name=\"files\"; filename=\"files\"\r\nContent-Type: application/octet-stream\r\n\r\n\r\n\
        --B\r\nContent-Disposition: form-data; name=\"logo\"; filename=\"logo\"\r\nContent-Type: image/png\r\n\r\nPNG\r\n--B--\r\n"
from 3.1 on, a file has no type or a contentMediaType, and parts have styles:
  version: 3.1.0
  operation:
    requestBody:
      content:
        multipart/form-data:
          schema:
            properties:
              raw: {}
              pdf: {type: string, contentMediaType: application/pdf}
              kept: {type: string, contentMediaType: image/png, contentEncoding: base64}
              tags: {type: array}
          encoding: {tags: {explode: false}}
  calls:
    - {args: {raw: aGk=}, body: "--B\r\nContent-Disposition: form-data; name=\"raw\"; filename=\"raw\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n--B--\r\n"}
    - {args: {pdf: aGk=}, body: "--B\r\nContent-Disposition: form-data; name=\"pdf\"; filename=\"pdf\"\r\nContent-Type: application/pdf\r\n\r\nhi\r\n--B--\r\n"}
    - {args: {kept: aGk=}, body: "--B\r\nContent-Disposition: form-data; name=\"kept\"\r\nContent-Type: image/png\r\n\r\naGk=\r\n--B--\r\n"}
    - {args: {tags: [a b, c]}, body: "--B\r\nContent-Disposition: form-data; name=\"tags\"\r\n\r\na b,c\r\n--B--\r\n"}
a form that is given whole keeps its files:
  operation: {requestBody: {content: {multipart/form-data: {schema: {oneOf: [{required: [f], properties: {f: *file}}, {required: [url]}]}}}}}
  calls:
    - {args: {body: {f: aGk=}}, body: "--B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n--B--\r\n"}
