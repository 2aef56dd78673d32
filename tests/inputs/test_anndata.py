import anndata
import pandas as pd
import pytest
from scipy import sparse
from support import noise

import gnet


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
