"""What a saved file holds: named records with these fields, and plain values and tables in them.

This is the format, whatever the classes look like. A class marked `@stored` is written as the
record of its name, and must accept its fields. To change a record, raise `FORMAT_VERSION` and add
a step to `migrations`.
"""

from typing import TypeVar

FORMAT_VERSION = 2

_OUTCOME = "name values paper strata"
RECORDS = {
    name: tuple(fields.split())
    for name, fields in {
        # Results
        "Fit": "models inclusion window_inclusion credible_sets restart_bests improvements "
        "settings max_size_binding inclusion_error evaluations notes average blend",
        "CrossValidation": "predictions observed metrics folds selection_frequency notes "
        "intervals added_value signatures event naming",
        "Signature": "chosen coefficients fidelity terms means deviations spread outcome "
        "positive naming",
        "DependencyNetwork": "design roles hidden regressions settings notes counts",
        "Network": "edges nodes method parameters notes details",
        "Modules": "membership correlation eigengenes hubs traits notes",
        "Simulation": "X truth samples knockouts regulators",
        # What was learned
        "Roles": "regulators targets knockouts prior_edges prior_weights known course screen",
        "Course": "point series time factors",
        "Screen": "names cells targets z change",
        "KnownEdges": "names regulators source target sign",
        "Average": "design outcome members weights",
        "Blend": "encoding fixed slopes jackknife signal held_out fitted sparse_weight probability",
        "Terms": "names levels offsets relative",
        "Spread": "low high deviation skew",
        "Regressions": "regulator inclusion effect binding model_counts members model_weight",
        "SearchSettings": "method prior max_size window max_models stage1 stage2 restarts "
        "evaluations sweeps",
        "Transform": "kind genes parameters randomised_below log_base unit",
        "Adjustment": "names levels centre whitening strata numbered",
        "Encoding": "names levels contrasts extra centre slopes scale",
        # Data
        "Design": "columns encoding transform adjustment covariates depth discrete copies "
        "samples rows all_names places constants notes seed naming",
        "DenseColumns": "extra basis padded",
        "SparseColumns": "extra basis source transform encoding depth",
        "Table": "values names samples levels clinical notes naming",
        "Naming": "symbols repeats",
        "Linear": _OUTCOME,
        "Logistic": f"{_OUTCOME} levels",
        "Multinomial": f"{_OUTCOME} levels",
        "Cox": f"{_OUTCOME} event",
    }.items()
}

CLASSES: dict[str, type] = {}
C = TypeVar("C", bound=type)


def stored(cls: C) -> C:
    CLASSES[cls.__name__] = cls
    return cls
