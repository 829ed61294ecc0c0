# Writes golub.csv.gz from Debian's r-bioc-multtest: Rscript examples/export_golub.R
data(golub, package = "multtest")
values <- t(golub)
colnames(values) <- golub.gnames[, 3]
table <- data.frame(leukaemia = ifelse(golub.cl == 0, "ALL", "AML"), values, check.names = FALSE)
write.csv(table, gzfile("examples/golub.csv.gz"), row.names = FALSE, quote = FALSE)
