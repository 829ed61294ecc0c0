source("studies.R", local = TRUE)
outcome <- function(fit) fit[c("selected", "effects", "formula", "held_out")]

# Every container gives the same result.
x[abs(x) < 0.6] <- 0
x[3, 1] <- NA
fit <- quick(x, state)
expect_identical(fit$selected, c("g1", "g2"))
expect_identical(outcome(quick(data.frame(x, state), "state")), outcome(fit))
if (requireNamespace("Matrix", quietly = TRUE)) {
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_identical(outcome(quick(sparse, state)), outcome(fit))
  expect_identical(outcome(quick(methods::as(sparse, "TsparseMatrix"), replace(state, 5, NA))),
                   outcome(quick(x, replace(state, 5, NA))))
  expect_identical(predict(fit, sparse[, 12:1], "probabilities"), predict(fit, x, "probabilities"))
}
if (requireNamespace("SummarizedExperiment", quietly = TRUE)) {
  sheet <- data.frame(state, batch = rep(c("a", "b", "c"), 30), row.names = rownames(x))
  study <- SummarizedExperiment::SummarizedExperiment(list(other = t(x) * 0, own = t(x)),
                                                      colData = sheet)
  expect_identical(outcome(quick(study, "state", assay = "own")), outcome(fit))
  adjusted <- quick(study, "state", adjust = "batch", assay = 2)
  expect_identical(outcome(adjusted), outcome(quick(x, state, adjust = sheet["batch"])))
  expect_identical(predict(adjusted, study, assay = 2), predict(adjusted, x, adjust = sheet$batch))
  expect_error(coef(adjusted), "no formula")
}

# Named labels are matched to the rows' names.
expect_identical(outcome(quick(x, rev(stats::setNames(state, rownames(x))))), outcome(fit))
expect_error(quick(x, stats::setNames(state, paste0("s", 91:2))), "lacks 's1'")

# Rows without a target are left out, and `row` still counts those of x.
rows <- quick(x, replace(state, 1:2, NA))$held_out$predictions
expect_identical(sort(rows$row), 3:90)
expect_identical(rows$observed, state[rows$row])

# No fold parts a group.
subject <- rep(1:30, each = 3)
rows <- quick(x, amount, group = subject)$held_out$predictions
expect_true(all(tapply(rows$fold, subject[rows$row], var) == 0))

# A copy of the target is no feature; a factor is one.
frame <- data.frame(x[, 3:6], code = as.integer(state), band = cut(x[, "g2"], 3))
expect_message(fit <- select_features(frame, state, keep = "band", folds = 0, evaluations = 200,
                                      devices = "cpu", threads = 1), "code")
expect_true("band" %in% fit$selected && !"code" %in% fit$selected)
expect_true(paste0("band=", levels(frame$band)[1]) %in% names(coef(fit)))

expect_true("g7" %in% quick(x, state, feature_groups = c(g1 = "a", g7 = "a"))$selected)
expect_false("g1" %in% quick(x, state, ignore = "g1")$selected)
expect_false("g1" %in% quick(x, state, costs = c(9, rep(1, 11)), max_cost = 3)$selected)
expect_identical(quick(x, state, bands = 4, max_features = 1)$panel$feature, "g1 to g3")

expect_error(quick(x, rep("ill", 90)), "choose another `y`$")
expect_error(quick(t(x), state), "transpose")
expect_error(quick(x, "stage"), "'stage', which is no column")
expect_error(quick(x[, 1], state), "must be a matrix")
expect_error(quick(x, state, max_features = 1.5), "`max_features` must be a whole number")
expect_error(quick(x, state, folds = 1), "`folds`", class = "evowatt_error")
expect_error(quick(x, state, positive = "sick"), "`positive` names 'sick'")
expect_error(quick(replace(x, 7, Inf), state), "row 7")
expect_error(quick(x, state, group = replace(subject, 4, NA)), "row 4 has no `group`")
