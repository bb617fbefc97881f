"""The built-in problems: one folder a paper, with its `PROBLEM` and its study."""
