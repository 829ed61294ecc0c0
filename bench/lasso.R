# lasso.R TABLE ROWS LIMIT: prints the features, from 0, of the last point on glmnet's grouped
# multinomial path that has at most LIMIT. TABLE holds doubles by column, the class first.
arguments <- commandArgs(trailingOnly = TRUE)
table <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
limit <- as.integer(arguments[3])
fit <- suppressWarnings(glmnet::glmnet(table[, -1], factor(table[, 1]), family = "multinomial",
                                       type.multinomial = "grouped", nlambda = 200, dfmax = 2 * limit))
used <- as.matrix(fit$beta[[1]] != 0)
cat(which(used[, max(which(colSums(used) <= limit))]) - 1)
