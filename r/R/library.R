# Calls into the library, and checks of the arguments that go there.

native <- function(routine, ...) .Call(call_library, routine, list(...))

fail <- function(...) stop(errorCondition(paste0(...), class = "evowatt_error"))

warn <- function(...) warning(warningCondition(paste0(...), class = "evowatt_warning"))

# The library names options as the command spells them. src/values.c marks each with "\001-".
spell <- function(sentences) {
  found <- gregexpr("\001-[a-z-]+", sentences)
  regmatches(sentences, found) <- lapply(regmatches(sentences, found), chartr, old = "-", new = "_")
  spellings <- c(
    "\001_target (.+) \001_event (.+)\\.$" = "`y = Surv(\\1, \\2)`.",
    ",? or (use|give) \001_fitness kmeans" = "",
    "\001_target" = "`y`",
    "\001_(rescale|same_units|all_pairs)" = "`\\1 = TRUE`",
    "\001_([a-z_]+) ([0-9]+)\\b" = "`\\1 = \\2`",
    "\001_(task|model|transform|order|fitness) (%s)\\b" = "`\\1 = \"\\2\"`",
    "\001_([a-z_]+)" = "`\\1`",
    "\001" = "-",
    "(of|the) type category" = "\\1 type factor",
    "make it NaN" = "make it NA"
  )
  values <- paste0("classification|regression|linear|knn|blend|none|log|cpm|snv|derivative|",
                   "time|independent")
  for (pattern in names(spellings)) {
    sentences <- gsub(sub("%s", values, pattern), spellings[[pattern]], sentences)
  }
  sentences
}

fail_marked <- function(message) fail(spell(message))

# Text that is already UTF-8 must survive the C locale, in which R would escape it.
as_utf8 <- function(text) {
  if (l10n_info()[["UTF-8"]]) return(enc2utf8(text))
  unmarked <- Encoding(text) == "unknown" & validUTF8(text)
  if (any(unmarked)) Encoding(text[unmarked]) <- "UTF-8"
  enc2utf8(text)
}

is_number <- function(value) is.numeric(value) && length(value) == 1 && is.finite(value)

# NULL leaves the choice to the library, here and in the next.
whole <- function(value, least = 1, most = .Machine$integer.max) {
  valid <- is_number(value) && value >= least && value <= most && value == round(value)
  if (!is.null(value) && !valid) {
    fail("`", deparse(substitute(value)), "` must be a whole number from ", least, " to ",
         format(most, scientific = FALSE))
  }
  value
}

above_zero <- function(value) {
  if (!is.null(value) && !(is_number(value) && value > 0)) {
    fail("`", deparse(substitute(value)), "` must be a number above 0")
  }
  value
}

flag <- function(value) {
  if (!isTRUE(value) && !isFALSE(value)) {
    fail("`", deparse(substitute(value)), "` must be TRUE or FALSE")
  }
  value
}

word <- function(value) {
  if (!is.character(value) || length(value) != 1 || is.na(value)) {
    fail("`", deparse(substitute(value)), "` must be one string")
  }
  value
}

# The place from 0 among the choices, which are in the order of the library's enum.
choice <- function(value, choices) {
  if (length(value) != 1 || !value %in% choices) {
    fail("`", deparse(substitute(value)), "` must be one of ", toString(dQuote(choices, FALSE)))
  }
  match(value, choices) - 1
}

drivers <- new.env()

# GPU drivers do not survive a fork, as that of mclapply, so a child keeps away from its parent's.
machine_of <- function(threads, devices = "cpu", energy_weight = NULL) {
  devices <- paste(devices, collapse = ",")
  if (devices != "cpu" && is.null(drivers$process)) drivers$process <- Sys.getpid()
  if (devices != "cpu" && drivers$process != Sys.getpid()) {
    if (devices != "auto") {
      fail("this process was forked from one that may have loaded a GPU driver; give ",
           "`devices = \"cpu\"`, or use a socket cluster")
    }
    devices <- "cpu"
  }
  valid <- is_number(energy_weight) && energy_weight >= 0 && energy_weight <= 1
  if (!is.null(energy_weight) && !valid) fail("`energy_weight` must be from 0 to 1")
  list(threads = whole(threads), devices = devices, energy_weight = energy_weight)
}

progress_reporter <- function(verbose) {
  started <- due <- proc.time()[["elapsed"]]
  shown <- FALSE
  report <- function(news) {
    if (!is.na(news$warning)) warn(news$warning)
    now <- proc.time()[["elapsed"]]
    if (!verbose || now < due + 0.5) return()
    due <<- now
    shown <<- TRUE
    stage <- c("preparing", "searching", "validating")[news$stage]
    share <- if (is.na(news$done)) "" else sprintf(" %.0f%%", 100 * news$done)
    line <- sprintf("evowatt: %s%s, %.0f s", stage, share, now - started)
    message(sprintf("\r%-40s", line), appendLF = FALSE)
  }
  end <- function() if (shown) message(sprintf("\r%40s\r", ""), appendLF = FALSE)
  list(report = report, end = end)
}
