#!/usr/bin/env python3
"""Time a language server from a keystroke to a hover that has seen it.

At call sites and definitions drawn at random from the project's graph, this types a few characters and hovers after
each. An answer counts as fresh only if its range is where the keystroke has left the name. Nothing is saved.
Times are the median and the 99th percentile. CPU time runs to the next keystroke, so it includes background work.

    body         opens a line above a call and types a statement there, through its syntax errors; hovers on the call
    declaration  lengthens the name of a called function; hovers on that name
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Server:
    def __init__(self, program: str, root: Path, env: dict[str, str]) -> None:
        self.process = subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        self.last_id = 0
        self.call("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.notify("initialized", {})

    def notify(self, method: str, params: Json, **extra: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **extra}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def call(self, method: str, params: Json) -> Json | None:
        self.last_id += 1
        self.notify(method, params, id=self.last_id)
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if message.get("id") == self.last_id and "method" not in message:
                if "error" in message:
                    raise RuntimeError(message["error"])
                return message["result"]

    def cpu_ms(self) -> float:
        """The time that all of its threads have spent on a core."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(stat.read_text().split()[0]) for stat in threads) / 1e6

    def close(self) -> None:
        self.process.stdin.close()
        self.process.wait()


@dataclass
class Site:
    path: Path
    line: int  # from 0
    column: int
    name: str


@dataclass
class Keystroke:
    line: int
    column: int
    text: str
    name: Json  # the range of the name to hover on, afterwards


@dataclass
class Sample:
    wall_ms: float
    cpu_ms: float
    fresh: bool


def span(line: int, start: int, end: int) -> Json:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def type_in_body(site: Site) -> Iterator[Keystroke]:
    name = span(site.line + 1, site.column, site.column + len(site.name))
    line = read(site.path).split("\n")[site.line]
    indent = line[: len(line) - len(line.lstrip())]
    yield Keystroke(site.line, 0, indent + "\n", name)
    for i, character in enumerate("n = f(1)"):
        yield Keystroke(site.line, len(indent) + i, character, name)


def type_in_declaration(site: Site) -> Iterator[Keystroke]:
    for end, character in enumerate("Fast", site.column + len(site.name)):
        yield Keystroke(site.line, end, character, span(site.line, site.column, end + 1))


def read(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace")


def find_site(path: Path, lines: range, name: str) -> Site | None:
    text = read(path).split("\n")
    for line in lines:
        match = re.search(rf"\b{re.escape(name)}\(", text[line])
        if match and text[line].isascii() and not text[line].lstrip().startswith(("//", "*", "/*", "#", "@")):
            return Site(path, line, match.start(), name)
    return None


def draw_sites(graph: Json, root: Path, count: int, seed: int) -> dict[str, list[Site]]:
    symbols = {symbol["id"]: symbol for symbol in graph["symbols"]}
    calls = [edge for edge in graph["edges"] if edge["kind"] == "call" and not edge["guessed"]]
    random.Random(seed).shuffle(calls)
    sites: dict[str, list[Site]] = {"body": [], "declaration": []}
    for call in calls:
        callee = symbols[call["to"]]
        use = find_site(root / call["path"], range(call["line"] - 1, call["line"]), callee["name"])
        lines = range(callee["start_line"] - 1, callee["end_line"])
        definition = find_site(root / callee["path"], lines, callee["name"])
        if use and definition:
            sites["body"].append(use)
            sites["declaration"].append(definition)
        if len(sites["body"]) == count:
            break
    return sites


def measure(server: Server, site: Site, keystrokes: Iterator[Keystroke], pause: float) -> Iterator[Sample]:
    document = {"uri": site.path.as_uri()}
    opened = {**document, "languageId": "", "version": 0, "text": read(site.path)}
    server.notify("textDocument/didOpen", {"textDocument": opened})
    time.sleep(0.5)  # nobody types the moment a file opens
    for version, key in enumerate(keystrokes, 1):
        change = {"range": span(key.line, key.column, key.column), "text": key.text}
        edit = {"textDocument": {**document, "version": version}, "contentChanges": [change]}
        cpu_before, start = server.cpu_ms(), time.perf_counter()
        server.notify("textDocument/didChange", edit)
        hover = server.call("textDocument/hover", {"textDocument": document, "position": key.name["start"]})
        wall_ms = (time.perf_counter() - start) * 1000
        time.sleep(pause)
        yield Sample(wall_ms, server.cpu_ms() - cpu_before, bool(hover) and hover["range"] == key.name)
    server.notify("textDocument/didClose", {"textDocument": document})


def spread(times: list[float]) -> list[float]:
    return [round(statistics.median(times), 1), round(statistics.quantiles(times, n=100, method="inclusive")[98], 1)]


def summarize(samples: list[Sample]) -> Json:
    return {
        "keystrokes": len(samples),
        "fresh": sum(sample.fresh for sample in samples),
        "wall_ms": spread([sample.wall_ms for sample in samples]),
        "cpu_ms": spread([sample.cpu_ms for sample in samples]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default="ctx-lsp")
    parser.add_argument("--sites", type=int, default=30, help="of each kind")
    parser.add_argument("--pause", type=float, default=0.05, help="seconds between keystrokes")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home}

        def run(*words: str) -> Json:
            return json.loads(subprocess.check_output([args.program, *words, "--json"], cwd=args.corpus, env=env))

        root = Path(run("paths")["root"])
        sites = draw_sites(run("graph"), root, args.sites, args.seed)
        server = Server(args.program, root, env)
        server.call("workspace/executeCommand", {"command": "ctx.index"})
        result = {}
        for kind, typist in (("body", type_in_body), ("declaration", type_in_declaration)):
            samples = [sample for site in sites[kind] for sample in measure(server, site, typist(site), args.pause)]
            result[kind] = summarize(samples)
        server.close()
    print(json.dumps(result))


if __name__ == "__main__":
    main()
