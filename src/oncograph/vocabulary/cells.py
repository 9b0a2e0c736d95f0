"""The words that readers of files look for. Headings are spelled as `name_key` gives them."""

# What programs write for a missing value, in lower case.
MISSING_MARKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "--", "?"})
# With what people and publishers write. `none` and `nd` can be findings, and UNK is a gene.
MISSING = MISSING_MARKS | {
    *("'--", "---", "??", "#na", "#null!", "n.a.", "n.a", "n\\a", "missing", "unavailable"),
    *("unknown", "unknow", "unkown", "unknwon", "uknown", "unkonwn", "unkonw", "unknowm"),
    *("inconnu", "unbekannt", "desconocido", "未知", "不详", "不明"),
    *(
        phrase.replace(" ", gap)
        for gap in " _-"
        for phrase in (
            *("not reported", "not available", "not applicable", "not evaluated", "not known"),
            *("not recorded", "not specified", "not assessed", "not determined", "not collected"),
            "no data",
        )
    ),
}

# Columns of a matrix that name its rows.
GENE_SYMBOLS = frozenset(
    {"genesymbol", "genesymbols", "symbol", "hugosymbol", "hgncsymbol", "genename"}
    | {"externalgenename", "featurename"}
)
GENE_IDS = GENE_SYMBOLS | {
    *("gene", "genes", "geneid", "geneids", "name", "idref", "probe", "probeid", "probename"),
    *("entrez", "entrezid", "entrezgene", "entrezgeneid", "ensembl", "ensemblid", "ensemblgeneid"),
}
SAMPLE_IDS = frozenset(
    {"id", "barcode", "geoaccession", "bcrpatientbarcode", "submitterid", "samplename"}
    | {noun + ending for noun in ("sample", "patient", "case", "subject") for ending in ("", "id")}
)
# What pandas, R and people write above row numbers.
ROW_NUMBERS = frozenset(
    {"", "unnamed0", "unnamed01", "index", "level0", "x", "x1", "v1", "row", "rownames", "no"}
    | {"rowid", "idx", "nr", "number", "序号"}
)
# Columns that describe a gene. Some hold numbers, and would pass for samples.
GENE_ANNOTATIONS = frozenset(
    {"genetype", "genebiotype", "biotype", "chr", "chrom", "chromosome", "start", "end", "strand"}
    | {"length", "genelength", "effectivelength", "transcriptids", "accession"}
    | {"description", "comment", "comments", "note", "notes", "remarks"}
    # NanoString's nSolver
    | {"nsprobeid", "percentsamplesabovethreshold", "positiveflag", "percentcv", "stddev"}
    | {"avgcount", "mincount", "maxcount", "stddevofcounts", "percentcvofcounts"}
)
# NanoString's column of probe classes, and the classes that measure genes.
PROBE_CLASS = frozenset({"codeclass", "classname"})
GENE_PROBES = ("endogenous", "housekeeping")

# Single words that mark a heading as a trait of patients, and not as the id of one.
TRAIT_WORDS = frozenset(
    {"age", "sex", "gender", "stage", "grade", "t", "n", "m", "pt", "pn", "pm", "histology"}
    | {"os", "dss", "dfs", "pfs", "pfi", "rfs", "survival", "time", "futime", "fustat", "days"}
    | {"months", "years", "status", "event", "death", "response", "pathologic", "characteristics"}
)

# Words in the name of a layer or an assay, the most useful first.
PREFERRED_UNITS = ("tpm", "vst", "log", "norm", "abundance", "fpkm", "rpkm", "cpm", "expr", "count")
