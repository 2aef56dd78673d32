import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import noise

import gnet
from gnet.inputs.containers import as_table


@pytest.fixture
def data(rng):
    X = noise(rng, 40, 12)
    sheet = pd.DataFrame({"outcome": X.g3 + rng.normal(size=40), "kind": list("ab") * 20})
    return anndata.AnnData(X, obs=sheet, layers={"twice": sparse.csr_matrix(2 * X.to_numpy())})


def test_obs_supplies_the_response_and_covariates(data):
    fit = gnet.bmss(data, "outcome", covariates="kind")
    expected = gnet.bmss(data.to_df(), data.obs.outcome, covariates=data.obs.kind)
    pd.testing.assert_series_equal(fit.inclusion, expected.inclusion)
    predicted = expected.predict(data.to_df(), covariates=data.obs.kind)
    pd.testing.assert_series_equal(fit.predict(data), predicted)


def test_h5ad_layers_and_annotations(data, tmp_path):
    data.write_h5ad(tmp_path / "a.h5ad")
    found = gnet.read_matrix(tmp_path / "a.h5ad", layer="twice")
    pd.testing.assert_frame_equal(found, 2 * data.to_df())
    assert gnet.read_samples(tmp_path / "a.h5ad").kind.tolist() == data.obs.kind.tolist()
    with pytest.raises(gnet.InputError, match="'twice'"):
        gnet.read_matrix(tmp_path / "a.h5ad", layer="raw")


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "d.h5ad").write_bytes(b"no")
    with pytest.raises(gnet.InputError, match=r"d\.h5ad"):
        gnet.read_matrix(tmp_path / "d.h5ad")


@pytest.fixture
def counts(rng):
    genes = [f"ENSG{j}" for j in range(5)]
    return pd.DataFrame(rng.poisson(0.4, (30, 5)), [f"c{i}" for i in range(30)], genes)


def check(path, expected, symbols, **options):
    found = gnet.read_matrix(path, **options)
    pd.testing.assert_frame_equal(found.sparse.to_dense(), expected, check_dtype=False)
    labels = gnet.bmss(found, np.sin(np.arange(len(found)))).tables()["inclusion"]
    assert labels.set_index("gene").label[expected.columns].tolist() == list(symbols)


def write_10x(group, counts, **genes):
    matrix = sparse.csr_array(counts.to_numpy())
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(matrix, part)
    group["shape"], group["barcodes"] = matrix.shape[::-1], np.array(counts.index, "S")
    for name, values in genes.items():
        group[name] = np.array(list(values), "S")


def test_10x_h5_keeps_genes_and_offers_the_other_features(counts, tmp_path):
    kinds = ["Gene Expression"] * 3 + ["Antibody Capture"] * 2
    features = {"id": counts.columns, "name": "ABCDE", "feature_type": kinds}
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        named = {f"features/{name}": values for name, values in features.items()}
        write_10x(file.create_group("matrix"), counts, **named)
    with pytest.warns(gnet.LeftOutWarning, match="Antibody Capture"):
        check(path, counts.iloc[:, :3], "ABC")
    check(path, counts.iloc[:, 3:], "DE", layer="Antibody Capture")


def test_10x_h5_of_version_2_has_a_matrix_for_each_genome(counts, tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        write_10x(file.create_group("hg19"), counts, genes=counts.columns, gene_names="ABCDE")
    check(path, counts, "ABCDE")
    with h5py.File(path, "a") as file:
        write_10x(file.create_group("mm10"), 2 * counts, genes=counts.columns, gene_names="abcde")
    with pytest.raises(gnet.InputError, match=r"'mm10'.*layer="):
        gnet.read_matrix(path)
    check(path, 2 * counts, "abcde", layer="mm10")


def test_loom_with_layers_and_pyscenics_attributes(counts, tmp_path):
    with h5py.File(path := tmp_path / "a.loom", "w") as file:
        file["matrix"], file["layers/spliced"] = counts.T, 2 * counts.T
        file["row_attrs/Accession"] = np.array(counts.columns, "S")
        file["row_attrs/Gene"] = list("ABCDE")
        file["row_attrs/Regulons"] = np.zeros(5, [("A(+)", "i8"), ("B(+)", "i8")])
        file["col_attrs/CellID"], file["col_attrs/nUMI"] = list(counts.index), counts.sum(axis=1)
        file["col_attrs/RegulonsAUC"] = np.ones(30, [("A(+)", "f8"), ("B(+)", "f8")])
        file["col_attrs/Embedding"] = np.zeros((30, 2))
    check(path, counts, "ABCDE")
    check(path, 2 * counts, "ABCDE", layer="spliced")
    expected = pd.DataFrame({"nUMI": counts.sum(axis=1), "A(+)": 1.0, "B(+)": 1.0})
    pd.testing.assert_frame_equal(gnet.read_samples(path), expected, check_like=True)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix])
