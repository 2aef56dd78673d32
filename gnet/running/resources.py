"""How many cores and how much memory a job may use."""

import math
import os
import re
from typing import Any

from gnet.errors import InputError, whole
from gnet.running.cgroups import core_limit, memory_limit

_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}


def thread_count(threads: int | None) -> int:
    if threads is not None:
        return whole("threads", threads, 1, 4096)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, core_limit()))


def memory_budget(memory: Any) -> float:
    """Bytes, from a number of bytes or text such as "4GB". By default, 80% of the machine."""
    if memory is None:
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return 0.8 * min(installed, memory_limit())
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
