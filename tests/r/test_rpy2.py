"""Python to R, on a real R. `make test-r` runs these where rpy2 is installed."""

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from rpy2 import robjects
from rpy2.robjects import pandas2ri
from support import pairs

import gnet
import r_bridge

r = robjects.r
DATA = gnet.simulate(12, 80)


def holds(condition, value):
    return r(f"function(x) isTRUE({condition})")(value)[0]


def test_tables_keep_their_types_and_gaps():
    table = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "big": [2**40, 1],
            "x": [0.5, np.nan],
            "ok": pd.array([True, None], "boolean"),
            "my gene": ["NA", None],
            "f": pd.Categorical(["b", None], ["b", "a"], ordered=True),
        },
        ["β", "stop('ran')"],
    )
    expected = """data.frame(
        n = c(1L, NA), big = c(2^40, 1), x = c(0.5, NA), ok = c(TRUE, NA), `my gene` = c("NA", NA),
        f = ordered(c("b", NA), c("b", "a")),
        row.names = c("\\u03b2", "stop('ran')"), check.names = FALSE
    )"""
    converted = r_bridge.to_r(table)
    assert holds(f"identical(x, {expected})", converted)
    back = gnet.from_r(converted, "columns")[0]
    pd.testing.assert_frame_equal(
        back, table.astype({"big": float}), check_dtype=False, check_categorical=False
    )


def test_a_network_becomes_an_igraph_inside_any_converter():
    network = gnet.pc(DATA.X).annotate(fold={"G1": 2.5})
    before = robjects.conversion.get_conversion()
    with (robjects.default_converter + pandas2ri.converter).context():
        graph = network.to_r()
    assert robjects.conversion.get_conversion() is before
    assert list(r("function(g) igraph::E(g)$weight")(graph)) == network.edges.weight.tolist()
    ends = np.reshape(list(r("function(g) t(igraph::as_edgelist(g))")(graph)), (-1, 2))
    assert set(map(frozenset, ends)) == pairs(network)
    assert holds("identical(igraph::V(x)$fold[1:2], c(2.5, NA)) && x$method == 'pc'", graph)
    assert holds(
        "igraph::vcount(x) == 12 && igraph::ecount(x) == 0", gnet.pca_cmi(DATA.X, 99).to_r()
    )


def test_every_result_converts():
    assert holds(
        "is.list(x$models$predictors) && nrow(x$inclusion) == 11", gnet.bmss(DATA.X, "G1").to_r()
    )
    assert holds(
        "is.factor(x$predictions$observed)", gnet.cross_validate(DATA.X, DATA.X.G1 > 0, 2).to_r()
    )
    assert holds("nrow(x$ranking) == 132", gnet.dependency_network(DATA.X).to_r())
    assert holds("is.integer(x$truth$sign)", DATA.to_r())


def test_r_objects_become_a_matrix_and_a_sheet():
    r("m <- matrix(c(1L, NA, 3:6), 2, dimnames = list(c('NA', 'b'), c('01', '02', '03')))")
    expected = pd.DataFrame([[1, np.nan], [3, 4], [5, 6]], ["01", "02", "03"], ["NA", "b"], float)
    pd.testing.assert_frame_equal(gnet.from_r(r("m"), "rows")[0], expected)
    with pytest.raises(gnet.InputError, match="genes_in"):
        gnet.from_r(r("m"))
    if r("nzchar(system.file(package = 'Biobase'))")[0]:  # conda-forge has none
        r("sheet <- data.frame(k = factor(c('z', 'a', NA), c('z', 'a')), row.names = colnames(m))")
        for maker in (
            "SummarizedExperiment::SummarizedExperiment(m, colData = sheet)",
            "Biobase::ExpressionSet(m, Biobase::AnnotatedDataFrame(sheet))",
        ):
            X, sheet = gnet.from_r(r(maker))
            pd.testing.assert_frame_equal(X, expected)
            assert sheet.k.cat.codes.to_dict() == {"01": 0, "02": 1, "03": -1}


def test_r_cells_take_a_network(tmp_path):
    shell = InteractiveShell.instance(ipython_dir=str(tmp_path))
    shell.user_ns["graph"] = gnet.pc(DATA.X).to_r()
    shell.run_line_magic("load_ext", "rpy2.ipython")
    shell.run_cell_magic("R", "-i graph -o genes", "genes <- igraph::vcount(graph)")
    assert shell.user_ns["genes"][0] == 12
