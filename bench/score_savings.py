#!/usr/bin/env python3
"""Measure how many tokens a pack saves against reading whole files, at equal recall.

Tasks come from mine_tasks.py and are sorted into kinds by their first line. For a fix, a feature and
a refactoring of several files, the pack finds some share of the edited hunks. Whole files are then
read, best first, up to the smallest budget at which they find the same share. They are ranked twice:
by BM25, and by ctx-lsp itself, which leaves only the saving from quoting parts.

For a review, the change is checked out and packed with --diff. That is set against the files that the
pack quotes from, and against the changed files alone, which lack the callers and the tests.

Both sides are priced at 4 bytes to a token, the pack with all its headings and lists.

    score_savings.py --tasks tasks.jsonl --repos REPOS --bin ctx-lsp
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from mine_tasks import GitError, git
from score_context import BM25, BYTES_PER_TOKEN, SetupError, Span, Task, WorkTree, find_objects, load_tasks, spread

KINDS = {
    "refactoring": re.compile(r"\b(refactor|renam|mov|extract|simplif|replac|clean ?up)(e|es|ed|y|ing)?\b", re.I),
    "fix": re.compile(r"\b(fix(e[sd])?|bug|crash)\b", re.I),
    "feature": re.compile(r"\b(feat|add(s|ed)?|support|implement|allow)\b", re.I),
}
RANKING_BUDGET = 100_000  # A pack this large names every file that ctx-lsp finds likely.


def kind_of(task: Task) -> str | None:
    title = task.text.partition("\n")[0]
    kind = next((kind for kind, pattern in KINDS.items() if pattern.search(title)), None)
    return None if kind == "refactoring" and len({span.path for span in task.gold}) < 2 else kind


@dataclass(frozen=True)
class Pack:
    tokens: float
    code: list[Span]

    def files(self) -> list[str]:
        return list(dict.fromkeys(span.path for span in self.code))

    def recall(self, gold: Sequence[Span]) -> float:
        quoted = set().union(*(span.lines() for span in self.code))
        return fmean(bool(quoted & span.lines()) for span in gold)


@dataclass(frozen=True)
class Packer:
    program: str
    home: Path

    def pack(self, tree: WorkTree, budget: int, argument: str, text: str = "") -> Pack:
        command = [self.program, "context", "--json", f"--budget={budget}", argument]
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        done = subprocess.run(command, cwd=tree.root, env=env, input=text.encode(), capture_output=True, check=True)
        result = json.loads(done.stdout)
        code = [Span.from_json(item) for item in result["items"] if item["kind"] == "code"]
        return Pack(len(result["text"].encode()) / BYTES_PER_TOKEN, code)


@dataclass
class Reading:
    """For each hunk, the tokens of whole files that are read before it, and its share of its task."""

    hunks: list[tuple[float, float]] = field(default_factory=list)

    def add(self, tree: WorkTree, files: Iterable[str], gold: Sequence[Span]) -> None:
        read = 0
        for path in files:
            for span in gold:
                if span.path == path:
                    before = sum(map(len, tree.read_lines(path)[: span.start]))
                    self.hunks.append(((read + before) / BYTES_PER_TOKEN, 1 / len(gold)))
            read += (tree.root / path).stat().st_size

    def budget_for(self, found: float) -> float:
        for tokens, share in sorted(self.hunks):
            found -= share
            if found < 1e-9:
                return tokens
        return math.inf


def size(tree: WorkTree, files: Iterable[str]) -> float:
    return sum((tree.root / path).stat().st_size for path in files) / BYTES_PER_TOKEN


def saving(pack_tokens: float, file_tokens: float) -> str:
    return f"{file_tokens:.0f} (saving {100 * (1 - pack_tokens / file_tokens):.0f}%)"


def score_kind(kind: str, tasks: Sequence[Task], trees: dict[str, WorkTree], packer: Packer, budget: int) -> None:
    baseline, by_bm25, by_own = BM25(None, include_tests=False), Reading(), Reading()
    recalls, sizes = [], []
    for task in tasks:
        tree = trees[task.repo]
        tree.checkout(task.commit)
        pack = packer.pack(tree, budget, "-", task.text)
        recalls.append(pack.recall(task.gold))
        sizes.append(pack.tokens)
        by_bm25.add(tree, (span.path for span in baseline.retrieve(tree, task.text, 0)), task.gold)
        by_own.add(tree, packer.pack(tree, RANKING_BUDGET, "-", task.text).files(), task.gold)
    tokens, found = fmean(sizes), sum(recalls)
    print(f"{kind}: tasks={len(tasks)} hunks={100 * fmean(recalls):.1f} pack={tokens:.0f}", end=" ")
    print(f"bm25_files={saving(tokens, by_bm25.budget_for(found))}", end=" ")
    print(f"own_files={saving(tokens, by_own.budget_for(found))}", flush=True)


def score_reviews(tasks: Sequence[Task], trees: dict[str, WorkTree], packer: Packer, budget: int) -> None:
    sizes, quoted, changed, covered = [], [], [], []
    for task in tasks:
        tree = trees[task.repo]
        commit = git(tree.root, "rev-parse", task.id.rpartition("-")[2]).decode().strip()
        tree.checkout(commit)
        pack = packer.pack(tree, budget, f"--diff={task.commit}")
        names = os.fsdecode(git(tree.root, "diff", "-z", "--name-only", task.commit, commit)).split("\0")
        sizes.append(pack.tokens)
        quoted.append(size(tree, pack.files()))
        changed.append(size(tree, set(names) & set(pack.files())))
        covered.append(fmean(path in pack.files() for path in {span.path for span in task.gold}))
    tokens = fmean(sizes)
    print(f"review: tasks={len(tasks)} source_files={100 * fmean(covered):.1f} pack={tokens:.0f}", end=" ")
    print(f"quoted_files={saving(tokens, fmean(quoted))} changed_files={saving(tokens, fmean(changed))}")


def run(args: argparse.Namespace, work: Path) -> None:
    tasks = load_tasks(args.tasks)
    packer = Packer(os.path.abspath(shutil.which(args.bin) or args.bin), work / "home")
    packer.home.mkdir()
    trees = {
        repo: WorkTree(work / repo.replace("/", "+"), find_objects(args.repos, task))
        for repo, task in {task.repo: task for task in tasks}.items()
    }
    for kind in KINDS:
        if chosen := spread([task for task in tasks if kind_of(task) == kind], args.limit):
            score_kind(kind, chosen, trees, packer, args.budget)
    score_reviews(spread(tasks, args.limit), trees, packer, args.budget)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--tasks", type=Path, required=True, help="JSONL from mine_tasks.py")
    add("--repos", type=Path, required=True, help="folder of repositories named owner+name")
    add("--bin", default="ctx-lsp")
    add("--budget", type=int, default=4000, help="of each pack (default: %(default)s)")
    add("--limit", type=int, default=50, help="tasks of each kind (default: %(default)s)")
    try:
        with tempfile.TemporaryDirectory(prefix="score-savings-") as work:
            run(parser.parse_args(), Path(work))
    except (GitError, SetupError, OSError, subprocess.CalledProcessError) as error:
        print(f"score_savings: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
