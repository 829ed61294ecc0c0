\name{coef.evowatt_selection}
\alias{coef.evowatt_selection}
\title{The Panel's Linear Formula}
\description{
  The coefficients of a linear score, in the table's own units after any transform. The score is the
  predicted number, the log hazard ratio, or the log odds of the positive class when the classes are
  equally common. With more classes there is a score for each, whose softmax gives the probabilities.
}
\usage{
\method{coef}{evowatt_selection}(object, \dots)
}
\arguments{
  \item{object}{a result of \code{\link{select_features}} without \code{adjust}.}
  \item{\dots}{not used.}
}
\details{
  The formula is what \code{predict} computes with \code{model = "linear"}. Its own held-out scores
  are in \code{object$formula$held_out}, and may differ from the headline's.

  \code{object$formula$terms} has a row for each coefficient after the intercept. A value beyond the
  term's \code{low} or \code{high} counts as that bound, and a missing value as \code{missing}.
  A term such as \code{stage=II} is 1 for that category, and else 0.
}
\value{A named vector that starts with the intercept; for over two classes, a matrix with a column
  for each.}
\examples{
fit <- select_features(swiss, "Fertility", max_features = 3, threads = 2)
coef(fit)
fit$formula$held_out
}
