"""The public names, and the files that each stands for."""

import re
from dataclasses import dataclass
from pathlib import Path

from oncograph.errors import InputError, examples
from oncograph.io.geo import read_series
from oncograph.io.public import services
from oncograph.io.public.cache import HEADERS, RefusedError, Remote
from oncograph.io.results import RUN_RECORD, UNFINISHED
from oncograph.vocabulary.cancers import TCGA_CODES

_STRING, _MSIGDB = "v12.5", "2025.1.Hs"
_CDR = Remote(
    services.XENA_PANCAN,
    "Survival_SupplementalTable_S1_20171025_xena_sp",
    checksum="a5e704158bb5c51cded8a368accd999dfb259d428e88bbb0c4386078c5df9617",
)


@dataclass(frozen=True)
class Dataset:
    """`main` is read. `tables` are its clinical tables, and `beside` what its reader looks for."""

    name: str
    about: str
    main: Remote
    tables: tuple[Remote, ...] = ()
    beside: tuple[Remote, ...] = ()

    @property
    def remotes(self) -> list[Remote]:
        return [self.main, *self.tables, *self.beside]

    def fetch(self) -> Path:
        try:
            for remote in self.remotes:
                remote.fetch()
        except RefusedError:
            if re.fullmatch(r"GSE\d+", self.name) and (names := _series_by_platform(self.main)):
                raise InputError(
                    f"{self.name} has a matrix for each platform. Name one: {examples(names, 20)}."
                ) from None
            raise
        return self.main.path

    def platform(self) -> "Dataset | None":
        """That of a GEO series with values, once the series is fetched."""
        series = read_series(self.main.path) if self.name.startswith("GSE") else None
        return dataset(series.platform) if series and series.has_values else None


def _series_by_platform(series: Remote) -> list[str]:
    import requests

    try:
        folder = series.address.rpartition("/")[0] + "/"
        listing = requests.get(folder, headers=HEADERS, timeout=60).text
    except requests.RequestException:
        return []
    return re.findall(r"(GSE\d+-GPL\d+)_series_matrix", listing)


def _string(kind: str) -> Remote:
    return Remote(services.STRING, f"protein.{kind}.{_STRING}/9606.protein.{kind}.{_STRING}.txt.gz")


_FIXED = (
    Dataset("TCGA-CDR", "Outcomes of all TCGA patients, for --clinical", _CDR),
    Dataset(
        "genemania",
        "GeneMANIA's combined network",
        Remote(
            services.GENEMANIA, "Homo_sapiens.COMBINED/COMBINED.DEFAULT_NETWORKS.BP_COMBINING.txt"
        ),
        beside=(Remote(services.GENEMANIA, "Homo_sapiens/identifier_mappings.txt"),),
    ),
    Dataset("string", f"STRING {_STRING}, a network", _string("links"), beside=(_string("info"),)),
    Dataset(
        "humannet", "HumanNet-XC v3, a network", Remote(services.HUMANNET, "HumanNet-XC.tsv.gz")
    ),
    Dataset(
        "collectri",
        "Transcription factors and their targets, a directed network",
        Remote(
            services.OMNIPATH,
            "interactions?datasets=collectri&genesymbols=1&format=tsv",
            "collectri.tsv",
        ),
    ),
    Dataset(
        "cancermine",
        "Gene-cancer links, for --gene-disease",
        Remote(services.ZENODO, "7689627/files/cancermine_collated.tsv"),
    ),
    Dataset(
        "hallmark",
        "50 gene sets, for --gene-sets",
        Remote(services.MSIGDB, f"{_MSIGDB}/h.all.v{_MSIGDB}.symbols.gmt"),
    ),
    Dataset(
        "reactome",
        "Pathways, for --gene-sets",
        Remote(services.REACTOME, "ReactomePathways.gmt.zip"),
    ),
    Dataset(
        "hgnc",
        "Today's gene names, for --gene-table",
        Remote(services.HGNC, "tsv/tsv/hgnc_complete_set.txt"),
    ),
)


def _geo_folder(accession: str) -> str:
    return f"{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"


def dataset(name: str) -> Dataset | None:
    """What a public name stands for. Nothing is downloaded."""
    upper = name.upper()
    if found := next((one for one in _FIXED if one.name.upper() == upper), None):
        return found
    if upper.startswith("TCGA-") and upper[5:] in TCGA_CODES:
        values, table = (
            Remote(services.XENA_GDC, f"{upper}.{k}.tsv.gz") for k in ("star_tpm", "clinical")
        )
        return Dataset(
            upper, "A TCGA cohort: TPM, clinical data and TCGA-CDR", values, (_CDR, table)
        )
    if series := re.fullmatch(r"(GSE\d{1,9})(-GPL\d{1,9})?", upper):
        route = f"series/{_geo_folder(series[1])}/matrix/{upper}_series_matrix.txt.gz"
        return Dataset(upper, "A GEO series, with its platform", Remote(services.GEO, route))
    if re.fullmatch(r"GPL\d{1,9}", upper):
        route = f"platforms/{_geo_folder(upper)}/annot/{upper}.annot.gz"
        return Dataset(upper, "A GEO platform, for --platform", Remote(services.GEO, route))
    if re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)+", name):
        return Dataset(
            name, "A cBioPortal study, by its id", Remote(services.CBIOPORTAL, f"{name}.tar.gz")
        )
    return None


def catalogue() -> list[Dataset]:
    """Every fixed name, and an example of each family."""
    samples = map(dataset, ("TCGA-BRCA", "brca_metabric", "GSE14520-GPL571", "GPL571"))
    return [*filter(None, samples), *_FIXED]


def public(path: Path) -> Dataset | None:
    """The dataset that `path` names, unless it is something on disk other than results."""
    found = dataset(str(path))
    results = (path / RUN_RECORD).exists() or (path / UNFINISHED).exists()
    return found if not path.exists() or results or (path.is_dir() and found in _FIXED) else None


def on_disk(path: str | Path) -> Path:
    """A file itself, or the main file of a public name, downloaded if need be."""
    if not (found := public(Path(path))):
        return Path(path)
    try:
        return found.fetch()
    except InputError as error:
        raise InputError(
            f"{path} is no file here, so it was taken for a public name. {error}"
        ) from error


def expanded(paths: list[Path]) -> list[Path]:
    """With `TCGA` replaced by the names of its 33 cohorts."""
    every = [Path(f"TCGA-{code}") for code in TCGA_CODES]
    return [
        p
        for path in paths
        for p in (every if str(path).upper() == "TCGA" and not path.exists() else [path])
    ]
