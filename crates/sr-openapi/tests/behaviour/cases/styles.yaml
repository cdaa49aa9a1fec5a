# The table of "Style Examples" in OpenAPI 3.1.1, and the values that it leaves out.
x-text: &text {c: blue}
x-list: &list {c: [blue, black]}
x-map: &map {c: {R: 100, G: 200}}

simple:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path}]}
  calls:
    - {args: *text, target: /x/blue}
    - {args: *list, target: "/x/blue,black"}
    - {args: *map, target: "/x/R,100,G,200"}
    - {args: {c: ["a,b", "한 글"]}, target: "/x/a%2Cb,%ED%95%9C%20%EA%B8%80"}
    - {args: {c: [[1]]}, error: unsupported}
simple, exploded:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, explode: true}]}
  calls:
    - {args: *list, target: "/x/blue,black"}
    - {args: *map, target: "/x/R=100,G=200"}
    - {args: {c: {"a=b": "c=d"}}, target: /x/a%3Db=c%3Dd}
label:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, style: label}]}
  calls:
    - {args: *text, target: /x/.blue}
    - {args: *list, target: "/x/.blue,black"}
    - {args: *map, target: "/x/.R,100,G,200"}
label, exploded:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, style: label, explode: true}]}
  calls:
    - {args: *list, target: /x/.blue.black}
    - {args: *map, target: /x/.R=100.G=200}
matrix:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, style: matrix}]}
  calls:
    - {args: {c: ""}, target: /x/;c}
    - {args: *text, target: /x/;c=blue}
    - {args: *list, target: "/x/;c=blue,black"}
    - {args: *map, target: "/x/;c=R,100,G,200"}
matrix, exploded:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, style: matrix, explode: true}]}
  calls:
    - {args: *list, target: /x/;c=blue;c=black}
    - {args: *map, target: /x/;R=100;G=200}
form:
  operation: {parameters: [{name: c, in: query, explode: false}]}
  calls:
    - {args: {c: ""}, target: "/x?c="}
    - {args: *list, target: "/x?c=blue,black"}
    - {args: *map, target: "/x?c=R,100,G,200"}
    - {args: {c: ["a,b", ""]}, target: "/x?c=a%2Cb,"}
    - {args: {c: []}, target: /x}
form, exploded by default:
  operation: {parameters: [{name: c, in: query}]}
  calls:
    - {args: *text, target: "/x?c=blue"}
    - {args: *list, target: "/x?c=blue&c=black"}
    - {args: *map, target: "/x?R=100&G=200"}
    - {args: {c: {z: 1, gone: null, a: true}}, target: "/x?z=1&a=true"}
    - {args: {c: "a+b &c=d#%"}, target: "/x?c=a%2Bb%20%26c%3Dd%23%25"}
    - {args: {c: null}, target: /x}
    - {args: {c: {}}, target: /x}
    - {args: {c: [1, null]}, error: unsupported}
    - {args: {c: {a: [1]}}, error: unsupported}
numbers and booleans:
  operation: {parameters: [{name: c, in: query, explode: false}]}
  calls:
    - {args: {c: [false, -7, 0.1, 2.0, 1.0e-7, 1.0e+21]}, target: "/x?c=false,-7,0.1,2,0.0000001,1000000000000000000000"}
    - {args: {c: 18446744073709551615}, target: "/x?c=18446744073709551615"}
spaceDelimited:
  operation: {parameters: [{name: c, in: query, style: spaceDelimited}]}
  calls:
    - {args: *list, target: "/x?c=blue%20black"}
    - {args: *map, target: "/x?c=R%20100%20G%20200"}
    - {args: {c: [light blue]}, error: invalid_arguments}
pipeDelimited:
  operation: {parameters: [{name: c, in: query, style: pipeDelimited}]}
  calls:
    - {args: *list, target: "/x?c=blue%7Cblack"}
    - {args: *map, target: "/x?c=R%7C100%7CG%7C200"}
    - {args: {c: ["a|b"]}, error: invalid_arguments}
