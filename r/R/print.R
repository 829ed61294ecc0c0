# Lays a selection out as text. The judgements in it are the library's sentences.

score_names <- c(balanced_accuracy = "balanced accuracy", r2 = "R-squared",
                 concordance = "concordance", accuracy = "accuracy")

# Names from a file must not send escape codes to the terminal.
say <- function(...) writeLines(strwrap(encodeString(paste0(...)), exdent = 2))

list_of <- function(names, most = 30) {
  if (!length(names)) return("none")
  more <- length(names) - most
  toString(c(names[seq_len(min(length(names), most))], if (more > 0) paste("and", more, "more")))
}

headline_of <- function(scores) {
  sprintf("%s is %.3f (95%% interval %.3f to %.3f)", score_names[rownames(scores)[1]],
          scores[1, "value"], scores[1, "low"], scores[1, "high"])
}

say_headline <- function(fit) {
  say("evowatt selected ", length(fit$selected), " of ", fit$features, " features on ",
      length(fit$rows), " rows (", fit$model$task, ").")
  scores <- fit$held_out$scores
  if (!NROW(scores)) return(say("There is no held-out score."))
  say("Held-out ", headline_of(scores), sprintf("; chance is %.3f.", fit$held_out$chance))
  for (sentence in fit$held_out$verdict) say(sentence)
}

say_evidence <- function(fit) {
  say("Confirmed: ", list_of(fit$confirmed))
  if (nrow(fit$pairs)) say("Confirmed pairs: ", list_of(paste(fit$pairs[, 1], "*", fit$pairs[, 2])))
}

print.evowatt_selection <- function(x, ...) {
  say_headline(x)
  effects <- x$effects
  ways <- if (is.null(effects$highest_in)) effects$direction else paste("up in", effects$highest_in)
  ways <- ifelse(is.na(ways), "", paste0(" (", ways, ")"))
  say("Selected: ", list_of(paste0(term_names(effects), ways)))
  say_evidence(x)
  invisible(x)
}

print.evowatt_model <- function(x, ...) {
  say("An evowatt model of ", target_name(x), " (", x$task, ").")
  if (length(x$classes)) say("Classes: ", list_of(x$classes))
  say("Selected: ", list_of(x$selected))
  if (x$features > length(x$selected)) say("Its transform reads ", x$features, " columns.")
  if (x$confounders) say("Adjusted for: ", list_of(x$names[x$features + seq_len(x$confounders)]))
  invisible(x)
}

summary.evowatt_selection <- function(object, ...) {
  structure(unclass(object), class = "summary.evowatt_selection")
}

show_table <- function(title, table, digits, ...) {
  if (!NROW(table)) return()
  say("")
  say(title)
  print(table, digits = digits, ...)
}

effect_name <- function(fit) {
  if (fit$model$task == "survival") return("hazard ratio for one standard deviation")
  if (fit$model$task == "regression") return("Pearson's r")
  if (length(fit$model$classes) > 2) return("Cohen's d of the highest class against the rest")
  paste("Cohen's d of", fit$positive)
}

show_effects <- function(fit, digits) {
  effects <- Filter(function(column) !all(is.na(column)), fit$effects)
  show_table(paste0("Each feature alone (", effect_name(fit), "). They were chosen for their ",
                    "effects in these rows, so the effects are biased upwards:"),
             effects, digits, row.names = FALSE)
}

show_formula <- function(fit, digits) {
  if (is.null(fit$formula)) return()
  meaning <- switch(fit$model$task, survival = "the log hazard ratio", regression = "the number",
                    if (is.matrix(fit$formula$coefficients)) "a score for each class"
                    else paste("the log odds of", fit$positive))
  transform <- fit$search$transform
  show_table(paste0("Linear formula for ", meaning,
                    if (transform != "none") paste0(", after the transform ", transform), ":"),
             fit$formula$coefficients, digits)
  scores <- fit$formula$held_out
  if (NROW(scores)) say("The formula's held-out ", headline_of(scores), ".")
}

say_run <- function(run) {
  energy <- if (is.na(run$measured_joules)) {
    sprintf("an estimated %.3g J (%.3g to %.3g)", run$estimated_joules[1], run$estimated_joules[2],
            run$estimated_joules[3])
  } else {
    sprintf("a measured %.3g J", run$measured_joules)
  }
  say(sprintf("It took %.2f s and %s.", run$seconds, energy))
}

print.summary.evowatt_selection <- function(x, digits = 3, ...) {
  say_headline(x)
  say_evidence(x)
  show_effects(x, digits)
  show_formula(x, digits)
  show_table("Held-out scores, with 95% intervals:", x$held_out$scores, digits)
  show_table("By class:", x$held_out$by_class, digits)
  show_table("By subject:", x$held_out$by_subject, digits)
  show_table(sprintf("As a test for %s, at a prevalence of %.3g:", x$positive,
                     x$held_out$diagnosis$prevalence), x$held_out$diagnosis$scores, digits)
  show_table("Hazard ratio of the held-out rows above the median risk, over the others:",
             x$held_out$risk_groups$hazard_ratio, digits)
  show_table("Other choices of features, and the panel's lead over each:", x$held_out$rivals,
             digits)
  say("")
  if (length(x$smallest)) say("Smallest panel within one standard error: ", list_of(x$smallest))
  for (note in x$notes) say(note)
  say_run(x$run)
  invisible(x)
}
