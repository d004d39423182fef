#!/usr/bin/env python3
"""Score ctx-lsp's recall on LoCoMo through its command line, in a scratch HOME.

LoCoMo (Maharana et al., snap-research/LoCoMo, CC BY-NC 4.0) is not part of this
project. --data names a folder with two files of JSON lines made from it:

    locomo_turns.jsonl      {"id", "conv", "session", "time", "speaker", "text", "caption"}
    locomo_questions.jsonl  {"conv", "question", "evidence": [turn ids]}

The last line printed is `name key=value ...`. A command that fails, hangs or
prints something unexpected ends the run with an error, never with a low score.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Summary = dict[str, int | float]
TIMEOUT_SECONDS = 600


class ScoreError(Exception):
    """The run cannot produce a trustworthy figure."""


def parse_jsonl(text: str) -> list[Row]:
    # Not splitlines(): U+2028 may appear unescaped inside a JSON string.
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def to_jsonl(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def load(path: Path) -> list[Row]:
    rows = parse_jsonl(path.read_text(encoding="utf-8"))
    if not rows:
        raise ScoreError(f"{path} has no rows")
    return rows


def mean(values: Iterable[float]) -> float:
    """The average, or NaN where there is nothing to average."""
    items = list(values)
    return sum(items) / len(items) if items else float("nan")


class Project:
    """An empty git repository under `scratch`, in which the product is run."""

    def __init__(self, binary: str, scratch: Path) -> None:
        self.binary = binary
        self.scratch = scratch
        self.folder = tempfile.mkdtemp(prefix="project-", dir=scratch)
        (scratch / "home").mkdir(exist_ok=True)
        self.env = {
            "HOME": str(scratch / "home"),
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._execute(["git", "init", "--quiet"])

    def _execute(self, command: list[str], stdin: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise ScoreError(f"{shlex.join(command)} exited {done.returncode}: {done.stderr.strip()}")
        return done.stdout

    def run(self, *args: str, stdin: str = "") -> str:
        return self._execute([self.binary, *args], stdin)

    def rows(self, key: str, *args: str, stdin: str = "") -> list[Row]:
        """The list under `key` in the JSON object that the command prints."""
        output = self.run(*args, stdin=stdin)
        try:
            return list(json.loads(output)[key])
        except (ValueError, KeyError, TypeError) as error:
            raise ScoreError(f"{shlex.join(args)} printed no {key!r} list: {output[:200]!r}") from error

    def import_memories(self, rows: Iterable[Row]) -> None:
        path = self.scratch / "import.jsonl"
        path.write_text(to_jsonl(rows), encoding="utf-8")
        self.run("memory", "import", str(path))

    def recall(self, query: str, limit: int) -> list[str]:
        found = self.rows("memories", "recall", "--json", "--limit", str(limit), "--", query)
        return [memory["ref"] for memory in found[:limit]]


NewProject = Callable[[], Project]


def turn_to_memory(turn: Row) -> Row:
    # LoCoMo's times have no offset, and RFC 3339 requires one.
    time = datetime.fromisoformat(turn["time"])
    return {
        "ref": turn["id"],
        "author": turn["speaker"],
        "session": str(turn["session"]),
        "time": time.replace(tzinfo=time.tzinfo or timezone.utc).isoformat(),
        "text": f"{turn['text']} {turn.get('caption') or ''}".strip(),
    }


def score_locomo(data: Path, new_project: NewProject) -> Summary:
    """The mean share of a question's evidence turns among the top 5 and 10."""
    turns = load(data / "locomo_turns.jsonl")
    questions = load(data / "locomo_questions.jsonl")
    results: list[tuple[Row, list[str]]] = []
    for conv in sorted({question["conv"] for question in questions}):
        project = new_project()
        project.import_memories(turn_to_memory(turn) for turn in turns if turn["conv"] == conv)
        results += [(q, project.recall(q["question"], 10)) for q in questions if q["conv"] == conv]

    def summarise(group: list[tuple[Row, list[str]]]) -> Summary:
        summary: Summary = {"n": len(group)}
        for k in (5, 10):
            summary[f"recall@{k}"] = mean(mean(ref in ranked[:k] for ref in set(q["evidence"])) for q, ranked in group)
        return summary

    return summarise(results)


def render(name: str, summary: Summary) -> str:
    fields = (f"{k}={v:.3f}" if isinstance(v, float) else f"{k}={v}" for k, v in summary.items())
    return " ".join([name, *fields])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="folder holding the JSONL files")
    parser.add_argument("--bin", default="ctx-lsp", help="the executable, by name or path")
    args = parser.parse_args()
    found = shutil.which(args.bin)
    if found is None:
        sys.exit(f"error: {args.bin} is not an executable")
    binary = os.path.abspath(found)
    try:
        with tempfile.TemporaryDirectory(prefix="score-memory-") as scratch:
            summary = score_locomo(args.data, lambda: Project(binary, Path(scratch)))
    except (ScoreError, OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"error: {error}")
    print(render("locomo", summary))


if __name__ == "__main__":
    main()
