# lasso.R LIMITS TABLE...: follows glmnet's grouped multinomial path until it holds more than a
# limit of features, and prints the largest up to that limit, numbered from 0: a line for each table
# and limit. LIMITS has commas. A TABLE holds doubles: its row count, the classes, and the columns.
arguments <- commandArgs(trailingOnly = TRUE)
limits <- as.integer(strsplit(arguments[1], ",")[[1]])
for (path in arguments[-1]) {
  values <- readBin(path, "double", file.size(path) / 8)
  table <- matrix(values[-1], values[1])
  fit <- suppressWarnings(glmnet::glmnet(table[, -1], factor(table[, 1]), family = "multinomial",
                                         type.multinomial = "grouped", lambda.min.ratio = 1e-3,
                                         dfmax = max(limits), pmax = ncol(table) - 1))
  squares <- Reduce(`+`, lapply(fit$beta, function(beta) beta^2))
  for (limit in limits) {
    weights <- squares[, c(which(Matrix::colSums(squares > 0) > limit), ncol(squares))[1]]
    cat(head(order(-weights), min(limit, sum(weights > 0))) - 1, "\n")
  }
}
