"""The SQL store: the truth about studies, runs and analyses, on SQLite or PostgreSQL.

Each module holds the functions for one job. They take a `Store` first, and give frozen records.
"""
