# agreement.R FOLDER: R's part of test_agreement.py.
library(evowatt)

write_score <- function(scores, path) {
  write.csv(data.frame(score = rownames(scores)[1], value = scores[1, "value"]), path)
}

target_of <- function(table) if (is.null(table$ended)) "y" else survival::Surv(table$y, table$ended)

for (study in list.files(commandArgs(trailingOnly = TRUE), full.names = TRUE)) {
  setwd(study)
  old <- read.csv("old.csv", check.names = FALSE)
  new <- read.csv("new.csv") # which changes names such as HLA-1

  fit <- select_features(old, target_of(old), adjust = if (!is.null(old$site)) "site",
                         max_features = 4, evaluations = 3000)
  write.csv(data.frame(feature = fit$selected), "selected.csv")
  write_score(fit$held_out$scores, "headline.csv")
  write_model(fit, "model")

  model <- read_model("run")
  found <- data.frame(prediction = predict(model, new))
  if (length(model$classes)) found <- cbind(found, predict(model, new, "probabilities"))
  write.csv(found, "predictions.csv")
  write_score(predict(model, new, "scores", y = target_of(new))$scores, "scores.csv")
}
