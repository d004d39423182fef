#!/usr/bin/env python3
"""Measure what agents wait for and are sent, on a copy of a corpus from corpus.sh.

    agents.py hooks CORPUS     each hook from start to exit, with 200 memories and a budget
    agents.py mcp CORPUS       a context call in a running server, beside codegraph's
    agents.py deltas CORPUS    the tokens of five related packs, with and without a session

Each tool gets a scratch HOME and no network (so run as root, for `unshare -n`).
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from race import QUIET, TASKS, Cost, Tool, peer

Symbol = dict[str, Any]
ROUNDS = 15


def functions(graph: dict[str, Any]) -> list[Symbol]:
    return [
        s
        for s in graph["symbols"]
        if s["kind"] in ("function", "method") and "test" not in s["path"] and s["end_line"] - s["start_line"] >= 8
    ]


def evenly(items: list[Symbol], count: int) -> list[Symbol]:
    return items[:: max(len(items) // count, 1)][:count]


def words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()


def time_hooks(tool: Tool) -> dict[str, float]:
    symbols = functions(json.loads(tool.run("graph").output))
    notes = tool.home / "notes.jsonl"
    texts = [f"We decided that `{s['name']}` keeps its {words(s['name'])} behaviour" for s in evenly(symbols, 200)]
    notes.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    tool.run("memory", "import", str(notes))
    tool.run("budget", "set", "daily", "$1000")
    log = tool.home / ".claude/projects/bench/log.jsonl"
    log.parent.mkdir(parents=True)
    costs: dict[str, list[Cost]] = defaultdict(list)

    def hook(label: str, session: str, event: str, **fields: object) -> None:
        """Log one more request first, so that each hook has something new to meter."""
        usage = {"input_tokens": 900, "output_tokens": 200}
        message = {"id": f"m{time.time_ns()}", "model": "claude-sonnet-4-5", "usage": usage}
        line = {"type": "assistant", "timestamp": datetime.now(timezone.utc).isoformat(), "sessionId": session}
        with log.open("a") as file:
            file.write(json.dumps({**line, "message": message}) + "\n")
        common = {"hook_event_name": event, "session_id": session, "transcript_path": str(log), "cwd": str(tool.cwd)}
        costs[label].append(tool.run("hook", "claude", stdin=json.dumps({**common, **fields})))

    for n, symbol in enumerate(evenly(symbols, ROUNDS)):
        session, path = f"s{n}", tool.cwd / symbol["path"]
        lines = path.read_text(errors="replace").splitlines(keepends=True)
        old = lines[symbol["end_line"] - 2]
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(path), "old_string": old, "new_string": old * 2}}
        test = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
        hook("start", session, "SessionStart", source="startup")
        hook("prompt", session, "UserPromptSubmit", prompt=f"{TASKS[n % len(TASKS)]}; look at {symbol['name']}")
        hook("before a read", session, "PreToolUse", tool_name="Read", tool_input={"file_path": str(path)})
        hook("before an edit", session, "PreToolUse", **edit)
        lines.insert(symbol["end_line"] - 2, old)
        path.write_text("".join(lines))
        hook("after an edit", session, "PostToolUse", **edit)
        hook("after a test", session, "PostToolUseFailure", error="Exit code 1\n--- FAIL: TestIt (0.1s)\n" * 20, **test)
        hook("end of turn", session, "Stop", last_assistant_message=f"I changed `{symbol['name']}`. A test fails.")
        time.sleep(0.5)

    for failure in tool.home.rglob("claude.failed"):
        print("a hook failed, so some figures may be too low:", failure.read_text())
    medians = {}
    for label, runs in costs.items():
        wall, cpu = (1000 * statistics.median(getattr(c, field) for c in runs) for field in ("wall", "cpu"))
        print(f"{label:16}{wall:6.0f} ms wall{cpu:6.0f} ms CPU", flush=True)
        medians[label] = round(wall, 1)
    return medians


class Server:
    """An MCP server on standard input and output."""

    def __init__(self, tool: Tool, *args: str) -> None:
        env = {"HOME": str(tool.home), "PATH": os.environ["PATH"], **QUIET}
        self.process = subprocess.Popen(
            ["unshare", "-n", tool.executable, *args],
            cwd=tool.cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, **params: object) -> dict[str, Any]:
        number = time.time_ns() % 10**12
        self.send(id=number, method=method, params=params)
        for line in self.process.stdout or ():
            if (answer := json.loads(line)).get("id") == number:
                return answer["result"]
        raise SystemExit(f"the server ended during {method}")

    def time_call(self, name: str, **arguments: object) -> float:
        started = time.perf_counter()
        result = self.ask("tools/call", name=name, arguments=arguments)
        if result.get("isError"):
            raise SystemExit(f"{name} failed: {result}")
        return 1000 * (time.perf_counter() - started)

    def close(self) -> None:
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()


FRESH_TASKS = [
    f"{subject} {fault}"
    for subject, faults in {
        "the iterator": ("skips the last element", "keeps a reference after it is done", "throws on an empty list"),
        "a request": ("is retried after it was cancelled", "loses its headers on redirect", "hangs on a slow reader"),
        "the scheduler": ("runs a delayed action twice", "leaks its timer", "ignores the priority of a task"),
        "formatting a date": ("drops the time zone", "pads the year wrongly", "fails for a negative duration"),
        "the buffer": ("overflows when it grows", "is flushed out of order", "returns stale bytes after a reset"),
        "a subscriber": ("misses the first event", "is notified after completion", "cannot be removed"),
        "decoding": ("accepts an invalid escape", "truncates a large number", "is slow for nested values"),
        "the lock": ("is not released on failure", "deadlocks when taken twice", "wakes the wrong waiter"),
        "merging two maps": ("overwrites existing values", "changes its argument", "miscounts the size"),
        "the logger": ("prints a message twice", "hides the cause of an exception", "ignores its level"),
    }.items()
    for fault in faults
]


def race_mcp(tool: Tool) -> dict[str, float]:
    rival = Tool(peer("codegraph"), tool.home / "peer", shutil.copytree(tool.cwd, tool.home / "peer/project"))
    rival.run("init")
    ours, theirs = Server(tool, "mcp"), Server(rival, "serve", "--mcp")
    try:
        # The first few only warm both up. No task is repeated, so that no cache of answers could help.
        times = [
            (ours.time_call("context", task=task, budget=6000), theirs.time_call("codegraph_explore", query=task))
            for task in TASKS + FRESH_TASKS
        ][len(TASKS) :]
    finally:
        ours.close()
        theirs.close()
    own, other = (statistics.median(column) for column in zip(*times))
    return {"ctx-lsp ms": round(own, 1), "codegraph ms": round(other, 1), "ratio": round(other / own, 1)}


def measure_deltas(tool: Tool) -> dict[str, float]:
    """Each session follows one function: what it does, a fault in it, a callee, a caller, and its tests."""
    graph = json.loads(tool.run("graph").output)
    by_id = {s["id"]: s for s in functions(graph)}
    callee, caller = {}, {}
    for edge in graph["edges"]:
        if edge["kind"] == "call" and edge["from"] != edge["to"] and {edge["from"], edge["to"]} <= by_id.keys():
            callee.setdefault(edge["from"], by_id[edge["to"]]["name"])
            caller.setdefault(edge["to"], by_id[edge["from"]]["name"])
    shares = []
    for symbol in evenly([s for key, s in by_id.items() if key in callee and key in caller], 20):
        name, used, user = symbol["name"], callee[symbol["id"]], caller[symbol["id"]]
        tasks = [
            f"how does {name} in {symbol['path']} work",
            f"{words(name)} gives the wrong result for empty input",
            f"what does {used} return to {name}",
            f"make {user} handle an error from {name}",
            f"add a test for {name}",
        ]
        plain, delta = (
            sum(json.loads(tool.run("context", "--json", *session, task).output)["tokens"] for task in tasks)
            for session in ([], ["--session", f"s{symbol['id']}"])
        )
        shares.append(100 * (1 - delta / plain))
    return {
        "mean % saved": round(statistics.mean(shares), 1),
        "least": round(min(shares), 1),
        "most": round(max(shares), 1),
    }


def main() -> None:
    measures = {"hooks": time_hooks, "mcp": race_mcp, "deltas": measure_deltas}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--bin", default="ctx-lsp", type=lambda name: os.path.abspath(shutil.which(name) or name))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch) / "home"
        home.mkdir()
        tool = Tool(args.bin, home, shutil.copytree(args.corpus, Path(scratch) / "project", symlinks=True))
        time.sleep(2)  # Files saved a moment ago are rightly read again; that is not what is timed.
        subprocess.run(["git", "status"], cwd=tool.cwd, env={"HOME": str(home)}, capture_output=True, check=True)
        tool.run("index")
        print(json.dumps(measures[args.measure](tool)))


if __name__ == "__main__":
    main()
