# Memory, text and files, for the harness and the reports alike.
framecheck_sources(sources .)
framecheck_library(framecheck_support ${sources})
