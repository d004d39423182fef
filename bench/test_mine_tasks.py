"""Tests mine_tasks.py on a small real repository. Run `python3 -m unittest` here."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from mine_tasks import NOISE_SUBJECT, task_text

HERE = Path(__file__).resolve().parent
MESSAGE = "Reject an order when its total is below zero"


def numbered(count: int) -> list[str]:
    return [f"line_{n} = {n}\n" for n in range(1, count + 1)]


class TextTest(unittest.TestCase):
    def test_trailers_references_and_squashed_repeats_go(self) -> None:
        message = (
            "Close the file (#12)\r\n\r\n* Close the file\r\n\r\nIt leaked: see #3 for why.\r\n\r\n"
            "- Fixes #4, #5.\r\n---------\r\nCo-authored-by: A <a@example.invalid>\r\nChange-Id: I12\r\n"
        )
        self.assertEqual(task_text(message), "Close the file\n\nIt leaked: see #3 for why.")

    def test_noise_is_told_from_work(self) -> None:
        for subject in ('Revert "Add x"', "chore(deps): update y", "Bump z", "Run gofmt", "docs: explain", "v1.2.0"):
            self.assertTrue(NOISE_SUBJECT.search(subject), subject)
        for subject in ("Fix the date format of logs", "fix: keep keys when maps merge"):
            self.assertFalse(NOISE_SUBJECT.search(subject), subject)


class HistoryTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.scratch)}
        self.clone = self.scratch / "repos" / "shop+orders"
        self.clone.mkdir(parents=True)
        self.git("init", "--quiet")
        self.base = self.commit("Start", {"订单 a.py": numbered(20), "test_a.py": numbered(3)})

    def git(self, *args: str) -> str:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return subprocess.check_output(["git", *identity, *args], cwd=self.clone, env=self.env, text=True).strip()

    def commit(self, message: str, files: dict[str, list[str]]) -> str:
        for path, lines in files.items():
            (self.clone / path).write_text("".join(lines))
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return self.git("rev-parse", "HEAD")

    def edit_each_line(self, count: int) -> None:
        lines = numbered(20)
        for n in range(count):
            lines[n] = f"changed_{n} = 0\n"
            self.commit(f"{MESSAGE}, case {n}", {"订单 a.py": lines})

    def script(self, name: str, *args: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, HERE / name, *args], env=self.env, capture_output=True, text=True)

    def mine(self, *args: str | Path) -> list[dict[str, Any]]:
        done = self.script("mine_tasks.py", self.clone, "--repo", "shop/orders", *args)
        self.assertEqual(done.returncode, 0 if done.stdout else 1, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def save(self, tasks: list[dict[str, Any]]) -> Path:
        path = self.scratch / "tasks.jsonl"
        path.write_text("".join(json.dumps(task) + "\n" for task in tasks))
        return path

    def test_gold_is_the_parents_edited_source_lines(self) -> None:
        old = numbered(20)
        new = ["top\n", *old[:4], "replaced\n", *old[6:10], "inserted\n", *old[10:14], *old[15:], "end\n"]
        self.commit(MESSAGE, {"订单 a.py": new, "test_a.py": numbered(5)})
        (task,) = self.mine()
        self.assertEqual((task["commit"], task["task"], task["language"]), (self.base, MESSAGE, "python"))
        self.assertEqual({gold["path"] for gold in task["gold"]}, {"订单 a.py"})
        ranges = [(gold["start_line"], gold["end_line"]) for gold in task["gold"]]
        self.assertEqual(ranges, [(1, 1), (5, 6), (10, 11), (15, 15), (20, 20)])

    def test_only_small_described_edits_of_source_are_tasks(self) -> None:
        self.commit(MESSAGE, {"test_a.py": numbered(4)})
        self.commit("Fix it", {"订单 a.py": numbered(21)})
        self.commit(MESSAGE, {"订单 a.py": numbered(22), "new.py": numbered(2)})
        self.commit(MESSAGE, {"订单 a.py": numbered(500)})
        self.assertEqual(self.mine(), [])

    def test_a_seed_fixes_the_sample(self) -> None:
        self.edit_each_line(8)
        sample = self.mine("--count", "4")
        cases = [task["task"] for task in sample]
        self.assertEqual((len(cases), cases), (4, sorted(cases)))
        self.assertEqual(self.mine("--count", "4"), sample)
        self.assertNotEqual(self.mine("--count", "4", "--seed", "2"), sample)

    def test_an_excluded_change_is_known_by_its_base_or_its_lines(self) -> None:
        self.edit_each_line(3)
        first, second, third = self.mine()
        same_base = first | {"task": "other words", "gold": [first["gold"][0] | {"path": "other.py"}]}
        same_lines = second | {"task": "other words", "commit": "0" * 40}
        self.assertEqual(self.mine("--exclude", self.save([same_base, same_lines])), [third])

    def test_the_scorer_reads_the_tasks(self) -> None:
        self.commit(f"{MESSAGE} in line_20", {"订单 a.py": numbered(19)})
        tasks = self.save(self.mine())
        done = self.script("score_context.py", "--tasks", tasks, "--repos", self.clone.parent, "--baseline=bm25-chunks")
        self.assertIn("hunks=100.0", done.stdout, done.stderr)

    def test_a_missing_clone_is_named(self) -> None:
        done = self.script("mine_tasks.py", self.scratch / "absent", "--repo", "shop/orders")
        self.assertEqual(done.returncode, 2)
        self.assertIn("absent", done.stderr)
