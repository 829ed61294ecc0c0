# Draws a selection with base graphics.

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
colours_for <- function(count) {
  all <- grDevices::palette.colors(palette = "Okabe-Ito")
  unname(rep_len(all[c(6, 7, 4, 8, 2, 3, 1, 9)], count))
}

plot_effects <- function(fit, most = 30) {
  effects <- fit$effects[is.finite(fit$effects$effect), ]
  effects <- effects[rev(seq_len(min(nrow(effects), most))), ]
  names <- strtrim(term_names(effects), 24)
  margins <- graphics::par("mai")
  width <- max(graphics::strwidth(names, "inches"), 0) + 0.3
  graphics::par(mai = replace(margins, 2, min(width, graphics::par("fin")[1] / 2)))
  on.exit(graphics::par(mai = margins))
  ratios <- fit$model$task == "survival"
  none <- as.numeric(ratios)
  places <- seq_along(names)
  graphics::plot(effects$effect, places, pch = 19, col = colours_for(1), yaxt = "n", ylab = "",
                 xlim = range(none, effects$low, effects$high, finite = TRUE),
                 ylim = c(0.5, length(places) + 0.5), log = if (ratios) "x" else "",
                 xlab = effect_name(fit), main = "Effects (biased upwards)")
  graphics::segments(effects$low, places, effects$high, col = colours_for(1))
  graphics::abline(v = none, lty = 3)
  graphics::axis(2, places, names, las = 1, tick = FALSE)
}

plot_sizes <- function(fit) {
  held_out <- fit$held_out
  sizes <- held_out$by_size
  graphics::matplot(sizes$size, sizes[c("value", "lasso", "anova")], type = "o", lty = 1,
                    pch = c(19, 1, 2), col = colours_for(3), xlab = "size", xaxt = "n",
                    ylim = range(held_out$chance, unlist(sizes[-1]), finite = TRUE),
                    ylab = score_names[rownames(held_out$scores)[1]], main = "Held-out scores")
  graphics::axis(1, unique(round(graphics::axTicks(1))))
  graphics::segments(sizes$size, sizes$low, y1 = sizes$high, col = colours_for(1))
  graphics::abline(h = held_out$chance, lty = 3)
  graphics::legend("bottomright", c("evowatt", "lasso", "ANOVA filter"), col = colours_for(3),
                   lty = 1, pch = c(19, 1, 2), bty = "n", inset = c(0, 0.05))
}

plot_curves <- function(curves, type, corner, ...) {
  graphics::plot(range(0, unlist(lapply(curves, `[`, , 1))), 0:1, type = "n", ...)
  colours <- colours_for(length(curves))
  for (i in seq_along(curves)) graphics::lines(curves[[i]], type = type, col = colours[i], lwd = 2)
  graphics::legend(corner, names(curves), col = colours, lwd = 2, bty = "n")
}

plot_predictions <- function(fit) {
  held_out <- fit$held_out
  if (!is.null(held_out$risk_groups)) {
    curve_of <- function(group) rbind(0:1, as.matrix(group$curve[c("time", "survival")]))
    curves <- lapply(held_out$risk_groups[c("low", "high")], curve_of)
    plot_curves(stats::setNames(curves, c("low risk", "high risk")), "s", "topright",
                xlab = "time", ylab = "share without the event", main = "Held-out risk groups")
  } else if (!is.null(held_out$roc)) {
    curves <- if (length(held_out$roc) == 2) held_out$roc[fit$positive] else held_out$roc
    plot_curves(curves, "l", "bottomright", xlab = "1 - specificity", ylab = "sensitivity",
                main = "Held-out ROC")
    graphics::abline(0, 1, lty = 3)
  } else {
    rows <- held_out$predictions[held_out$predictions$`repeat` == 1, ]
    graphics::plot(as.numeric(rows$observed), as.numeric(rows$prediction), col = colours_for(1),
                   xlab = "observed", ylab = "predicted", main = "Held-out predictions")
    graphics::abline(0, 1, lty = 3)
  }
}

plot.evowatt_selection <- function(x, which = c("effects", "sizes", "predictions"), ...) {
  chkDots(...)
  validated <- NROW(x$held_out$scores) > 0
  which <- if (missing(which) && !validated) "effects" else match.arg(which, several.ok = TRUE)
  if (!validated && any(which != "effects")) {
    fail("this selection has no held-out score, so only \"effects\" can be drawn")
  }
  if (length(which) > 1) {
    before <- graphics::par(mfrow = if (length(which) > 2) c(2, 2) else c(1, 2))
    on.exit(graphics::par(before))
  }
  plots <- list(effects = plot_effects, sizes = plot_sizes, predictions = plot_predictions)
  for (draw in plots[which]) draw(x)
  invisible(x)
}
