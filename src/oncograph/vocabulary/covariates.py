"""The baseline covariates: how tables head them, and the words in their cells.

A heading stands for a covariate if it has one of its `names`, and every other word is one of its
`qualifiers` or of `BASELINE_WORDS`. No table here has a word such as "death" or "relapse", so
`age at death` and `stage at relapse` are never covariates. Keep it so.
"""

from dataclasses import dataclass

from oncograph.vocabulary.phrases import meaning, phrases


@dataclass(frozen=True)
class Covariate:
    """`label` is what reports print. `headings` are whole, and preferred in their order."""

    label: str
    headings: tuple[str, ...]
    names: tuple[str, ...]
    qualifiers: tuple[str, ...] = ()


BASELINE_WORDS = phrases("""
    of, at, the, in, patient, patients, donor, subject, case, person, diagnosis, diagnoses, diag,
    dx, baseline, presentation, demographic, demographics, code, value, num, fac, characteristics,
    paper, 患者, 诊断, 确诊, 初诊, 时""")
# A heading with one of these words serves only where none without them does.
SECOND_CHOICE = phrases("""
    clinical, clin, c, c stage, c tnm, ct stage, cn stage, cm stage, summary, enrollment, enrolment,
    status, bclc, dukes, duke, differentiation, 临床""")

_SITES = phrases("""
    breast, lung, nsclc, colon, rectal, colorectal, crc, gastric, liver, hcc, ovarian, cervical,
    bladder, renal, kidney, pancreatic, prostate, melanoma, glioma, carcinoma""")
_STAGING = _SITES + phrases("""
    ajcc, uicc, figo, tnm, p tnm, c tnm, american joint committee on cancer, pathologic,
    pathological, pathology, path, patho, clinical, clin, p, c, surgical, surgery, tumor, tumour,
    cancer, neoplasm, disease, primary, initial, pre treatment, overall, final, summary, combined,
    simple, simplified, numeric, level, original,
    group, grouping, category, classification, 6, 7, 8, v6, v7, v8, 6th, 7th,
    8th, 6th edition, 7th edition, 8th edition, 病理, 临床, 肿瘤""")
_TNM = (*_STAGING, *phrases("stage, staging, status, class, 分期"))

RECOGNISED = {
    "age": Covariate(
        "Age, per year",
        phrases("""
            age, age years, age yrs, age at diagnosis, age at initial pathologic diagnosis,
            age at index, age at diagnosis years, diagnosis age"""),
        phrases("age, years to birth, 年龄"),
        phrases("""
            year, years, yr, yrs, y, old, month, months, mo, mos, day, days, initial, first,
            pathologic, pathological, primary, index, surgery, operation, op, resection, biopsy,
            onset, enrollment, enrolment, entry, inclusion, study, randomization, randomisation,
            treatment start, 岁, 年, 月, 天, 手术"""),
    ),
    "sex": Covariate(
        "Male sex",
        phrases("sex, gender"),
        phrases("sex, gender, 性别"),
        phrases("birth, assigned, biological, reported, self, m, f"),
    ),
    "stage": Covariate(
        "Stage, per level",
        phrases("""
            stage, ajcc pathologic tumor stage, ajcc pathologic stage, pathologic stage,
            tumor stage, tumour stage, figo stage, clinical stage"""),
        phrases("stage, staging, p stage, c stage, tnm, p tnm, c tnm, ajcc, uicc, figo, 分期"),
        (*_STAGING, *phrases("ann arbor, iss, inss, masaoka, ensat, chang, bclc, dukes, duke, s")),
    ),
    "t_stage": Covariate(
        "T, per level",
        phrases("""
            t stage, ajcc pathologic t, pathologic t, path t stage, pt stage, pt, t,
            ajcc tumor pathologic pt"""),
        phrases("t, pt, t stage, ct stage, clin t, path t, tumor stage code"),
        _TNM,
    ),
    "n_stage": Covariate(
        "N, per level",
        phrases("""
            n stage, ajcc pathologic n, pathologic n, path n stage, pn stage, pn, n,
            ajcc nodes pathologic pn"""),
        phrases("""
            n, pn, n stage, cn stage, clin n, path n, node stage, nodal stage, node status,
            nodal status, ln status, 淋巴结分期"""),
        (*_TNM, *phrases("lymph, node, nodes, regional")),
    ),
    "m_stage": Covariate(
        "M1",
        phrases("""
            m stage, ajcc pathologic m, pathologic m, path m stage, pm stage, pm, m,
            ajcc metastasis pathologic pm"""),
        phrases("m, pm, m stage, cm stage, clin m, path m, metastasis stage"),
        (*_TNM, "distant"),
    ),
    "grade": Covariate(
        "Grade, per level",
        phrases("grade, histological grade, neoplasm histologic grade, tumor grade, tumour grade"),
        phrases("grade, grading, differentiation, 分级, 分化, 级别"),
        _SITES
        + phrases("""
            histologic, histological, histology, histo, hist, histopathological, pathologic,
            pathological, path, tumor, tumour, neoplasm, cancer, primary, overall, summary, degree,
            who, cns, figo, fuhrman, isup, nuclear, elston, ellis, nottingham, bloom, richardson,
            sbr, edmondson, steiner, fnclcc, 病理, 组织学, 肿瘤, 程度"""),
    ),
    "weight": Covariate(
        "Weight, per unit",
        phrases("weight, weight kg, weight kg at diagnosis"),
        phrases("weight, 体重"),
        phrases("body, kg"),
    ),
    "smoking": Covariate(
        "Ever smoked",
        phrases("smoking, smoker, smoking status"),
        phrases("smoking, smoker, smoke, smoked, 吸烟"),
        phrases("status, history, hx, tobacco, cigarette, ever, indicator, category, 史"),
    ),
    "family_history": Covariate(
        "Family history",
        phrases("family history, family history of cancer"),
        phrases("family history, 家族史"),
        phrases("cancer, 肿瘤"),
    ),
}

