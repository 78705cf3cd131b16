# What an analysis took from an older project. After a change, run `osteon generate`.
version: 1
root_type: Carried
definitions:
  - name: Carried
    type: struct
    doc: What an analysis took from the project of an older build, and what it could not.
    fields:
      - name: Functions
        doc: How many functions got a name, a prototype or anything else.
        type: uint32_t
        const: true
      - name: Variables
        doc: How many variables did.
        type: uint32_t
        const: true
      - name: Types
        doc: How many structs, unions, enums and typedefs came along.
        type: uint32_t
        const: true
      - name: Lost
        doc: What has no place in the new build, by path.
        sequence: { type: std::vector, elementType: Loss }
        const: true

  - name: Loss
    type: struct
    doc: Something of the old project that was not carried.
    fields:
      - name: Path
        doc: Where the old model has it.
        type: string
        const: true
      - name: Subject
        doc: What it is, in words.
        type: string
        const: true
      - name: Reason
        doc: Why it was left.
        type: string
        const: true
