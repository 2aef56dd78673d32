# Bioconductor has a generic `score`, which masks gnet's if it is attached later.
join_bioconductor <- function(...) {
  home <- list2env(list(.packageName = "gnet"))
  for (kind in c("gnet_fit", "gnet_signature")) {
    methods::setOldClass(kind, where = home)
    methods::setMethod(BiocGenerics::score, kind, function(x, ...) score(x, ...), where = home)
  }
}

.onLoad <- function(...) { # nolint: object_name_linter.
  if (isNamespaceLoaded("BiocGenerics")) join_bioconductor()
  setHook(packageEvent("BiocGenerics", "onLoad"), join_bioconductor)
}
