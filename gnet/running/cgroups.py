"""The limits of a container or batch job: the least over its control group and those above it."""

from functools import cache
from math import inf
from pathlib import Path

ROOT = Path("/")


def _numbers(path: Path) -> list[float]:
    try:
        return [float(word) for word in path.read_text().split()]
    except (OSError, ValueError):  # no such file, or "max"
        return []


def _folders(controller: str) -> list[Path]:
    """Version 1 mounts each controller apart. A container sees its own group as the root."""
    own, mount = ROOT / "proc/self/cgroup", ROOT / "sys/fs/cgroup"
    found = [mount]
    for line in own.read_text().splitlines() if own.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            path = Path(group.lstrip("/"))
            found += [mount / controllers / part for part in (path, *path.parents)]
    return found


@cache
def memory_limit() -> float:
    files = (
        f / name for f in _folders("memory") for name in ("memory.max", "memory.limit_in_bytes")
    )
    return min((limit for file in files for limit in _numbers(file)), default=inf)


@cache
def core_limit() -> float:
    quotas = (
        _numbers(f / "cpu.max")
        or _numbers(f / "cpu.cfs_quota_us") + _numbers(f / "cpu.cfs_period_us")
        for f in _folders("cpu")
    )
    return min((own[0] / own[1] for own in quotas if len(own) == 2 and own[0] > 0), default=inf)
