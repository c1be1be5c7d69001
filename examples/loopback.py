"""Environment variables under which Ray stays on 127.0.0.1 and contacts no other address."""

import secrets
from pathlib import Path


def loopback_environment(home: Path) -> dict[str, str]:
    """Set these before importing Ray, and start it with the dashboard off. `home` is an empty folder."""
    # Even with usage statistics off, a head asks the cloud providers' metadata addresses where it is
    # running, unless its home folder holds this file.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",  # or a head still reports that its statistics are off
        # Despite its name this works everywhere. Without it Ray turns 127.0.0.1 into the machine's outward
        # address, which it finds by opening a socket towards a public name server.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
