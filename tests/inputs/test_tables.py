import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from support import frame, gaussian_network, noise, output_of, pairs

import gnet
from gnet.columns.streamed import StreamedColumns
from gnet.inputs import scaling


def dependency(X, **options):
    return gnet.dependency_network(X, **options).network()


def test_containers_agree(rng):
    X = gaussian_network(rng, 60, 30)[0].astype(np.float32).astype(float)
    values, y = X.to_numpy(), (X.g3 + rng.normal(size=60)).to_numpy()
    frozen = values.copy()
    frozen.flags.writeable = False
    expected, edges = gnet.bmss(values, y).inclusion.to_numpy(), dependency(values).edges
    for same in (
        frozen,
        np.asfortranarray(values),
        values.astype(np.float32),
        values.tolist(),
        sparse.csr_matrix(values),
        sparse.csc_array(values),
    ):
        np.testing.assert_allclose(gnet.bmss(same, y).inclusion, expected, atol=1e-6)
        pd.testing.assert_frame_equal(dependency(same).edges, edges, atol=1e-6)
    np.testing.assert_array_equal(frozen, values)


@pytest.mark.parametrize("counts", [None, 20])
def test_order_names_and_threads_change_nothing(rng, counts):
    X = gnet.simulate(70, 60, counts=counts).X
    y = X.G1.to_numpy() + rng.normal(size=60)
    other = X.iloc[:, rng.permutation(70)].rename(columns=lambda name: name[::-1])
    back = {name[::-1]: name for name in X}
    pd.testing.assert_series_equal(
        gnet.bmss(other, y).inclusion.rename(back)[X.columns],
        gnet.bmss(X, y).inclusion,
        check_exact=True,
    )
    for method in (
        lambda X, **k: dependency(X, **k).edges,
        lambda X, **k: gnet.dependency_network(X, **k).ranking(),
        lambda X, **k: gnet.association_network(X, **k).edges,
        lambda X, **k: gnet.liquid_association_network(X, y, fdr=1, **k).edges,
        lambda X, **k: gnet.bootstrap(gnet.ipca_cmi, X, 3, **k).edges,
        lambda X, **k: gnet.hill_climb(gnet.discretize(X, 3), 0.99, **k).edges,
    ):
        found = method(other, threads=2)
        found = found.assign(source=found.source.map(back), target=found.target.map(back))
        pd.testing.assert_frame_equal(found, method(X, threads=1), check_exact=True)


def test_the_hash_seed_changes_nothing():
    code = "import gnet; X = gnet.simulate(40).X; X['k'] = list('abcd') * 25\n"
    code += "print(gnet.dependency_network(X, set(X)).ranking().to_csv())"
    assert output_of(code, PYTHONHASHSEED="1") == output_of(code, PYTHONHASHSEED="2")


def test_a_streamed_sparse_matrix_gives_the_dense_result(monkeypatch):
    data = gnet.simulate(40, 400, counts=2, batches=2)
    X, options = data.X.to_numpy(), {"covariates": data.samples.batch.to_numpy()}
    methods = (
        dependency,
        gnet.pc,
        gnet.ipca_cmi,
        lambda X, **k: gnet.association_network(X, "pearson", **k),
        lambda X, **k: dependency(X, regulators=range(9), **k),
    )
    expected = [method(X, **options).edges for method in methods]
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    for method, edges in zip(methods, expected, strict=True):
        pd.testing.assert_frame_equal(
            method(sparse.csr_array(X), **options).edges, edges, atol=1e-4
        )
    learned = gnet.dependency_network(sparse.csr_array(X))
    assert isinstance(learned.design.columns, StreamedColumns)
    assert learned.sample(3).shape == (3, 40)
    assert len(learned.ranking()) == 40 * 39


def test_samples_join_by_name(rng):
    X = noise(rng, 30, 10)
    y = X.g2 + rng.normal(size=30)
    fit = gnet.bmss(X, pd.concat([y[:0:-1], pd.Series({"stranger": 1.0})]))
    pd.testing.assert_series_equal(fit.inclusion, gnet.bmss(X[1:], y[1:]).inclusion)
    assert "'s0'" in fit.summary()
    assert "'stranger'" in fit.summary()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda X, y: (X.assign(g1=X.g1.astype(object).mask(X.index == "s3", "oops")), y),
            "'g1'.*'oops' in row 's3'",
        ),
        (
            lambda X, y: (X.assign(g1=X.g1.mask(X.index == "s3", -np.inf)), y),
            "infinite.*'g1', row 's3'",
        ),
        (lambda X, y: (X, y.mask(X.index == "s3", np.inf)), "infinite in row 's3'"),
        (lambda X, y: (X, y.to_numpy()[:-1]), "length 19.*20 samples"),
        (lambda X, y: (X.T, y), "transposed"),
        (lambda X, y: (X, y.rename(str.upper)), "letter case"),
        (lambda X, y: (X, ["AML"] * 20), "one class"),
        (lambda X, y: (X, ["AML", "ALL", "aml", "ALL"] * 5), "letter case"),
        (lambda X, y: (X[:3], y[:3]), "Too few samples"),
        (lambda X, y: (X, "g77"), "'g77'"),
        (lambda X, y: (X.assign(name=X.index), y), "'name'.*index"),
        (lambda X, y: (X * 0, y), "constant"),
        (lambda X, y: (X.g0.to_numpy(), y), "1 dimensions"),
        (lambda X, y: ("expression.csv", y), "read_matrix"),
        (lambda X, y: (X, X[["g0", "g1"]].abs()), "event"),
        (lambda X, y: (sparse.csr_array((20, 3_000_000)), y), "limit"),
    ],
)
def test_bad_data_are_named(rng, change, message):
    X = noise(rng, 20, 6)
    with pytest.raises(gnet.InputError, match=message):
        gnet.bmss(*change(X, X.g0 + 1))


