# One form for all that `x` may be, and for the arguments that go with its rows.

# A table has its `source` (a matrix of numbers, a dgCMatrix or a list of columns), its count of
# `rows`, the `columns` of the source that are in use and their `names`, and any `row_names`. The
# `sheet` of a SummarizedExperiment is its colData.
as_table <- function(x, title, assay = 1) {
  sheet <- NULL
  if (inherits(x, "SummarizedExperiment")) {
    sheet <- as.list(SummarizedExperiment::colData(x))
    x <- SummarizedExperiment::assay(x, assay)
    x <- if (inherits(x, "sparseMatrix")) Matrix::t(x) else t(as.matrix(x))
  }
  x <- as_base(x, title)
  source <- if (is.data.frame(x)) plain_columns(x, title) else x
  count <- if (is.list(source)) length(source) else ncol(x)
  if (nrow(x) == 0 || count == 0) fail("`", title, "` has no rows, or no columns")
  names <- if (is.list(source)) names(source) else colnames(x)
  if (is.null(names)) names <- character(count)
  row_names <- if (is.data.frame(x)) attr(x, "row.names") else rownames(x)
  list(title = title, source = source, rows = nrow(x), columns = seq_len(count),
       names = if (anyNA(names)) replace(names, is.na(names), "") else names,
       row_names = if (is.character(row_names)) row_names, sheet = sheet)
}

as_base <- function(x, title) {
  if (inherits(x, "sparseMatrix")) {
    return(Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x))
  }
  if (length(dim(x)) != 2) {
    fail("`", title, "` must be a matrix, a data frame, a sparse matrix or a SummarizedExperiment")
  }
  if (inherits(x, "DataFrame")) x <- frame_of(as.list(x), rownames(x))
  if (is.data.frame(x)) return(x)
  if (!is.matrix(x) || isS4(x)) x <- as.matrix(x)
  if (is.numeric(x) || is.logical(x)) return(x)
  columns <- lapply(seq_len(ncol(x)), function(column) x[, column])
  frame_of(stats::setNames(columns, colnames(x)), rownames(x))
}

frame_of <- function(columns, row_names = NULL) {
  if (is.null(row_names)) row_names <- seq_len(if (length(columns)) NROW(columns[[1]]) else 0)
  structure(columns, class = "data.frame", row.names = row_names)
}

# A column that is a matrix, as a block of spectra may be, becomes its columns.
plain_columns <- function(frame, title) {
  columns <- as.list(frame)
  for (place in which(vapply(columns, is.object, NA))) {
    columns[[place]] <- plain_cells(columns[[place]])
  }
  odd <- which(!vapply(columns, typeof, "") %in% c("double", "integer", "logical", "character"))
  if (length(odd)) {
    fail("the column '", names(columns)[odd[1]], "' of `", title, "` holds neither numbers nor ",
         "text; convert it, or leave it out")
  }
  is_block <- function(cells) is.matrix(cells) && !inherits(cells, "Surv")
  for (place in rev(which(vapply(columns, is_block, NA)))) {
    block <- unclass(columns[[place]])
    parts <- lapply(seq_len(ncol(block)), function(column) block[, column])
    endings <- if (is.null(colnames(block))) seq_along(parts) else colnames(block)
    names(parts) <- paste0(names(columns)[place], if (length(parts) > 1) paste0(".", endings))
    columns <- append(columns[-place], parts, place - 1)
  }
  columns
}

is_dates <- function(cells) inherits(cells, c("Date", "POSIXt"))

plain_cells <- function(cells) {
  if (inherits(cells, "Rle")) cells <- rep(cells@values, cells@lengths)
  if (inherits(cells, "POSIXlt")) return(as.POSIXct(cells))
  if (inherits(cells, "integer64")) return(as.double(cells))
  cells
}

cells_of <- function(table, place) {
  column <- table$columns[place]
  if (is.list(table$source)) table$source[[column]] else table$source[, column]
}

without <- function(table, places) {
  if (length(places)) {
    table$columns <- table$columns[-places]
    table$names <- table$names[-places]
  }
  if (!length(table$columns)) fail("`", table$title, "` has no column left to be a feature")
  table
}

