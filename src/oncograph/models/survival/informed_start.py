"""Where a network's Cox layer starts when it has the atlas."""

from dataclasses import dataclass

import numpy as np

from oncograph.atlas.prior import AtlasPrior
from oncograph.models.ensemble import priors
from oncograph.models.inputs import Training
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.bayes import mixture
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array


@dataclass(frozen=True)
class InformedStart:
    """The coefficients of the covariates from 0 to 1 and of the atlas's scores, and their sum."""

    covariates: Array
    atlas: Array
    score: Array


def informed_start(model: SurvivalModel, atlas: AtlasPrior, training: Training) -> InformedStart:
    """The ensemble's fit of the covariates and the atlas, without the cohort's own components."""
    encoder, covariates = model.encoder_, training.inputs.covariates
    design = priors.ClinicalDesign.fit(encoder, covariates, survival=True)
    clinical, scores = design.columns(covariates), training.centred @ atlas.axes()
    members = [
        priors.joint(prior, [priors.atlas_prior(atlas, belief)], odds)
        for belief, odds in priors.beliefs(1, design.gene_strength).items()
        for prior in design.priors(covariates, None, informed=True)
    ]
    likelihood = PartialLikelihood(training.outcome, model.ties)
    mean = mixture(likelihood, np.hstack([clinical, scores]), members)[0].mean
    slopes, weights = mean[: covariates.shape[1]], mean[clinical.shape[1] :]
    width = encoder.highest - encoder.lowest
    return InformedStart(slopes / design.spread * width, weights, scores @ weights)
