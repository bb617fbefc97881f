"""Keeps this machine's folders out of what is handed to other people."""

import os
import re
from pathlib import PureWindowsPath

_ROOT = re.compile(
    r"""(?:(?<![^\s'"`(\[=,;>])|(?<=://)(?=/))(?://?|[A-Za-z]:[\\/]+|\\\\)(?=[^\s/])"""
)
_FOLDER = re.compile(r"[^/\\<>\n]{1,255}[/\\]+")


def file_name(path: str) -> str:
    """The last part of a path from any system, if it is absolute; else the path as it is."""
    return PureWindowsPath(path).name if _ROOT.match(path) else path


def without_folders(text: str) -> str:
    """`text` with each absolute path cut down, as from /home/ann/cov.txt to …/cov.txt."""
    kept, position = [], 0
    while root := _ROOT.search(text, position):
        end = root.end()
        while folder := _FOLDER.match(text, end):
            # Only the disk can tell a space in a folder's name from the end of the path.
            if " " in folder[0] and not os.path.isdir(text[root.start() : folder.end()]):  # noqa: PTH112
                break
            end = folder.end()
        kept.append(text[position : root.start()] + ("…/" if end > root.end() else root[0]))
        position = end
    return "".join(kept) + text[position:]