@pytest.mark.parametrize(
    "option",
    [
        {"max_size": 0},
        {"prior": "flat"},
        {"window": 2},
        {"seed": -1},
        {"threads": 0},
        {"family": "poisson"},
        {"positive": 3},
        {"transform": "sqrt"},
        {"memory": "lots"},
        {"top_variable": 0.5},
    ],
)
def test_bad_arguments_are_named(rng, option):
    with pytest.raises(gnet.InputError, match=next(iter(option))):
        gnet.bmss(noise(rng, 20, 6), np.arange(20) % 2, **option)


def counts(rng, samples, dispersion, planted=0):
    means = np.geomspace(0.1, 10_000, 500) * np.geomspace(0.3, 3, samples)[:, None]
    latent = rng.normal(size=(samples, 500))
    for j in range(500 - 2 * planted, 500, 2):
        latent[:, j + 1] = 0.8 * latent[:, j] + 0.6 * latent[:, j + 1]
    return frame(
        rng.poisson(
            means * stats.gamma.ppf(stats.norm.cdf(latent), 1 / dispersion, scale=dispersion)
        )
    )


@pytest.mark.parametrize("dispersion", [0.1, 0.4])
@pytest.mark.parametrize("method", [dependency, gnet.pc, gnet.association_network])
def test_depth_makes_no_edges_and_planted_ones_are_found(rng, dispersion, method):
    assert np.mean([len(method(counts(rng, 100, dispersion)).edges) for _ in range(3)]) <= 1
    found = method(counts(rng, 100, dispersion, planted=10))
    assert {frozenset((f"g{j}", f"g{j + 1}")) for j in range(480, 500, 2)} <= pairs(found)
    assert "raw counts" in found.summary()


def test_genotypes_are_left_alone(rng):
    assert gnet.pc(frame(rng.binomial(2, 0.3, (50, 100)))).parameters["transform"] == "none"


def test_each_transform_is_its_formula(rng):
    X = frame(rng.lognormal(3, 1, (40, 8)))
    y = np.log(X.g0) + 0.2 * rng.normal(size=40)
    by_hand = {
        "log": np.log2(X + 1),
        "log_cpm": np.log2(X.div(X.sum(axis=1), axis=0) * 1e6 + 1),
        "normal_scores": X.rank().div(41).apply(stats.norm.ppf),
    }
    for name, values in by_hand.items():
        assert gnet.log_marginal_likelihood(X, y, transform=name) == pytest.approx(
            gnet.log_marginal_likelihood(values, y)
        )
    assert set(
        gnet.association_network(X, fdr=1, top_variable=3).around(X.var().idxmax()).nodes.index
    ) == set(X.var().nlargest(3).index)


@pytest.mark.parametrize("transform", ["auto", "log", "log_cpm", "normal_scores"])
def test_a_saved_fit_transforms_new_samples_alike(rng, tmp_path, transform):
    X = counts(rng, 120, 0.3)
    y = np.log(X.g400 / np.geomspace(0.3, 3, 120) + 1)
    gnet.bmss(X[::2], y[::2], transform=transform).save(tmp_path / "fit")
    fit = gnet.load(tmp_path / "fit")
    predicted = fit.predict(X[1::2])
    assert predicted.corr(y[1::2]) > 0.85
    assert fit.predict(X[1:2]).iloc[0] == pytest.approx(predicted.iloc[0])


def test_gaps_are_filled_or_left_out_and_reported(rng):
    X = noise(rng, 30, 5)
    y = X.g0 + rng.normal(size=30)
    X.iloc[:3, 0] = X.iloc[:20, 1] = np.nan
    fit = gnet.bmss(X, y)
    filled = X.drop(columns="g1").fillna(X.mean())
    assert fit.models.log_marginal[0] == pytest.approx(gnet.bmss(filled, y).models.log_marginal[0])
    assert "Filled 3 missing values" in fit.summary()
    assert "half of the values missing: 'g1'" in fit.summary()


def test_an_array_joins_by_position_and_a_frame_by_its_index(rng):
    table = noise(rng, 40, 5).reset_index(drop=True)
    table["y"] = table.g1 + 0.2 * rng.normal(size=40)
    shuffled = table.sample(frac=1, random_state=0)
    assert gnet.bmss(shuffled.drop(columns="y").to_numpy(), shuffled.y).median_model == (1,)
    fit = gnet.bmss(table, shuffled.y)
    assert fit.median_model == ("g1",)
    assert all(text in fit.summary() for text in ("another order", "is the response"))


def test_codes_and_intervals_are_labels_that_survive_saving(rng, tmp_path):
    X = noise(rng, 60, 5)
    X.iloc[0] = np.nan
    sheet = pd.DataFrame({"batch": ["01", "02", "10"] * 20, "age": pd.cut(range(60), 3)}, X.index)
    gnet.bmss(X, rng.normal(size=60), covariates=[sheet.batch, sheet.age]).save(tmp_path / "fit")
    fit = gnet.load(tmp_path / "fit")
    assert "batch[10]" in fit.coefficients.index
    assert "without any value: 's0'" in fit.summary()
    assert np.isfinite(fit.predict(X.join(sheet).iloc[5])).all()
    with pytest.raises(gnet.InputError, match="another scale"):
        fit.predict(X[1:] * 100, covariates=sheet)
