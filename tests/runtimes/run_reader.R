source(commandArgs(trailingOnly = TRUE)[1])

results <- lapply(jsonlite::parse_json(file("stdin")), function(case) {
  file <- jsonlite::parse_json(case$file)
  tree <- tryCatch(load_tree(file), error = conditionMessage)
  if (is.character(tree)) return(list(refused = jsonlite::unbox(tree)))
  columns <- Map(function(feature, cells) {
    as_type <- if (feature$type == "numeric") as.numeric else as.character
    vapply(cells, function(cell) as_type(if (is.null(cell)) NA else cell), as_type(NA))
  }, file$features, case$columns)
  names(columns) <- vapply(file$features, function(feature) feature$name, "")
  found <- predict_tree(tree, list2DF(columns))
  list(labels = found$label, probabilities = unname(found$probabilities))
})
cat(jsonlite::toJSON(results, digits = I(17)))
