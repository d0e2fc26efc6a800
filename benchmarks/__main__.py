"""Time Dichotome and its peers in turn, and print the ratios as a Markdown table."""

import argparse
import platform
from importlib.metadata import version
from pathlib import Path

import dichotome
from benchmarks import in_process, processes
from benchmarks.peers import J48, Rpart
from benchmarks.timing import print_header

GROUPS = {
    group.__name__: group
    for group in (
        *(in_process.full_depth, in_process.threads, in_process.tutorial, in_process.presets),
        *(in_process.prediction, in_process.metrics, in_process.cross_validation),
        *(processes.start_up, processes.scale, processes.compile_time),
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of the reference datasets and their columns.json")
parser.add_argument("--only", action="append", choices=GROUPS, help="run one group; repeatable")
parser.add_argument("--rounds", type=int, default=3, help="rounds of the slowest races; quick ones get more")
arguments = parser.parse_args()
if absent := [peer.absent for peer in (J48, Rpart) if peer.absent]:
    parser.error(f"install {' and '.join(absent)} first")

packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn", "ydf"))
print(f"Python {platform.python_version()}, {packages}\n")
print_header()
with dichotome.compiling(True):
    for name in arguments.only or GROUPS:
        GROUPS[name](arguments.data, arguments.rounds)
