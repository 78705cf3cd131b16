Version: 1
Title: Blinker
Notes: { reviewed: false, tags: [demo] }
Prices: { NE555: 40, RC0805: 2 }
Parts:
  - { Name: R1, Kind: Resistor, Number: RC0805, Ohms: 0, Position: { X: 0, Y: 0 } }
  - { Name: R2, Kind: Resistor, Number: RC0805 }
  - { Name: U1, Kind: Chip, Number: NE555, Firmware: AAH/, Side: Bottom }
Holes:
  - { ID: 1, Kind: Plated }
  - { ID: 2, Kind: Mount, Diameter: 3.2, Screw: M3 }
Nets:
  - { Name: OUT, Route: [/Parts/U1, /Parts/R1, /Parts/R2], Vias: [/Holes/1-Plated] }
