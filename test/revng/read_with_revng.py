"""Loads a file with rev.ng's own package, and prints the model as that package writes it."""

import sys
from pathlib import Path

from revng.model import Binary

print(Binary.deserialize(Path(sys.argv[1]).read_text(encoding="utf-8")).serialize())