def test_raw_in_memory_and_in_a_file(layout, counts, tmp_path, monkeypatch):
    monkeypatch.setattr("gnet.readers.cells.BLOCK", 16)
    genes = pd.DataFrame({"gene_symbols": list("ABCDE")}, counts.columns)
    data = anndata.AnnData(layout(counts.to_numpy(float)), counts[[]], genes)
    data.raw = data
    data, y = data[:, :2].copy(), np.sin(np.arange(30))
    pd.testing.assert_series_equal(gnet.bmss(data.raw, y).inclusion, gnet.bmss(counts, y).inclusion)
    data.write_h5ad(path := tmp_path / "a.h5ad")
    check(path, counts, "ABCDE", layer="raw")
    assert gnet.read_annotation(path).gene_symbols.to_dict() == {"ENSG0": "A", "ENSG1": "B"}
    backed = anndata.read_h5ad(path, backed="r")
    assert gnet.bmss(backed.raw, y).inclusion.index.equals(counts.columns)
    backed.file.close()


@pytest.mark.filterwarnings("ignore")
def test_an_h5ad_from_before_anndata_0_7(counts, tmp_path):
    with h5py.File(path := tmp_path / "old.h5ad", "w") as file:
        file["X"], file["raw.X"] = counts.to_numpy("f4"), 2 * counts.to_numpy("f4")
        file["obs"] = np.array([(c, 1) for c in counts.index], [("index", "S9"), ("kind", "i1")])
        file["var"] = file["raw.var"] = np.array([(g,) for g in counts], [("index", "S9")])
        file["uns/kind_categories"] = np.array(["B", "T"], "S")
    pd.testing.assert_frame_equal(
        gnet.read_matrix(path), counts, check_dtype=False, check_names=False
    )
    assert (gnet.read_matrix(path, layer="raw") == 2 * counts).all(axis=None)
    assert set(gnet.read_samples(path).kind) == {"T"}


def test_limits_count_stored_values(rng, tmp_path):
    places = rng.integers(70_000, size=10**6), rng.integers(30_000, size=10**6)
    X = sparse.csr_matrix((np.ones(10**6, "f4"), places), (70_000, 30_000))
    anndata.AnnData(X).write_h5ad(tmp_path / "a.h5ad")
    found = gnet.read_matrix(tmp_path / "a.h5ad")
    assert (found.sparse.to_coo() != X).nnz == 0
    assert as_table(found).values.nnz == X.nnz


def test_obs_columns_give_a_designed_experiment():
    course = gnet.simulate(15, 200, series=10)
    sheet = course.samples[["time", "series"]]
    cells = anndata.AnnData(course.X, obs=sheet.astype("category"))
    pd.testing.assert_frame_equal(
        gnet.rank_edges(cells, time="time", series="series"),
        gnet.rank_edges(course.X, time=sheet.time, series=sheet.series),
    )
    screen = gnet.simulate(20, 1000, guides=4, counts=3)
    guides = screen.samples.knockout
    cells = anndata.AnnData(screen.X.astype(float), obs=guides.astype("category").to_frame("guide"))
    pd.testing.assert_frame_equal(
        gnet.dependency_network(cells, knockouts="guide", controls="control").effects,
        gnet.dependency_network(screen.X, knockouts=guides, controls="control").effects,
    )
