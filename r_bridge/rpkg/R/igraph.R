igraph_from_parts <- function(parts) {
  if (!requireNamespace("igraph", quietly = TRUE)) {
    stop("This needs the R package igraph. Run install.packages(\"igraph\").", call. = FALSE)
  }
  graph <- igraph::make_empty_graph(0, directed = any(parts$edges$directed))
  graph <- igraph::add_vertices(graph, nrow(parts$nodes), attr = as.list(parts$nodes))
  graph <- igraph::add_edges(graph, rbind(parts$source, parts$target), attr = as.list(parts$edges))
  igraph::`graph_attr<-`(graph, value = parts$about)
}