a delimited style, exploded, repeats the name:
  operation: {parameters: [{name: c, in: query, style: pipeDelimited, explode: true}]}
  calls: [{args: *list, target: "/x?c=blue&c=black"}]
deepObject:
  operation: {parameters: [{name: c, in: query, style: deepObject}]}
  calls:
    - {args: *map, target: "/x?c%5BR%5D=100&c%5BG%5D=200"}
    - {args: *text, target: "/x?c=blue"}
    - {args: *list, error: unsupported}
    - {args: {c: {a: {b: 1}}}, error: unsupported}
headers are not percent-encoded:
  operation: {parameters: [{name: c, in: header}, {name: e, in: header, explode: true}]}
  calls:
    - {args: {c: "W/\"a b\", %"}, headers: {c: "W/\"a b\", %"}}
    - {args: {c: ""}, headers: {c: ""}}
    - {args: *list, headers: {c: "blue,black"}}
    - {args: *map, headers: {c: "R,100,G,200"}}
    - {args: {e: {R: 100, G: 200}}, headers: {e: "R=100,G=200"}}
    - {args: {c: null}, headers: {c: null}}
    - {args: {c: ["a,b"]}, error: invalid_arguments}
    - {args: {c: é}, error: invalid_arguments}
    - {args: {e: {"a=b": 1}}, error: invalid_arguments}
brackets write what is nested, and leave the rest alone:
  source: {nested_params: brackets}
  operation:
    parameters:
      - {name: d, in: query, style: deepObject, explode: true}
      - {name: c, in: query, schema: {type: [array, object]}}
      - {name: h, in: header}
  version: 3.1.0
  calls:
    - {args: {d: {a: {b: [7, 8]}}}, target: "/x?d%5Ba%5D%5Bb%5D%5B0%5D=7&d%5Ba%5D%5Bb%5D%5B1%5D=8"}
    - {args: {d: [x]}, target: "/x?d%5B0%5D=x"}
    - {args: {c: [{k: 1}]}, target: "/x?c%5B0%5D%5Bk%5D=1"}
    - {args: {c: {flat: 1, a: {b: 2}}}, target: "/x?flat=1&a%5Bb%5D=2"}
    - {args: *list, target: "/x?c=blue&c=black"}
    - {args: {h: [[1]]}, error: unsupported}
a style that can write some of a schema's values refuses only the others:
  operation:
    parameters: [{name: c, in: query, style: deepObject, schema: {properties: {a: {type: string}, b: {type: array}}}}]
  findings: [parameter_style]
  calls:
    - {args: {c: {a: x}}, target: "/x?c%5Ba%5D=x"}
    - {args: {c: {b: [x]}}, error: unsupported}
a style of another location blocks only the calls that use it:
  operation: {parameters: [{name: c, in: query, style: matrix}]}
  findings: [parameter_style]
  calls: [{args: *text, error: unsupported}, {target: /x}]
a required parameter that can never be written blocks the endpoint:
  operation: {parameters: [{name: c, in: query, required: true, schema: {type: array, items: {type: object}}}]}
  findings: [parameter_style]
  calls: [{error: unsupported}]
allowReserved needs consent:
  operation: {parameters: [{name: c, in: query, allowReserved: true}]}
  findings: [allow_reserved]
  calls: [{args: *text, error: unsupported}, {target: /x}]
allowReserved keeps what cannot change the query:
  source: {allow_reserved: true}
  operation: {parameters: [{name: c, in: query, allowReserved: true, explode: false}]}
  calls:
    - {args: {c: "a/b:c?d@e,f"}, target: "/x?c=a/b:c?d@e,f"}
    - {args: {c: "&=#+%[]"}, target: "/x?c=%26%3D%23%2B%25%5B%5D"}
    - {args: {c: ["a/b,c", d]}, target: "/x?c=a/b%2Cc,d"}
allowReserved means nothing in a path before 3.2:
  path: /x/{c}
  operation: {parameters: [{name: c, in: path, allowReserved: true}]}
  calls: [{args: {c: "a:b"}, target: /x/a%3Ab}]
