"""Values as Cameron & Pettitt published them. They are shown beside ours, and never used."""

from runners.problems.quasar import HYPOTHESES

_TABLE_1 = {
    "AAA": (-608.0, -608.5, -610.5),
    "A0A0A0": (-616.0, -615.9, -610.3),
    "BBB": (-617.3, -618.2, -619.1),
    "B0B0B0": (-629.2, -630.5, -623.1),
    "CCC": (-608.2, -608.7, -608.9),
    "C0C0C0": (-616.9, -614.6, -609.4),
    "DDD": (-626.3, -626.5, -617.8),
    "D0D0D0": (-627.3, -629.2, -617.8),
    "CAD": (-614.6, -615.4, -614.8),
    "CAA": (-607.7, -608.0, -608.2),
}
PUBLISHED = {
    ("king2012", hypothesis, error_model): log_z
    for error_model, row in _TABLE_1.items()
    for hypothesis, log_z in zip(HYPOTHESES, row, strict=True)
}
