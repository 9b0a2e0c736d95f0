"""NetML: genes chosen under a co-expression graph, then an SVM for each cancer."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from oncograph.models.attribution import mean_gradient
from oncograph.models.binary.multitask import (
    Learned,
    MultitaskModel,
    label_correlation,
    penalties,
    solve,
)
from oncograph.models.parameters import estimator
from oncograph.stats.outcome import Array

# The graph is complete, so it is built only among the genes that come closest to being chosen.
CANDIDATES = 1000


def normalised_laplacian(x: Array) -> Array:
    """Of the graph whose weights are the absolute correlations between the columns of `x`."""
    centred = x - x.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    weights = np.abs(unit.T @ unit).astype(float)
    np.fill_diagonal(weights, 0)
    scale = np.maximum(weights.sum(axis=1), 1e-12) ** -0.5
    return np.asarray(np.eye(len(weights)) - scale[:, None] * weights * scale)


@estimator
class NetML(MultitaskModel):
    """NetML: genes chosen over each cancer's correlation graph, then an SVM for each cancer.

    Its objective has `Q_t = alpha L_t + (1 - alpha) I` and `b_t = (1 - alpha) y_t`, where `y_t`
    holds the genes' correlations with the label. It uses no covariates.
    """

    def _learn_tasks(self, tasks: list[tuple[Array, Array]]) -> list[Learned]:
        b = (1 - self.alpha) * np.array([label_correlation(x, labels) for x, labels in tasks])
        specific_l1, common_l1 = penalties(b, self.genes)
        pull = np.vstack([b / (specific_l1[:, None] + 1e-12), b.sum(axis=0) / (common_l1 + 1e-12)])
        candidates = np.argsort(-pull.max(axis=0), kind="stable")[:CANDIDATES]
        identity = np.eye(len(candidates))
        quadratic = [
            (self.alpha * normalised_laplacian(x[:, candidates]) + (1 - self.alpha) * identity).dot
            for x, _ in tasks
        ]
        specific, common = solve(quadratic, b[:, candidates], specific_l1, common_l1)
        learned = []
        for (x, labels), scores in zip(tasks, specific + common, strict=True):
            chosen = candidates[scores != 0] if scores.any() else candidates[:1]
            svm = SVC(gamma="auto", class_weight="balanced").fit(x[:, chosen], labels)
            learned.append(
                {
                    "chosen": chosen,
                    "vectors": svm.support_vectors_,
                    "weights": svm.dual_coef_[0],
                    "intercept": svm.intercept_,
                }
            )
        return learned

    def _decide(self, learned: Learned, x: Array) -> Array:
        kernel = rbf_kernel(x[:, learned["chosen"]], learned["vectors"])
        return np.asarray(kernel @ learned["weights"] + learned["intercept"])

    def _shares(self, learned: Learned, x: Array) -> Array:
        def decision(point: Array) -> tuple[Array, Array]:
            terms = rbf_kernel(point, learned["vectors"]) * learned["weights"]
            pull = terms @ learned["vectors"] - terms.sum(axis=1, keepdims=True) * point
            return terms.sum(axis=1), 2 * pull / point.shape[1]

        chosen, shares = x[:, learned["chosen"]], np.zeros(x.shape)
        shares[:, learned["chosen"]] = chosen * mean_gradient(decision, 0 * chosen, chosen)
        return shares
