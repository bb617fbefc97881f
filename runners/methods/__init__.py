"""The ways to an evidence. Each is a `State`, a `begin` that makes one, and `steps` that use it."""
