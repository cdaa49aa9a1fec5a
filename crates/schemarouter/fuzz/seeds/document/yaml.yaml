%YAML 1.2
---
base: &base {a: 1, 200: yes, when: 2020-01-01, n: [0x1f, 1e3, ~, .inf, 18446744073709551616]}
merged:
  <<: [*base, {b: !!str 2}]
  a: "é\u00e9\n"
  a: 'twice'
text: |+
  kept
folded: >-
  one
  line
? [complex]
: - *base
