"""Single computations, each beside the fastest peers. A contestant prepares, and returns its work.

Peers are imported inside their contestants, so that each process holds only its own libraries.
"""

from functools import partial

import inputs
import numpy as np
from scipy import stats

import oncograph as og
from oncograph.stats.outcome import Outcome

GENES, PATIENTS = 15_496, 408


def survival(patients, per_day=1):
    """Times in whole days, so that many are tied, or else in parts of one."""
    rng = np.random.default_rng(0)
    time = np.ceil(rng.exponential(900 * per_day, patients)) / per_day
    return time, rng.random(patients) < 0.45, rng.normal(size=patients).astype(np.float32)


def luad(data):
    return og.read_cohort(data / "tcga/genome/TCGA-LUAD.tsv.gz", data / "tcga/clinical.tsv")


def expressed(data):
    """(genes, patients) of real values."""
    cohort = luad(data)
    values = cohort.X[cohort.genes].to_numpy()[:PATIENTS].T
    return np.ascontiguousarray(values[np.sort(np.argsort(-values.mean(axis=1))[:GENES])])


def correlation(who, data, scratch):
    from oncograph.graph.correlation import correlation_graph

    x = expressed(data)
    if who == "oncograph":
        return lambda: correlation_graph(x)
    return lambda: np.nonzero(np.corrcoef(stats.rankdata(x, axis=1)) > 0.55)


def cox_loss(patients, who, data, scratch, per_day=1):
    """Everyone starts from unsorted times. pycox has no Efron ties, so it does less."""
    time, event, risk = survival(patients, per_day)
    if who == "oncograph":
        from oncograph.stats.cox import PartialLikelihood

        outcome = Outcome.of(time, event)
        return lambda: PartialLikelihood(outcome).loss_and_gradient(risk)
    import torch

    time, event, risk = torch.tensor(time).float(), torch.tensor(event), torch.tensor(risk)
    risk.requires_grad_()
    if who == "pycox":
        from pycox.models.loss import cox_ph_loss

        return lambda: cox_ph_loss(risk, time, event).backward()
    from torchsurv.loss.cox import neg_partial_log_likelihood

    return lambda: neg_partial_log_likelihood(risk, event, time, "efron").backward()


def penalised_cox(who, data, scratch):
    """Each chooses its own shrinkage within the training patients."""
    from peers import Coxnet

    cohort = luad(data)
    model = {"oncograph": og.Ensemble, "oncograph cox-ph": og.CoxPH}.get(who, Coxnet)
    return lambda: model().fit(cohort.X, cohort.y)


def harrell(who, data, scratch):
    time, event, risk = survival(10_000)
    if who == "oncograph":
        from oncograph.stats.concordance import harrell_c

        return lambda: harrell_c(Outcome.of(time, event), risk)
    if who == "lifelines":
        from lifelines.utils import concordance_index

        return lambda: concordance_index(time, -risk, event)
    from sksurv.metrics import concordance_index_censored

    return lambda: concordance_index_censored(event, time, risk)


def log_rank(who, data, scratch):
    from oncograph.stats.curves import log_rank_rows, median_split

    (time, event, _), x = survival(PATIENTS), expressed(data)
    if who == "oncograph":
        return lambda: log_rank_rows(Outcome.of(time, event), median_split(x))

    def one(above):
        parts = (stats.CensoredData.right_censored(time[r], ~event[r]) for r in (above, ~above))
        return stats.logrank(*parts)

    return lambda: [one(above) for above in median_split(x)]


def modules(who, data, scratch):
    """Real co-expression, about a million edges, with variance as heat and a typical delta."""
    from scipy.sparse.csgraph import connected_components

    from oncograph.graph.correlation import correlation_graph

    x = expressed(data)
    graph, heat, delta = correlation_graph(x), x.var(axis=1), 0.01
    if who == "oncograph":
        return lambda: og.hotnet2(graph, heat, delta=delta)

    def dense():
        from scipy.linalg import inv

        system = graph.toarray() / (-2.0 * np.maximum(graph.sum(axis=0), 1))
        np.fill_diagonal(system, 1)
        exchanged = inv(system, overwrite_a=True, check_finite=False)
        exchanged *= heat / 2
        return connected_components(exchanged >= delta, connection="strong")

    return dense


def read_matrix(who, data, scratch):
    import pandas as pd

    from oncograph.cohort.genes import shipped_table

    path, read = data / "tcga/genome/TCGA-LUAD.tsv.gz", og.read_patients
    if who == "oncograph":
        shipped_table().match("TP53")
        return lambda: read(path)
    return lambda: pd.read_csv(path, sep="\t", index_col=0)


def read_string(who, data, scratch):
    import pandas as pd

    path, read = inputs.string_file(scratch), og.read_network
    return (lambda: read(path)) if who == "oncograph" else lambda: pd.read_csv(path, sep=" ")


KERNELS = {
    "correlation graph": (correlation, ["rankdata + corrcoef"]),
    "Cox loss, 200": (partial(cox_loss, 200), ["pycox", "torchsurv"]),
    "Cox loss, 10,000": (partial(cox_loss, 10_000), ["pycox", "torchsurv"]),
    "Cox loss, 10,000, fractions": (partial(cox_loss, 10_000, per_day=3), ["pycox", "torchsurv"]),
    "penalised Cox": (penalised_cox, ["oncograph cox-ph", "Coxnet"]),
    "Harrell's C": (harrell, ["lifelines", "scikit-survival"]),
    "log-rank": (log_rank, ["SciPy"]),
    "HotNet2": (modules, ["dense inverse"]),
    "read a matrix": (read_matrix, ["pandas"]),
    "read STRING": (read_string, ["pandas"]),
}
