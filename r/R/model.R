# A model is the library's ew_named_model in plain R values, so saveRDS keeps it whole. It has
# `names`, `words` and `places` for its `features`, then its `confounders`, and then the target.
# `panel` says which of the features were selected.

target_words <- function(model) model$words[[model$features + model$confounders + 1]]

target_name <- function(model) model$names[model$features + model$confounders + 1]

# `cells` has a value for each class, by which they are sorted.
finish_model <- function(model, cells = target_words(model)) {
  numbers <- suppressWarnings(as.numeric(cells))
  if (is.character(cells) && !anyNA(numbers)) cells <- numbers
  if (length(cells)) model$classes <- target_words(model)[order(cells)]
  model$selected <- model$names[model$panel]
  structure(model, class = "evowatt_model")
}

class_cells <- function(study, data) study$roles$target[[1]][data$class_rows]

class_words <- function(study, data) if (data$classes) trimws(as_words(class_cells(study, data)))

new_model <- function(found, study, data) {
  header <- header_of(study$table$names)
  inputs <- data$places[found$inputs]
  # A vector is named y, and so may a feature be.
  target <- make.unique(c(header$names[inputs], names(study$roles$target)))[length(inputs) + 1]
  roles <- header_of(c(names(study$roles$adjust), target))
  finish_model(cells = class_cells(study, data), list(
    names = c(header$names[inputs], roles$names),
    words = c(data$words[found$inputs], data$confounders$words, list(class_words(study, data))),
    places = cbind(header$places[, inputs], roles$places),
    features = length(inputs), confounders = length(study$roles$adjust),
    unnamed_columns = header$unnamed_columns, panel = found$panel, frozen = found$frozen,
    task = found$task
  ))
}

read_model <- function(path) {
  if (dir.exists(word(path))) path <- file.path(path, "model")
  finish_model(native("load", path = path.expand(path)))
}

write_model <- function(object, path) {
  model <- if (inherits(object, "evowatt_selection")) object$model else object
  if (!inherits(model, "evowatt_model")) {
    fail("`object` must come from select_features or read_model")
  }
  native("save", model = model, path = path.expand(word(path)))
  invisible(path)
}
