manifest: 1
name: csv-table
role: adapter
package: sr-plugin-examples
version: "0.1.0"
description: Finds and appends the rows of a CSV file
command: [python3, csv_table.py]
