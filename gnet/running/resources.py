"""How many cores and how much memory a job may use."""

import math
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from gnet.errors import InputError, whole

_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}


@cache
def _container_limit(name: str) -> list[float]:
    try:
        return [float(word) for word in Path("/sys/fs/cgroup", name).read_text().split()]
    except (OSError, ValueError):  # no such file, or "max"
        return []


def thread_count(threads: int | None) -> int:
    if threads is not None:
        return whole("threads", threads, 1, 4096)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _container_limit("cpu.max")
    return min(cores or 1, math.ceil(quota[0] / quota[1])) if quota else cores or 1


def memory_budget(memory: Any) -> float:
    """Bytes, from a number of bytes or text such as "4GB". By default, 80% of the machine."""
    if memory is None:
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return 0.8 * min([installed, *_container_limit("memory.max")])
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d+)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    if not match:
        raise InputError(f"memory must be a size such as '4GB' or '500MB', not {memory!r}.")
    return float(match[1]) * _UNITS[match[2]]


def size_text(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"


def require_memory(needed: float, memory: Any, job: str, remedy: str) -> float:
    """Refuse a job that cannot fit; return what it leaves spare."""
    budget = memory_budget(memory)
    if needed > budget:
        limit = "the memory budget is" if memory is not None else "this machine offers"
        raise InputError(
            f"{job} needs about {size_text(needed)} of memory, and {limit} "
            f"{size_text(budget)}. {remedy}"
        )
    return budget - needed
