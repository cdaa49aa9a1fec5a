/v1/info:
  meta: {provider: {name: Crystals, description: A few}}
  data: {attributes: {api_version: 1.1.0, is_index: false, entry_types_by_format: {json: [structures]}}}
/v1/info/structures:
  data:
    description: Structures
    properties:
      nsites: {type: integer, description: Sites, sortable: true}
      volume: {type: float, unit: Ao3}
      elements: {x-optimade-type: list, type: [array, "null"], items: {type: string, x-optimade-unit: dimensionless}}
/v1/links: {data: [{id: a, attributes: {link_type: child, name: A, base_url: {href: "https://a.example"}}}]}
