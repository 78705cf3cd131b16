"""Names variables from a table of `{"name", &variable}` pairs, as vsftpd keeps its settings.

osteon run examples/name_settings.py PROJECT ANY_SETTING_IN_THE_TABLE
"""

import sys

from osteon.project import Project

project = Project.open(sys.argv[1])
model, size = project.model, project.model.pointer_size


def setting_at(entry: int) -> tuple[str, int] | None:
    name, variable = model.read_string(model.read_pointer(entry) or 0), model.read_pointer(entry + size)
    segment = model.segment_at(variable or 0)
    is_setting = name and name.isidentifier() and segment and segment.is_writeable
    return (name, variable) if is_setting and name and variable else None


for use in model.references_to_string(sys.argv[2]):
    entry = use.address
    while use.kind == "Pointer" and setting_at(entry - 2 * size):
        entry -= 2 * size
    while use.kind == "Pointer" and (setting := setting_at(entry)):
        project.rename(f"data_{setting[1]:x}", f"setting_{setting[0]}")
        print(f"{setting[1]:#x} {setting[0]}")
        entry += 2 * size
project.commit()