# Columns go by name, by position or by a mask. A name that several share means them all.
find_columns <- function(table, wanted, argument) {
  places <- seq_along(table$names)
  if (is.logical(wanted) && length(wanted) == length(places)) return(which(wanted))
  if (is.numeric(wanted) && all(wanted %in% places)) return(as.integer(wanted))
  if (is.null(wanted)) return(integer())
  labels <- labels_of(table)
  unknown <- setdiff(wanted, c(table$names, labels))
  if (length(unknown)) {
    fail("`", argument, "` lists '", unknown[1], "', which is no column of `", table$title, "`")
  }
  which(table$names %in% wanted | labels %in% wanted)
}

header_of <- function(names) native("describe", names = as_utf8(names))

# The user's own names, but those that are empty or shared get a number, as in the command.
labels_of <- function(table, header = header_of(table$names)) {
  ifelse(header$places[1, ] > 1 | !nzchar(trimws(table$names)), header$names, table$names)
}

names_columns <- function(table, given) {
  known <- c(names(table$sheet), table$names)
  is.character(given) && is.null(dim(given)) &&
    (length(given) != table$rows || all(given %in% known) && !anyDuplicated(given))
}

# `y`, `group` or `adjust` as a named list of columns. Each may name columns of the table or its
# sheet; those of the table are then in the attribute "taken".
read_role <- function(table, given, argument, several = FALSE) {
  if (is.null(given)) return(NULL)
  columns <- if (!names_columns(table, given)) {
    own_columns(table, given, argument)
  } else if (several || length(given) == 1) {
    named_columns(table, given, argument)
  } else {
    list(given)
  }
  if (length(columns) != 1 && !several) fail("`", argument, "` must be one column")
  lapply(columns, check_rows, table, argument)
  if (length(columns)) columns
}

check_rows <- function(cells, table, argument) {
  if (NROW(cells) != table$rows) {
    fail("`", argument, "` has ", NROW(cells), " rows, and `", table$title, "` has ", table$rows,
         if (NROW(cells) == length(table$names)) ". If its rows are features, transpose it")
  }
}

# `y` as the role `target`, and for a Surv the role `event` too.
read_target <- function(table, y) {
  target <- read_role(table, y, "y")
  cells <- target[[1]]
  if (!inherits(cells, "Surv")) return(list(target = target))
  if (attr(cells, "type") != "right") {
    fail("`y` is a Surv of the type '", attr(cells, "type"), "'; only Surv(time, event), with one ",
         "kind of event, can be a target")
  }
  list(target = structure(list(time = unclass(cells)[, 1]), taken = attr(target, "taken")),
       event = list(event = unclass(cells)[, 2]))
}

named_columns <- function(table, given, argument) {
  in_sheet <- given %in% names(table$sheet)
  taken <- find_columns(table, given[!in_sheet], argument)
  own <- stats::setNames(lapply(taken, cells_of, table = table), table$names[taken])
  columns <- c(table$sheet[given[in_sheet]], own)
  columns <- columns[order(match(names(columns), given))]
  structure(plain_columns(frame_of(columns), argument), taken = taken)
}

own_columns <- function(table, given, argument) {
  if (length(dim(given)) == 2 && !inherits(given, "Surv")) {
    other <- as_table(given, argument)
    columns <- lapply(other$columns, cells_of, table = other)
    names(columns) <- ifelse(nzchar(other$names), other$names, paste0(argument, other$columns))
    row_names <- other$row_names
  } else {
    if (is.list(given) && !is.object(given)) fail("`", argument, "` is a list; give a data frame")
    columns <- plain_columns(frame_of(stats::setNames(list(given), argument)), argument)
    row_names <- if (inherits(given, "Surv")) rownames(given) else names(given)
  }
  in_order_of(table, columns, row_names, argument)
}

# By position, each sample would get another's label.
in_order_of <- function(table, columns, row_names, argument) {
  places <- match(table$row_names, row_names)
  repeated <- anyDuplicated(row_names) || anyDuplicated(table$row_names)
  if (repeated || all(places == seq_along(places), na.rm = TRUE)) return(columns)
  if (anyNA(places)) {
    fail("`", argument, "` has the samples in another order than `", table$title, "`, and lacks '",
         table$row_names[is.na(places)][1], "'; correct the names, or remove them")
  }
  lapply(columns, `[`, places)
}
