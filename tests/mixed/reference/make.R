# Simulates the tables in this folder and stores R's fits of them: `Rscript make.R`, from here.
suppressMessages({library(ordinal); library(lmerTest); library(emmeans); library(jsonlite)})

responses <- function(table, latent) {
  noisy <- latent + exp(0.4 * (table$mode == "minor")) * rlogis(nrow(table))
  table$rating <- findInterval(noisy, c(-2, -0.5, 0.8, 2.4)) + 1
  table$yes <- as.integer(noisy > 0.6)
  table$slider <- round(50 + 8 * noisy, 1)
  table
}

# Raters hear most songs. Mode and tempo belong to the song, and loudness to the trial.
set.seed(1)
crossed <- expand.grid(song = 1:24, rater = 1:30)
crossed <- within(crossed[runif(nrow(crossed)) < 0.85, ], {
  mode <- c("major", "minor")[song %% 2 + 1]
  tempo <- c("fast", "mid", "slow")[song %% 3 + 1]
  loud <- round(rlnorm(length(song), 1, 0.4), 2)
  trained <- rater %% 3 == 0
  lab <- (rater - 1) %/% 5 + 1
})
by_rater <- matrix(rnorm(90), 30)
crossed <- responses(crossed, with(crossed,
  0.7 * (mode == "minor") - 0.5 * (tempo == "slow") + 0.3 * (loud - 3) + 0.9 * rnorm(24)[song] +
  0.8 * rnorm(6)[lab] + by_rater[rater, 1] + 0.45 * by_rater[rater, 3] * (loud - 3) +
  (mode == "minor") * (1.3 * by_rater[rater, 2] + 0.3 * by_rater[rater, 1])))

# Each of many songs has four raters.
set.seed(2)
sparse <- data.frame(song = rep(1:150, each = 4), rater = c(replicate(150, sample(60, 4))))
sparse$mode <- c("major", "minor")[sparse$song %% 2 + 1]
sparse <- responses(sparse, with(sparse,
  0.5 * (mode == "minor") + 1.2 * rnorm(150)[song] + 0.8 * rnorm(60)[rater]))

# Pupils are numbered within their class. Days do not differ, and their variance is 0.
set.seed(3)
nested <- expand.grid(day = 1:4, mode = c("major", "minor"), pupil = 1:5, class = 1:10,
                      stringsAsFactors = FALSE)
nested <- responses(nested, with(nested,
  0.6 * (mode == "minor") + rnorm(10)[class] + rnorm(50)[5 * (class - 1) + pupil]))
nested$day <- rank(nested$slider, ties.method = "first") %% 4 + 1

tables <- list(crossed = crossed, sparse = sparse, nested = nested)
for (name in names(tables)) write.csv(tables[[name]], paste0(name, ".csv"), row.names = FALSE, quote = FALSE)

load_table <- function(name) {
  table <- tables[[name]]
  for (column in intersect(names(table), c("song", "rater", "lab", "class", "pupil", "day")))
    table[[column]] <- factor(table[[column]])
  table$rating <- ordered(table$rating)
  table
}
named <- as.list
sds <- function(covariances) sort(unlist(lapply(covariances, function(x) sqrt(diag(x))), use.names = FALSE))
case <- function(table, formula, family, link, values, spread = NULL) {
  c(list(table = table, formula = formula, family = family, link = link, spread = spread), values)
}

ordinal <- function(table, formula, link = "logit") {
  fit <- clmm(as.formula(formula), data = load_table(table), link = link)
  se <- sqrt(diag(vcov(fit)))
  case(table, formula, "ordinal", link, list(
    estimate = named(fit$beta), se = named(se[names(fit$beta)]),
    thresholds = named(fit$alpha), threshold_se = named(se[names(fit$alpha)]),
    sds = I(sds(VarCorr(fit))), log_likelihood = fit$logLik))
}

# With scale effects, clmm2's Laplace fit is far from its own quadrature, so the latter is stored.
with_spread <- function(table, fixed, spread, link = "logit", random = FALSE) {
  data <- load_table(table)
  fit <- if (random) {
    eval(bquote(clmm2(.(as.formula(fixed)), scale = .(as.formula(spread)), random = rater,
                      data = data, Hess = TRUE, link = .(if (link == "logit") "logistic" else link),
                      nAGQ = 15)))
  } else clm(as.formula(fixed), scale = as.formula(spread), data = data, link = link)
  se <- unname(sqrt(diag(vcov(fit))))
  part <- function(skipped, values) named(setNames(se[skipped + seq_along(values)], names(values)))
  cuts <- if (random) fit$Alpha else fit$alpha
  case(table, paste(fixed, if (random) "+ (1 | rater)"), "ordinal", link, spread = spread, list(
    estimate = named(fit$beta), se = part(4, fit$beta),
    thresholds = named(cuts), threshold_se = part(0, cuts),
    spreads = named(fit$zeta), spread_se = part(4 + length(fit$beta), fit$zeta),
    sds = I(as.numeric(fit$stDev)), log_likelihood = fit$logLik))
}

