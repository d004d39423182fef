#!/usr/bin/env python3
"""Time map, find, show, impact and graph on a source tree whose map is cached.

Symbols are taken at even steps through the functions and methods outside tests.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from race import Tool

SAMPLES = 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--bin", default="ctx-lsp", type=lambda name: os.path.abspath(shutil.which(name) or name))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tool = Tool(args.bin, Path(home), args.corpus)
        tool.run("index")
        symbols = json.loads(tool.run("graph").output)["symbols"]
        symbols = [s for s in symbols if s["kind"] in ("function", "method") and "test" not in s["path"]]
        sample = symbols[:: max(len(symbols) // SAMPLES, 1)][:SAMPLES]
        places = [f"{s['path']}:{s['end_line']}" for s in sample]
        runs = {
            "map": [["map"]] * len(sample),
            "find": [["find", s["name"]] for s in sample],
            "show": [["show", place] for place in places],
            "impact": [["impact", place] for place in places],
            "graph": [["graph"]] * 3,
        }
        medians = {}
        for name, commands in runs.items():
            costs = [(cost.wall, cost.cpu) for cost in (tool.run(*command) for command in commands)]
            wall, cpu = (round(1000 * statistics.median(column)) for column in zip(*costs))
            print(f"{name:8}{wall:6} ms wall{cpu:6} ms CPU", flush=True)
            medians[name] = wall
    print(json.dumps(medians))


if __name__ == "__main__":
    main()
