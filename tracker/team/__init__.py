"""Sharing and upkeep of a history: its servers, its checks and its archives."""
