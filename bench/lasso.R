# lasso.R TABLE ROWS LIMIT: follows glmnet's grouped multinomial path until it holds LIMIT features,
# and prints the largest LIMIT, numbered from 0. TABLE holds doubles by column, the class first.
arguments <- commandArgs(trailingOnly = TRUE)
table <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
limit <- as.integer(arguments[3])
fit <- suppressWarnings(glmnet::glmnet(table[, -1], factor(table[, 1]), family = "multinomial",
                                       type.multinomial = "grouped", lambda.min.ratio = 1e-3,
                                       dfmax = limit, pmax = ncol(table) - 1))
weights <- Reduce(`+`, lapply(fit$beta, function(beta) beta[, ncol(beta)]^2))
cat(head(order(-weights), min(limit, sum(weights > 0))) - 1)
