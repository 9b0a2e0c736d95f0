"""How files name samples, their patients and their tissue."""

import re

# A barcode's first group is the patient, and its second the sample type's code. TARGET shares
# TCGA's codes, and adds the later ones.
BARCODE = re.compile(
    r"(?i)(TCGA[-._]\w\w[-._][A-Z0-9]{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})"
    r"(?:[-._](\d\d)[A-Z]?)?(?:[-._].*)?"
)
# Solid tumours, and blood cancers in blood and in marrow.
PRIMARY_CODES = (1, 3, 9)
# The others are normal tissue (10 to 19), controls, cell lines and xenografts. 40 is a recurrent
# blood cancer, and 41 and 42 are blood cancers after treatment.
OTHER_TUMOUR_CODES = (2, 4, 5, 6, 7, 8, 40, 41, 42)

# Ids that an archive gives out once: GEO, SRA and ENA, BioSample, EGA, CPTAC, METABRIC and CGGA.
ACCESSION = re.compile(
    r"(?i)GSM\d{3,}|[SED]R[RSX]\d{6,}|SAM(N|EA|D)\d{6,}|EGA[NFR]\d{11}|C3[LN][-._]\d{5}"
    r"|MB[-._]\d{4}|CGGA[-._]\w+"
)

# Headings, as `name_key` spells them. Those that end in "type" hold a kind, the rest free text.
TISSUE_HEADINGS = ("sampletype", "tissuetype", "tissue", "sourcename")
NOT_TUMOUR = r"(?i)(?<!ab)normal(?!.?like)|healthy|adjacent|benign|control|non.?tumou?r"
NOT_PRIMARY = r"(?i)(?<!non.)metasta|recurr|relaps"
OWNER_HEADING = re.compile(
    r"(bcr|icgc|submitted|submitter|study|original|unique|anonymi[sz]ed|cases)?"
    r"(patient|case|subject|donor|individual|participant|person|患者|病人)"
    r"(submitter)?(id|identifier|no|nr|num|number|code|name|barcode|uuid|编号)?(ch1)?"
    r"|(p|pt|pat|subj)(id|no|num)|usubjid|mrn"
)

# Where a table says which cancer each patient has, the surest first.
CANCER_HEADINGS = (
    *("cancer", "cancer_type", "cancer type abbreviation", "type", "project_id"),
    "cancer_type_acronym",
)
