\name{read_model}
\alias{read_model}
\alias{write_model}
\alias{print.evowatt_model}
\title{Read and Write the Model File}
\description{
  The file is that of \command{evowatt select --out} and \command{evowatt apply}, which the Python
  package reads and writes too. It holds no training row, unless the model is k-NN.
}
\usage{
read_model(path)
write_model(object, path)
\method{print}{evowatt_model}(x, \dots)
}
\arguments{
  \item{path}{the file. \code{read_model} also takes the folder of a run.}
  \item{object}{a selection or a model.}
  \item{x}{a model.}
  \item{\dots}{not used.}
}
\value{
  \code{read_model} gives a list of the class \code{evowatt_model}, for
  \code{\link{predict.evowatt_model}}. It has the \code{selected} names, the \code{task} and any
  \code{classes}. \code{write_model} returns \code{path} invisibly.
}
\examples{
path <- tempfile()
write_model(select_features(iris, "Species", max_features = 2, threads = 2), path)
read_model(path)
}
