select_features <- function(x, y, group = NULL, adjust = NULL, max_features = NULL, keep = NULL,
                            ignore = NULL, categorical = NULL, feature_groups = NULL, costs = NULL,
                            max_cost = NULL, assay = 1, task = "auto", min_class_rows = NULL,
                            transform = "auto", model = "auto", fitness = "auto",
                            bands = NULL, positive = NULL, prevalence = NULL, sensitivity = NULL,
                            specificity = NULL, all_pairs = FALSE, folds = NULL, repeats = 1,
                            permutations = 0, order = "auto", resamples = NULL, evaluations = NULL,
                            time = NULL, stall = NULL, population = NULL, islands = NULL,
                            sample = NULL, seed = 1, threads = NULL, devices = "auto",
                            energy_weight = NULL, verbose = interactive()) {
  options <- list(
    max_features = whole(max_features), max_cost = above_zero(max_cost), model = word(model),
    transform = word(transform), fitness = word(fitness), all_pairs = flag(all_pairs),
    folds = whole(folds, 0), repeats = whole(repeats), permutations = whole(permutations, 0),
    order = choice(order, c("auto", "time", "independent")), resamples = whole(resamples, 0),
    evaluations = whole(evaluations, 1, 2^53), seconds = above_zero(time), stall = whole(stall),
    population = whole(population), islands = whole(islands), sample = whole(sample),
    seed = whole(seed, 0, 2^53), bands = whole(bands), prevalence = above_zero(prevalence),
    sensitivity = above_zero(sensitivity), specificity = above_zero(specificity)
  )
  if (missing(y) || is.null(y) || tolower(fitness) == "kmeans") {
    fail("select_features needs a target `y`, and a `fitness` that uses it")
  }
  if (identical(task, "auto") && fitness == "regression") task <- "regression"
  machine <- machine_of(threads, devices, energy_weight)
  study <- read_study(as_table(x, "x", assay), y, group, adjust, keep, ignore, categorical)
  data <- type_table(study$table, study$roles, study$categorical, study$kept,
                     choice(task, c("auto", "classification", "regression")), whole(min_class_rows))
  lapply(data$notes, message)
  panel <- panel_options(study, data, feature_groups, costs)
  options$classes <- class_words(study, data)
  if (length(positive) > 1) fail("`positive` must be one class")
  if (length(positive)) options$positive <- as_words(positive)

  progress <- progress_reporter(flag(verbose))
  on.exit(progress$end())
  found <- native("select", table = data, options = c(options, panel), machine = machine,
                  report = progress$report)
  fit <- read_selection(found, study, data, panel$group_names)
  announce(fit, setdiff(fit$notes, data$notes))
  fit
}

announce <- function(fit, notes) {
  lapply(notes, message)
  failed <- fit$run$workers[!is.na(fit$run$workers$failure), ]
  for (i in seq_len(nrow(failed))) {
    warn(failed$id[i], " went out of use, and others did its work: ", failed$failure[i])
  }
  if (isFALSE(fit$held_out$beats_chance)) warn(fit$held_out$verdict[1])
}

# Parts the features from the columns that have another role.
read_study <- function(all, y, group, adjust, keep, ignore, categorical) {
  roles <- c(read_target(all, y), list(group = read_role(all, group, "group"),
                                       adjust = read_role(all, adjust, "adjust", several = TRUE)))
  taken <- c(unlist(lapply(roles, attr, "taken")), find_columns(all, ignore, "ignore"))
  if (is.character(categorical)) {
    roles$categorical <- which(names(roles$adjust) %in% categorical)
    categorical <- setdiff(categorical, names(roles$adjust))
  }
  table <- without(all, taken)
  kept <- match(find_columns(all, keep, "keep"), table$columns)
  if (anyNA(kept)) fail("`keep` lists a column that is ignored, or has another role")
  list(table = table, roles = roles, kept = unique(kept), width = length(all$columns),
       labels = labels_of(table),
       categorical = which(table$columns %in% find_columns(all, categorical, "categorical")))
}

# One for each feature, from a vector that has names or else one for each column of `x`.
by_feature <- function(study, data, given, argument) {
  if (!is.atomic(given)) fail("`", argument, "` must be a vector")
  if (!is.null(names(given))) {
    return(unname(given[match(study$table$names[data$places], names(given))]))
  }
  if (length(given) != study$width) {
    fail("`", argument, "` has ", length(given), " items for ", study$width, " columns")
  }
  given[data$columns]
}

panel_options <- function(study, data, feature_groups, costs) {
  labels <- study$labels[data$places]
  panel <- list(keep = match(study$kept, data$places), group_names = labels)
  if (anyNA(panel$keep)) {
    fail("`keep` lists '", study$labels[study$kept][is.na(panel$keep)][1],
         "', which cannot be a feature")
  }
  if (!is.null(costs)) {
    panel$costs <- as.double(by_feature(study, data, costs, "costs"))
    wrong <- which(!is.finite(panel$costs) | panel$costs < 0)
    if (length(wrong)) fail("`costs` needs a number from 0 up for '", labels[wrong[1]], "'")
  }
  if (is.null(feature_groups)) return(panel)
  named <- as.character(by_feature(study, data, feature_groups, "feature_groups"))
  alone <- which(is.na(named) | !nzchar(named))
  groups <- split(seq_along(named), factor(named, setdiff(named, c(NA, ""))))
  groups <- c(groups, stats::setNames(as.list(alone), labels[alone]))
  if (!is.null(costs)) panel$costs <- vapply(groups, function(own) sum(panel$costs[own]), 0)
  panel$group_names <- names(groups)
  c(panel, list(group_sizes = lengths(groups), group_features = unlist(groups, use.names = FALSE)))
}
