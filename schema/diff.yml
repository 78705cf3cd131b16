# What `diff` gives. After a change, run `osteon generate`.
version: 1
root_type: Differences
definitions:
  - name: Differences
    type: struct
    doc: What changed from an old binary to a new one.
    fields:
      - name: Functions
        doc: The changed functions, then the removed, then the added, each by address.
        sequence: { type: std::vector, elementType: Difference }
        const: true
      - name: Variables
        doc: The variables that start with another value, by address. Empty if functions were named.
        sequence: { type: std::vector, elementType: Difference }
        const: true
      - name: Unchanged
        doc: How many of the functions that were compared are the same.
        type: uint32_t
        const: true

  - name: Difference
    type: struct
    doc: One thing that is not the same in both.
    fields:
      - name: Status
        doc: What became of it.
        type: Status
        const: true
      - name: OldAddress
        doc: Where it was, unless it was added.
        type: uint64_t
        optional: true
        const: true
      - name: NewAddress
        doc: Where it is, unless it was removed.
        type: uint64_t
        optional: true
        const: true
      - name: OldName
        doc: What the old project's C calls it.
        type: string
        const: true
      - name: NewName
        doc: What the new project's C calls it.
        type: string
        const: true
      - name: Patch
        doc: A unified diff of its C, in the old project's names.
        type: string
        const: true

  - name: Status
    type: enum
    doc: What became of a thing.
    members:
      - name: Changed
        doc: Both have it, with other content.
      - name: Removed
        doc: Only the old binary has it.
      - name: Added
        doc: Only the new binary has it.
