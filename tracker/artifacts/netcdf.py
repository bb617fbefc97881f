"""A chain as a NetCDF-4 file, in the groups that `arviz.from_netcdf` expects."""

import io
import re
from collections.abc import Mapping
from dataclasses import fields
from urllib.parse import unquote

import h5netcdf
import numpy as np

from runners.arrays import Array
from runners.samples import Chain, Ladder, Samples, TemperingRecord

_TRACE = ("chain", "draw")
_POOL_DIMENSIONS = {
    "log_likelihood": ("sample",),
    "log_prior": ("sample",),
    "log_reference": ("sample",),
    "log_weight": ("sample",),
    "cube": ("sample", "coordinate"),
    "rung": ("sample",),
    "replica": ("sample",),
    "betas": ("temperature",),
    "counts": ("density",),
    "log_normalisers": ("density",),
    "influence": ("block", "density"),
}
# What NetCDF forbids in a name, and the first letter of a name that a dimension has taken.
_ILLEGAL = re.compile(r"[%/\x00-\x1f\x7f]| $|^\W|^_(?=nc4)|^(?=(chain|draw|sample)$).")

_Variables = Mapping[str, tuple[tuple[str, ...], Array]]


def to_bytes(chain: Chain, attrs: Mapping[str, str | float]) -> bytes:
    """The file, with `attrs` as its global attributes."""
    pool = chain.pool
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        file.attrs.update(attrs)
        posterior = _write(file, "posterior", _parameters(chain.posterior, _TRACE))
        stats = _write(
            file, "sample_stats", {"total_log_likelihood": (_TRACE, chain.log_likelihood)}
        )
        for group in (posterior, stats):
            for name, dimension in list(group.dimensions.items()):
                group.create_variable(name, (name,), data=np.arange(dimension.size))
        _write(file, "tempered", _parameters(pool.parameters, ("sample",)))
        if pool.derived:
            _write(file, "tempered_derived", _parameters(pool.derived, ("sample",)))
        columns = vars(pool) | (vars(pool.tempering) if pool.tempering else {})
        weights = {
            name: (shape, columns[name])
            for name, shape in _POOL_DIMENSIONS.items()
            if columns.get(name) is not None
        }
        tempered_stats = _write(file, "tempered_stats", weights)
        tempered_stats.attrs["log_prior_mass_error"] = pool.log_prior_mass_error
        tempered_stats.attrs["log_z_error"] = pool.log_z_error
        if chain.ladder:
            rungs = {name: (("temperature",), each) for name, each in vars(chain.ladder).items()}
            _write(file, "ladder", rungs)
    return buffer.getvalue()


def from_bytes(content: bytes) -> Chain:
    """The chain that `to_bytes` wrote, to the last bit."""
    with h5netcdf.File(io.BytesIO(content), "r") as file:
        columns, attrs = _read(file["tempered_stats"]), file["tempered_stats"].attrs
        parts = [columns.pop(f.name) for f in fields(TemperingRecord) if f.name in columns]
        return Chain(
            posterior=_read(file["posterior"]),
            log_likelihood=_read(file["sample_stats"])["total_log_likelihood"],
            pool=Samples(
                parameters=_read(file["tempered"]),
                log_prior_mass_error=float(attrs["log_prior_mass_error"]),
                log_z_error=float(attrs.get("log_z_error", 0)),
                derived=_read(file["tempered_derived"]) if "tempered_derived" in file else {},
                tempering=TemperingRecord(*parts) if parts else None,
                **columns,
            ),
            ladder=Ladder(**_read(file["ladder"])) if "ladder" in file else None,
        )


def _parameters(parameters: Mapping[str, Array], dimensions: tuple[str, ...]) -> _Variables:
    """Illegal characters are percent-encoded, as in a URL: `da/a` becomes `da%2Fa`."""

    def encode(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode())

    return {_ILLEGAL.sub(encode, name): (dimensions, draws) for name, draws in parameters.items()}


def _write(file: h5netcdf.File, name: str, variables: _Variables) -> h5netcdf.Group:
    group = file.create_group(name)
    group.dimensions = {
        dimension: size
        for dimensions, values in variables.values()
        for dimension, size in zip(dimensions, values.shape, strict=True)
    }
    for variable, (dimensions, values) in variables.items():
        group.create_variable(variable, dimensions, data=values)
    return group


def _read(group: h5netcdf.Group) -> dict[str, Array]:
    return {
        unquote(name): variable[...]
        for name, variable in group.variables.items()
        if name not in group.dimensions
    }
