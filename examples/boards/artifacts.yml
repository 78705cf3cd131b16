artifacts:
  - name: bill
    doc: "The bill of materials: each part number with its cost in cents, and the parts that have it."
    on: [Board]
