"""Analyses many binaries on a Dask cluster. It needs CPython and `pip install "dask[distributed]"`.

    python examples/cluster.py [--scheduler tcp://HOST:8786] OUTPUT_FOLDER BINARY...

Each worker needs the wheel and the npm package, and must see the same files. Without `--scheduler`, the
cluster is this machine's cores.
"""

# Dask has no complete types, and is not needed to check the rest.
# pyright: basic, reportMissingImports=false

import argparse
import hashlib
import sys
from pathlib import Path

from osteon.errors import OsteonError
from osteon.model import StructDefinition
from osteon.project import Project


def analyse(binary: Path, output: Path) -> str:
    """Runs on a worker, whose engine starts on first use. The cluster already fills the cores."""
    # Binaries from different folders may share a name.
    folder = output / f"{binary.name}-{hashlib.sha256(bytes(binary)).hexdigest()[:8]}.osteon"
    model = Project.analyze(binary, output=folder, jobs=1).model
    structs = sum(isinstance(each, StructDefinition) for each in model.type_definitions)
    return f"{folder}: {len(model.functions)} functions, {structs} structs"


def main() -> int:
    from distributed import Client, LocalCluster

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument("--workers", type=int, help="the size of a local cluster")
    parser.add_argument("output", type=Path)
    parser.add_argument("binaries", type=Path, nargs="+")
    options = parser.parse_args()

    # A process has one engine, so workers are processes of one thread.
    cluster = options.scheduler or LocalCluster(
        n_workers=options.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    failures = 0
    with Client(cluster) as client:
        binaries = [binary.absolute() for binary in options.binaries]
        for result in client.map(analyse, binaries, output=options.output.absolute()):
            try:
                print(result.result())
            except OsteonError as error:
                print(error, file=sys.stderr)
                failures += 1
    if not options.scheduler:
        cluster.close()
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
