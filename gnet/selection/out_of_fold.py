"""The result of `cross_validate`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from gnet.notes import Notes
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.storage.schema import stored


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
    """

    predictions: Any
    observed: pd.Series
    metrics: pd.Series
    folds: pd.DataFrame
    selection_frequency: pd.Series
    notes: Notes

    def tables(self) -> dict[str, Any]:
        predicted = self.predictions
        predicted = predicted.to_frame("predicted") if predicted.ndim == 1 else predicted
        return {
            "metrics": self.metrics.rename_axis("metric").reset_index(name="value"),
            "predictions": predicted.assign(observed=self.observed.array)
            .rename_axis("sample")
            .reset_index(),
            "selection_frequency": self.selection_frequency.rename_axis("gene").reset_index(),
        }

    def summary(self) -> Summary:
        repeats = self.folds.shape[1]
        folds = f"{self.folds.iloc[:, 0].nunique()}" + f", repeated {repeats} times" * (repeats > 1)
        facts = {"Samples": len(self.observed), "Folds": folds, **self.metrics.to_dict()}
        chosen = self.tables()["selection_frequency"].head(10)
        return Summary.of(
            "Cross-validation", facts, {"Genes chosen in the folds": chosen}, self.notes
        )

    def plot(self, ax: Any = None) -> Any:
        """Plot the predictions against the response."""
        from gnet import plot

        return plot.predictions(self.predictions, self.observed, ax=ax)
