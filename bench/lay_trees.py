#!/usr/bin/env python3
"""Lay out the source of every task at once, so that bench/ranker needs no checkouts.

Trees are hard links to one copy of each file. A task takes an earlier task's tree if the files that
it edits are the same there. The tasks are printed again, each with the folder of its tree.

    lay_trees.py --tasks train.jsonl --repos REPOS --work WORK > laid.jsonl
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from mine_tasks import GitError, git
from score_context import SOURCE_SUFFIXES, SetupError, Task, find_objects, load_tasks

# The ranker learns from source code only. These files say how its imports resolve.
KEPT_SUFFIXES = (*SOURCE_SUFFIXES, "go.mod", "go.work", "package.json", "tsconfig.json")
# How many earlier trees a task may choose from.
RECENT_TREES = 4

Listing = dict[str, str]  # Path to object id.


def list_files(clone: Path, commit: str) -> Listing:
    listing = {}
    for entry in os.fsdecode(git(clone, "ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
        meta, path = entry.split("\t", 1)
        if meta.startswith("100") and path.endswith(KEPT_SUFFIXES):
            listing[path] = meta.split()[2]
    return listing


class Store:
    """One copy of each file, named by its object id."""

    def __init__(self, clone: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._clone, self._folder = clone, folder
        self._held = set(os.listdir(folder))

    def lay(self, listing: Listing, tree: Path) -> None:
        self._fetch(set(listing.values()) - self._held)
        for folder in {os.path.dirname(path) for path in listing}:
            os.makedirs(f"{tree}/{folder}", exist_ok=True)
        for path, oid in listing.items():
            if oid in self._held:  # A mirror may lack its largest files.
                # Empty files are too many for one file's limit of links.
                if oid.startswith("e69de29bb2d1"):
                    (tree / path).touch()
                else:
                    os.link(f"{self._folder}/{oid}", f"{tree}/{path}")

    def _fetch(self, oids: set[str]) -> None:
        command = ["git", "-C", self._clone, "cat-file", "--batch"]
        request = "".join(oid + "\n" for oid in oids).encode()
        data, at = subprocess.run(command, input=request, capture_output=True, check=True).stdout, 0
        while at < len(data):
            end = data.index(b"\n", at)
            oid, *details = data[at:end].decode().split()
            at = end + 1
            if details != ["missing"]:
                (self._folder / oid).write_bytes(data[at : at + int(details[1])])
                self._held.add(oid)
                at += int(details[1]) + 1


def lay_repository(tasks: Sequence[Task], repos: Path, work: Path) -> Iterator[tuple[Task, Path]]:
    clone = find_objects(repos, tasks[0]).parent
    store = Store(clone, work / "files")
    commits = [task.commit for task in tasks]
    oldest_first = git(clone, "rev-list", "--no-walk", "--reverse", *commits).decode().split()
    recent: list[tuple[Path, Listing]] = []
    for task in sorted(tasks, key=lambda task: oldest_first.index(task.commit)):
        listing = list_files(clone, task.commit)
        for tree, files in recent:  # noqa: B007
            if all(files.get(span.path) == listing.get(span.path) for span in task.gold):
                break
        else:
            tree = work / task.commit
            if not tree.exists():
                store.lay(listing, tree)
            recent = [(tree, listing), *recent[: RECENT_TREES - 1]]
        yield task, tree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=Path, nargs="+", required=True, help="JSONL task files")
    parser.add_argument("--repos", type=Path, required=True, help="folder of repositories named owner+name")
    parser.add_argument("--work", type=Path, required=True, help="where the trees go")
    args = parser.parse_args()
    try:
        tasks = {task.id: task for path in args.tasks for task in load_tasks(path)}.values()
        for repo in dict.fromkeys(task.repo for task in tasks):
            work = args.work.resolve() / repo.replace("/", "+")
            for task, tree in lay_repository([task for task in tasks if task.repo == repo], args.repos, work):
                gold = [asdict(span) for span in task.gold]
                print(json.dumps({"id": task.id, "repo": repo, "tree": str(tree), "task": task.text, "gold": gold}))
    except (GitError, SetupError, OSError, subprocess.CalledProcessError) as error:
        print(f"lay_trees: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
