version: 2
root_type: Board
imports: [geometry.yml]
definitions:
  - name: Board
    type: struct
    doc: A printed circuit board.
    fields:
      - { name: Title, type: string, required: true }
      - { name: Layers, type: uint8_t, default: 2, minimum: 1, maximum: 16 }
      - { name: Author, type: string, deprecated: Put it under Notes. }
      - { name: Notes, type: any, doc: Whatever other tools want to keep. }
      - { name: Prices, map: { key: string, value: uint32_t }, doc: "In cents, by part number." }
      - { name: Parts, sequence: { type: SortedVector, elementType: Part } }
      - { name: Holes, sequence: { type: SortedVector, elementType: Hole } }
      - { name: Nets, sequence: { type: SortedVector, elementType: Net } }
  - name: Part
    type: struct
    abstract: true
    key: [Name]
    fields:
      - { name: Name, type: string, pattern: "^[A-Z]+[0-9]+$", doc: "Its designator, such as R1." }
      - { name: Kind, type: PartKind }
      - { name: Number, type: string, required: true, doc: The maker's part number. }
      - { name: Position, type: Point, optional: true, doc: Unset until it is placed. }
      - { name: Side, type: Side, default: Top }
  - name: Resistor
    type: struct
    inherits: Part
    fields:
      - { name: Ohms, type: uint32_t, optional: true, doc: "Unset until it is chosen; 0 is a jumper." }
  - name: Chip
    type: struct
    inherits: Part
    fields:
      - { name: Firmware, type: bytes }
  - name: Hole
    type: struct
    abstract: true
    key: [ID, Kind]
    fields:
      - { name: ID, type: uint32_t, is_guid: true }
      - { name: Kind, type: HoleKind }
      - { name: Diameter, type: double, default: 0.3, minimum: 0.1 }
  - { name: Via, type: struct, inherits: Hole, fields: [{ name: IsTented, type: bool }] }
  - { name: Mount, type: struct, inherits: Hole, fields: [{ name: Screw, type: string }] }
  - name: Net
    type: struct
    key: [Name]
    fields:
      - { name: Name, type: string }
      - {
          name: Route,
          sequence: { type: std::vector, referenceTo: Part },
          doc: The parts that its track passes.,
        }
      - { name: Vias, sequence: { type: std::vector, referenceTo: Via } }
      - { name: Length, type: double, optional: true, doc: In millimetres. Unset until it is measured. }
