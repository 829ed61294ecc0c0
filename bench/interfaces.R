# interfaces.R FOLDER: times evowatt and cv.glmnet on FOLDER/table.csv, and prints a job a line with
# the seconds of each. It saves glmnet's fit as FOLDER/fit.rds.
folder <- commandArgs(trailingOnly = TRUE)
invisible(lapply(c("evowatt", "glmnet"), loadNamespace))
table <- read.csv(file.path(folder, "table.csv"))
x <- as.matrix(table[-1])
y <- factor(table$y)

seconds <- function(work, times = 1) {
  started <- Sys.time()
  for (i in seq_len(times)) work()
  as.numeric(Sys.time() - started, units = "secs") / times
}
net <- function(rows) glmnet::cv.glmnet(x[rows, ], y[rows], family = "binomial", alpha = 0.5)
own <- function() evowatt::select_features(x, y, threads = 1)

set.seed(1)
folds <- sample(rep_len(1:5, length(y)))
ours <- own()
theirs <- net(folds > 0)
saveRDS(theirs, file.path(folder, "fit.rds"))
cat("select", seconds(own), seconds(function() for (fold in 1:5) net(folds != fold)), "\n")

for (job in c("one", "all")) {
  new <- x[if (job == "one") 1 else TRUE, , drop = FALSE] + 0.01
  calls <- list(function() predict(ours, new), function() predict(theirs, new, type = "class"))
  for (call in c(calls, calls, calls)) call() # R compiles a function on its second call
  cat(job, sapply(calls, seconds, times = 10), "\n")
}
