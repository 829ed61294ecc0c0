\name{select_features}
\alias{select_features}
\title{Select a Small Panel of Features}
\description{
  Selects a small, stable panel of features, and scores that whole procedure on rows that the search
  never saw. For one seed, the result is that of the command \command{evowatt select}, on any threads
  and devices. It can be interrupted.
}
\usage{
select_features(x, y, group = NULL, adjust = NULL, max_features = NULL, keep = NULL,
                ignore = NULL, categorical = NULL, feature_groups = NULL, costs = NULL,
                max_cost = NULL, assay = 1, task = "auto", min_class_rows = NULL,
                transform = "auto", model = "auto", fitness = "auto", bands = NULL,
                positive = NULL, prevalence = NULL, sensitivity = NULL,
                specificity = NULL, all_pairs = FALSE, folds = NULL, repeats = 1,
                permutations = 0, order = "auto", resamples = NULL, evaluations = NULL,
                time = NULL, stall = NULL, population = NULL, islands = NULL,
                sample = NULL, seed = 1, threads = NULL, devices = "auto",
                energy_weight = NULL, verbose = interactive())
}
\arguments{
  \item{x}{a matrix, data frame or sparse matrix with a row for each sample, or a
    \code{SummarizedExperiment}, which has a column for each. A sparse matrix stays sparse, and
    an assay that is stored on disk is read whole.}
  \item{y}{the target: a factor or text, numbers, or \code{survival::Surv(time, event)}. It may
    instead name a column of \code{x} or of its \code{colData}, and so may the next two. A vector
    whose names are the samples' is matched by name.}
  \item{group}{each row's subject. A subject's rows are always held out together.}
  \item{adjust}{confounders such as batch or age, as a vector or a data frame. Their effects are
    removed from every feature.}
  \item{max_features}{the most features in the panel. Here and below, \code{NULL} leaves the choice
    to the library.}
  \item{keep, ignore, categorical}{columns to put in every panel, to leave out, and to read as
    categories. Give them by name, position or mask.}
  \item{feature_groups}{a label for each column, or a vector named by some columns. Features with
    one label are chosen together, and count as one.}
  \item{costs, max_cost}{each column's cost, given likewise, and the most that a panel may cost.}
  \item{assay}{the name or number of the assay of a \code{SummarizedExperiment}.}
  \item{task}{\code{"classification"} or \code{"regression"}. By default, whole numbers that repeat
    are classes.}
  \item{min_class_rows}{classes with fewer rows are left out.}
  \item{transform}{\code{"none"}, \code{"log"}, \code{"cpm"}, \code{"snv"} or \code{"derivative"}.
    By default, sequencing counts are normalised.}
  \item{model}{\code{"blend"}, \code{"linear"} or \code{"knn"}: the model that is scored and that
    predicts.}
  \item{fitness}{what the search minimises: \code{"ridge"}, \code{"linear"}, \code{"margin"},
    \code{"error"} or \code{"regression"}.}
  \item{bands}{cuts a spectrum into this many contiguous bands, which are chosen whole.}
  \item{positive}{the class that a test is for. By default it is the one of two whose name is not
    like \dQuote{control}, or else the rarer.}
  \item{prevalence}{that class's share of the population, for the predictive values.}
  \item{sensitivity, specificity}{give one, from 0 to 1, to choose a threshold that reaches it.}
  \item{all_pairs}{whether the scan for pairs takes every column of a very wide table.}
  \item{folds, repeats}{the numbers of folds and repeats of the cross-validation; 0 folds skip it.}
  \item{permutations}{validations on shuffled targets, for a p-value.}
  \item{order}{\code{"time"} if the rows follow each other in time, or \code{"independent"}.}
  \item{resamples, population, islands, sample}{the numbers of searches on resampled rows, of
    subsets on each island and of islands in each search, and the most rows that a search
    scores on.}
  \item{evaluations, time, stall}{limits of the search: subsets, seconds, and generations without a
    gain.}
  \item{seed}{the seed of the library's own generator. R's is neither used nor changed.}
  \item{threads, devices}{the count of threads, and devices such as \code{c("cpu", "cuda:0")}.}
  \item{energy_weight}{from 0 for the least time to 1 for the least energy.}
  \item{verbose}{whether to show progress.}
}
\details{
  Missing values are imputed from training rows only. A column of text or a factor is one feature.
  Identifiers, dates, copies of the target and rows without a target are left out, and a message
  says so. So \code{x} may still hold the time and the event of a \code{Surv}. Unlike the command,
  R compares names and categories without Unicode normalisation.

  A
  selection that is no better than chance gives a warning of the class \code{evowatt_warning}. The
  package's errors have the class \code{evowatt_error}.
}
\value{
  A list of the class \code{evowatt_selection}, which \code{saveRDS} keeps whole.
  \item{selected, columns}{the panel's names, and its columns in \code{x}.}
  \item{confirmed, pairs}{the features that go with the target beyond what chance gives among all
    columns, and a matrix of the pairs that do so only together.}
  \item{panel}{for each feature or group: whether it is \code{confirmed}, and how many \code{folds}
    chose it.}
  \item{effects}{for each feature: its \code{direction}, its \code{effect} with a 95\% interval, and
    its means by class. The effect is Cohen's d, Pearson's r, or the hazard ratio for one standard
    deviation. Selection biases it upwards.}
  \item{formula}{see \code{\link{coef.evowatt_selection}}.}
  \item{held_out}{\code{NULL} without folds. It has the \code{scores} with their intervals, and each
    by its name, such as \code{auc}; the \code{verdict} in sentences; the baselines in
    \code{rivals}; \code{by_size}; each row's \code{predictions}; and where they apply
    \code{by_class}, \code{confusion}, \code{roc}, \code{diagnosis}, \code{by_subject},
    \code{risk_groups} and \code{p_value}.}
  \item{positive, threshold}{the positive class, and the threshold for its probability if a
    sensitivity or specificity was asked for.}
  \item{smallest}{\code{NULL}, or a smaller panel that scores within the noise of this one.}
  \item{front}{the best subset of each size. Its \code{search_loss} is optimistic, so never
    report it.}
  \item{rows, features, notes}{the rows that were used, the count of features, and the messages.}
  \item{model}{see \code{\link{read_model}}.}
  \item{search, run}{the settings as used; the seconds, and the joules as measured or estimated.}
}
\seealso{\code{\link{summary.evowatt_selection}}, \code{\link{predict.evowatt_model}}}
\examples{
fit <- select_features(iris, "Species", max_features = 2, threads = 2)
fit$selected
fit$held_out$scores

if (requireNamespace("survival", quietly = TRUE)) {
  trial <- survival::veteran
  select_features(trial, survival::Surv(trial$time, trial$status), threads = 2)
}
}
