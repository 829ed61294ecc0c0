# Writes the golub files from Debian's r-bioc-multtest: Rscript examples/export_golub.R
data(golub, package = "multtest")
values <- t(golub)
colnames(values) <- golub.gnames[, 3]
table <- data.frame(leukaemia = ifelse(golub.cl == 0, "ALL", "AML"), values, check.names = FALSE)
write.csv(table, gzfile("examples/golub.csv.gz"), row.names = FALSE, quote = FALSE)

# The same as a laboratory holds it: a gene a row, and a sample sheet.
samples <- sprintf("patient%02d", seq_len(nrow(values)))
genes <- data.frame(gene = colnames(values), golub)
names(genes)[-1] <- samples
write.csv(genes, gzfile("examples/golub_genes.csv.gz"), row.names = FALSE, quote = FALSE)
write.csv(data.frame(sample = samples, leukaemia = table$leukaemia), "examples/golub_samples.csv",
          row.names = FALSE, quote = FALSE)
