"""A search's settings, and the effort that the data call for where the user set none."""

from dataclasses import dataclass, replace
from typing import Any

from gnet.errors import fraction, one_of, whole
from gnet.storage.schema import stored
from pyx_core.scorer import LARGEST_MODEL

METHODS = ("bmss", "sss", "mc3")
MAX_SWEEPS = 30_000
MOST_MODELS = 1_000_000
ENUMERABLE = 24  # candidates; every score is then exact, and remembered
_LIMITS = {
    "max_size": (1, 10**9),
    "max_models": (1, MOST_MODELS),
    "stage1": (0, 2**62),
    "stage2": (0, 2**62),
    "restarts": (1, 100_000),
    "evaluations": (1, 2**62),
    "sweeps": (16, MAX_SWEEPS),
}


@stored
@dataclass(frozen=True)
class SearchSettings:
    method: str = "bmss"
    prior: str = "sparse"
    max_size: int | None = None
    window: float | None = None
    max_models: int | None = None
    stage1: int | None = None
    stage2: int | None = None
    restarts: int | None = None
    evaluations: int | None = None
    sweeps: int | None = None

    def __post_init__(self) -> None:
        one_of("method", self.method, METHODS)
        one_of("prior", self.prior, ("sparse", "uniform"))
        if self.window is not None:
            fraction("window", self.window, ends=True)
        for name, limits in _LIMITS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole(name, value, *limits))

    @property
    def paper(self) -> bool:
        """The equal prior on models comes with the paper's priors on their parameters."""
        return self.prior == "uniform"

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Effort:
    max_size: int
    window: float
    max_models: int
    restarts: int
    stage1: int
    stage2: int
    patience: int  # stage 2 ends after this many steps without a better model
    chains: int
    min_sweeps: int
    max_steps: int  # of the Gibbs sampler; a step scores every candidate once
    tolerance: float  # the standard error of inclusion at which it stops earlier
    threshold: float  # the inclusion at which a decision turns
    decisive_tolerance: float  # for an inclusion that may lie on either side of it

    def overridden(self, settings: SearchSettings, candidates: int) -> "Effort":
        given = {name: value for name, value in settings.given().items() if name in vars(self)}
        if "stage2" in given:
            given["patience"] = given["stage2"]
        if "stage1" in given and "stage2" in given:
            given.setdefault("restarts", 1)
        if settings.sweeps is not None:
            given |= {"min_sweeps": settings.sweeps, "max_steps": 2**62, "tolerance": 1.0}
            given["decisive_tolerance"] = 1.0
        given["max_size"] = max(1, min(given.get("max_size", self.max_size), candidates))
        whole("max_size", given["max_size"], 1, LARGEST_MODEL)
        return replace(self, **given)


def _clip(value: float, low: int, high: int) -> int:
    return int(min(max(value, low), high))


def _max_size(settings: SearchSettings, samples: int, candidates: int, most: int) -> int:
    """The equal prior fills any size that it is allowed, so it is allowed less."""
    crowded = settings.prior == "uniform" and candidates > 30
    return _clip(samples // 4, 2, 10 if crowded else most)


def selection_effort(
    settings: SearchSettings, samples: int, candidates: int, conjugate: bool
) -> Effort:
    """Few candidates make every step cheap, and so do few samples where steps read the data."""
    ease = 4096 / max(candidates, 1)
    rugged = settings.prior == "uniform"
    enumerable = candidates <= ENUMERABLE
    if conjugate or enumerable:
        steps = _clip(ease * 12_000, 3000, 200_000)
    else:
        steps = _clip(max(1, ease) * 220 * max(1, 150 / samples), 220, 3000)
    return Effort(
        max_size=_max_size(settings, samples, candidates, 50),
        window=0.01,
        max_models=200,
        restarts=_clip(ease / (4 if rugged else 8), 3, 12),
        stage1=50,
        stage2=1000,
        patience=200 if enumerable else _clip(ease * (2 if rugged else 1), 4 if rugged else 1, 20),
        chains=32,
        min_sweeps=_clip(ease * 8, 24, 2048),
        max_steps=steps,
        tolerance=0.004 if candidates <= 64 else _clip(40 / ease**0.5, 15, 40) / 1000,
        threshold=0.5,
        decisive_tolerance=0.01,
    ).overridden(settings, candidates)


def network_effort(
    settings: SearchSettings, samples: int, candidates: int, factors: int = 0
) -> Effort:
    """Less for each of many regressions: an edge has two ends that can find it."""
    ease = 4096 / max(candidates, 1)
    return Effort(
        max_size=_max_size(settings, samples, candidates, 20) + factors,
        window=0.01,
        max_models=200 if candidates <= 32 else 20,
        restarts=1,
        stage1=10,
        stage2=200,
        patience=200 if candidates <= 16 else _clip(ease / 16, 1, 10),
        chains=32,
        min_sweeps=_clip(ease * 2, 16, 1024),
        max_steps=20_000 if candidates <= 32 else 2000,
        tolerance=0.005 if candidates <= 32 else 0.2,
        threshold=0.85,
        decisive_tolerance=0.03,
    ).overridden(settings, candidates)


def for_laplace(effort: Effort, settings: SearchSettings, candidates: int) -> Effort:
    """A network's effort for a discrete target, whose steps cost twenty times a linear one's."""
    if candidates <= 32 or settings.sweeps is not None:
        return effort
    return replace(effort, chains=8, max_steps=min(200, effort.max_steps))


def pilot_effort(effort: Effort) -> Effort:
    """Enough to count the clear regulators."""
    return replace(effort, max_models=1, stage1=0, stage2=3, patience=1, chains=2, max_steps=1)


def ranking_effort(samples: int, candidates: int, portion: float = 1.0) -> Effort:
    """Only the order of the effects matters, so no good model needs finding or keeping."""
    ease = portion * 4096 / max(candidates, 1)
    return replace(
        network_effort(SearchSettings(), samples, candidates),
        max_models=1,
        stage1=0,
        stage2=0,
        chains=2 if ease < 8 else 4,
        min_sweeps=_clip(ease * 2, round(4 + 4 * portion), 96),
        max_steps=_clip(ease * 30 * portion, int(50 * portion), 600),
        decisive_tolerance=1,
        tolerance=0.03,
    )
