"""Edits a board from Python: a refused commit, a good one, and its undo."""

import sys

from boards.project import Board, Chip, Resistor

from osteon.errors import InputError
from osteon.store import open_project

project = open_project(Board, sys.argv[1])
board = project.model
for part in board.parts:
    if isinstance(part, Resistor):
        print(part.name, "has no value yet" if part.ohms is None else f"has {part.ohms} ohms")
    elif isinstance(part, Chip):
        print(part.name, "is on layer", int(part.side), "and holds", part.firmware.hex())

board.layers = 1
try:
    project.commit()
except InputError as error:
    print(error)
project.revert()

board.parts["U1"].name = "U2"
board.prices["NE555"] = 35
project.commit()
print(*(part.name for part in board.nets["OUT"].route if part))
print(board.bill())
project.undo()
print(board.bill())
