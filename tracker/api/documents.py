"""Figures and reports, as files."""

import re
from pathlib import Path
from typing import Any

from tracker.api.answers import Study, view_of
from tracker.figures import catalogue
from tracker.queries.provenance import warn_of_provenance
from tracker.style import save


def figure_kinds(study: Study, model_file: Path | None = None) -> dict[str, str]:
    """Each with its caption."""
    kinds = catalogue.kinds(view_of(study, model_file))
    return {name: catalogue.caption(draw) for name, draw in kinds.items()}


def plot(
    study: Study, kind: str, options: dict[str, Any], output: Path | None, model_file: Path | None
) -> Path:
    view = view_of(study, model_file)
    output = output or _file_name(view.record.name, kind, ".png")
    save(catalogue.plot(view, kind, **options), output)
    view.workspace.note_output(output)
    dataset = options.get("dataset")
    warn_of_provenance(view.where(dataset=None if dataset is None else str(dataset)))
    return output


def report(study: Study, output: Path | None, model_file: Path | None, **options: Any) -> Path:
    from tracker.report import write_report

    view = view_of(study, model_file)
    return write_report(view, output or _file_name(view.record.name, "report", ".html"), **options)


def _file_name(study: str, kind: str, suffix: str) -> Path:
    """A name in the current folder, whatever the study is called."""
    return Path(re.sub(r"[^\w-]+", "_", f"{study}-{kind}").lstrip("-") + suffix)
