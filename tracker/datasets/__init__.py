"""Data tables: reading, checking, identifying and downloading them."""
