"""Reads users' recordings and deals them to boards."""
