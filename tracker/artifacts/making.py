"""The files that a worker makes of a result."""

from runners import Checkpoint, Result
from tracker import style
from tracker.artifacts import netcdf
from tracker.artifacts.figures import diagnostics_figure
from tracker.artifacts.files import CHAIN, DATA, DIAGNOSTICS, JOURNAL, PACKED_DATA
from tracker.datasets import packing
from tracker.datasets.dataset import Dataset, without
from tracker.studies import RunSpecification


def artifacts_of(spec: RunSpecification, result: Result) -> dict[str, bytes]:
    """File name → content: the chain, the diagnostics figure, and any journal and data."""
    attrs: dict[str, str | float] = {
        "inference_library": "evidence-tracker",
        "hypothesis": spec.configuration.hypothesis,
        "error_model": spec.configuration.error_model,
        "seed": spec.seed,
        "simulated_data": int(spec.dataset.simulated),
        "log_z": result.log_z,
        "log_z_error": result.log_z_error,
    }
    model = str(spec.model_name).removesuffix("/default").rstrip("/")
    title = ", ".join(filter(None, (model, spec.dataset.name, f"seed {spec.seed}")))
    if spec.dataset.simulated:
        title += " (simulated data)"
    files = {
        CHAIN: netcdf.to_bytes(result.chain, attrs),
        DIAGNOSTICS: style.to_bytes(diagnostics_figure(result, title), "png", dpi=90),
    }
    if result.journal:
        files[JOURNAL] = Checkpoint(result.journal).to_bytes()
    return files | data_files(spec.dataset)


def data_files(dataset: Dataset) -> dict[str, bytes]:
    if (data := without(dataset.data, dataset.unused)) is None:
        return {}
    return {DATA if packing.is_plain_table(data) else PACKED_DATA: packing.to_bytes(data)}
