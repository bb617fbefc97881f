"""Running the examples of a page of the manual, from top to bottom, in one folder.

- A block whose info string ends in `title="NAME"` is saved as that file.
- Each `$ ` line of a `console` block is run by bash. The lines below it are its output.
- `python` blocks are run together, as one script, at the end.

`python -m tests.manual PAGE` writes the real output into the page. It leaves alone a command that
shows no output, or whose output is shortened with "…".
"""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tracker.studies import builtin_names

CHECKOUT = Path(__file__).parent.parent
MEASURED = re.compile(r"([-+−]?\d+\.\d+) ± (\d+\.\d+)")
BLOCK = re.compile(r"^```(?P<info>[^\n]+)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    """`span` is where the `shown` output stands in the page."""

    command: str
    shown: str
    span: tuple[int, int]
    done: subprocess.CompletedProcess


def shell(command: str, folder: Path, script: str = "") -> subprocess.CompletedProcess:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "COLUMNS": "100", "TRACKER_OFFLINE": "1"},
        input=script,
        capture_output=True,
        encoding="utf-8",
    )


def require_success(done, require):
    require("TRACKER_OFFLINE is set" not in done.stderr, f"public data: {done.stderr}")
    assert done.returncode == 0, f"{done.args[-1]}\n{done.stdout}{done.stderr}"


def studies_assumed(page: str) -> list[str]:
    """The built-in studies that a page's commands name, in order."""
    lines = "\n".join(match["line"] for match in COMMAND.finditer(page))
    named = re.findall(r"tracker (?!init)[\w-]+ (?:--study )?([\w-]+)(?=\s|$)", lines)
    return [name for name in dict.fromkeys(named) if name in builtin_names()]


def run_page(page: str, folder: Path) -> Iterator[Example]:
    script, exports = "", ""
    for block in BLOCK.finditer(page):
        if title := re.search(r'title="([^"]+)"$', block["info"]):
            (folder / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / title[1]).write_text(block["body"], encoding="utf-8")
        elif block["info"] == "python":
            script += block["body"]
        elif block["info"] == "console":
            for match in COMMAND.finditer(page, *block.span("body")):
                done = shell(exports + match["line"], folder)
                yield Example(match["line"], match["shown"], match.span("shown"), done)
                if match["line"].startswith(("export ", "cd ")):
                    exports += match["line"] + "\n"
    if script:
        yield Example("python", "", (0, 0), shell(exports + "python -", folder, script))


def values_not_given(shown, output):
    """Each `value ± error` that is shown, but is far from all that the command printed."""

    def measured(text):
        return [(float(v.replace("−", "-")), float(e)) for v, e in MEASURED.findall(text)]

    return [
        (value, error)
        for value, error in measured(shown)
        if not any(abs(value - v) <= 5 * math.hypot(error, e) for v, e in measured(output))
    ]


def require_as_shown(page, folder, require):
    for example in run_page(page, folder):
        output = example.done.stdout + example.done.stderr
        if re.search("^Error", example.shown, re.MULTILINE):
            assert example.done.returncode, example.command
            assert "Traceback" not in output
        else:
            require_success(example.done, require)
        assert not values_not_given(example.shown, output), f"{example.command}\n{output}"


def refresh(path: Path) -> None:
    page = path.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as name:
        for study in studies_assumed(page):
            shell(f"tracker run {study}", Path(name)).check_returncode()
        examples = list(run_page(page, Path(name)))
    for example in reversed(examples):
        done, (start, end) = example.done, example.span
        if done.returncode:
            print(f"$ {example.command}\n{done.stderr}", file=sys.stderr)
        if example.shown.strip() and "…" not in example.shown:
            output = (done.stderr if done.returncode else done.stdout or done.stderr).rstrip()
            gap = example.shown[len(example.shown.rstrip()) :]
            page = page[:start] + output.replace(name + os.sep, "") + gap + page[end:]
    path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        refresh(Path(argument))
