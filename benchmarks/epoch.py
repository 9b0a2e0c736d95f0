"""One Surv_GCNN training epoch at the paper's size, beside plain PyTorch and PyG.

All contestants train the same network on the same graph, pairs, batches and Cox loss, on a GPU if
there is one.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from oncograph import SurvGCNN
from oncograph.graph.coarsening import graclus_pairs
from oncograph.graph.operators import normalised, undirected
from oncograph.models.layers import Parameter
from oncograph.models.survival.graph_layer import pooled_features
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Outcome

PATIENTS, GENES, HIDDEN, BATCH = 408, 15_496, 256, 204
# 730,000 directed edges, and enough lone genes that Graclus leaves about 9,800 nodes, as real
# graphs do.
EDGES, CONNECTED = 365_000, 11_500


def problem():
    rng = np.random.default_rng(0)
    source, target = rng.permutation(GENES)[rng.integers(0, CONNECTED, (2, EDGES))]
    adjacency = undirected(source[source != target], target[source != target], GENES)
    outcome = Outcome.of(rng.integers(1, 3000, PATIENTS), rng.random(PATIENTS) < 0.45)
    return (
        adjacency,
        graclus_pairs(adjacency, rng),
        rng.random((GENES, PATIENTS), np.float32),
        outcome,
    )


def ours(adjacency, pairs, x, outcome, device, *, clipped=False, precision="float32"):
    """The estimator's own trainer, with its default settings."""
    model = SurvGCNN(hidden=HIDDEN, batch_size=BATCH, device=device, precision=precision)
    rng = np.random.default_rng(0)
    features = pooled_features(adjacency, pairs, x, 1)
    model._fit_centring(features)
    features = model._centred(features)
    genes = model._gene_parameters(features, rng)
    start = genes | {"covariates": Parameter(np.empty(0))}
    trainer = model._trainer(features, np.empty((PATIENTS, 0)), outcome, start)
    if clipped:
        bias = {"filter_bias": Parameter(np.zeros(1), lr_scale=0)}
        trainer = replace(trainer, parameters=trainer.parameters | bias)
    return trainer.epochs(np.arange(PATIENTS), rng)


def plain(convolve, filter_parameters, pairs, x, outcome, device):
    """The usual loop: `convolve` takes a batch to (patients, genes) in every step."""
    first, second = torch.from_numpy(pairs).to(device)
    head = torch.nn.Sequential(
        torch.nn.Linear(len(first), HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Dropout(0.1),
        torch.nn.Linear(HIDDEN, 1, bias=False),
    ).to(device)
    optimiser = torch.optim.Adam([*filter_parameters, *head.parameters()], 1e-4, weight_decay=0.005)
    patients, rng = torch.from_numpy(x.T.copy()).to(device), np.random.default_rng(0)
    while True:
        for rows in np.split(rng.permutation(PATIENTS), PATIENTS // BATCH):
            nodes = convolve(patients[rows]).relu()
            risk = head(torch.maximum(nodes[:, first], nodes[:, second]))[:, 0]
            likelihood = PartialLikelihood(outcome[rows])
            gradient = likelihood.loss_and_gradient(risk.detach().cpu().numpy())[1]
            optimiser.zero_grad()
            risk.backward(torch.from_numpy(gradient).to(risk))
            optimiser.step()
        yield


def with_sparse(adjacency, pairs, x, outcome, device):
    matrix = normalised(adjacency)
    parts = (matrix.indptr, matrix.indices, matrix.data)
    operator = torch.sparse_csr_tensor(*map(torch.from_numpy, parts), matrix.shape).to(device)
    weight, bias = (torch.tensor(v, device=device, requires_grad=True) for v in (1.0, 0.1))

    def convolve(batch):
        return weight * (operator @ batch.T.contiguous()).T + bias

    return plain(convolve, [weight, bias], pairs, x, outcome, device)


def with_pyg(adjacency, pairs, x, outcome, device):
    from torch_geometric.nn import GCNConv

    edges = torch.from_numpy(np.array(adjacency.nonzero(), np.int64)).to(device)
    layer = GCNConv(1, 1, cached=True).to(device)

    def convolve(batch):
        return layer(batch[..., None], edges)[..., 0]

    return plain(convolve, layer.parameters(), pairs, x, outcome, device)


CONTESTANTS = {
    "oncograph, float32": ours,
    "oncograph, bfloat16": partial(ours, precision="bfloat16"),
    "oncograph, filter clipping": partial(ours, clipped=True),
    "torch.sparse": with_sparse,
    "PyG": with_pyg,
}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def finished(work):
    return lambda: (work(), torch.cuda.synchronize() if DEVICE == "cuda" else None)


def prepare(who):
    run = CONTESTANTS[who](*problem(), DEVICE)
    return finished(lambda: next(run))


def peak_products():
    """As many float32 operations as the epoch's two products with `H`, in one square product."""
    side = round((2 * PATIENTS * problem()[1].shape[1] * HIDDEN) ** (1 / 3) / 8) * 8
    square = torch.rand(side, side, device=DEVICE)
    return finished(lambda: square @ square)