# The words in the cells.

YES_NO = meaning(1, "yes, y, true, 1, 是, 有") | meaning(0, "no, n, false, 0, 否, 无")
SEXES = meaning(1, "male, m, man, men, boy, 1, 男, 男性") | meaning(
    0, "female, f, woman, women, girl, 0, 女, 女性"
)
NUMERALS = {"0": 0, "1": 1, "2": 2, "3": 3, "4": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}
# Words that may stand around a stage or a grade, and say nothing of its level.
AROUND_STAGE = phrases("""
    stage, figo, ajcc, uicc, tnm, pathologic, pathological, clinical, p, c, nos, 期""")
AROUND_GRADE = phrases("""
    grade, g, who, cns, fuhrman, differentiated, differentiation, diff, 级, 分化""")
STAGE_WORDS = meaning(1.5, "early, 早") | meaning(3.5, "late, advanced, 晚")
# Dukes' and BCLC's stages, read where a whole column is written so.
STAGE_LETTERS = {"0": 0, "a": 1, "b": 2, "c": 3, "d": 4}
GRADE_WORDS = (
    meaning(1, "low, well, good")
    | meaning(2, "intermediate, moderate, moderately, mod, medium, middle, 中")
    | meaning(3, "high, poor, poorly")
    | meaning(4, "undifferentiated, anaplastic, 未")
)
# High differentiation is a low grade.
DIFFERENTIATION = phrases("differentiation, differentiated, 分化")
DIFFERENTIATION_WORDS = meaning(1, "high, highly, 高") | meaning(3, "low, 低")
# For N and M.
SPREAD_WORDS = meaning(1, "positive, pos, yes, 阳性") | meaning(0, "negative, neg, no, 阴性")
# The first row with a phrase that the cell mentions decides. None means that it does not say.
SMOKING_PHRASES = (
    (None, phrases("unknown, not known, not documented, not recorded, unable, passive")),
    (1, phrases("former, formerly, ex, exsmoker, reformed, quit, past, previous, no longer, 戒烟")),
    (None, phrases("not current, not currently, non current, not a current, no current")),
    (0, phrases("never, non, not, no, none, nonsmoker, nonsmoking, neversmoker, 不吸烟, 从不")),
    (1, phrases("current, currently, ever, smoker, smokes, smoked, smoking, active, 吸烟")),
)
# Publishers' numeric codes, by heading. In TCGA's, 1 is a lifelong non-smoker.
_TCGA_SMOKING = meaning(0, "1") | meaning(1, "2, 3, 4, 5")
PUBLISHED_CODES = {
    "tobacco smoking history": _TCGA_SMOKING,
    "tobacco smoking history indicator": _TCGA_SMOKING,
    "patient smoking history category": _TCGA_SMOKING,
}
