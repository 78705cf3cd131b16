"""Names each nameless function after a string that no other function uses, and commits.

osteon run examples/name_from_strings.py PROJECT
"""

import re
import sys
from collections import Counter

from osteon.project import Project

# Assertions and log calls often pass `__func__`.
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9]*_\w+", re.ASCII)
CONVERSION = re.compile(r"%[-+ #\d.*]*[hlzjt]*[a-zA-Z]")
MOST_WORDS = 4


def name_from(texts: list[str]) -> str | None:
    """A string that reads as a function's name, or else the first words of the wordiest message."""
    if identifiers := [text for text in texts if IDENTIFIER.fullmatch(text) and not text.isupper()]:
        return identifiers[0] if len(identifiers) == 1 else None
    messages = [re.findall(r"[a-z]{2,}", CONVERSION.sub(" ", text).lower()) for text in texts]
    words: list[str] = max(messages, key=len) if messages else []
    return "says_" + "_".join(words[:MOST_WORDS]) if words else None


def main(target: str) -> None:
    project = Project.open(target)
    strings = {
        graph.entry: sorted({string.text for block in graph.blocks for string in block.strings})
        for graph in project.model.cfg().model.functions
    }
    users = Counter(text for texts in strings.values() for text in texts)
    taken = {each.name for each in (*project.model.functions, *project.model.imported_dynamic_functions)}
    for entry, texts in strings.items():
        function = project.model.functions[entry]
        name = name_from([text for text in texts if users[text] == 1])
        if name and not function.name and name not in taken:
            function.name = name
            taken.add(name)
            print(f"{function.address:#x} is now {name}")
    project.commit()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
