# Writes evidence.json from patients.csv, so that the tests match R without needing R.
# Run from this folder, with Debian's r-cran-survival, r-cran-metafor, r-cran-riskregression,
# r-cran-rms and r-cran-jsonlite: Rscript evidence.R
suppressPackageStartupMessages({ library(survival); library(metafor); library(riskRegression); library(rms) })
d <- read.csv("patients.csv")
d$row <- seq_len(nrow(d))
d$cause <- d$event * (1 + (d$row %% 3 == 0))  # every third patient's event is a competing one
d$untied <- d$time + d$row / 1000
d$probability <- plogis(d$score - 1.5)
horizon <- 18.5

pool <- function(values, errors) {
  fit <- rma(values, sei = errors, method = "REML", control = list(threshold = 1e-12, maxiter = 1000))
  list(values = values, errors = errors, value = c(fit$b), interval = c(fit$ci.lb, fit$ci.ub), p = fit$pval,
       tau_squared = fit$tau2, i_squared = fit$I2 / 100, heterogeneity_p = fit$QEp, weights = unname(weights(fit)) / 100)
}
pooled <- list(pool(c(0.61, 0.12, 0.35, -0.2, 0.9), c(0.2, 0.1, 0.15, 0.3, 0.25)),
               pool(c(0.64, 0.66, 0.65), c(0.03, 0.05, 0.04)), pool(c(0.55, 0.72), c(0.02, 0.06)))

auc <- function(outcome) {
  found <- Score(list(d$probability), outcome, d, times = horizon, metrics = "auc", null.model = FALSE, conservative = TRUE)
  with(found$AUC$score, c(AUC, se))
}
aucs <- list(survival = auc(Hist(untied, event) ~ 1), competing = auc(Hist(untied, cause) ~ 1))

# The risk by the horizon, and its standard error.
observed <- function(rows, competing) {
  if (competing) {
    at <- summary(survfit(Surv(time, factor(cause, 0:2)) ~ 1, rows), times = horizon)
    return(c(at$pstate[2], at$std.err[2]))
  }
  at <- summary(survfit(Surv(time, event) ~ 1, rows), times = horizon)
  c(1 - at$surv, at$std.err)
}
wilson <- function(share, patients) prop.test(share * patients, patients, correct = FALSE)$conf.int[1:2]
thresholds <- c(0.1, 0.25, 0.4, 0.5)
at_horizon <- lapply(c(survival = FALSE, competing = TRUE), function(competing) list(
  calibration = t(sapply(split(d, cut(d$probability, quantile(d$probability, 0:3 / 3), include.lowest = TRUE)), function(rows) {
    risk <- observed(rows, competing)
    c(risk[1], wilson(risk[1], risk[1] * (1 - risk[1]) / risk[2]^2))
  })),
  net_benefit = sapply(thresholds, function(threshold) {
    treated <- d$probability >= threshold
    risk <- observed(d[treated, ], competing)[1]
    mean(treated) * (risk - (1 - risk) * threshold / (1 - threshold))
  })
))
incidence <- survfit(Surv(time, factor(cause, 0:2)) ~ 1, d)

wald <- function(fit, terms) {
  beta <- coef(fit)[terms]; error <- sqrt(diag(vcov(fit)))[terms]
  unname(cbind(exp(beta), exp(beta - qnorm(0.975) * error), exp(beta + qnorm(0.975) * error), 2 * pnorm(-abs(beta / error))))
}
d$z <- c(scale(d$marker))
d$site <- relevel(factor(d$centre), "b")
adjusted <- c("z", "age", "stage", "sitea", "sitec")
slopes <- paste0("z:centre", c("a", "b", "c"))
effects <- function(fit, baseline) {
  apart <- fit(paste("z:centre + age + stage +", baseline)); alike <- fit(paste("z + age + stage +", baseline))
  list(adjusted = wald(fit("z + age + stage + site"), adjusted), alone = wald(fit("z"), "z"), subgroups = wald(apart, slopes),
       interaction_p = pchisq(2 * c(logLik(apart) - logLik(alike)), 2, lower.tail = FALSE))
}
regressions <- list(
  cox = effects(function(right) coxph(as.formula(paste("Surv(time, event) ~", right)), d, eps = 1e-11), "strata(centre)"),
  logistic = effects(function(right) glm(as.formula(paste("event ~", right)), binomial, d, epsilon = 1e-13), "centre")
)

band <- function(fit, patient) with(summary(survfit(fit, patient, ctype = 1, stype = 2, conf.type = "log-log"), times = c(5, 12, 30)), cbind(surv, lower, upper))
full <- coxph(Surv(time, event) ~ age + stage + marker, d, ties = "breslow")
known <- coxph(Surv(time, event) ~ score, d, ties = "breslow", init = 1, iter.max = 0)
known$var[] <- 0
bands <- list(known_risk = band(known, d[1, ]), fitted_risk = lapply(1:3, function(row) band(full, d[row, ])))

distribution <- datadist(d); options(datadist = "distribution")
fit <- cph(Surv(time, event) ~ age + stage + marker, d, surv = TRUE, x = TRUE, y = TRUE, eps = 1e-8)
drawn <- nomogram(fit, age = c(40, 60, 80), stage = 1:4, marker = c(-2, 0, 2), lp.at = c(-1, 0, 1))
nomogram <- list(coefficients = unname(coef(fit)), centre = fit$center, age = unname(drawn$age$points), stage = unname(drawn$stage$points),
                 marker = unname(drawn$marker$points), total_points = drawn$lp$x)

jsonlite::write_json(list(
  horizon = horizon, thresholds = thresholds, pooled = pooled, auc = aucs, at_horizon = at_horizon,
  incidence = with(incidence, cbind(time, pstate[, 2], lower[, 2], upper[, 2])[n.event[, 2] > 0, ]),
  regressions = regressions, bands = bands, nomogram = nomogram
), "evidence.json", digits = 12, auto_unbox = TRUE)
