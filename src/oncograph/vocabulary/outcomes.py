"""Outcomes: the words in their headings, and in their cells."""

from oncograph.vocabulary.phrases import meaning, phrases

ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "PFI": "progression-free interval",
    "DFI": "disease-free interval",
    "PFS": "progression-free survival",
    "DFS": "disease-free survival",
    "RFS": "relapse-free survival",
    "EFS": "event-free survival",
    "DMFS": "distant-metastasis-free survival",
}
# cBioPortal gives TCGA-CDR's intervals these other names.
ALSO_KNOWN_AS = {"PFI": "PFS", "DFI": "DFS"}

UNIT_WORDS = {
    "days": phrases("days, day, d, 天, 天数"),
    "months": phrases("months, month, mos, mo, mon, mths, mth, m, 月, 个月, 月数"),
    "years": phrases("years, year, yrs, yr, 年, 年数"),
}
# Publishers' headings that do not state their unit: ICGC's.
PUBLISHED_UNITS = {
    "donor survival time": "days",
    "donor interval of last follow up": "days",
    "donor relapse interval": "days",
}

# A heading is understood if each of its words is here: `os.delay (months)` is OS, time, months.
HEADING_WORDS = {
    "OS": phrases("os, overall survival, overall, 总生存"),
    "DSS": phrases("dss, css, bcss, disease specific, cancer specific, 疾病特异性"),
    "PFI": phrases("pfi, progression free interval"),
    "DFI": phrases("dfi, disease free interval"),
    "PFS": phrases("pfs, progression free, progress free, 无进展"),
    "DFS": phrases("dfs, disease free, 无病"),
    "RFS": phrases("rfs, relapse free, recurrence free, 无复发"),
    "EFS": phrases("efs, event free, 无事件"),
    "DMFS": phrases("dmfs, drfs, mfs, distant metastasis free, metastasis free, 无转移"),
    **UNIT_WORDS,
    "time": phrases("time, times, delay, duration, length of, interval, weeks, t, 时间, 期"),
    "date": phrases("date, dt, 日期"),
    "calendar": phrases("year of, month of, day of"),
    "event": phrases("""
        event, events, status, stat, state, ind, indicator, occurred, outcome, flag, e, 状态, 结局,
        事件"""),
    "survival": phrases("survival, surv, 生存"),
    "vital": phrases("vital, life, dead or alive, alive or dead, dead alive, alive dead"),
    "death": phrases("death, dead, died, deceased, mortality, 死亡"),
    "death date": phrases("dod"),
    # Under these, 1 may mean an event or its absence.
    "censor": phrases("censor, censored, censoring, cens, cnsr, alive, living, 删失"),
    "follow-up": phrases("follow up, follow ups, fu, fup, 随访"),
    "last seen": phrases("""
        last follow up, last fu, last contact, last seen, last visit, last known alive, last news,
        末次随访, 最后随访"""),
    "relapse": phrases("""
        relapse, relapsed, recurrence, recurred, recur, progression, progressed, new tumor,
        new tumour, new neoplasm, tumor status, tumour status, neoplasm cancer status,
        neoplasm status, 复发, 进展"""),
    "diagnosis": phrases("diagnosis, diagnosed, dx, 诊断, 确诊"),
    "start": phrases("""
        surgery, operation, resection, enrollment, enrolment, randomization, randomisation, start,
        entry, 手术, 入组"""),
    "other": phrases("""
        of, to, in, at, or, from, since, after, until, is, the, total, initial, pathologic, patient,
        patients, person, donor, before, last, current, final, 是否"""),
}
# A heading that mentions one of these meanings is known only after follow-up, whatever else it
# says, unless it also has one of `KNOWN_AT_BASELINE`, as Oncotype's `recurrence score` does.
AFTER_FOLLOW_UP = (
    *("OS", "DSS", "PFI", "DFI", "PFS", "DFS", "RFS", "DMFS"),
    *("survival", "death", "follow-up", "last seen", "relapse"),
)
# These count even inside a longer word.
AFTER_FOLLOW_UP_STEMS = phrases("death, survival, followup")
KNOWN_AT_BASELINE = phrases("""
    score, risk, signature, predicted, prior, previous, history, family, baseline""")
