# Definitions that other schemas could import too.
definitions:
  - name: Point
    type: struct
    doc: A place on the board, in millimetres from its lower left corner.
    fields:
      - { name: X, type: double, minimum: 0 }
      - { name: Y, type: double, minimum: 0 }
  - name: Side
    type: enum
    doc: An outer copper layer. The values are those of the fabricator's files.
    members:
      - { name: Top, value: 1 }
      - { name: Bottom, value: 16 }
