"""Decompiles with angr's whole pipeline, and prints each function's C and argument layouts as JSON."""

import json
import logging
import signal
import sys
from typing import Any

import angr
import networkx
from angr import sim_type
from angr.utils.types import unpack_typeref

SECONDS_PER_FUNCTION = 60
CLAIMED_ELEMENTS = 16
CLAIMED_FIELDS = 4096
ARGUMENT_REGISTERS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"]


def byte_size(type_: Any, arch: Any) -> int:
    return (type_.with_arch(arch).size or 0) // 8


def scalar_fields(root: Any, arch: Any) -> list[tuple[int, int, bool]]:
    fields: list[tuple[int, int, bool]] = []
    pending: list[tuple[int, Any]] = [(0, root)]
    while pending and len(fields) < CLAIMED_FIELDS:
        offset, type_ = pending.pop()
        type_ = unpack_typeref(type_)
        if isinstance(type_, sim_type.SimStruct):
            members = reversed(type_.with_arch(arch).offsets.items())
            pending += [
                (offset + at, type_.fields[name]) for name, at in members if not name.startswith("padding_")
            ]
        elif isinstance(type_, sim_type.SimTypeArray):
            stride = byte_size(type_.elem_type, arch)
            count = min(type_.length or 1, CLAIMED_ELEMENTS)
            pending += [(offset + index * stride, type_.elem_type) for index in reversed(range(count))]
        elif not isinstance(type_, sim_type.SimTypeBottom) and (size := byte_size(type_, arch)):
            fields.append((offset, size, isinstance(type_, sim_type.SimTypePointer)))
    return fields


def claims_of(arguments: list[Any], arch: Any) -> list[dict[str, Any] | None]:
    claims: list[dict[str, Any] | None] = []
    positions = {arch.registers[name][0]: position for position, name in enumerate(ARGUMENT_REGISTERS)}
    for argument in arguments:
        position = positions.get(getattr(argument.variable, "reg", None))
        if position is None:
            continue
        claims += [None] * (position + 1 - len(claims))
        type_: Any = unpack_typeref(argument.type)
        if isinstance(type_, sim_type.SimTypePointer):
            target: Any = unpack_typeref(type_.pts_to)
            name = target.name if isinstance(target, sim_type.SimStruct) else None
            claims[position] = {"type": name, "fields": scalar_fields(target, arch)}
    return claims


def raise_timeout(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    logging.disable(logging.CRITICAL)
    signal.signal(signal.SIGALRM, raise_timeout)
    project: Any = angr.Project(sys.argv[1], auto_load_libs=False)
    binary = project.loader.main_object
    cfg = project.analyses.CFGFast(normalize=True, data_references=True).model
    project.analyses.CompleteCallingConventions(cfg=cfg, analyze_callsites=True)

    # Callees come first, so that their types reach their callers.
    order = list(networkx.dfs_postorder_nodes(project.kb.functions.callgraph))
    results: list[dict[str, Any]] = []
    for address in order:
        # Fetched afresh each time: angr evicts functions, and one that was held on to loses its prototype.
        function = project.kb.functions[address]
        if not binary.contains_addr(function.addr) or function.is_plt or function.is_alignment:
            continue
        result = {
            "entry": function.addr + binary.linked_base - binary.mapped_base,
            "code": None,
            "claims": [],
        }
        results.append(result)
        # The timer repeats, because angr swallows some exceptions and carries on.
        signal.setitimer(signal.ITIMER_REAL, SECONDS_PER_FUNCTION, 1)
        try:
            output = project.analyses.Decompiler(function, cfg=cfg).codegen
            result.update(code=output.text, claims=claims_of(output.cfunc.arg_list, project.arch))
        except Exception:
            continue
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    json.dump(results, sys.stdout)


main()
