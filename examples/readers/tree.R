# Predicts from a tree file (docs/tree-format.md). Needs only jsonlite.
#   tree <- load_tree(jsonlite::read_json("tree.json"))   # not fromJSON, which turns "NA" and "Inf" into numbers
#   predict_tree(tree, data)                              # $label, and $probabilities[row, class]
# The file counts positions from 0 and R from 1, hence each "+ 1".

load_tree <- function(file) {
  need <- function(holds, ...) if (!isTRUE(all(holds))) stop("Not a usable tree: ", ..., call. = FALSE)
  need(identical(file[["format"]], "decision-tree") && identical(file$format_version, 1L), "unknown format or version")
  classes <- unlist(file$classes)
  columns <- vapply(file$features, function(feature) feature$name, "")
  need(!anyDuplicated(classes) && !anyDuplicated(columns) && length(file$nodes) > 0, "classes, features or nodes")
  nodes <- vector("list", length(file$nodes))
  parents <- c(0, rep(NA, length(nodes) - 1))

  read_test <- function(split, branches, children, where) {
    need(split$feature %in% (seq_along(columns) - 1), where, "feature")
    feature <- file$features[[split$feature + 1]]
    groups <- if (split$type == "multiway") split$categories else split$groups
    listed <- unlist(groups)
    need(branches %in% seq_along(children), where, "branches")
    need(switch(split$type, threshold = feature$type == "numeric" && is.numeric(split$threshold) && length(branches) == 2,
      multiway = , subset = length(groups) == length(branches) && all(listed %in% unlist(feature$categories)), FALSE
    ) && !anyDuplicated(listed), where, "split")
    to <- if (is.null(groups)) children[branches] else rep(children[branches], lengths(groups))
    list(column = feature$name, threshold = split$threshold, listed = listed, to = to)
  }

  for (n in seq_along(nodes)) {
    node <- file$nodes[[n]]
    where <- paste0("node ", n - 1, ": ")
    counts <- unlist(node$counts)
    children <- unlist(node$children) + 1
    need(names(node) %in% c("counts", "split", "children", "surrogates", "on_missing", "default_branch"), where, "fields")
    need(is.numeric(counts) && length(counts) == length(classes) && all(counts >= 0) && (n > 1 || any(counts > 0)), where, "counts")
    need(c(!is.na(parents[n]), children > n, children <= length(nodes), children %% 1 == 0), where, "parent or children")
    need(c(is.na(parents[children]), !anyDuplicated(children)), where, "shared child")
    need(if (is.null(node$split)) !length(children) else any(node$on_missing %in% c("stop", "default", "blend")), where, "rule")
    need(identical(node$on_missing, "default") == any((node$default_branch + 1) %in% seq_along(children)), where, "default")
    parents[children] <- n
    tests <- lapply(node$surrogates, function(s) read_test(s$split, unlist(s$branches) + 1, children, where))
    if (length(children)) tests <- c(list(read_test(node$split, seq_along(children), children, where)), tests)
    # The share of an undecided row that each child gets; all 0 if the row stops here.
    shares <- as.numeric(seq_along(children) %in% (node$default_branch + 1))
    if (identical(node$on_missing, "blend")) shares <- vapply(file$nodes[children], function(x) sum(as.numeric(x$counts)), 0)
    total <- sum(as.numeric(counts))
    answer <- if (total > 0) counts / total else nodes[[parents[n]]]$answer
    nodes[[n]] <- list(answer = answer, tests = tests, children = children[shares > 0], shares = shares[shares > 0] / sum(shares))
  }
  list(classes = classes, nodes = nodes)
}

predict_tree <- function(tree, data) {
  probabilities <- matrix(0, nrow(data), length(tree$classes), dimnames = list(NULL, tree$classes))
  # Parents come first, so one pass hands each node the rows that reach it, with their weights.
  arrivals <- vector("list", length(tree$nodes))
  arrivals[[1]] <- cbind(seq_len(nrow(data)), rep(1, nrow(data)))
  for (n in seq_along(tree$nodes)) {
    node <- tree$nodes[[n]]
    here <- arrivals[[n]]
    arrivals[n] <- list(NULL)
    if (!length(here)) next
    for (test in node$tests) {
      if (!test$column %in% names(data)) stop("The data lacks the column ", test$column, call. = FALSE)
      values <- data[[match(test$column, names(data))]][here[, 1]]
      to <- test$to[if (is.null(test$listed)) 1 + (as_number(values) > test$threshold) else category_of(values, test$listed)]
      for (child in unique(to[!is.na(to)])) arrivals[[child]] <- rbind(arrivals[[child]], here[to %in% child, ])
      here <- here[is.na(to), , drop = FALSE]
    }
    for (b in seq_along(node$children)) {
      arrivals[[node$children[b]]] <- rbind(arrivals[[node$children[b]]], cbind(here[, 1], here[, 2] * node$shares[b]))
    }
    if (!length(node$children)) probabilities[here[, 1], ] <- probabilities[here[, 1], ] + outer(here[, 2], node$answer)
  }
  label <- vapply(seq_len(nrow(data)), function(i) which(probabilities[i, ] >= max(probabilities[i, ]) - 1e-9)[1], 1L)
  list(label = tree$classes[label], probabilities = probabilities)
}

as_number <- function(values) as.numeric(if (is.factor(values)) as.character(values) else values)

# read.csv makes logicals and numbers of some categories, so those are compared as such.
category_of <- function(values, listed) {
  if (is.logical(values)) listed <- as.logical(listed)
  if (is.numeric(values)) listed <- suppressWarnings(as.numeric(listed))
  replace(match(values, listed), is.na(values), NA)
}
