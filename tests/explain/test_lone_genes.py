"""Surv_GCNN must not lean on a gene for having no neighbours."""

import numpy as np
import pandas as pd

import oncograph as og


def test_lone_and_connected_genes_get_like_importance_from_noise(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, (150, 400))
    values[:, :200] += 1.5 * np.repeat(rng.normal(size=(150, 40)), 5, axis=1)
    X = pd.DataFrame(values, columns=[f"G{number}" for number in range(400)])
    y = og.survival_outcome(rng.exponential(size=150), rng.random(150) < 0.7)
    model = og.SurvGCNN(hidden=16).fit(X, y)
    size = model.attributions(X).abs().mean()
    assert 0.5 < size[200:].mean() / size[:200].mean() < 1.3
    og.save_model(model, tmp_path / "model")
    np.testing.assert_allclose(og.load_model(tmp_path / "model").predict(X), model.predict(X))
