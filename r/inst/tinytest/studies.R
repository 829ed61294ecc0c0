# What the tests share: 90 rows, in which g1 rises and g2 falls with every target.
set.seed(1)
x <- matrix(round(rnorm(90 * 12), 3), 90, dimnames = list(paste0("s", 1:90), paste0("g", 1:12)))
amount <- unname(2 * x[, "g1"] - 2 * x[, "g2"] + rnorm(90, sd = 0.5))
state <- factor(ifelse(amount > 0, "ill", "healthy"))
new <- matrix(round(rnorm(40 * 12), 3), 40, dimnames = list(NULL, colnames(x)))

quick <- function(x, y, ..., max_features = 2, folds = 3) {
  suppressMessages(evowatt::select_features(x, y, ..., max_features = max_features, folds = folds,
                                            evaluations = 500, devices = "cpu", threads = 1))
}
