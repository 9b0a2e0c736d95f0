# Writes patients.csv and survival.json, so that the tests match R without needing R.
# Run from this folder, with Debian's r-cran-survival and r-cran-jsonlite: Rscript make.R
library(survival)
set.seed(11)
n <- 160
d <- data.frame(age = round(rnorm(n, 62, 9)), stage = sample(1:4, n, TRUE), marker = round(rnorm(n), 2),
                centre = sample(c("a", "b", "c"), n, TRUE))
death <- rexp(n, exp(0.03 * (d$age - 62) + 0.4 * d$stage + 0.5 * d$marker) / 60)
censor <- runif(n, 2, 50)
d$time <- ceiling(pmin(death, censor))  # whole months, so ties abound
d$event <- as.integer(death <= censor)
d$entry <- floor(runif(n) * d$time * (runif(n) < 0.6))
d$score <- round(0.4 * d$stage + 0.5 * d$marker, 1)
write.csv(d, "patients.csv", row.names = FALSE)

cases <- list()
for (ties in c("efron", "breslow")) for (stratified in c(FALSE, TRUE)) for (delayed in c(FALSE, TRUE)) {
  left <- if (delayed) "Surv(entry, time, event)" else "Surv(time, event)"
  model <- function(right) as.formula(paste(left, "~", right, if (stratified) "+ strata(centre)"))
  fit <- coxph(model("age + stage + marker"), d, ties = ties, model = TRUE, eps = 1e-11)
  table <- summary(fit)
  curve <- survfit(as.formula(paste(left, "~ 1")), d)
  concordant <- concordance(model("score"), d, reverse = TRUE)
  # survdiff has no delayed entry, but a stratum for each month at risk is the same test.
  monthly <- survSplit(Surv(start, time, event) ~ ., transform(d, start = entry * delayed, centre = if (stratified) centre else "all"), cut = 1:50, episode = "month")
  log_rank <- survdiff(Surv(time, event) ~ stage + strata(month, centre), monthly)
  cases[[length(cases) + 1]] <- list(
    ties = ties, stratified = stratified, delayed = delayed,
    log_likelihood = fit$loglik[2], coefficients = unname(coef(fit)),
    hazard_ratios = unname(cbind(table$conf.int[, c(1, 3, 4)], table$coefficients[, 5])),
    martingale = unname(residuals(fit)), schoenfeld_p = unname(cox.zph(fit)$table[, "p"]),
    survival = sapply(1:3, function(row)
      summary(survfit(fit, d[row, ], ctype = 1, stype = 2), times = c(5, 12, 30), extend = TRUE)$surv),
    c_index = concordant$concordance, c_variance = concordant$var,
    kaplan_meier = with(curve, cbind(time, surv, lower, upper, n.risk)[n.event > 0 & surv > 0, ]),
    log_rank_p = log_rank$pvalue
  )
}
jsonlite::write_json(list(survival = as.character(packageVersion("survival")), cases = cases,
                          holm = p.adjust(c(0.01, 0.04, 0.03, 0.005, 0.5, 0.04), "holm")),
                     "survival.json", digits = 12, auto_unbox = TRUE)
