\name{predict.evowatt_model}
\alias{predict.evowatt_model}
\alias{predict.evowatt_selection}
\title{Predict or Score New Rows}
\description{
  Uses the panel, scaling and model that a selection stored, as \command{evowatt apply} does.
  Columns are matched by name, in any order.
}
\usage{
\method{predict}{evowatt_selection}(object, newdata, \dots)
\method{predict}{evowatt_model}(object, newdata,
        type = c("response", "class", "probabilities", "scores"),
        y = NULL, group = NULL, adjust = NULL, model = "auto", assay = 1,
        allow_new_sites = FALSE, rescale = FALSE, same_units = FALSE,
        threads = NULL, \dots)
}
\arguments{
  \item{object}{a result of \code{\link{select_features}} or \code{\link{read_model}}.}
  \item{newdata}{anything that \code{select_features} takes as \code{x}.}
  \item{type}{what to return; see the section Value.}
  \item{y, group}{for \code{"scores"}: the true values, and the rows' subjects. By default \code{y}
    is the column named as in training. For survival it must be a \code{Surv}.}
  \item{adjust}{the confounders, if the selection had them and \code{newdata} does not.}
  \item{model}{\code{"linear"} for the \link[=coef.evowatt_selection]{formula}, in place of the
    selection's model.}
  \item{assay, threads}{as in \code{select_features}.}
  \item{allow_new_sites}{whether a batch or site that the selection lacked gets the mean correction,
    rather than an error.}
  \item{rescale, same_units}{A feature that seems to be in other units is refused. \code{rescale}
    gives each the mean and deviation that it had in training, which is right only for a similar mix
    of targets. \code{same_units} skips the check.}
  \item{\dots}{for a selection, the arguments above.}
}
\value{
  \code{"response"} gives a factor of classes, the numbers, or for survival a risk that is higher
  for an earlier event. \code{"class"} gives that factor, and \code{"probabilities"} a matrix with a
  column for each class. A row without a value in any selected feature gets \code{NA}.

  \code{"scores"} gives a list like a selection's \code{held_out}. Rows that the selection was
  trained on are not scored.
}
\examples{
old <- seq(1, 150, by = 2)
fit <- select_features(iris[old, ], "Species", max_features = 2, threads = 2)
head(predict(fit, iris[-old, ], "probabilities"))
predict(fit, iris[-old, ], "scores")$scores
}
