#!/usr/bin/env python3
"""Mine tasks for score_context.py from the history of a git clone.

A task is one small commit: its message is the text, its parent is the commit to check out, and the
gold is the parent's lines that it edited in source files other than tests. An insertion counts as
the two lines around it. Tasks are a seeded sample of the newest usable commits, printed as JSON
lines, oldest first, so that each checkout differs little from the one before.

    mine_tasks.py REPOS/google+gson --repo google/gson --count 100 --exclude test.jsonl > train.jsonl
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from score_context import SOURCE_SUFFIXES, TEST_PATH, THIRD_PARTY_PATH, SetupError, Span, Task, load_tasks, positive

MIN_WORDS = 8
MAX_WORDS = 400
MAX_CHANGED_FILES = 12
MAX_SOURCE_FILES = 5
MAX_RANGES = 10
MAX_GOLD_LINES = 100
MAX_ADDED_LINES = 200

LANGUAGE_OF_SUFFIX = {".go": "go", ".java": "java", ".py": "python"}
BUILT_PATH = re.compile(r"^(dist|build)/|\.pb\.go$|_pb2\.py$")
OTHER_TEST_PATH = re.compile(r"(^|/)([\w-]+[-_]tests?|src/\w+Test|testFixtures|e2e)/")
GENERATED_HEADER = re.compile(rb"DO NOT EDIT|@generated")
HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)
# Subjects of commits that no description of a task could lead to.
NOISE_SUBJECT = re.compile(
    r"^(\w+(\(.*?\))?!?: *)?(merge|revert|reapply|bump|release|reformat|format|upgrade|wip)\b"
    r"|^(docs?|style|ci|build|deps|tests?)(\(.*?\))?!?:|^\w+\((deps|deps-dev|release)\)|^(fixup|squash)!"
    r"|^v?\d+\.\d+|\bprepare (for )?(release|next development)|\b(version bump|bump version)\b"
    r"|\b(typos?|spelling|gofmt|gofumpt|prettier|spotless|flake8|pre-commit|lint(er|ing)?|copyright)\b"
    r"|\b(code (format(ting)?|style)|(fix|apply|run) (formatting|black|isort))\b",
    re.IGNORECASE,
)
TRAILER = re.compile(
    r"\s*([\w-]+-(by|on|to|id|with|session|url)|cc|refs?|pr|bug):.*"
    r"|\s*([*-] )?(fix(e[sd])?|close[sd]?|resolve[sd]?|refs?|see)?:?([ ,]*([\w./-]*#\d+|https?://\S+))+\.?"
    r"|\s*\(cherry picked from .*|\s*-{3,}|\W*generated with \[.*",
    re.IGNORECASE,
)
ISSUE_NUMBER = re.compile(r" *\((\w+ )?#\d+\)")


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    text: str


@dataclass(frozen=True)
class Change:
    """One changed file: git's status letter, and the object ids before and after."""

    path: str
    status: str
    old: str
    new: str


@dataclass(frozen=True)
class Hunk:
    """Lines removed at start; where none are, the added lines follow line start."""

    start: int
    removed: int
    added: int


class GitError(Exception):
    """A git command failed."""


