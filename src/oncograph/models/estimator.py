"""What every estimator has: one way to fit, to score new patients, and to describe itself."""

import typing
import warnings
from collections.abc import Sequence
from dataclasses import field, replace
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from oncograph.atlas.planning import AtlasPlan
from oncograph.atlas.prior import LEADING_COMPONENTS, AtlasPrior
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort, outcome_of
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.scale import Units
from oncograph.errors import FitError, InputError, listed
from oncograph.models import assessing, atlas_use, fitting
from oncograph.models.atlas_use import Borrowed
from oncograph.models.inputs import Assessment, ModelInputs, Training
from oncograph.models.parameters import Ranges, check_parameter, estimator
from oncograph.models.preprocessing.columns import as_table
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.harmonising import Harmonise
from oncograph.models.preprocessing.identity import TrainingPatients
from oncograph.models.preprocessing.new_samples import HARMONISED
from oncograph.models.sharing import SharedWork
from oncograph.stats.components import principal_axes
from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array, Outcome


@estimator
class Model(BaseEstimator):  # type: ignore[misc]
    """A score that is the sum of a clinical part and a gene part.

    A subclass of `SurvivalModel` or `BinaryModel` gives `_fit`, `_clinical_score`, `describe`, and
    either `gene_effects` or `_gene_score` with `attribute`.

    Parameters
    ----------
    covariates : list of str, optional
        The clinical columns of `X` to use. None takes those with a recognised heading, such as
        `age`, and those of dtype `Float64` or `category`. An empty list takes none.
    gene_list : list of str, optional
        Use only these genes, under any of their ids. `read_genes` takes them from a file.
    units : {"auto", "counts", "linear", "log", "z-scores", "log-ratios"}
        The scale of the training expression. "auto" works it out for each cohort.
    gene_filter : bool
        Keep only genes with a log2 mean above 0.7 and an SD above 0.4. Centred values ignore it.
    gene_table : GeneTable, optional
        Newer gene ids, from `read_gene_table`. None takes those in the package.
    endpoint : Endpoint or str, optional
        Which outcome `y` is, as `Cohort.endpoint` or as a name. It is saved with the model, so
        that the same outcome can be read in a validation cohort.
    cohort_name : str, optional
        The name of the training cohort, saved with the model.
    atlas : str
        "auto" starts from the package's atlas of other studies, "none" does not, and the path of
        a file from `scripts/build_atlas.py` takes that atlas. A study that holds the training
        patients is always left out. This parameter and the next three matter only to the
        ensembles, the signature, Surv_GCNN and DR-GCN.
    cancer : str, optional
        The patients' cancer, as a TCGA code or a plain name, or "other". None works it out from
        TCGA barcodes, from a study of the atlas that holds the patients, or from `cohort_name`.
    leave_out : list of str, optional
        More studies to keep out of the atlas, such as those that the model will be validated on.
    borrowed : Borrowed, optional
        Cohorts of your own to add to the atlas, from `read_borrowed`.
    random_state : int or None
        The seed of any random step. None draws a new one for each fit.

    Attributes
    ----------
    feature_names_in_ : ndarray of str
        The columns of the training `X`.
    n_features_in_ : int
        Their number.
    coef_ : ndarray
        For linear models, the effect of each of those columns: of one normal score of a gene, or
        of one unit of a covariate around its mean. A column that is not used has 0.
    cohorts_ : list of str
        The values of the column `cohort` in training, or [""] if there was none.
    encoder_ : CovariateEncoder
        The covariates that are used, and their training means and ranges.
    preprocessor_ : GenePreprocessor or None
        The gene filter and scaling of each cohort. None for a model without genes.
    atlas_ : AtlasPrior or None
        The atlas's studies, on the model's genes. None where none was used.
    baseline_ : estimator or None
        `without_genes()`, fitted to the same patients. None where there is no such model.
    """

    covariates: Sequence[str] | None = None
    gene_list: Sequence[str] | None = None
    units: Literal["auto", "counts", "linear", "log", "z-scores", "log-ratios"] = "auto"
    gene_filter: bool = True
    gene_table: GeneTable | None = None
    endpoint: Endpoint | str | None = None
    cohort_name: str | None = None
    atlas: str | AtlasPlan = "auto"
    cancer: str | None = None
    leave_out: Sequence[str] | None = None
    borrowed: Borrowed | None = None
    random_state: int | None = 0

    columns_: list[str] = field(init=False)
    seed_: int = field(init=False)
    cohorts_: list[str] = field(init=False)
    encoder_: CovariateEncoder = field(init=False)
    preprocessor_: GenePreprocessor | None = field(init=False)
    atlas_: AtlasPrior | None = field(init=False)
    patients_: TrainingPatients = field(init=False)
    baseline_: "Model | None" = field(init=False)
    # The covariates that some training cohort lacked, so that new patients may lack them too.
    optional_covariates_: list[str] = field(init=False)
    # Of the covariates' terms and, last, the gene score. It stands in for absent covariates.
    term_means_: Array | None = field(init=False)
    term_covariance_: Array | None = field(init=False)

    binary: ClassVar[bool]
    ranges: ClassVar[Ranges] = {"random_state": (0, 2**32 - 1)}
    # The parameters that tuning varies, each on a log scale between two values.
    search_space: ClassVar[Ranges] = {}

    # What a model says of itself. None of this needs a fit.

    @property
    def uses_genes(self) -> bool:
        """Whether expression enters the score."""
        return True

    @property
    def family(self) -> str:
        """What a comparison takes the model for when it pairs it with others, such as "cox-ph"."""
        return ""

    @property
    def uses_atlas(self) -> bool:
        """Whether it learns from other studies, the package's or borrowed ones."""
        is_on = atlas_use.source_of(self) != "none" or self.borrowed is not None
        return self.uses_genes and self._starts_from_atlas and is_on

    @property
    def graph_kind(self) -> str:
        """Which of the survival paper's gene graphs the model runs on; empty if on none."""
        return ""

    @property
    def label_columns(self) -> list[str]:
        """The columns of `X`, beside `cohort`, that put patients in groups."""
        return []

    @property
    def gene_names(self) -> GeneTable:
        return self.gene_table or shipped_table()

    def takes(self, parameter: str) -> bool:
        """Whether the model has a parameter of this name."""
        return parameter in self.get_params(deep=False)

    def describe(self) -> str:
        """What the model is, as words that can follow "The model was"."""
        return f"a {type(self).__name__}"

    def without_genes(self) -> "Model":
        """An unfitted model of the same covariates alone: what this model's genes have to beat."""
        raise NotImplementedError

    def check_parameters(self) -> None:
        """Raise `InputError` for a parameter that cannot be used."""
        hints = typing.get_type_hints(type(self))
        for name, value in self.get_params(deep=False).items():
            check_parameter(name, value, hints.get(name), self.ranges)
        atlas_use.check_parameters(self)

    def check_cohort(self, cohort: Cohort) -> None:
        """Raise `InputError` if no fit could succeed on any part of this cohort."""

    # What a subclass gives.

    def _preprocessor(self) -> GenePreprocessor:
        return GenePreprocessor(
            units=self.units, gene_filter=self.gene_filter, gene_table=self.gene_table
        )

    def _with_genes(self, training: Training) -> tuple[GenePreprocessor, Training]:
        return fitting.with_genes(self, self._preprocessor(), training)

    @property
    def _starts_from_atlas(self) -> bool:
        """Whether `_fit` has a use for `atlas_`."""
        return False

    def _fitted_atlas(self, training: Training) -> AtlasPrior | None:
        return atlas_use.fit_prior(self, training)

    def _use_atlas(self, atlas: AtlasPrior) -> None:
        """Score with a prior that lacks some studies, and with the coefficients as they are."""
        studies = " ".join(f"--leave-out {study}" for study in atlas.taken_out)
        raise InputError(
            f"The model has learned from these patients, through its atlas, so a validation on "
            f"them would be flattered. Train it again with {studies}."
        )

    def principal_axes(self, training: Training, count: int = LEADING_COMPONENTS) -> Array:
        """(genes, count): the axes of the training genes' principal components."""
        weights = self.fitted_preprocessor.reliability
        return training.once(
            ("axes", count), lambda: principal_axes(training.centred, weights, count)
        )

    def _fit(self, training: Training) -> Array | None:
        """It may return the training patients' `_gene_score`, where that saves work."""
        raise NotImplementedError

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        """The part of the log hazard or log odds that needs no genes."""
        raise NotImplementedError

    def _gene_score(self, inputs: ModelInputs) -> Array:
        """The rest of it."""
        return inputs.weighted_genes(self.gene_effects)

    def _score_sd(self, inputs: ModelInputs) -> Array | None:
        """The uncertainty of each score, for a model that knows it."""
        return None

    def _fitting_details(self) -> list[str]:
        """Sentences on how the fit went, for the methods paragraph."""
        return []

    @property
    def gene_effects(self) -> Array:
        """For a linear model, the effect of one unit of each of the scaled `used_genes`."""
        raise AttributeError(f"{type(self).__name__} is not linear in the genes.")

    def attribute(self, inputs: ModelInputs) -> Array:
        """`attributions` of patients who have been read already."""
        return np.asarray(inputs.genes * self.gene_effects.astype(np.float32))

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        """Each hidden node's value times its output weight. No columns without a hidden layer."""
        return pd.DataFrame(index=inputs.patients)

    # What the kind of outcome gives.

    def _read_outcome(self, X: pd.DataFrame, y: Any, cohort: Array) -> Outcome:
        raise NotImplementedError

    def _new_outcome(self, X: pd.DataFrame, y: Any) -> Outcome:
        """The outcome of patients other than the training ones."""
        return outcome_of(X, np.asarray(y), None)

    def _calibrate(self, training: Training, score: Array) -> None:
        """Learn what turns a score into probabilities and groups."""

    def _to_risk(self, score: Array) -> Array:
        raise NotImplementedError

    def _place_of(self, cohort: str) -> int:
        """Where a cohort of this name is in `cohorts_`; -1 if it is none of them."""
        if cohort in self.cohorts_:
            return self.cohorts_.index(cohort)
        return 0 if len(self.cohorts_) == 1 else -1

    def _require_known_cohorts(self, X: pd.DataFrame, cohort: Array) -> None:
        """Refuse new patients of a cohort that the model cannot score."""

    # Fitting.

    def fit(self, X: pd.DataFrame, y: Any, *, work: SharedWork | None = None) -> Self:
        """Learn the preprocessing and the model. If that fails, any earlier fit stands.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
            Genes and covariates. A text column `cohort` says which pooled cohort a patient is in.
        y : array of shape (patients,)
            For survival, a structured array of event and time. Otherwise labels of two classes.
        work : SharedWork, optional
            Shares steps with other fits on the very same `X`.

        Returns
        -------
        self
        """
        self.check_parameters()
        fresh = type(self)(**self.get_params(deep=False))
        fresh._learn(as_table(X), y, work or SharedWork())
        self.__dict__.update(vars(fresh))
        return self

    def _learn(self, X: pd.DataFrame, y: Any, work: SharedWork) -> None:
        if len(X) != len(y):
            raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
        self.columns_ = X.columns.tolist()
        self.seed_ = fitting.seed_of(self.random_state)
        self.encoder_ = CovariateEncoder.fit(X, fitting.covariates_of(self, X))
        self.cohorts_ = list(X[COHORT].astype(str).unique()) if self._pools(X) else [""]
        cohort, raw = self.cohort_of(X), self.encoder_.raw(X)
        self.optional_covariates_ = fitting.lacking_in_a_cohort(self.encoder_, raw, cohort)
        outcome = self._read_outcome(X, y, cohort)
        inputs = ModelInputs(X.index, self.encoder_.imputed(raw), cohort, np.empty((len(X), 0)))
        training, self.preprocessor_ = Training(X, inputs, outcome, work, None), None
        if self.uses_genes:
            self.preprocessor_, training = self._with_genes(training)
        self.atlas_ = self._fitted_atlas(training)
        known_scores = self._fit(training)

        inputs = training.inputs
        score, gene_score = self._scores(inputs, known_scores)
        self._calibrate(training, score)
        terms = np.column_stack([inputs.covariates, gene_score])
        self.term_means_ = terms.mean(axis=0)
        self.term_covariance_ = np.atleast_2d(np.cov(terms, rowvar=False, ddof=0))
        self.patients_ = TrainingPatients.of(X.index, inputs.covariates, inputs.genes)
        self.baseline_ = self._fitted_baseline(X, y) if self.uses_genes else None

    def _pools(self, X: pd.DataFrame) -> bool:
        return COHORT in X and COHORT not in (*self.encoder_.columns, *self.label_columns)

    def _fitted_baseline(self, X: pd.DataFrame, y: Any) -> "Model | None":
        baseline = self.without_genes().set_params(covariates=self.encoder_.columns)
        columns = dict.fromkeys([*self.encoder_.columns, *self.label_columns, COHORT])
        try:
            return baseline.fit(X[[name for name in columns if name in X]], y)  # type: ignore[no-any-return]
        except FitError:  # there is no covariate, or none that varies
            return None

    @property
    def is_fitted(self) -> bool:
        return "encoder_" in vars(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted

    # Reading patients.

    @property
    def fitted_preprocessor(self) -> GenePreprocessor:
        """`preprocessor_`, for code that needs a model with genes."""
        if self.preprocessor_ is None:
            raise InputError("This model uses no genes.")
        return self.preprocessor_

    def cohort_of(self, X: pd.DataFrame) -> Array:
        """Each patient's place in `cohorts_`, or -1 for a cohort that the model has not seen."""
        if COHORT not in X or self.cohorts_ == [""]:
            return np.full(len(X), 0 if len(self.cohorts_) == 1 else -1)
        names = X[COHORT].astype(str)
        return np.asarray(names.map({name: self._place_of(name) for name in names.unique()}), int)

    def clinical_inputs(self, X: pd.DataFrame) -> ModelInputs:
        """The covariates and cohorts of `X`, without its genes."""
        check_is_fitted(self)
        no_genes = np.empty((len(X), 0), np.float32)
        return ModelInputs(X.index, self.encoder_.transform(X), self.cohort_of(X), no_genes)

    def held_out_inputs(self, X: pd.DataFrame, work: SharedWork | None = None) -> ModelInputs:
        """Patients from the training files, such as a test fold. Their scale is not checked.

        Models that share a preprocessor scale `X` only once if they are given one `work`.
        """
        inputs = self.clinical_inputs(X := as_table(X))
        if self.preprocessor_ is None:
            return inputs
        cohort = pd.Categorical.from_codes(inputs.cohort, self.cohorts_)
        scale = partial(self.preprocessor_.transform, X, cohort)
        return replace(inputs, genes=(work or SharedWork()).once(self.preprocessor_, scale))

    def assess(
        self,
        X: pd.DataFrame,
        *,
        units: Units | None = None,
        harmonise: Harmonise = "auto",
        reference: pd.DataFrame | None = None,
        covariates: Sequence[str] | None = None,
    ) -> Assessment:
        """Check new patients against the training ones, and score them.

        Every `predict` method goes through this one, and takes the same options.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
            Genes under any ids, in any order, and the model's covariates.
        units : {"counts", "linear", "log", "z-scores", "log-ratios"}, optional
            The scale of the expression. By default it is worked out.
        harmonise : {"auto", "yes", "no"}
            Whether each gene's ranks among these samples are mapped onto its training values.
            "auto" does so only for another unit or platform.
        reference : DataFrame, optional
            At least 20 ordinary samples from the platform of `X`. They fix the harmonising, so
            that each patient is scored alone.
        covariates : list of str, optional
            Score with only these of the model's covariates. By default all must be there.

        Returns
        -------
        Assessment
            Its `table` has a row for each patient, and its `notes` say what was done.
        """
        check_is_fitted(self)
        X = as_table(X)
        self._require_known_cohorts(X, self.cohort_of(X))
        reference = None if reference is None else as_table(reference)
        model = self.blind_to(X if reference is None else reference)
        return assessing.assess(model, X, units, harmonise, reference, covariates)

    def _assessed(self, X: pd.DataFrame, options: dict[str, Any]) -> Assessment:
        """`assess`, with a warning in place of the note that a caller would not see."""
        assessment = self.assess(X, **options)
        if assessment.depend_on_each_other and options.get("harmonise") != "yes":
            warnings.warn(HARMONISED, stacklevel=3)
        return assessment

    # Scores.

    def _scores(self, inputs: ModelInputs, genes: Array | None = None) -> tuple[Array, Array]:
        """The whole score, and the genes' part of it, which is 0 for typical genes."""
        clinical = self._clinical_score(inputs)
        if self.preprocessor_ is None:
            return clinical, np.zeros(len(inputs))
        genes = self._gene_score(inputs) if genes is None else genes
        _, firsts, cohort = np.unique(inputs.cohort, return_index=True, return_inverse=True)
        typical = self._gene_score(inputs[firsts].with_typical_genes())[cohort]
        return clinical + genes, genes - typical

    def risks(self, inputs: ModelInputs) -> pd.DataFrame:
        """A row for each patient: `risk`, any interval of it, and `gene_score`."""
        score, gene_score = self._scores(inputs)
        table = {"risk": self._to_risk(score)}
        if (sd := self._score_sd(inputs)) is not None:
            table["risk_low"] = self._to_risk(score - Z_95 * sd)
            table["risk_high"] = self._to_risk(score + Z_95 * sd)
        return pd.DataFrame(table | {"gene_score": gene_score}, inputs.patients)

    def covariate_parts(self, inputs: ModelInputs) -> pd.DataFrame:
        """What each covariate adds to each patient's log hazard or odds, against its mean."""
        whole, parts = self._clinical_score(inputs), {}
        for name in self.encoder_.columns:
            terms = np.array(self.encoder_.sources) == name
            at_mean = np.where(terms, self.encoder_.mean, inputs.covariates)
            parts[name] = whole - self._clinical_score(replace(inputs, covariates=at_mean))
        return pd.DataFrame(parts, inputs.patients)

    def attributions(self, X: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """What each gene adds to each patient's log hazard or log odds.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        DataFrame of shape (patients, genes)
            A row sums to the patient's `gene_score`.
        """
        assessment = self._assessed(X, options)
        inputs, genes = assessment.inputs, self.used_genes
        if not genes:
            raise InputError("This model uses no genes.")
        parts = [assessment.model.attribute(block) for block in inputs.blocks()]
        return pd.DataFrame(np.vstack(parts), inputs.patients, genes)

    # What a fitted model says of itself.

    @property
    def used_genes(self) -> list[str]:
        """The genes that the fitted model reads."""
        return self.preprocessor_.genes_ if self.preprocessor_ else []

    @property
    def was_trained(self) -> bool:
        """False for a published signature, which scores patients but gives no probabilities."""
        return True

    @property
    def full_model(self) -> "Model":
        """This model or, for a signature, the one of all the genes that it was chosen from.

        A test on the training patients needs its genes, since the outcome had no say in them.
        """
        return self

    def on_all_genes(self, X: pd.DataFrame | None = None) -> Self:
        """The same scores. A signature reads all genes that it was chosen from, if `X` has them."""
        return self

    def signature(self) -> pd.DataFrame:
        """The table of `signature.csv`. It is empty for a model that has no short formula."""
        return pd.DataFrame()

    def trace_sizes(self, X: pd.DataFrame) -> dict[str, list[float]]:
        """For a signature, the risks that other numbers of genes would give held-out patients."""
        return {}

    @property
    def linear_in_genes(self) -> bool:
        """Whether the fitted model has genes, and `gene_effects` for them."""
        return bool(self.used_genes) and hasattr(self, "gene_effects")

    @property
    def feature_names_in_(self) -> Array:
        return np.array(self.columns_, object)

    @property
    def n_features_in_(self) -> int:
        return len(self.columns_)

    @property
    def coef_(self) -> Array:
        effects = pd.Series(0.0, self.columns_)
        if self.used_genes:
            effects[self.used_genes] = self.gene_effects
        # A central difference leaves out the bend of squared age.
        terms = len(self.encoder_.mean)
        steps = self.encoder_.mean + np.vstack([np.eye(terms), -np.eye(terms)]) / 2
        average_cohort = np.full(2 * terms, 0 if len(self.cohorts_) == 1 else -1)
        around = ModelInputs(pd.RangeIndex(2 * terms), steps, average_cohort, steps[:, :0])
        slopes = np.subtract(*np.split(self._clinical_score(around), 2))
        # A column of categories gets the largest of its effects.
        for term in np.argsort(np.abs(slopes)):
            effects[self.encoder_.sources[term]] = slopes[term]
        return np.array(effects)

    def methods(self) -> list[str]:
        """How the model was fitted, as sentences for a paper."""
        check_is_fitted(self)
        sentences = [self.preprocessor_.describe()] if self.preprocessor_ else []
        sentences += [f"The model was {self.describe()}.", *self._fitting_details()]
        sentences += atlas_use.methods(self)
        if covariates := self.encoder_.columns:
            sentences.append(
                f"The covariates were {listed(covariates)}, with unknown values set to the "
                "training mean."
            )
        return sentences

    # The atlas.

    @property
    def studies_left_out(self) -> list[str]:
        """The atlas's studies that were not used: the training patients' own, and any named."""
        return list(self.atlas_.plan.left_out) if self.atlas_ else []

    def prior_score(self, inputs: ModelInputs) -> Array | None:
        """A risk score from other studies alone, which no outcome of these patients has touched."""
        return inputs.genes @ self.atlas_.expected_effects() if self.atlas_ else None

    def atlas_evidence(self) -> pd.Series:
        """The z-score of each gene in the atlas's other studies. Positive is harmful."""
        if self.atlas_ is None:
            return pd.Series(dtype=float)
        return pd.Series(self.atlas_.evidence(), self.full_model.used_genes, float).dropna()

    def atlas_notes(self) -> list[str]:
        """What is taken from the atlas and what is left out, as sentences."""
        return atlas_use.notes(self)

    def settled(self, cohort: Cohort | None = None) -> Self:
        """An unfitted copy for parts of a cohort, by default of the one that it was fitted to.

        It keeps to the whole cohort's cancer and studies left out, and does not look again.
        """
        settled: Self = clone(self).set_params(atlas=atlas_use.settled_plan(self, cohort))
        return settled

    def keep_out(self, cohorts: Sequence[Cohort]) -> Self:
        """Add to `leave_out` the studies that hold any patients of these cohorts.

        Parameters
        ----------
        cohorts : list of Cohort
            Those that the model will be validated on.

        Returns
        -------
        self
        """
        self.leave_out = atlas_use.kept_out(self, cohorts)
        return self

    def blind_to(self, X: pd.DataFrame, y: Any = None) -> Self:
        """The fitted model, without any study of its atlas that holds these patients.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        y : array of shape (patients,), optional
            Their outcomes, which tell a study more surely than expression alone.

        Returns
        -------
        estimator
            This one, if its atlas has not seen them.

        Raises
        ------
        InputError
            If `y` is given, and a study cannot be taken out of this kind of model after its fit.
        """
        check_is_fitted(self)
        return atlas_use.blinded(self, as_table(X), y)
