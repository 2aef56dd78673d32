"""scikit-learn estimators, which are feature selectors too."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import optional
from gnet.inputs.joining import MIN_SAMPLES
from gnet.selection.methods import bmss

optional("sklearn", "sklearn")

from sklearn.utils import multiclass, validation  # noqa: E402

if TYPE_CHECKING:  # scikit-learn ships no types

    class BaseEstimator:
        def get_params(self) -> dict[str, Any]: ...
        def __sklearn_tags__(self) -> Any: ...

    class SelectorMixin: ...

    class RegressorMixin: ...

    class ClassifierMixin: ...

else:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.feature_selection import SelectorMixin

_ACCEPTED = {"accept_sparse": ["csr", "csc"], "ensure_all_finite": "allow-nan"}


class _BMSSEstimator(SelectorMixin, BaseEstimator):
    def __init__(
        self,
        max_size: int | None = None,
        prior: str = "sparse",
        *,
        threshold: float = 0.5,
        dense: bool | None = None,
        signature: int | None = None,
        rescale: bool | None = None,
        expression_transform: str = "auto",
        top_variable: int | None = None,
        window: float | None = None,
        max_models: int | None = None,
        restarts: int | None = None,
        seed: int = 0,
    ) -> None:
        self.max_size = max_size
        self.prior = prior
        self.threshold = threshold
        self.dense = dense
        self.signature = signature
        self.rescale = rescale
        self.expression_transform = expression_transform
        self.top_variable = top_variable
        self.window = window
        self.max_models = max_models
        self.restarts = restarts
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags

    def _validated(self, X: Any, y: Any, **options: Any) -> tuple[Any, Any]:
        X, y = validation.validate_data(
            self, X, y, ensure_min_samples=MIN_SAMPLES, **_ACCEPTED, **options
        )
        return self._named(X), y

    def _named(self, X: Any) -> Any:
        names = getattr(self, "feature_names_in_", None)
        return X if names is None or hasattr(X, "tocsr") else pd.DataFrame(X, columns=names)

    def _search(self, X: Any, y: Any, family: str) -> Self:
        options = self.get_params()
        options["transform"] = options.pop("expression_transform")
        del options["threshold"], options["signature"], options["rescale"]
        self.fit_ = bmss(X, y, family=family, **options)
        self.signature_ = None if self.signature is None else self.fit_.signature(self.signature)
        self.inclusion_ = self.feature_importances_ = self.fit_.inclusion.to_numpy()
        return self

    def _predictions(self, X: Any) -> Array:
        validation.check_is_fitted(self)
        X = validation.validate_data(self, X, reset=False, **_ACCEPTED)
        return np.array(
            (self.signature_ or self.fit_).predict(self._named(X), rescale=self.rescale)
        )

    def _get_support_mask(self) -> Array:
        validation.check_is_fitted(self)
        if self.signature_ is not None:
            return np.asarray(self.fit_.inclusion.index.isin(self.signature_.genes))
        support: Array = self.inclusion_ > self.threshold
        for names, coverage, _ in self.fit_.credible_sets.itertuples(index=False):
            if coverage > self.threshold:
                support[self.fit_.inclusion.index.get_loc(names[0])] = True
        return support


class BMSSRegressor(RegressorMixin, _BMSSEstimator):
    """`bmss` for a numeric response. After `fit`, `fit_` is the `Fit`.

    As a selector it keeps the features with inclusion above `threshold`, and the leading one of
    each credible set. With `signature`, it keeps that many, and predicts with `signature_`.
    `expression_transform` is `bmss`'s `transform`, and `rescale` is `Fit.predict`'s.
    """

    def fit(self, X: Any, y: Any) -> Self:
        return self._search(*self._validated(X, y, y_numeric=True), "linear")

    def predict(self, X: Any) -> Array:
        return self._predictions(X)


class BMSSClassifier(ClassifierMixin, _BMSSEstimator):
    """`bmss` for two or more classes; otherwise as `BMSSRegressor`."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y)
        multiclass.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._search(X, codes, "logistic" if len(self.classes_) <= 2 else "multinomial")

    def predict_proba(self, X: Any) -> Array:
        chances = self._predictions(X)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    def predict(self, X: Any) -> Array:
        called = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[called])
