"""From draws to ln Z: estimators, their diagnostics, reweighting and best fits."""