precise <- list(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 1e5), calc.derivs = TRUE)
lme4_values <- function(fit) list(
  estimate = named(fixef(fit)), se = named(sqrt(diag(as.matrix(vcov(fit))))),
  sds = I(sds(VarCorr(fit))), log_likelihood = c(logLik(fit)))

binary <- function(table, formula, link = "logit") {
  fit <- glmer(as.formula(formula), load_table(table), binomial(link),
               control = do.call(glmerControl, c(precise, tolPwrss = 1e-13)))
  case(table, formula, "binomial", link, lme4_values(fit))
}

normal <- function(table, formula, factor = NULL, by = NULL) {
  data <- load_table(table)
  fit <- eval(bquote(lmer(.(as.formula(formula)), data, control = do.call(lmerControl, precise))))
  tests <- anova(fit)
  values <- c(lme4_values(fit), list(
    df = I(unname(coef(summary(fit))[, "df"])), residual = sigma(fit),
    tests = data.frame(term = rownames(tests), statistic = tests$`F value`, df1 = tests$NumDF,
                       df2 = tests$DenDF, pvalue = tests$`Pr(>F)`)))
  if (!is.null(factor)) {
    means <- emmeans(fit, factor, by = by, lmer.df = "satterthwaite")
    values <- c(values, list(
      factor = factor, by = by, means = as.data.frame(means),
      contrasts = as.data.frame(summary(pairs(means), by = NULL, adjust = "holm", infer = TRUE)),
      fitted = unname(fitted(fit))[1:20], rater_modes = unname(as.list(ranef(fit)$rater)),
      correlation = attr(VarCorr(fit)$rater, "correlation")[1, -1]))
  }
  case(table, formula, "gaussian", "logit", values)
}

both <- "(1 | rater) + (1 | song)"
cases <- list(
  ordinal("crossed", paste("rating ~ mode * tempo +", both)),
  ordinal("crossed", paste("rating ~ mode + log(loud) +", both), "probit"),
  ordinal("crossed", paste("rating ~ mode + trained +", both), "cloglog"),
  ordinal("crossed", "rating ~ mode + loud + (1 + mode | rater) + (1 | song)"),
  ordinal("crossed", "rating ~ mode + (1 + mode | rater) + (1 | song) + (1 | lab)", "probit"),
  ordinal("sparse", paste("rating ~ mode +", both)),
  ordinal("nested", "rating ~ mode + (1 | class/pupil)"),
  with_spread("crossed", "rating ~ mode + loud", "~ mode + tempo"),
  with_spread("crossed", "rating ~ mode", "~ loud", "cloglog"),
  with_spread("crossed", "rating ~ mode + loud", "~ mode", random = TRUE),
  with_spread("crossed", "rating ~ tempo", "~ tempo", "probit", random = TRUE),
  binary("crossed", paste("yes ~ mode * tempo +", both)),
  binary("crossed", paste("yes ~ mode + scale(loud) +", both), "probit"),
  binary("crossed", paste("yes ~ mode +", both), "cloglog"),
  binary("crossed", "yes ~ mode + (1 + mode | rater) + (1 | song)"),
  binary("sparse", paste("yes ~ mode +", both)),
  binary("nested", "yes ~ 0 + mode + (1 | class) + (1 | class:pupil)"),
  normal("crossed", "slider ~ mode * tempo + loud + (1 + mode | rater) + (1 | song)", "tempo"),
  normal("crossed", "slider ~ (mode + tempo + trained)^2 + (1 + loud | rater) + (1 | song)", "mode", "tempo"),
  normal("crossed", "slider ~ loud + (1 + loud || rater) + (1 | song) + (1 | lab)"),
  normal("crossed", "slider ~ mode + loud + (1 + mode + loud | rater) + (1 + loud | song)"),
  normal("crossed", "slider ~ tempo + mode:loud + (0 + mode | rater) + (1 | song)"),
  normal("sparse", paste("slider ~ mode +", both)),
  normal("nested", "slider ~ mode + (1 | class/pupil) + (1 | day)")
)
versions <- sapply(c("ordinal", "lme4", "lmerTest", "emmeans"), function(x) format(packageVersion(x)))
lines <- sapply(cases, toJSON, auto_unbox = TRUE, digits = I(9), null = "null")
cat('{"versions": ', toJSON(as.list(versions), auto_unbox = TRUE), ', "cases": [\n',
    paste(lines, collapse = ",\n"), "\n]}\n", sep = "", file = "values.json")
