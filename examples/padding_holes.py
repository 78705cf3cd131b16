"""Lists the padding in each struct, the most wasteful first.

osteon run examples/padding_holes.py PROJECT_OR_BINARY
"""

import sys

from osteon.model import StructDefinition
from osteon.project import Project


def main(target: str) -> None:
    model = Project.open(target).model
    structs = [each for each in model.type_definitions if isinstance(each, StructDefinition)]
    padded = [(struct, holes) for struct in structs if (holes := struct.holes())]
    padded.sort(key=lambda entry: (-sum(hole.size for hole in entry[1]), entry[0].name))
    for struct, holes in padded:
        wasted = sum(hole.size for hole in holes)
        print(f"struct {struct.name or '(anonymous)'}: {wasted} of {struct.size} bytes")
        for offset, size in holes:
            print(f"  {size} at {offset}{' (tail)' if offset + size == struct.size else ''}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
