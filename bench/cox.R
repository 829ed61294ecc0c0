# cox.R FILE...: fits cv.glmnet's Cox elastic net (alpha 0.5, ten inner folds) to the rows of a CSV
# file whose `test` is 0, and predicts the others at lambda.min. FILE.out gets the CPU seconds,
# the count of features and the risks.
invisible(loadNamespace("glmnet"))

for (path in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(path)
  training <- table$test == 0
  x <- as.matrix(table[, -(1:3)])
  y <- survival::Surv(table$time, table$event)[training]
  set.seed(1)
  started <- sum(proc.time()[1:2])
  fit <- suppressWarnings(glmnet::cv.glmnet(x[training, ], y, family = "cox", alpha = 0.5))
  risks <- predict(fit, x[!training, ], s = "lambda.min")
  seconds <- sum(proc.time()[1:2]) - started
  used <- sum(coef(fit, s = "lambda.min") != 0)
  writeBin(as.double(c(seconds, used, risks)), paste0(path, ".out"))
}
