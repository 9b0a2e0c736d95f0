"""The headings of the columns that may name a table's patients or samples."""

from oncograph.vocabulary.phrases import phrases

# A heading that is made of these words alone names the ids, as `bcr_patient_barcode` does.
ID_WORDS = {
    "id": phrases("""
        id, ids, identifier, barcode, accession, gsm, pid, patient, patients, pat, pt id, sample,
        samples, case, subject, submitter, donor, participant, individual, specimen, aliquot, array,
        编号, 患者, 病人, 样本, 样品, 病例, 住院号, 病理号"""),
    "other": phrases("""
        name, title, number, num, no, nr, code, uuid, bcr, geo, icgc, tcga, cgga, submitted, cases,
        unique, study, tumor, tumour, rna, seq, 号"""),
}
# So may a heading that ends in one of these, as `METABRIC_ID` does.
ID_ENDINGS = phrases("id, identifier, barcode, accession, 编号")
# Unless it has one of these words: such a column names another sample than its row's.
OTHER_SAMPLE = phrases("paired, pair, matched, normal, control, partner, parent")
