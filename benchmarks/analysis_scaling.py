"""The cost of `certify analyze --no-strength` as a whole process, from files to verdict.

python -m benchmarks.analysis_scaling [--largest NODES]
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

CERTIFY = (sys.executable, "-m", "certify")
SIZES = [(1000, 3, 8), (10_000, 10, 10), (100_000, 10, 10), (140, 5, 416), (1400, 5, 416)]


def timed(*arguments):
    """The command's JSON, CPU seconds and peak megabytes."""
    one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [*CERTIFY, *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=one_core) as process:
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return answer, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=100_000, metavar="NODES")
    largest = parser.parse_args().largest
    print("| nodes | ties | waves | p | CPU seconds | MB |")
    print("| ---: | ---: | ---: | ---: | ---: | ---: |")
    for nodes, friends, waves in (size for size in SIZES if size[0] <= largest):
        with TemporaryDirectory() as folder:
            shape = "--nodes", nodes, "--friends", friends, "--waves", waves
            timed("simulate", "delayed", "--network", "friends", *shape, "-o", folder)
            files = "--edges", Path(folder, "edges.csv"), "--panel", Path(folder, "panel.csv")
            answer, seconds, megabytes = timed("analyze", *files, "--no-strength")
        sizes = f"{nodes:,} | {answer['dyads']:,} | {waves}"
        print(f"| {sizes} | {answer['p_value']} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
