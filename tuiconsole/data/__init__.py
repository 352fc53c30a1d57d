"""Reads users' recordings and examples, and deals them to boards."""
