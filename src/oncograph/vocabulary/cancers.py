"""Cancers: their codes, their organs, and the words that people and databases use for each."""

import re
from typing import NamedTuple


class Cancer(NamedTuple):
    """`terms` names the cancer's site or kind, and `unless` another histology there. `short`
    holds the looser words of file names and options, which disease databases do not use."""

    name: str
    organ: str
    terms: str
    unless: str = ""
    short: str = ""


BLOOD = "blood"
_SMALL_OR_LARGE = "(?<!non.)small cell|large cell"

TCGA_CANCERS = {
    "ACC": Cancer("adrenocortical carcinoma", "adrenal gland", "adrenocortical|adrenal cort"),
    "BLCA": Cancer("bladder cancer", "bladder", "bladder|urothelial", "gall", "n?mibc"),
    "BRCA": Cancer("breast cancer", "breast", "breast|mammary", short="tnbc"),
    "CESC": Cancer("cervical cancer", "cervix", "cervi(x|cal)"),
    "CHOL": Cancer("cholangiocarcinoma", "liver", "cholangio|bile duct"),
    "COAD": Cancer("colon cancer", "bowel", "colon|colorectal", short="crc|coadread|bowel"),
    "DLBC": Cancer(
        "diffuse large B-cell lymphoma", BLOOD, "diffuse large b", "hodgkin", "dlbcl|lymphoma"
    ),
    "ESCA": Cancer("oesophageal cancer", "upper gut", "esophag", short="escc"),
    "GBM": Cancer("glioblastoma", "brain", "glioblastoma", short="(?<!low.grade.)gliomas?|gbmlgg"),
    "HNSC": Cancer(
        "head and neck cancer", "throat", "head and neck|\\boral\\b|laryn|tongue", "", "hnscc|oscc"
    ),
    "KICH": Cancer("chromophobe kidney cancer", "kidney", "chromophobe"),
    "KIRC": Cancer(
        "kidney cancer", "kidney", "\\brenal|kidney", "papillary|chromophobe|pelvis", "(cc)?rcc"
    ),
    "KIRP": Cancer("papillary kidney cancer", "kidney", "papillary (renal|kidney)"),
    "LAML": Cancer("acute myeloid leukaemia", BLOOD, "acute myeloid|myelocytic, acute", "", "aml"),
    "LGG": Cancer("low-grade glioma", "brain", "\\bglioma|astrocytoma|oligodendrogl", "", "gbmlgg"),
    "LIHC": Cancer("liver cancer", "liver", "hepatocellular|\\bliver", short="hcc"),
    "LUAD": Cancer("lung adenocarcinoma", "lung", "lung", f"squamous|{_SMALL_OR_LARGE}", "nsclc"),
    "LUSC": Cancer("squamous lung cancer", "lung", "lung", f"adeno|{_SMALL_OR_LARGE}", "nsclc"),
    "MESO": Cancer("mesothelioma", "pleura", "mesothelioma"),
    "OV": Cancer("ovarian cancer", "ovary", "\\bovar", short="hgso?c"),
    "PAAD": Cancer("pancreatic cancer", "pancreas", "pancrea", "endocrine", "pdac"),
    "PCPG": Cancer("pheochromocytoma", "adrenal gland", "pheochromocytoma|paraganglioma"),
    "PRAD": Cancer("prostate cancer", "prostate", "prostat"),
    "READ": Cancer("rectal cancer", "bowel", "rect(al|um)", short="crc|coadread|bowel"),
    "SARC": Cancer("sarcoma", "soft tissue", "sarcoma", "osteo|ewing|kaposi|lympho|carcino"),
    "SKCM": Cancer("melanoma", "skin", "melanoma", "uveal|ocular|mucosal", "skin"),
    "STAD": Cancer("stomach cancer", "upper gut", "stomach|gastric"),
    "TGCT": Cancer("testicular cancer", "testis", "testi(s|cular)"),
    "THCA": Cancer("thyroid cancer", "thyroid", "\\bthyroid"),
    "THYM": Cancer("thymoma", "thymus", "thymoma|thymic"),
    "UCEC": Cancer("endometrial cancer", "uterus", "endometri", "sarcoma", "uterine|uterus"),
    "UCS": Cancer("uterine carcinosarcoma", "uterus", "uterine carcinosarcoma"),
    "UVM": Cancer("uveal melanoma", "eye", "uveal melanoma"),
}
TCGA_CODES = tuple(TCGA_CANCERS)
CANCERS = TCGA_CANCERS | {
    "ALL": Cancer("acute lymphoblastic leukaemia", BLOOD, "lymphoblastic"),
    "MBL": Cancer("medulloblastoma", "cerebellum", "medulloblastoma"),
    "PHGG": Cancer("paediatric glioma", "brain", "\\bpa?ed(iatric)?.*glioma"),
    "HAEM": Cancer(
        "blood cancer", BLOOD, "leuka?emia|lymphoma|myeloma|blood cancer", "", "cll|cml"
    ),
}
# As words of a file's name, these codes mostly mean something else.
_ALSO_WORDS = ("ACC", "ALL", "READ")

MALIGNANT = re.compile(
    "cancer|carcinoma|neoplasm|malignan|melanoma|lymphoma|leuka?emia|sarcoma"
    "|(gli|cyt|blast|theli|thym)oma"
)
NOT_THE_CANCER = re.compile("benign|experimental|susceptib|syndrome|familial|secondary")


def _words(name: str) -> list[str]:
    return re.split(r"[\W_]+", name.upper())


def cancer_code(name: str) -> str | None:
    """The TCGA code among the words of a cohort's name; the last, if there are several."""
    return next((word for word in _words(name)[::-1] if word in TCGA_CANCERS), None)


def _covers(cancer: Cancer, text: str, *, loosely: bool) -> bool:
    if cancer.unless and re.search(cancer.unless, text):
        return False
    is_short = loosely and cancer.short and re.search(rf"\b({cancer.short})\b", text)
    return bool(is_short or re.search(cancer.terms, text))


def codes_of(term: str) -> list[str]:
    """The TCGA cancers that a disease term, or a word such as "breast", covers."""
    return [c for c, one in TCGA_CANCERS.items() if _covers(one, term.lower(), loosely=False)]


def cancers_named(name: str) -> list[str]:
    """The codes of the cancer that a name spells, such as `TCGA-LUAD` or `lung_2019`.

    There are none unless the name is clear: all that it mentions must lie in one organ.
    """
    words = _words(name)
    sure = "TCGA" in words or len(words) == 1
    codes = [word for word in words if word in CANCERS and (sure or word not in _ALSO_WORDS)]
    if not codes:
        text = " ".join(words).lower()
        codes = [code for code, one in CANCERS.items() if _covers(one, text, loosely=True)]
        if "PHGG" in codes:
            codes = ["PHGG"]
        codes = [code for code in codes if code != "HAEM"] or codes
    is_clear = len({CANCERS[code].organ for code in codes}) == 1
    return list(dict.fromkeys(codes)) if is_clear else []
