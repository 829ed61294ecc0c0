\name{summary.evowatt_selection}
\alias{summary.evowatt_selection}
\alias{print.evowatt_selection}
\alias{print.summary.evowatt_selection}
\alias{plot.evowatt_selection}
\title{Show a Selection}
\description{
  \code{print} says whether the panel predicts, which features are confirmed, and their directions.
  \code{summary} adds the effects, the formula, all held-out scores and the baselines. \code{plot}
  draws them.
}
\usage{
\method{print}{evowatt_selection}(x, \dots)
\method{summary}{evowatt_selection}(object, \dots)
\method{print}{summary.evowatt_selection}(x, digits = 3, \dots)
\method{plot}{evowatt_selection}(x, which = c("effects", "sizes", "predictions"), \dots)
}
\arguments{
  \item{x, object}{a result of \code{\link{select_features}}, or its summary.}
  \item{digits}{the significant digits in tables.}
  \item{which}{any of: the 30 strongest \code{"effects"}; the held-out score by the panel's size,
    with the baselines (\code{"sizes"}); and the held-out \code{"predictions"}, as ROC curves,
    against the observed numbers, or as Kaplan-Meier curves.}
  \item{\dots}{not used.}
}
\value{
  \code{summary} gives the selection's members under the class \code{summary.evowatt_selection}.
  The others return \code{x} invisibly.
}
\examples{
fit <- select_features(swiss, "Fertility", max_features = 3, threads = 2)
summary(fit)
plot(fit)
}
