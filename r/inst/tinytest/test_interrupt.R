source("studies.R", local = TRUE)

# This search would take a minute. Its first report of progress sends the signal of Ctrl-C.
wide <- matrix(rnorm(90 * 300), 90)
signalled <- FALSE
send_signal <- function(progress) {
  if (!signalled) signalled <<- tools::pskill(Sys.getpid(), tools::SIGINT)
  invokeRestart("muffleMessage")
}
ended <- tryCatch(
  withCallingHandlers(message = send_signal, {
    select_features(wide, state, time = 60, evaluations = 2^50, stall = 1e9, verbose = TRUE,
                    devices = "cpu", threads = 2)
  }),
  interrupt = function(signal) "interrupted"
)
expect_identical(ended, "interrupted")
expect_identical(quick(x, state)$selected, c("g1", "g2"))
