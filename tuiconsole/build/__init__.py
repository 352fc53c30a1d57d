"""Builds and uploads firmware with PlatformIO."""