def git(clone: Path, *args: str) -> bytes:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(["git", "-C", str(clone), *args], env=env, capture_output=True)
    if done.returncode != 0:
        raise GitError(f"git {args[0]} in {clone}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def task_text(message: str) -> str:
    """Return a commit message without trailers, bare references and the repeats that squashing leaves."""
    lines: list[str] = []
    seen: set[str] = set()
    for raw in message.splitlines():
        line = ISSUE_NUMBER.sub("", raw).rstrip()
        repeated = line.startswith("* ") and line.removeprefix("* ") in seen
        if not repeated and not TRAILER.fullmatch(line):
            lines.append(line)
            seen.add(line.removeprefix("* "))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def described_commits(clone: Path, revision: str, min_words: int) -> Iterator[Commit]:
    """Yield, newest first, the commits with one parent whose message could be a task."""
    log = git(clone, "log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B", revision, "--")
    for record in log.decode(errors="replace").split("\0")[:-1]:
        header, _, message = record.partition("\n")
        commit, *parents = header.split()
        if len(parents) != 1 or NOISE_SUBJECT.search(message.partition("\n")[0]):
            continue
        text = task_text(message)
        if min_words <= count_words(text) <= MAX_WORDS:
            yield Commit(commit, parents[0], text)


def count_words(text: str) -> int:
    """Count Chinese, which has no spaces, at two characters to a word."""
    return len(text.split()) + len(re.findall(r"[\u4e00-\u9fff]", text)) // 2


def changes(clone: Path, commit: Commit) -> list[Change]:
    fields = git(clone, "diff-tree", "-r", "-z", "--no-renames", commit.parent, commit.id).split(b"\0")[:-1]
    found = []
    for meta, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, old, new, status = meta.decode().split()
        is_link_or_submodule = mode.startswith((":12", ":16"))
        if not is_link_or_submodule:
            found.append(Change(os.fsdecode(path), status, old, new))
    return found


def is_source(path: str) -> bool:
    excluded = (TEST_PATH, OTHER_TEST_PATH, THIRD_PARTY_PATH, BUILT_PATH)
    return path.endswith(SOURCE_SUFFIXES) and not any(pattern.search(path) for pattern in excluded)


def hunks(clone: Path, change: Change) -> list[Hunk]:
    # Spelled out, so that the user's git settings cannot change the gold.
    options = ("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")
    patch = git(clone, "diff", *options, "--no-color", "--no-ext-diff", "--no-textconv", change.old, change.new)
    headers = HUNK_HEADER.findall(patch)
    return [Hunk(int(start), int(removed or 1), int(added or 1)) for start, removed, added in headers]


def edited_spans(path: str, edits: Sequence[Hunk], line_count: int) -> list[Span]:
    """Return the old lines that the edits touch, with neighbouring ranges joined."""
    spans: list[Span] = []
    for hunk in edits:
        start = max(hunk.start, 1)
        end = hunk.start + hunk.removed - 1 if hunk.removed else min(hunk.start + 1, line_count)
        if spans and start <= spans[-1].end + 1:
            start = spans.pop().start
        spans.append(Span(path, start, end))
    return spans


def gold_spans(clone: Path, commit: Commit) -> list[Span]:
    """Return the commit's gold, or nothing if it is not a small edit of existing source files."""
    changed = changes(clone, commit)
    sources = [change for change in changed if is_source(change.path)]
    if len(changed) > MAX_CHANGED_FILES or len(sources) > MAX_SOURCE_FILES:
        return []
    if any(change.status != "M" for change in sources):
        return []
    gold: list[Span] = []
    added = 0
    for change in sources:
        before = git(clone, "cat-file", "blob", change.old)
        if not before or GENERATED_HEADER.search(before[:1000]):
            continue
        edits = hunks(clone, change)
        added += sum(hunk.added for hunk in edits)
        gold += edited_spans(change.path, edits, before.removesuffix(b"\n").count(b"\n") + 1)
    gold_lines = sum(span.end - span.start + 1 for span in gold)
    if len(gold) > MAX_RANGES or gold_lines > MAX_GOLD_LINES or added > MAX_ADDED_LINES:
        return []
    return gold


def usable_commits(
    clone: Path, revision: str, excluded: Sequence[Task], min_words: int = MIN_WORDS
) -> Iterator[tuple[Commit, list[Span]]]:
    """Yield commits with their gold, newest first, leaving out whatever repeats an excluded task."""
    bases = {task.commit for task in excluded}
    # A backport or a rebased change has another base, but the same text or some of the same lines.
    texts = {task_text(task.text) for task in excluded}
    taken = {line for task in excluded for span in task.gold for line in span.lines()}
    for commit in described_commits(clone, revision, min_words):
        if commit.id in bases or commit.parent in bases or commit.text in texts:
            continue
        try:
            gold = gold_spans(clone, commit)
        except GitError as error:  # A mirror may lack its largest files.
            print(f"skipped {commit.id[:10]}: {error}", file=sys.stderr)
            continue
        if gold and all(taken.isdisjoint(span.lines()) for span in gold):
            texts.add(commit.text)
            yield commit, gold


def task_row(repo: str, commit: Commit, gold: Sequence[Span]) -> dict[str, object]:
    languages = Counter(LANGUAGE_OF_SUFFIX.get(Path(span.path).suffix, "jsts") for span in gold)
    return {
        "id": f"{repo.replace('/', '__')}-{commit.id[:10]}",
        "language": languages.most_common(1)[0][0],
        "repo": repo,
        "commit": commit.parent,
        "task": commit.text,
        "source": "history",
        "gold": [{"path": span.path, "start_line": span.start, "end_line": span.end} for span in gold],
    }


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("clone", type=Path, help="a git clone, bare or not")
    add("--repo", required=True, metavar="OWNER/NAME", help="score_context.py finds it in the folder OWNER+NAME")
    add("--revision", default="HEAD", help="mine this revision's history, or a range (default: HEAD)")
    add("--count", type=positive, default=100, help="tasks to print (default: 100)")
    add("--window", type=positive, help="sample among this many usable commits (default: twice the count)")
    add("--min-words", type=positive, default=MIN_WORDS, help="shortest message to use (default: %(default)s)")
    add("--seed", type=int, default=1)
    add("--exclude", type=Path, action="append", default=[], metavar="TASKS", help="leave out this file's changes")
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    try:
        listed = [task for path in args.exclude for task in load_tasks(path)]
        excluded = [task for task in listed if args.repo.lower() in (task.repo.lower(), task.mirror.lower())]
        usable = usable_commits(args.clone, args.revision, excluded, args.min_words)
        window = list(islice(usable, args.window or 2 * args.count))
    except (GitError, SetupError, OSError) as error:
        print(f"mine_tasks: {error}", file=sys.stderr)
        return 2
    chosen = random.Random(args.seed).sample(range(len(window)), min(args.count, len(window)))
    for index in sorted(chosen, reverse=True):
        print(json.dumps(task_row(args.repo, *window[index])))
    print(f"{args.repo}: {len(chosen)} tasks from {len(window)} usable commits", file=sys.stderr)
    return 0 if chosen else 1


if __name__ == "__main__":
    sys.exit(main())
