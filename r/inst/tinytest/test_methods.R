source("studies.R", local = TRUE)
grDevices::pdf(NULL)

# The formula, as its manual page says to compute it.
by_formula <- function(fit, rows) {
  terms <- fit$formula$terms
  values <- pmin(pmax(t(rows[, terms$feature]), terms$low), terms$high)
  drop(cbind(1, t(values)) %*% coef(fit))
}
shown <- function(object) paste(trimws(utils::capture.output(print(object))), collapse = " ")

# Two classes.
fit <- quick(x, state)
expect_identical(fit$positive, "ill")
expect_identical(fit$effects$direction[order(fit$effects$feature)], c("up", "down"))
expect_equal(fit$effects$mean_ill, unname(colMeans(x[state == "ill", fit$effects$feature])),
             tolerance = 1e-6)
expect_equal(plogis(by_formula(fit, new)), predict(fit, new, "prob", model = "linear")[, "ill"],
             tolerance = 1e-5)
rows <- fit$held_out$predictions
expect_equal(fit$held_out$accuracy, mean(rows$observed == rows$prediction))
expect_equal(c(fit$held_out$confusion), c(table(rows$observed, rows$prediction)))
expect_identical(levels(predict(fit, new)), levels(state))
expect_true(grepl("g2 (up in healthy)", shown(fit), fixed = TRUE))
expect_true(grepl("biased upwards.*log odds of ill.*(measured|estimated)", shown(summary(fit))))
expect_silent(plot(fit))
expect_identical(graphics::par("mfrow"), c(1L, 1L))
expect_equal(coef(quick(x, state, positive = "healthy")), -coef(fit))

# Three classes keep the order of the factor's levels.
grade <- cut(amount, c(-Inf, -1.5, 1.5, Inf), c("low", "middle", "high"))
fit <- quick(x, grade)
odds <- exp(by_formula(fit, new))
expect_identical(colnames(odds), levels(grade))
expect_equal(odds / rowSums(odds), predict(fit, new, "prob", model = "linear"), tolerance = 1e-5)
expect_true(grepl("mean_middle", shown(summary(fit))))
expect_silent(plot(fit))

# A number.
fit <- quick(x, amount)
expect_equal(fit$effects$effect, c(cor(x[, fit$effects$feature], amount)), tolerance = 1e-5)
expect_equal(by_formula(fit, new), predict(fit, new, model = "linear"), tolerance = 1e-5)
truth <- 2 * new[, "g1"] - 2 * new[, "g2"]
expect_equal(predict(fit, new, "scores", y = truth)$rmse, sqrt(mean((predict(fit, new) - truth)^2)))
expect_true(grepl("Pearson", shown(summary(fit))))
expect_silent(plot(fit))
expect_error(predict(fit, new, "class"), "needs a model of classes")
expect_error(predict(fit, new[, -1]), "lacks 1 column.*g1")
expect_identical(predict(fit, new[, 12:1]), predict(fit, `colnames<-`(new, toupper(colnames(new)))))
for (name in c("g1", " g1", "g1\t")) {
  twice <- cbind(new, matrix(0, 40, dimnames = list(NULL, name)))
  expect_error(predict(fit, twice), "2 columns named 'g1'")
}
expect_error(predict(fit, replace(new, 7, Inf)), "row 7")
expect_error(predict(fit, 100 * new + 500), "`rescale = TRUE`")
expect_warning(expect_error(predict(fit, x, "scores", y = amount), "no row"), "trained on 90")

spatial <- function(rows) data.frame(y = rows[, "g1"], z = rows[, "g2"])
expect_error(predict(quick(spatial(x), amount), spatial(new), "scores"), "no column")

# A model survives both kinds of file.
path <- tempfile()
write_model(fit, path)
expect_identical(predict(read_model(path), new), predict(fit, new))
expect_true(grepl("Selected: g1, g2", shown(read_model(path))))
expect_error(coef(read_model(path)), "only predicts")
expect_identical(predict(unserialize(serialize(fit, NULL)), new), predict(fit, new))
writeBin(readBin(path, "raw", 100), path)
expect_error(read_model(path), "damaged")

# Without validation, and without a signal.
fit <- quick(x, amount, folds = 0)
expect_true(grepl("no held-out score", shown(summary(fit))))
expect_silent(plot(fit))
expect_error(plot(fit, "sizes"), "no held-out score")
expect_warning(quick(x[, -(1:2)], state), "no better than chance", class = "evowatt_warning")

# Survival, against the package of that name.
if (requireNamespace("survival", quietly = TRUE)) {
  follow <- function(risk) {
    survival::Surv(ceiling(100 * rexp(length(risk), exp(risk / 2))), runif(length(risk)) < 0.7)
  }
  y <- follow(amount)
  fit <- quick(x, y)
  expect_identical(fit$selected, c("g1", "g2"))
  expect_equal(by_formula(fit, new), predict(fit, new, model = "linear"), tolerance = 1e-5)
  later <- follow(truth)
  risk <- predict(fit, new)
  expect_equal(predict(fit, new, "scores", y = later)$concordance,
               survival::concordance(later ~ risk, reverse = TRUE)$concordance)
  expect_true(grepl("hazard ratio", shown(summary(fit))))
  expect_silent(plot(fit))
  expect_error(predict(fit, new, "scores", y = truth), "must be a Surv")
  expect_error(quick(x, survival::Surv(rep(0, 90), y[, 1], y[, 2])), "'counting'")

  # The table may still hold the time and the event, under any names and codes.
  frame <- data.frame(x, span = y[, 1], fate = y[, 2] * rep(1:2, 45))
  expect_identical(quick(frame, y)$features, 12L)
  frame$fate <- y
  expect_identical(quick(frame, "fate")$held_out, fit$held_out)
}
grDevices::dev.off()
