"""The result of `cross_validate`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from gnet.errors import ReliabilityWarning
from gnet.inputs.names import Naming
from gnet.notes import Note, Notes
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.storage.schema import stored

OPTIMISTIC = Note(
    "These figures are optimistic: the models were chosen on all samples, the held-out ones too. "
    "They can look excellent on pure noise. Report cross_validate instead.",
    ReliabilityWarning,
)


@stored
@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """The result of `cross_validate`.

    Attributes:
        predictions: As `Fit.predict` gives, out of fold; the mean over any repeats.
        observed: The response.
        metrics: accuracy, sensitivity, specificity, brier and auc for classes; r2 and rmse for
            numbers; concordance for survival. The last of each is averaged within folds.
        folds: Each sample's fold, a column a repeat.
        selection_frequency: The share of the folds in which a gene's inclusion was above 0.5.
        intervals: Each metric's value, with a 95% interval from resampling the samples or groups.
        added_value: With covariates: each metric with them alone and with the genes too, and the
            difference with its interval.
        signatures: With `signatures=`: each metric and its interval, by the number of genes.
        event: For survival, whether each time was an event.
    """

    predictions: Any
    observed: pd.Series
    metrics: pd.Series
    folds: pd.DataFrame
    selection_frequency: pd.Series
    notes: Notes
    intervals: pd.DataFrame | None
    added_value: pd.DataFrame | None
    signatures: pd.DataFrame | None
    event: pd.Series | None
    naming: Naming  # of the genes that were chosen

    @property
    def optimistic(self) -> bool:
        return OPTIMISTIC in self.notes

    def tables(self) -> dict[str, Any]:
        predicted = self.predictions
        predicted = predicted.to_frame("predicted") if predicted.ndim == 1 else predicted
        seen = {"observed": self.observed, "event": self.event}
        predicted = predicted.assign(**{k: v.array for k, v in seen.items() if v is not None})
        metrics = self.metrics.to_frame("value") if self.intervals is None else self.intervals
        found = {
            "metrics": metrics.rename_axis("metric"),
            "predictions": predicted.rename_axis("sample"),
            "selection_frequency": self.selection_frequency.rename_axis("gene"),
            "added_value": self.added_value,
            "signatures": self.signatures,
        }
        tables = {name: table.reset_index() for name, table in found.items() if table is not None}
        return tables | {
            "selection_frequency": self.naming.labelled(tables["selection_frequency"], "gene")
        }

    def _attributes(self) -> dict[str, Any]:
        shown = {name: value for name, value in vars(self).items() if name != "naming"}
        return shown | {"signatures": self.tables().get("signatures")}

    def summary(self) -> Summary:
        repeats = self.folds.shape[1]
        folds = f"{self.folds.iloc[:, 0].nunique()}" + f", repeated {repeats} times" * (repeats > 1)
        facts = {"Samples": len(self.observed), "Folds": folds, **self.metrics.to_dict()}
        for name, row in () if self.intervals is None else self.intervals.iterrows():
            facts[name] = "{:.3g} (95% interval {:.3g} to {:.3g})".format(*row)
        tables = self.tables()
        shown = {"Genes chosen in the folds": tables["selection_frequency"].head(10)}
        if self.added_value is not None:
            shown["What the genes add to the covariates"] = tables["added_value"]
        if self.signatures is not None:
            shown["Signatures"] = (
                self.signatures["value"].unstack()[self.metrics.index].reset_index()
            )
        return Summary.of("Cross-validation", facts, shown, self.notes)

    def plot(self, ax: Any = None) -> Any:
        """Plot the predictions against the response; for survival, two risk groups' curves."""
        from gnet import plot

        if self.event is not None:
            return plot.kaplan_meier(self, ax=ax)
        return plot.predictions(self.predictions, self.observed, ax=ax)
