# glmnet.R ALPHA FILE...: fits cv.glmnet with ten inner folds and equal class priors, and predicts
# at lambda.min. A FILE holds doubles: the counts of training rows, test rows and classes (0 for a
# number), the training targets, and then the columns, each with its training rows first. FILE.out
# gets the seconds, the count of features, their numbers from 0, and the predictions by column.
arguments <- commandArgs(trailingOnly = TRUE)
invisible(loadNamespace("glmnet"))

fit_file <- function(path, alpha) {
  values <- readBin(path, "double", file.size(path) / 8)
  training <- seq_len(values[1])
  classes <- values[3]
  y <- values[3 + training]
  x <- matrix(values[-seq_len(3 + values[1])], values[1] + values[2])
  weights <- rep(1, length(y))
  family <- "gaussian"
  set.seed(1)
  folds <- sample(rep_len(1:10, length(y)))
  if (classes > 0) {
    weights <- length(y) / classes / tabulate(y + 1)[y + 1]
    family <- if (classes == 2) "binomial" else "multinomial"
    # Unstratified folds can leave a rare class too few rows, on which glmnet stops.
    folds[order(y, runif(length(y)))] <- rep_len(1:10, length(y))
    y <- factor(y)
  }
  started <- proc.time()[["elapsed"]]
  fit <- suppressWarnings(glmnet::cv.glmnet(x[training, ], y, weights, family = family,
                                            alpha = alpha, foldid = folds))
  predicted <- predict(fit, x[-training, , drop = FALSE], s = "lambda.min", type = "response")
  seconds <- proc.time()[["elapsed"]] - started
  used <- unique(unlist(predict(fit, s = "lambda.min", type = "nonzero")))
  if (classes == 2) predicted <- c(1 - predicted, predicted)
  writeBin(as.double(c(seconds, length(used), used - 1, predicted)), paste0(path, ".out"))
}

for (path in arguments[-1]) fit_file(path, as.numeric(arguments[1]))
