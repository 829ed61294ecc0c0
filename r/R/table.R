# Hands tables to the library's rules for columns, and takes back what they made of them.

# A view is some rows and columns of a source, which is not copied. Where `replaced` has values,
# they stand for the column. src/table.c reads it.
view_of <- function(table, places = seq_along(table$columns), rows = NULL) {
  list(source = table$source, source_rows = table$rows, columns = table$columns[places],
       rows = rows, replaced = vector("list", length(places)))
}

table_of <- function(columns, title) {
  list(title = title, source = columns, rows = NROW(columns[[1]]), columns = seq_along(columns),
       names = names(columns))
}

as_words <- function(cells) {
  plain <- is.double(cells) && !is_dates(cells)
  words <- if (plain) sprintf("%.15g", as.double(cells)) else as.character(cells)
  as_utf8(replace(words, is.na(cells) | is.na(words), ""))
}

which_columns <- function(table, test) {
  if (!is.list(table$source)) return(integer())
  which(vapply(table$source[table$columns], test, NA, USE.NAMES = FALSE))
}

is_text <- function(cells) is.character(cells) || is.factor(cells) || is_dates(cells)

# Single precision would join neighbouring numbers of 8 digits or more.
long_identifiers <- function(table, header) {
  is_long <- function(place) {
    cells <- cells_of(table, place)
    is.numeric(cells) && any(abs(cells) >= 2^24, na.rm = TRUE)
  }
  Filter(is_long, which(header$identifiers))
}

# The library's ew_raw_table. Row names are a last column, since they may name the subjects.
raw_table <- function(table, categorical = integer(), kept = integer(), worded = integer()) {
  header <- header_of(table$names)
  worded <- unique(c(worded, which_columns(table, is_text), categorical,
                     long_identifiers(table, header)))
  cells <- lapply(worded, function(place) as_words(cells_of(table, place)))
  raw <- c(view_of(table), list(title = table$title, names = header$names))
  raw$flagged <- list(nominal = which_columns(table, is.factor), categorical = categorical,
                      dates = which_columns(table, is_dates), kept = kept)
  if (!is.null(table$row_names)) {
    last <- raw$flagged$row_names <- length(table$columns) + 1L
    raw$columns[last] <- NA
    raw$names[last] <- "row names"
    worded <- c(worded, last)
    cells <- c(cells, list(as_words(table$row_names)))
  }
  raw$words <- unique(unlist(cells))
  codes <- match(unlist(cells), raw$words) - 1
  raw$replaced[worded] <- split(codes, rep(seq_along(worded), each = table$rows))
  raw$flagged$words <- worded
  raw
}

# Targets and confounders keep all their digits.
raw_role <- function(columns, title, categorical = integer()) {
  if (is.null(columns)) return(NULL)
  table <- table_of(columns, title)
  raw <- raw_table(table, categorical, worded = which_columns(table, is.logical))
  values <- Map(function(cells, codes) if (is.null(codes)) cells else codes, columns, raw$replaced)
  c(raw, list(exact = as.double(unlist(values, use.names = FALSE))))
}

code_groups <- function(cells) {
  words <- trimws(as_words(cells))
  replace(match(words, words), !nzchar(words), NA)
}

refuse_gaps <- function(groups, rows) {
  lacking <- rows[is.na(groups[rows])]
  if (length(lacking)) fail("row ", lacking[1], " has no `group`; fill it in, or remove the row")
}

# Puts the typed columns into a view. Each category goes by its first cell.
with_typed <- function(view, table, typed, places) {
  view$words <- vector("list", length(view$columns))
  view$replaced[places] <- lapply(typed, `[[`, "values")
  view$words[places] <- lapply(typed, function(own) {
    if (length(own$level_rows)) trimws(as_words(cells_of(table, own$column)[own$level_rows]))
  })
  view$levels <- lengths(view$words)
  view
}

# `roles` has the columns of `target`, `event`, `group` and `adjust`. The result is an ew_table,
# with the `places` of its features in the table, its `class_rows` and the `notes` on it.
type_table <- function(table, roles, categorical = integer(), kept = integer(), task = 0,
                       min_class_rows = NULL) {
  groups <- if (!is.null(roles$group)) code_groups(roles$group[[1]])
  typed <- native(
    "type",
    table = raw_table(table, categorical, kept), target = raw_role(roles$target, "y"),
    event = raw_role(roles$event, "y"),
    confounders = raw_role(roles$adjust, "adjust", as.integer(roles$categorical)),
    groups = if (!is.null(groups)) replace(groups, is.na(groups), 1L),
    task = task, min_class_rows = min_class_rows
  )
  if (!is.null(groups)) refuse_gaps(groups, typed$rows)
  recoded <- match(vapply(typed$recoded, `[[`, 0L, "column"), typed$columns)
  data <- with_typed(view_of(table, typed$columns, typed$rows), table, typed$recoded, recoded)
  if (!is.null(roles$adjust)) {
    sites <- table_of(roles$adjust, "adjust")
    data$confounders <-
      with_typed(view_of(sites, rows = typed$rows), sites, typed$confounders, sites$columns)
  }
  notes <- setdiff(spell(typed$notes), "Left out as identifiers: row names.")
  c(data, list(places = typed$columns, target = typed$target, class_rows = typed$class_rows,
               classes = length(typed$class_rows), groups = typed$groups, events = typed$events,
               notes = notes))
}

# A new column's values under a model's codes, with the `unseen` words whose codes follow those.
# Without `known` words, it holds numbers.
recode <- function(cells, title, name, known, is_target = FALSE) {
  if (is.logical(cells) && all(known %in% c("0", "1"))) cells <- as.integer(cells)
  table <- table_of(stats::setNames(list(cells), name), title)
  raw <- raw_table(table, worded = 1L)
  values <- native("recode", table = raw, known = known, is_target = is_target)$values
  first_rows <- which(length(known) > 0 & values >= length(known) & !duplicated(values))
  list(values = values, unseen = as_words(cells[first_rows]))
}
