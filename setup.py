"""Compiles pyx_core. The metadata is in pyproject.toml."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# GNET_CHECKED=1 builds with bounds checks and AddressSanitizer.
CHECKED = os.environ.get("GNET_CHECKED") == "1"
SANITIZER = ["-fsanitize=address", "-fno-omit-frame-pointer", "-g1"] if CHECKED else []

# No -ffast-math: it would change how the whole process treats denormals.
FLAGS = ["-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"]
AVX2 = ["-mavx2", "-mfma", "-mbmi2", "-mpopcnt"]
AVX512 = [
    *AVX2,
    "-mavx512f",
    "-mavx512vl",
    "-mavx512dq",
    "-mavx512bw",
    "-mavx512vpopcntdq",
    "-mprefer-vector-width=512",
]
WIDE_BUILDS = {"loops_avx2": AVX2, "loops_avx512": AVX512}
IS_X86 = platform.machine().lower() in {"x86_64", "amd64"}

# The memoryview code that every module would otherwise compile for itself.
SHARED = "pyx_core._cython_runtime"


def extension(source: Path) -> Extension:
    return Extension(
        f"pyx_core.{source.stem}",
        [str(source)],
        extra_compile_args=[
            *FLAGS,
            "-O1" if CHECKED else "-O3",
            *WIDE_BUILDS.get(source.stem, []),
            *SANITIZER,
        ],
        extra_link_args=SANITIZER,
    )


sources = [s for s in sorted(Path("pyx_core").glob("*.pyx")) if IS_X86 or s.stem not in WIDE_BUILDS]
runtime = Extension(SHARED, ["pyx_core/_cython_runtime.c"], extra_compile_args=["-g0", "-O1"])
setup(
    ext_modules=cythonize(
        [*map(extension, sources), runtime],
        build_dir="build/checked" if CHECKED else "build/cython",
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
