"""Labelled takes from a sensor: learned by a board, kept on disk, and undone."""
