# Reads new rows in a model's terms, and predicts them.

find_in <- function(model, table, confounders) {
  names <- table$names
  exact <- native("match_exactly", model = model, names = names, confounders = confounders)$places
  if (!is.null(exact)) return(exact)
  # read.csv changes names such as HLA-B, so those that it would have made go back.
  lost <- setdiff(model$names, names[names %in% model$names])
  if (length(lost)) {
    changed <- which(names %in% setdiff(make.names(lost), model$names))
    names[changed] <- lost[match(names[changed], make.names(lost))]
  }
  native("match", model = model, names = as_utf8(names), title = table$title,
         confounders = confounders)$places
}

# Blanks the codes that the command's run was given with --missing.
with_gaps <- function(model, cells) {
  if (is.null(model$missing)) return(cells)
  codes <- scan(text = model$missing, what = "", sep = ",", quote = "\"", strip.white = TRUE,
                quiet = TRUE)
  if (is.numeric(cells)) codes <- suppressWarnings(as.numeric(codes))
  replace(cells, cells %in% codes, NA)
}

# The library refuses an infinity, and names its place if it comes as a word.
which_need_reading <- function(model, table) {
  if (!is.null(model$missing)) return(seq_along(table$columns))
  if (is.list(table$source)) {
    return(which_columns(table, function(cells) is_text(cells) || any(is.infinite(cells))))
  }
  sums <- if (isS4(table$source)) Matrix::colSums else colSums
  totals <- if (2 * length(table$columns) < ncol(table$source)) {
    sums(table$source[, table$columns, drop = FALSE], na.rm = TRUE)
  } else {
    sums(table$source, na.rm = TRUE)[table$columns] # which copies nothing
  }
  which(!is.finite(totals))
}

# A view of those places of the table, which are the model's columns from the `first` on.
read_columns <- function(model, table, places, first, on_unseen) {
  table$columns <- table$columns[places]
  own <- first - 1 + seq_along(places)
  view <- view_of(table)
  for (i in union(which(lengths(model$words[own]) > 0), which_need_reading(model, table))) {
    name <- model$names[own[i]]
    found <- recode(with_gaps(model, cells_of(table, i)), table$title, name, model$words[[own[i]]])
    if (length(found$unseen)) on_unseen(paste0("'", name, "' holds '", found$unseen[1], "'"))
    view$replaced[[i]] <- found$values
  }
  view
}

read_sites <- function(model, table, adjust, allow_new_sites) {
  if (model$confounders == 0) {
    if (!is.null(adjust)) fail("give `adjust` only if the selection had it")
    return(NULL)
  }
  if (!is.null(adjust)) {
    unnamed <- is.null(colnames(adjust)) && !names_columns(table, adjust)
    table <- table_of(read_role(table, adjust, "adjust", several = TRUE), "adjust")
    if (unnamed && length(table$names) == model$confounders) {
      table$names <- model$names[model$features + seq_len(model$confounders)]
    }
  } else if (length(table$sheet)) {
    table <- table_of(lapply(table$sheet, plain_cells), "colData(newdata)")
  }
  places <- find_in(model, table, TRUE)
  sites <- table_of(lapply(places, cells_of, table = table), table$title)
  read_columns(model, sites, sites$columns, model$features + 1, function(news) {
    news <- paste0(news, ", whose effect the selection could not learn; ")
    if (!allow_new_sites) fail(news, "`allow_new_sites = TRUE` gives it the mean correction")
    warn(news, "it gets the mean correction")
  })
}

# As in a selection, the other columns may show that rows belong together.
find_groups <- function(table, panel, data) {
  target <- if (!anyNA(data$target)) list(y = data$target)
  typed <- tryCatch(
    type_table(table, list(target = target), kept = panel, task = if (data$classes) 1 else 2,
               min_class_rows = 1),
    evowatt_error = function(refusal) NULL
  )
  if (is.null(typed$groups)) return(NULL)
  code_groups(replace(-seq_len(table$rows), typed$rows, typed$groups))
}

with_target <- function(data, model, table, panel, y, group) {
  survival <- model$task == "survival"
  if (is.null(y) && !survival) y <- target_name(model)
  roles <- read_target(table, y)
  if (survival == is.null(roles$event)) {
    fail("`y` must ", if (!survival) "not ", "be a Surv, since the model is of ", model$task)
  }
  cells <- with_gaps(model, roles$target[[1]])
  found <- recode(cells, "y", target_name(model), target_words(model), is_target = TRUE)
  if (length(found$unseen)) {
    warn("`y` holds '", found$unseen[1], "', a class that the selection did not see")
  }
  data$target <- found$values
  if (survival) {
    data$target[is.na(roles$event[[1]])] <- NA
    data$events <- as.raw(roles$event[[1]] %in% 1)
  }
  data$unseen <- found$unseen
  data$classes <- data$classes + length(found$unseen)
  if (is.null(group)) return(c(data, list(groups = find_groups(table, panel, data))))
  data$groups <- code_groups(read_role(table, group, "group")[[1]])
  refuse_gaps(data$groups, seq_len(table$rows))
  data
}

scores_of <- function(found, model, unseen) {
  if (found$training_rows) {
    warn("the selection was trained on ", found$training_rows, " of these rows, so they are not ",
         "scored; its own held-out score stands for them")
  }
  if (found$scored_rows == 0) fail("no row can be scored")
  c(read_scores(found$scores), list(rows = found$scored_rows), read_risk_groups(found$risk_groups),
    read_class_report(found, c(target_words(model), unseen), c(model$classes, unseen)))
}

predictions_of <- function(found, model, type, row_names) {
  words <- target_words(model)
  if (type == "response" && is.null(words)) return(stats::setNames(found$values, row_names))
  if (is.null(words)) fail("`type = \"", type, "\"` needs a model of classes")
  if (type != "probabilities") {
    return(stats::setNames(factor(words[found$values + 1], model$classes), row_names))
  }
  if (is.null(found$probabilities)) fail("a model of so many classes gives no probabilities")
  all <- matrix(found$probabilities, ncol = length(words), byrow = TRUE,
                dimnames = list(row_names, words))
  all[, model$classes, drop = FALSE]
}

predict.evowatt_model <- function(object, newdata,
                                  type = c("response", "class", "probabilities", "scores"),
                                  y = NULL, group = NULL, adjust = NULL, model = "auto", assay = 1,
                                  allow_new_sites = FALSE, rescale = FALSE, same_units = FALSE,
                                  threads = NULL, ...) {
  chkDots(...)
  type <- match.arg(type)
  if (missing(newdata)) fail("give `newdata`; a model holds no rows")
  if (all(flag(rescale), flag(same_units))) fail("`rescale` and `same_units` contradict each other")
  table <- as_table(newdata, "newdata", assay)
  places <- find_in(object, table, FALSE)
  data <- read_columns(object, table, places, 1, function(news) {
    warn(news, ", a category that the selection did not see")
  })
  data$confounders <- read_sites(object, table, adjust, flag(allow_new_sites))
  data$classes <- length(object$classes)
  if (type == "scores") data <- with_target(data, object, table, places[object$panel], y, group)
  found <- native("apply", model = object, table = data, kind = word(model), rescale = rescale,
                  same_units = same_units, machine = machine_of(threads))
  if (found$empty_rows) {
    warn(found$empty_rows, " rows have no value in any selected feature, and no prediction")
  }
  if (type == "scores") return(scores_of(found, object, data$unseen))
  predictions_of(found, object, type, table$row_names)
}

predict.evowatt_selection <- function(object, newdata, ...) predict(object$model, newdata, ...)
