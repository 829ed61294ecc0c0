# Gives the library's scores and held-out predictions the names of the user's table.

# A row for each score that applies. The first is the one that comparisons use.
score_table <- function(scores) {
  all <- matrix(unlist(scores), ncol = 3, byrow = TRUE,
                dimnames = list(names(scores), c("value", "low", "high")))
  all[!is.na(all[, "value"]), , drop = FALSE]
}

read_scores <- function(scores) {
  intervals <- score_table(scores)
  c(stats::setNames(as.list(intervals[, "value"]), rownames(intervals)), list(scores = intervals))
}

# `words` are the classes by their codes, and `classes` the same in the user's order.
read_class_report <- function(found, words, classes) {
  if (is.null(found$confusion)) return(NULL)
  codes <- match(classes, words)
  confusion <- matrix(found$confusion, length(words), byrow = TRUE)[codes, codes]
  dimnames(confusion) <- list(observed = classes, predicted = classes)
  by_class <- frame_from(found$by_class[codes])
  rownames(by_class) <- classes
  name_rates <- function(curve) `colnames<-`(curve, c("false_positive_rate", "true_positive_rate"))
  list(by_class = by_class, confusion = as.table(confusion),
       roc = stats::setNames(lapply(found$roc[codes], name_rates), classes))
}

read_rivals <- function(rivals, score) {
  all <- t(vapply(rivals, function(own) c(own$scores[[score]], own$lead), numeric(6)))
  colnames(all) <- c("value", "low", "high", "lead", "lead_low", "lead_high")
  as.data.frame(all[!is.na(all[, "value"]), , drop = FALSE])
}

read_sizes <- function(sizes, score) {
  row_of <- function(own) {
    c(own$size, own$selection[[score]], own$lasso[[score]][1], own$anova[[score]][1])
  }
  all <- t(vapply(sizes, row_of, numeric(6)))
  colnames(all) <- c("size", "value", "low", "high", "lasso", "anova")
  as.data.frame(all)
}

read_risk_groups <- function(groups) {
  if (is.null(groups)) return(NULL)
  names(groups$hazard_ratio) <- c("value", "low", "high")
  for (side in c("low", "high")) groups[[side]]$curve <- frame_from(groups[[side]]$curve)
  list(risk_groups = groups)
}

read_diagnosis <- function(diagnosis) {
  if (is.null(diagnosis)) return(NULL)
  diagnosis$scores <- score_table(diagnosis$scores)
  diagnosis$calibration <- frame_from(diagnosis$calibration)
  list(diagnosis = diagnosis)
}

# The columns are those of the command's held_out.csv, but `row` is a row of `x`.
read_predictions <- function(found, data, model) {
  words <- target_words(model)
  as_target <- function(values) {
    if (is.null(words)) values else factor(words[values + 1], model$classes)
  }
  columns <- list(row = data$rows[found$row], "repeat" = as.integer(found$`repeat`),
                  fold = as.integer(found$fold), observed = as_target(data$target[found$row]))
  if (!is.null(data$events)) columns$event <- as.integer(data$events[found$row])
  columns$prediction <- as_target(found$prediction)
  shares <- matrix(as.double(found$probabilities), length(found$row), byrow = TRUE)
  for (class in if (ncol(shares)) model$classes) {
    columns[[paste0("p_", class)]] <- shares[, match(class, words)]
  }
  frame_of(columns)
}

read_held_out <- function(found, data, model, group_names) {
  if (is.null(found)) return(NULL)
  scores <- read_scores(found$scores)
  score <- c(rownames(scores$scores), "r2")[1]
  chosen <- frame_from(found$chosen)
  c(scores, found[c("folds", "repeats", "chance", "beats_chance", "p_value")],
    read_class_report(found, target_words(model), model$classes),
    read_diagnosis(found$diagnosis), read_risk_groups(found$risk_groups),
    list(verdict = spell(found$verdict), rivals = read_rivals(found$rivals, score),
         by_size = read_sizes(found$by_size, score),
         predictions = read_predictions(found$predictions, data, model),
         by_subject = if (!is.null(found$by_subject)) score_table(found$by_subject),
         chosen = stats::setNames(chosen$folds, group_names[chosen$group])))
}
