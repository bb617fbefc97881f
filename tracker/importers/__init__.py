"""Other tools' results, one reader for each format. Nothing in a file is unpickled or evaluated."""