# Only the dead have a cell under these.
CAUSE_OF_DEATH = phrases("cause of death, death cause, 死因")
# With no other word, these are times where nothing else is. A bare `years` may be an age.
BARE_TIMES = phrases("days, months")
# Alone, these say too little: `overall stage` and `CSS class` are no outcomes.
VAGUE = phrases("overall, css, mfs, fu")
# Human gene symbols, current or old, that would otherwise be taken for clinical headings. OS, DSS
# and RFS were once genes' aliases too, but as genes they would give the outcome away.
GENE_SYMBOLS = phrases("""
    ATPM, CLINT, CSS, D-DT, DOD, DT, EFS, FU, MOAT-E, osH1, PM, PMAT, PNAT, PT, PTPT, STAT, T,
    TNM""")

# The words in the cells. Case, spaces and punctuation do not count.

CODES = meaning(1, "1, true, yes, y, 是, 有") | meaning(0, "0, false, no, n, 否, 无")
VITAL_WORDS = meaning(
    1,
    """dead, deceased, died, death, expired, dead with tumor, died of disease, dead of disease,
    dead with disease, died of cancer, dod, 死亡, 已故""",
) | meaning(
    0, "alive, living, live, survived, survivor, survival, ned, no evidence of disease, 存活, 生存"
)
EVENT_WORDS = (
    CODES
    | VITAL_WORDS
    | meaning(
        1,
        """event, recurred, progressed, recurred progressed, relapsed, recurrence, progression,
        relapse, 复发, 进展""",
    )
    | meaning(
        0,
        """censored, censor, no event, disease free, progression free, relapse free,
        recurrence free, no recurrence, not recurred, no relapse, not relapsed, no progression,
        alive or dead tumor free, alive or censored, lost to follow up,
        no death, non recurrence, non relapse, non progression, event free,
        删失, 失访, 未复发, 无复发""",
    )
)
# For overall survival, the first word decides: `Dead Melanoma`, `Alive NSR`.
VITAL_OPENINGS = meaning(1, "dead, died, deceased, death") | meaning(0, "alive, living")
# Whether these are events depends on the endpoint.
_OTHER_CAUSE = """
    died of other causes, died of other cause, dead of other causes, dead of other cause,
    dead tumor free, doc"""
_ILL = "alive with disease, alive with tumor, awd"
EVENT_WORDS_OF = {
    "OS": meaning(1, _OTHER_CAUSE) | meaning(0, _ILL),
    "DSS": meaning(0, _OTHER_CAUSE) | meaning(0, _ILL),
}
# The classes of a yes/no outcome. Beside any class X, `non-X` and `no X` are negative too.
LABEL_WORDS = (
    EVENT_WORDS
    | meaning(
        1,
        """r, responder, responders, response, sensitive, cr pr, pr cr, pcr, dcb, positive, pos,
        present, case, high, metastasis, metastatic, mutant, mutated, mut, 阳性""",
    )
    | meaning(
        0,
        """nr, non responder, non responders, resistant, sd pd, pd sd, rd, ndb, ncb, negative, neg,
        absent, control, low, primary, wild type, wt, 阴性""",
    )
)
NEGATIONS = phrases("non, not, no, without, n")
NO_LABEL = phrases("ne, not evaluable, indeterminate, equivocal")

# TCGA-CDR's new tumour events. A type or a site that mentions one of these is distant.
DISTANT = phrases("distant, metastatic, extrahepatic")
# So is one of these sites, unless the type says that the event is local or a new cancer.
DISTANT_SITES = phrases("lung, pulmonary, bone, brain, liver")
NOT_SPREAD = phrases("locoregional, regional, intrahepatic, intrapleural, new primary")
