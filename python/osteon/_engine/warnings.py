"""The engine's warnings, which go where the command line's do."""

import sys


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
