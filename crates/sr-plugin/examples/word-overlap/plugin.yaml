manifest: 1
name: word-overlap
role: backend
package: sr-plugin-examples
version: "0.1.0"
description: Picks the candidate that has the most of the request's words
command: [python3, word_overlap.py]
