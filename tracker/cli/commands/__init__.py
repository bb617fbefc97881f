"""Each module here has a `typer.Typer` named `app`, whose commands join `tracker`.

All are imported at start-up, so each command imports what it needs inside its function.
"""
