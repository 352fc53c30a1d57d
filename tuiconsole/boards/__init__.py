"""Boards as typed, asynchronous objects."""
