"""Which stored runs answer a study as its files, and all that its models read, now stand."""
