# Writes the files beside it, all of invented values, so that the tests need no R.
# Run from this folder, with Debian's r-bioc-summarizedexperiment: Rscript make.R
suppressMessages(library(SummarizedExperiment))
genes <- c("TP53", "EGFR", "KRAS")
values <- matrix(c(1.5, 4, 7, 2, 5.25, 8), 3, dimnames = list(genes, c("s1", "s2")))
counts <- matrix(c(10L, NA, 70L, 20L, 50L, 80L), 3, dimnames = dimnames(values))
clinical <- data.frame(
  time = c(5, 9), event = c(TRUE, FALSE), age = c(61L, NA), site = c("Hôpital", NA),
  status = factor(c("Dead", "Alive")), arm = factor(c(NA, "B"), c("B", "A")),
  seen = as.Date(c("2011-09-15", NA)), scanned = as.POSIXct(c("2011-09-15 00:00", NA), "Asia/Tokyo"),
  row.names = colnames(values)
)

named_axes <- values
names(dimnames(named_axes)) <- c("", "")
saveRDS(named_axes, "matrix.rds")
saveRDS(counts, "counts.rds", compress = "xz")
saveRDS(counts * 1.0, "doubles.rds")
saveRDS(as.data.frame(t(values)), "frame.rds", version = 2)
saveRDS(Matrix::Matrix(values, sparse = TRUE), "sparse.rds")
# A filter has left its gaps in the row numbers.
saveRDS(data.frame(gene = genes, values, row.names = c(2L, 9L, 10L)), "row_numbers.rds")
saveRDS(clinical, "clinical.rds")
labelled <- clinical
labelled$status <- structure(c(1, 2), labels = c(Dead = 1, Alive = 2), class = "haven_labelled")
saveRDS(labelled, "labelled.rds")
saveRDS(list(expr = values, pheno = clinical), "list.rds")

probes <- `rownames<-`(values, c("a_at", "b_at", "c_at"))
features <- data.frame(`Gene Symbol` = genes, row.names = rownames(probes), check.names = FALSE)
eset <- ExpressionSet(probes, AnnotatedDataFrame(clinical), AnnotatedDataFrame(features))
saveRDS(list(GSE1_series_matrix.txt.gz = eset), "expression_set.rds")  # as getGEO returns it

columns <- DataFrame(clinical)
columns$treatments <- list(data.frame(drug = "a"), data.frame(drug = "b"))  # as in TCGAbiolinks
assays <- list(unstranded = counts, tpm_unstrand = values)
saveRDS(SummarizedExperiment(assays, colData = columns), "experiment.rds")
ranges <- GRanges("chr1", IRanges(1:3, 9, names = genes))
saveRDS(SummarizedExperiment(values, rowRanges = ranges, colData = columns), "ranged.rds")

helper <- function(x) x + 1
results <- data.frame(gene = genes, p = c(0.1, 0.2, 0.3))
save(helper, results, values, clinical, file = "workspace.RData")
other <- values + 1
save(values, other, file = "two_matrices.RData")
saveRDS(1:3, "vector.rds")
saveRDS(unname(values), "unnamed.rds")

outcomes <- data.frame(patient = c("p1", "p2"))
outcomes$OS <- survival::Surv(c(30, 400), c(TRUE, FALSE))
saveRDS(outcomes, "surv.rds")
