"""`hardcheck.ExactClassifier`."""

import warnings
from fractions import Fraction
from typing import Any, Self

import numpy as np

from hardcheck.problems.data import Number
from hardcheck.problems.models import parse_model
from hardcheck.problems.networks import Network
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.extras import import_extra

from .train import DEFAULT_SECONDS, train

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError:
    # `from hardcheck import *` must work without the extra.
    ClassifierMixin = type("ClassifierMixin", (), {})
    BaseEstimator = type("BaseEstimator", (), {"__new__": lambda *args, **keywords: _needs_scikit_learn()})


def _needs_scikit_learn() -> None:
    import_extra("sklearn", "sklearn", "scikit-learn")
    raise InputError("ExactClassifier needs scikit-learn 1.6 or later")


class ExactClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of two classes that makes the fewest errors on its training data, with a proof.

    `model` is halfspace, intersection:K, 3-node, dnf:K or parity. If `timeout` seconds pass before the optimum is
    proved, `fit` keeps the best hypothesis found and gives a ConvergenceWarning. After `fit`:

    errors_        training rows that are misclassified
    lower_bound_   errors that every hypothesis of the model is proved to make
    optimal_       whether those two are equal
    certificate_   the proof of both, for `hardcheck.certify`; None if time ran out before any
    result_        the TrainResult, whose labels are 1 and -1
    classes_       the labels. The second is +1, but for a parity of labels other than -1/1, where it is the odd one

    >>> classifier = ExactClassifier("halfspace").fit([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "b", "b", "a"])
    >>> classifier.errors_, classifier.optimal_
    (1, True)
    """

    def __init__(self, model: str = "halfspace", timeout: float | None = DEFAULT_SECONDS) -> None:
        self.model = model
        self.timeout = timeout

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Raises ValueError for what cannot be trained on."""
        model = parse_model(self.model)
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            found = f"{len(classes)} classes: wrap it in OneVsRestClassifier" if len(classes) > 2 else "1 class"
            raise InputError(f"Only binary classification is supported. ExactClassifier was given {found}")
        second = -1 if model.family == "parity" and classes.tolist() != [-1, 1] else 1
        labels = np.where(codes, second, -second)
        timeout = self.timeout.item() if isinstance(self.timeout, np.generic) else self.timeout
        result = train(X, labels, self.model, minimize=True, timeout=timeout, positive=1)
        self.classes_, self.result_, self._second = classes, result, second
        self._majority = 1 if 2 * codes.sum() > len(codes) else -1
        self.errors_ = int(np.bincount(codes).min()) if result.errors is None else result.errors
        self.lower_bound_, self.optimal_, self.certificate_ = result.lower_bound, result.optimal, result.certificate
        if not result.optimal:
            kept = f"the best {model} found" if result.network else "the commoner class, which it falls back on,"
            text = f"{kept} makes {self.errors_} errors, and only {result.lower_bound} are proved necessary"
            message = f"ExactClassifier stopped short of the optimum: {result.reason}; {text}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> Any:
        """Above 0 exactly where the second class is predicted. For sign units, the distance to the deciding plane."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        X = X.toarray() if hasattr(X, "toarray") else X
        network = self.result_.network
        if network is None:
            return np.full(len(X), float(self._majority))
        if not isinstance(network, Network):
            return np.array(self.result_.predict(X), dtype=float) * self._second
        scores, doubtful = _distances(network, X)
        if doubtful.any():
            sizes = np.maximum(np.nan_to_num(np.abs(scores[doubtful])), np.finfo(float).tiny)
            scores[doubtful] = sizes * self.result_.predict(X[doubtful])
        return scores

    def predict(self, X: Any) -> Any:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]


def _distances(network: Network, X: Any) -> tuple[Any, Any]:
    """Signed distances in floats, and the rows whose sign rounding may have changed."""
    hidden = network.layers[0]
    inside = 1 if len(network.layers) == 1 else network.layers[1].weights[0][0]
    planes = [(weights, bias) for weights, bias in zip(hidden.weights, hidden.biases, strict=True) if any(weights)]
    if not planes or any(bias < 0 for w, bias in zip(hidden.weights, hidden.biases, strict=True) if not any(w)):
        return np.full(len(X), float(network.predict([0] * X.shape[1]))), np.zeros(len(X), dtype=bool)
    units = np.array([_scaled([*weights, bias]) for weights, bias in planes]).T
    # A float stands for its shortest decimal, which is within its own precision of it.
    precision = np.finfo(X.dtype if X.dtype.kind == "f" else float)
    points = np.column_stack([X.astype(float), np.ones(len(X))])
    with np.errstate(all="ignore"):
        values = points @ units
        sizes = (np.abs(points) + float(precision.tiny)) @ (np.abs(units) + np.finfo(float).tiny)
        sure = np.abs(values) > 4 * len(units) * max(float(precision.eps), np.finfo(float).eps) * sizes
        scores = inside * (values / np.linalg.norm(units[:-1], axis=0)).min(axis=1)
    return scores, ~(sure.all(axis=1) & np.isfinite(scores) & (scores != 0))


def _scaled(values: list[Number]) -> list[float]:
    top = max(*values, *(-value for value in values))
    return [float(Fraction(value, top)) for value in values]
