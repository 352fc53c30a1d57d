"""Carries parcels between a hub and its sites. Only this package imports Flower."""

import os

from tuiconsole.home import home

LOOPBACK = "127.0.0.1"

# Flower reads these as it is imported, and its programs inherit them.
os.environ.update(
    FLWR_TELEMETRY_ENABLED="0",
    FLWR_DISABLE_UPDATE_CHECK="1",
    FLWR_DISABLE_RUNTIME_DEPENDENCY_INSTALLATION="1",
    FLWR_HOME=str(home() / "flower"),
    # Flower would send even what is meant for this machine through the user's web proxy.
    no_proxy=f"{LOOPBACK},{os.environ.get('no_proxy', os.getenv('NO_PROXY', ''))}",
)
