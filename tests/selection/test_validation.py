import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import coin, frame, noise

import gnet


@pytest.mark.parametrize("prior", ["sparse", "uniform"])
def test_noise_has_an_auc_of_one_half(rng, prior):
    runs = [
        gnet.cross_validate(noise(rng, 148, 4514), np.arange(148) < 48, prior=prior)
        for _ in range(10)
    ]
    assert 0.42 < np.mean([run.metrics["auc"] for run in runs]) < 0.58


def test_the_papers_scheme_flatters_noise(rng):
    result = gnet.optimistic_cross_validate(
        noise(rng, 100, 2000), np.arange(100) % 2, prior="uniform"
    )
    assert result.metrics["accuracy"] > 0.8
    assert "optimistic" in result.summary()


def test_a_fold_is_a_fit_that_never_saw_it(rng):
    X = frame(rng.poisson(rng.lognormal(3, 1, 60), (40, 60)).astype(float))
    X.iloc[3, 4] = np.nan
    y = np.log(X.g0 + 1) + 0.1 * rng.normal(size=40)
    result = gnet.cross_validate(X, y, 4, top_variable=40)
    held = result.folds[0] == 2
    expected = gnet.bmss(X[~held], y[~held], top_variable=40).predict(X[held])
    np.testing.assert_allclose(result.predictions[held], expected)
    assert result.metrics["r2"] == pytest.approx(metrics.r2_score(y, result.predictions))
    assert result.metrics["rmse"] ** 2 == pytest.approx(
        metrics.mean_squared_error(y, result.predictions)
    )


def test_class_metrics_agree_with_scikit_learn(rng):
    X = noise(rng, 90, 20)
    y = coin(rng, 2 * X.g0 - 1)
    result = gnet.cross_validate(X, y)
    chance, fold = result.predictions.to_numpy(), result.folds[0].to_numpy()
    assert np.ptp([y[fold == k].sum() for k in range(5)]) <= 1
    assert result.metrics.to_dict() == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, chance > 0.5),
            "sensitivity": metrics.recall_score(y, chance > 0.5),
            "specificity": metrics.recall_score(y, chance > 0.5, pos_label=0),
            "brier": metrics.brier_score_loss(y, chance),
            "auc": np.mean(
                [metrics.roc_auc_score(y[fold == k], chance[fold == k]) for k in range(5)]
            ),
        }
    )


def test_leave_one_out_does_not_score_noise_as_zero(rng):
    runs = [gnet.cross_validate(noise(rng, 24, 100), np.arange(24) % 2, "loo") for _ in range(8)]
    assert runs[0].folds[0].is_unique
    assert 0.35 < np.mean([run.metrics["auc"] for run in runs]) < 0.65


def test_groups_keep_a_patient_in_one_fold(rng):
    patient = np.repeat(range(20), 4)
    X = frame(rng.normal(size=(20, 200))[patient] + 0.05 * rng.normal(size=(80, 200)))
    y = rng.normal(size=20)[patient]
    grouped = gnet.cross_validate(X, y, groups=patient, repeats=2)
    assert (grouped.folds.groupby(patient).nunique() == 1).all().all()
    assert grouped.metrics["r2"] < 0.1 < 0.8 < gnet.cross_validate(X, y).metrics["r2"]


def test_other_families_and_threads(rng):
    X = noise(rng, 90, 15)
    classes = pd.qcut(X.g0, 3, list("abc"))
    one, two = (gnet.cross_validate(X, classes, 3, threads=threads) for threads in (1, 2))
    pd.testing.assert_frame_equal(one.predictions, two.predictions)
    assert one.metrics["auc"] > 0.85
    survival = np.column_stack([rng.exponential(np.exp(-2 * X.g1)), rng.random(90) < 0.8])
    assert gnet.cross_validate(X, survival, 3).metrics["concordance"] > 0.75


def test_choose_max_size_finds_the_true_size(rng):
    X = noise(rng, 100, 80)
    table = gnet.choose_max_size(X, X.g0 + X.g1 - X.g2 + 0.5 * rng.normal(size=100), range(1, 6))
    assert table.index[table.chosen].tolist() == [3]
    assert table.variables[3] == 3


def test_given_folds_join_by_name(rng):
    X = noise(rng, 30, 5)
    folds = pd.Series(np.arange(30) % 3, X.index)
    assert gnet.cross_validate(X, "g0", folds[::-1]).folds[0].tolist() == folds.tolist()
