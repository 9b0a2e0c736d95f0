"""Other tools, as estimators that `oncograph.compare` can run.

Each sees standardised genes clipped at 5 SD, after the paper's filter where that has meaning, and
its `covariates` where the cohort has them. Only Coxnet is tuned.
"""

import warnings

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

COVARIATES = ("age", "stage", "t_stage", "n_stage", "m_stage", "smoking")


class Peer(BaseEstimator):
    def __init__(self, covariates=COVARIATES):
        self.covariates = covariates

    def fit(self, X, y):
        genes = X.select_dtypes("float32")
        if genes.to_numpy().min() >= 0:
            genes = genes.loc[:, (genes.mean() > 0.7) & (genes.std() > 0.4)]
        self.clinical_ = [name for name in self.covariates if name in X]
        table = X[[*self.clinical_, *genes]]
        self.mean_, self.sd_ = table.mean(), table.std().replace(0, 1)
        with warnings.catch_warnings(action="ignore"):
            self.learn(*self.parts(X), y)
        return self

    def parts(self, X):
        table = ((X[self.mean_.index] - self.mean_) / self.sd_).fillna(0).clip(-5, 5)
        return np.hsplit(table.to_numpy(float), [len(self.clinical_)])

    def features(self, clinical, genes):
        return np.hstack([clinical, genes])

    def predict(self, X):
        return self.model_.predict(self.features(*self.parts(X)))


class WithCurves(Peer):
    def predict_survival_function(self, X):
        return self.model_.predict_survival_function(self.features(*self.parts(X)))


class Coxnet(WithCurves):
    """`l1_ratio` 0.05, clinical terms barely penalised, the penalty by inner 5-fold C-index."""

    def learn(self, clinical, genes, y):
        x = self.features(clinical, genes)
        factors = np.repeat([0.01, 1], [clinical.shape[1], genes.shape[1]])
        settings = {"l1_ratio": 0.05, "penalty_factor": factors, "tol": 1e-4, "max_iter": 1000}
        # The path starts where the first gene enters.
        first = CoxnetSurvivalAnalysis(l1_ratio=0.05, n_alphas=2, alpha_min_ratio=0.99).fit(
            genes, y
        )
        alphas = first.alphas_[0] * np.geomspace(1, 0.15, 8)
        scores = np.zeros(len(alphas))
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y["event"]):
            path = CoxnetSurvivalAnalysis(alphas=alphas, **settings).fit(x[train], y[train])
            for step, risk in enumerate((x[test] @ path.coef_).T):
                scores[step] += concordance_index_censored(y["event"][test], y["time"][test], risk)[
                    0
                ]
        self.model_ = CoxnetSurvivalAnalysis(
            alphas=alphas[: scores.argmax() + 1], fit_baseline_model=True, **settings
        ).fit(x, y)


class Forest(WithCurves):
    """200 trees on the clinical columns and 20 principal components."""

    def features(self, clinical, genes):
        return np.hstack([clinical, self.components_.transform(genes)])

    def learn(self, clinical, genes, y):
        self.components_ = PCA(20, random_state=0).fit(genes)
        forest = RandomSurvivalForest(200, min_samples_leaf=10, random_state=0)
        self.model_ = forest.fit(self.features(clinical, genes), y)


class DeepSurv(Peer):
    """pycox, with 64 and 32 units and early stopping."""

    def features(self, clinical, genes):
        return np.hstack([clinical, genes]).astype(np.float32)

    def learn(self, clinical, genes, y):
        import torch
        import torchtuples
        from pycox.models import CoxPH

        x, outcome = (
            self.features(clinical, genes),
            [y[n].astype(np.float32) for n in ("time", "event")],
        )
        rows = train_test_split(
            np.arange(len(y)), test_size=0.2, stratify=y["event"], random_state=0
        )
        train, held = ((x[part], tuple(values[part] for values in outcome)) for part in rows)
        torch.manual_seed(0)
        network = torchtuples.practical.MLPVanilla(
            x.shape[1], [64, 32], 1, True, 0.1, output_bias=False
        )
        self.model_ = CoxPH(network, torchtuples.optim.Adam(0.001), device="cpu")
        stopping = [torchtuples.callbacks.EarlyStopping()]
        self.model_.fit(*train, len(x), 200, stopping, verbose=False, val_data=held)


class GeneICL(Peer):
    """GeneICL's log-risk plus that of a clinical Cox model with ridge 5."""

    def learn(self, clinical, genes, y):
        import geneicl

        self.cox_ = CoxPHSurvivalAnalysis(alpha=5).fit(clinical, y)
        self.model_ = geneicl.GeneICL(mode="survival", device="cpu")
        self.model_.fit(genes, y["time"], event=y["event"])

    def predict(self, X):
        clinical, genes = self.parts(X)
        return self.cox_.predict(clinical) + self.model_.predict(genes)


class Logistic(Peer):
    """scikit-learn's, under a fixed ridge, for a yes/no outcome."""

    def learn(self, clinical, genes, y):
        self.model_ = LogisticRegression(C=1 / genes.shape[1]).fit(
            self.features(clinical, genes), y
        )


PEERS = {"coxnet": Coxnet(), "forest": Forest(), "deepsurv": DeepSurv(), "geneicl": GeneICL()}
