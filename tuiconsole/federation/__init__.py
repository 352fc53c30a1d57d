"""Shares and rounds between boards."""
