"""How matrices name their genes, and the rows that are none."""

import re

_MONTH = "(feb|mar|apr|sept?|oct|nov|dec)"
# Each pattern is a whole id, in any case, and has the reason for which such a row is dropped.
NOT_GENES = {
    # This cannot be undone: 1-Mar was MARCH1 or MARC1.
    rf"\d\d?[-. ]+{_MONTH}([- ]\d+)?|(mar|sep|dec)[- ]\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?/\d\d?/\d+": (
        "a spreadsheet turned the gene's symbol into a date"
    ),
    r"(grand )?totals?:?|sum|mean|average|__\w+|N_(unmapped|multimapping|noFeature|ambiguous)": (
        "a summary, not a gene"
    ),
}

# Ids that a database or an array's maker gave out, whether or not the gene table knows them.
FEATURE_ID = re.compile(
    r"(?i)ENS[GT]\d|[NX][MR]_\d|LOC\d|LINC\d|A[CLP]\d{6}|(hsa.)?(mir|let).?\d|ILMN|A_\d\d_|AFFX"
    r"|X?\d+(_\w)?_[as]t|X?\d+$|.*\|\d+$"
)

# Words in a heading that say it is about the patient. They count only in ids of no known gene.
CLINICAL_WORD = re.compile(
    r"(?i)surviv(?!in)|recurr|relaps|metasta[st]|progress|follow.?up|outcome|respon[sd]|therapy"
    r"|treat(ed|ment)|score|cluster|subtype|purity|censor|status|month"
    r"|(?<![a-z])(?<![a-z]\d)(time|surv|days?|years?|yrs?|date|event|dead|death|died|alive|risk|label|class"
    r"|group|batch|chemo|age|sex|stage|grade|bmi|ecog|kps|tmb|ttp|ttr|pcr"
    r"|os|(dm?r?|dm|p|r|e|m|bcr|lr)fs|dss|css|pfi|dfi)(?![a-z])"
)

# A symbol and a stable id in one name: `TP53|7157`, `TP53 (7157)`, `ENSG00000141510_TP53`, and
# what R's make.names leaves of them.
_ENSEMBL = r"ENSG\d{11}"
_MARK = r"[-_.:;,/ ]+"
COMPOUND_IDS = (
    re.compile(rf"(?P<stable>{_ENSEMBL})(?:{_MARK}|\s*\()(?P<symbol>[A-Za-z].*?)[.)]?"),
    re.compile(rf"(?P<symbol>.+?)(?:{_MARK}|\s*\()(?P<stable>{_ENSEMBL})[.)]?"),
    re.compile(r"(?P<symbol>[A-Za-z].*?)(?:[_.:; ]+|\s*\()(?P<stable>\d+)[.)]?"),
    re.compile(r"X?(?P<stable>\d+)[_.:; ]+(?P<symbol>[A-Za-z].*)"),
)

# Words that may name a gene which no table knows, as in `novel_lncRNA`.
GENE_WORD = re.compile(r"(?i)gene|rna|lnc|linc|circ|probe|transcript|novel|fusion|^hsa|^anti")
