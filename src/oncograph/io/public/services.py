"""The download services. `ONCOGRAPH_<NAME>_URL` points one of them at a mirror."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Service:
    name: str
    usual_base: str
    licence: str
    citation: str

    @property
    def variable(self) -> str:
        return f"ONCOGRAPH_{self.name.upper()}_URL"

    @property
    def base(self) -> str:
        return (os.environ.get(self.variable) or self.usual_base).rstrip("/")


_TCGA_TERMS = "TCGA's open-access terms"
XENA_GDC = Service(
    "xena_gdc",
    "https://gdc.xenahubs.net/download",
    _TCGA_TERMS,
    "The TCGA Research Network; UCSC Xena, Goldman et al., Nat Biotechnol 2020",
)
XENA_PANCAN = Service(
    "xena_pancan",
    "https://pancanatlas.xenahubs.net/download",
    _TCGA_TERMS,
    "TCGA-CDR, Liu et al., Cell 2018; UCSC Xena, Goldman et al., Nat Biotechnol 2020",
)
CBIOPORTAL = Service(
    "cbioportal",
    "https://datahub.assets.cbioportal.org",
    "ODbL, unless the study has a LICENSE of its own",
    "The study's own paper; cBioPortal, Cerami et al., Cancer Discov 2012",
)
GEO = Service(
    "geo",
    "https://ftp.ncbi.nlm.nih.gov/geo",
    "None from NCBI; the submitters may claim rights",
    "The series' own paper; GEO, Barrett et al., Nucleic Acids Res 2013",
)
GENEMANIA = Service(
    "genemania",
    "https://genemania.org/data/current",
    "None stated",
    "GeneMANIA, Warde-Farley et al., Nucleic Acids Res 2010",
)
STRING = Service(
    "string",
    "https://stringdb-downloads.org/download",
    "CC BY 4.0",
    "STRING, Szklarczyk et al., Nucleic Acids Res 2023",
)
HUMANNET = Service(
    "humannet",
    "https://www.inetbio.org/humannetv3/networks",
    "CC BY-SA 4.0",
    "HumanNet v3, Kim et al., Nucleic Acids Res 2022",
)
OMNIPATH = Service(
    "omnipath",
    "https://omnipathdb.org",
    "Those of its twelve sources",
    "CollecTRI, Müller-Dott et al., Nucleic Acids Res 2023; through OmniPath",
)
ZENODO = Service(
    "zenodo", "https://zenodo.org/records", "CC0", "CancerMine, Lever et al., Nat Methods 2019"
)
MSIGDB = Service(
    "msigdb",
    "https://data.broadinstitute.org/gsea-msigdb/msigdb/release",
    "CC BY 4.0",
    "MSigDB Hallmark, Liberzon et al., Cell Syst 2015",
)
REACTOME = Service(
    "reactome",
    "https://reactome.org/download/current",
    "CC0",
    "Reactome, Milacic et al., Nucleic Acids Res 2024",
)
HGNC = Service(
    "hgnc",
    "https://storage.googleapis.com/public-download-files/hgnc",
    "CC0",
    "HGNC, Seal et al., Nucleic Acids Res 2023",
)
