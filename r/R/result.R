# Gives the library's result the names of the user's table.

# A data frame of these members of each record.
frame_from <- function(records, members = names(unlist(records[1], recursive = FALSE))) {
  columns <- lapply(members, function(member) unname(unlist(lapply(records, `[[`, member))))
  frame_of(stats::setNames(columns, members))
}

read_panel <- function(found, group_names) {
  members <- frame_from(found$members)
  panel <- data.frame(feature = group_names[members$group], confirmed = members$confirmed)
  if (!is.null(found$held_out)) {
    chosen <- frame_from(found$held_out$chosen)
    panel$folds <- c(chosen$folds, 0)[match(members$group, chosen$group, nrow(chosen) + 1)]
  }
  panel
}

# The category that each record's `level` stands for; NA for a number.
level_names <- function(records, data) {
  vapply(records, function(own) as.character(data$words[[own$feature]])[own$level], "")
}

read_effects <- function(effects, data, model, labels) {
  words <- target_words(model)
  all <- frame_from(effects, c("feature", "direction", "effect", "low", "high"))
  all$feature <- labels[all$feature]
  all$direction <- c("down", NA, "up")[all$direction + 2]
  columns <- c(all[1], list(level = level_names(effects, data)), all[-1])
  if (!is.null(words)) columns$highest_in <- words[vapply(effects, `[[`, 0L, "highest_in")]
  for (class in if (length(effects[[1]]$means)) model$classes) {
    means <- vapply(effects, function(own) own$means[match(class, words)], 0)
    columns[[paste0("mean_", class)]] <- means
  }
  frame_of(columns)
}

read_formula <- function(found, data, model, labels) {
  formula <- found$formula
  if (is.null(formula)) return(NULL)
  terms <- frame_from(formula$terms, c("feature", "low", "high", "missing"))
  terms <- data.frame(feature = labels[terms$feature], level = level_names(formula$terms, data),
                      terms[-1])
  weights <- do.call(rbind, c(list(formula$intercepts), lapply(formula$terms, `[[`, "weights")))
  rownames(weights) <- c("(Intercept)", term_names(terms))
  if (ncol(weights) > 1) {
    weights <- weights[, match(model$classes, target_words(model))]
    colnames(weights) <- model$classes
  } else {
    weights <- weights[, 1]
  }
  linear <- found$held_out$linear
  list(coefficients = weights, terms = terms, held_out = if (!is.null(linear)) score_table(linear))
}

term_names <- function(terms) {
  paste0(terms$feature, ifelse(is.na(terms$level), "", paste0("=", terms$level)))
}

coef.evowatt_selection <- function(object, ...) {
  chkDots(...)
  if (is.null(object$formula)) {
    fail("a selection with `adjust`, or of over 100 classes, has no formula; see its `effects`")
  }
  object$formula$coefficients
}

coef.summary.evowatt_selection <- coef.evowatt_selection

coef.evowatt_model <- function(object, ...) {
  fail("a model only predicts; ask the result of select_features for the formula")
}

read_selection <- function(found, study, data, group_names) {
  labels <- study$labels[data$places]
  model <- new_model(found, study, data)
  band_name <- function(band) paste(unique(labels[range(band)]), collapse = " to ")
  if (length(found$bands)) group_names <- vapply(found$bands, band_name, "")
  front <- frame_from(found$front, c("size", "cost", "search_loss", "selected"))
  front$features <- lapply(found$front, function(point) labels[point$features])
  run <- found$run
  run$workers <- frame_from(run$workers)
  names(run$estimated_joules) <- c("value", "low", "high")
  structure(class = "evowatt_selection", list(
    selected = labels[found$selected],
    columns = data$columns[found$selected],
    confirmed = labels[found$confirmed],
    pairs = matrix(labels[unlist(found$pairs)], ncol = 2, byrow = TRUE),
    panel = read_panel(found, group_names),
    effects = read_effects(found$effects, data, model, labels),
    formula = read_formula(found, data, model, labels),
    positive = if (found$positive) target_words(model)[found$positive],
    threshold = found$threshold,
    smallest = if (!is.null(found$smallest)) labels[found$smallest],
    front = front,
    held_out = read_held_out(found$held_out, data, model, group_names),
    rows = data$rows,
    features = length(labels),
    notes = c(data$notes, spell(found$notes)),
    model = model,
    search = found$search,
    run = run
  ))
}
