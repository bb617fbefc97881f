"""The files that a worker makes of a result."""

from runners import Result
from tracker import style
from tracker.artifacts import netcdf
from tracker.artifacts.figures import diagnostics_figure
from tracker.artifacts.files import CHAIN, DATA, DIAGNOSTICS
from tracker.artifacts.sharing import without_unused
from tracker.datasets import dataset
from tracker.studies import RunSpecification


def artifacts_of(spec: RunSpecification, result: Result) -> dict[str, bytes]:
    """File name → content: the chain, the diagnostics figure, and the data if there are any."""
    attrs: dict[str, str | float] = {
        "inference_library": "evidence-tracker",
        "hypothesis": spec.hypothesis,
        "error_model": spec.error_model,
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
    if spec.dataset.table is not None:
        files[DATA] = dataset.to_bytes(without_unused(spec.dataset.table))
    return files
