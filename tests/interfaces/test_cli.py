import json

import numpy as np
import pandas as pd
import pytest
from support import output_of

import gnet
from gnet.cli import main
from gnet.declaration.methods import Method

DATA = gnet.simulate(25, 80, batches=2, seed=4)
SHEET = DATA.samples.assign(
    state=np.where(DATA.X.G1 + DATA.X.G2 > 0, "ill", "well"),
    size=DATA.X.G3 + np.sin(range(80)),
    months=np.exp(DATA.X.G4),
    died=np.arange(80) % 4 > 0,
    patient=np.arange(80) // 2,
    knockout=["G5", *[None] * 79],
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    DATA.X.T.to_csv("x.tsv.gz", sep="\t")
    SHEET[::-1].to_csv("sheet.csv")
    DATA.truth[["source", "target"]].to_csv("truth.tsv", sep="\t", index=False, header=False)
    (tmp_path / "genes.csv").write_text("probe,symbol\nG1,TP53\nG2,<b>\n")
    (tmp_path / "tfs.txt").write_text("\n".join(DATA.regulators))

    def run(command, status=0):
        with pytest.raises(SystemExit) as exit:
            main(command.split())
        captured = capsys.readouterr()
        assert exit.value.code == status, captured.err
        return captured.err if status else captured.out

    return run


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def test_select_and_predict_equal_python(run, tmp_path):
    out = run(
        "select x.tsv.gz --samples sheet.csv --response State --positive ill --covariates batch "
        "--candidates size --annotation genes.csv --folds 3 --groups patient --choose-max-size 2 "
        "--seed 5 --out fit --report fit/report.html"
    )
    options = {"positive": "ill", "covariates": SHEET.batch, "candidates": SHEET["size"], "seed": 5}
    fit = gnet.bmss(DATA.X, SHEET.state, **options)
    np.testing.assert_allclose(
        table("fit/inclusion.tsv").inclusion[fit.inclusion.index], fit.inclusion, atol=1e-6
    )
    metrics = gnet.cross_validate(DATA.X, SHEET.state, 3, groups=SHEET.patient, **options).metrics
    np.testing.assert_allclose(table("fit/cv_metrics.tsv").value, metrics, atol=1e-6)
    assert "TP53" in out
    report = (tmp_path / "fit" / "report.html").read_text()
    assert report.count("<img") == 6
    assert "<b>" not in report
    run("predict fit x.tsv.gz --samples sheet.csv --interval 0.9 --out p.tsv")
    np.testing.assert_allclose(table("p.tsv"), fit.predict(DATA.X.join(SHEET), 0.9), atol=1e-6)


def test_a_signature_is_validated_scored_and_applied(run, tmp_path):
    study = "x.tsv.gz --samples sheet.csv"
    response = f"{study} --response months --event died"
    out = run(
        f"select {response} --covariates size --signature 3 --signatures 1,3 --folds 3 --out fit "
        "--report report.html"
    )
    assert "log hazard ratio" in out and "What the genes add" in out
    assert "Cox regression, adjusted for size" in (tmp_path / "fit" / "methods.txt").read_text()
    y, X = SHEET[["months", "died"]], DATA.X.join(SHEET["size"])
    fit = gnet.bmss(DATA.X, y, covariates=SHEET["size"])
    np.testing.assert_allclose(table("fit/effects.tsv"), fit.effects, rtol=1e-5)
    for path, model in {"fit": fit, "fit/signature.gnet": fit.signature(3)}.items():
        run(f"score {path} {response} --rescale --out s.tsv")
        np.testing.assert_allclose(table("s.tsv"), model.score(X, y, 0.95, rescale=True), atol=1e-4)
    run(f"predict fit {study} --times 1,2.5 --risk-groups 3 --out p.tsv")
    np.testing.assert_allclose(table("p.tsv")["survival_2.5"], fit.survival(X, 2.5)[2.5], atol=1e-5)
    assert table("p.tsv").risk.tolist() == fit.risk_groups(X, 3).tolist()
    assert "does not apply" in run(f"predict fit/signature.gnet {study} --times 1", 2)


def test_designed_experiments_equal_python(run):
    course, screen = gnet.simulate(12, 120, series=4), gnet.simulate(12, 300, guides=3)
    for name, data in {"course": course, "screen": screen}.items():
        data.X.to_csv(f"{name}.csv")
        data.samples.to_csv(f"{name}_sheet.csv")
    run("rank course.csv --samples course_sheet.csv --time time --series series --out r.tsv")
    expected = gnet.rank_edges(course.X, time=course.samples.time, series=course.samples.series)
    assert table("r.tsv").target[:15].tolist() == expected.target[:15].tolist()
    run(
        "network screen.csv --samples screen_sheet.csv --knockouts knockout --controls control "
        "--out n.tsv --effects e.tsv"
    )
    expected = gnet.dependency_network(screen.X, knockouts=screen.knockouts, controls="control")
    np.testing.assert_allclose(table("e.tsv").z, expected.effects.z, atol=1e-4)
    out = run(
        "network screen.csv --samples screen_sheet.csv --method liquid --given knockout --out l.tsv"
    )
    assert "and control" in out


def test_select_takes_strata_and_predicts_with_or_without_them(run):
    run("select x.tsv.gz --samples sheet.csv --response state --strata patient --out fit")
    fit = gnet.bmss(DATA.X, SHEET.state, strata=SHEET.patient)
    run("predict fit x.tsv.gz --samples sheet.csv --out p.tsv")
    np.testing.assert_allclose(table("p.tsv").squeeze(), fit.predict(DATA.X, strata=SHEET.patient))
    run("predict fit x.tsv.gz --genes-in rows --out p.tsv")
    np.testing.assert_allclose(table("p.tsv").squeeze(), fit.predict(DATA.X))


def test_select_takes_a_subset_and_survival(run):
    out = run(
        "select x.tsv.gz --samples sheet.csv --response months --event died --subset batch=B1 "
        "--method sss --evaluations 5000"
    )
    assert all(text in out for text in ("cox", "40 samples", "G4", "SSS"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", lambda X: gnet.dependency_network(X).network()),
        (
            "--regulators tfs.txt --knockouts knockout --fdr 0.1",
            lambda X: gnet.dependency_network(X, DATA.regulators, knockouts={"S1": "G5"}).network(
                0.1
            ),
        ),
        (
            "--method pca-cmi --threshold 0.1 --no-stable",
            lambda X: gnet.pca_cmi(X, 0.1, stable=False),
        ),
        ("--method ipca-cmi --runs 3", lambda X: gnet.ipca_cmi(X, runs=3)),
        (
            "--method pc --alpha 0.01 --covariates batch",
            lambda X: gnet.pc(X, 0.01, covariates=SHEET.batch),
        ),
        ("--method pc --bootstrap 4 --checkpoint kept", lambda X: gnet.bootstrap(gnet.pc, X, 4)),
        ("--method hill-climb --bins 3", lambda X: gnet.hill_climb(gnet.discretize(X, 3))),
        (
            "--method association --measure spearman --top 5",
            lambda X: gnet.association_network(X, "spearman").top(5),
        ),
        (
            "--method association --draws 300",
            lambda X: gnet.association_network(gnet.dependency_network(X), draws=300),
        ),
        (
            "--method liquid --given state --fdr 0.9",
            lambda X: gnet.liquid_association_network(X, SHEET.state, fdr=0.9),
        ),
    ],
)
def test_each_network_equals_pythons(run, options, expected):
    run(f"network x.tsv.gz --genes-in rows --samples sheet.csv --out net.tsv {options}")
    edges = expected(DATA.X).edges
    assert len(edges)
    pd.testing.assert_frame_equal(gnet.read_network("net.tsv").edges, edges, atol=1e-5)


def test_numbers_can_be_labels_and_knockouts_need_no_header(run, tmp_path):
    (tmp_path / "knocked.tsv").write_text("S1\tG5\nS2\tG6\n")
    run(
        "network x.tsv.gz --samples sheet.csv --covariates patient --categorical patient "
        "--knockouts knocked.tsv --out net.tsv --save net.gnet"
    )
    learned = gnet.load("net.gnet")
    assert learned.design.effective_samples == 80 - 39
    assert set(learned.design.names[list(learned.roles.knockouts)]) == {"G5", "G6"}


def test_regulons_activities_and_modules(run):
    run("network x.tsv.gz --genes-in rows --known-edges truth.tsv --out n.gmt --save n.gnet")
    assert len(gnet.load("n.gnet").roles.known.target) == len(DATA.truth)
    run("activities x.tsv.gz truth.tsv --genes-in rows --min-targets 2 --out a.tsv")
    expected = gnet.activities(DATA.X, "truth.tsv", min_targets=2)
    np.testing.assert_allclose(pd.read_csv("a.tsv", sep="\t", index_col=0), expected, atol=1e-4)
    run("modules x.tsv.gz --samples sheet.csv --traits state,size --min-size 4 --out m")
    expected = gnet.modules(DATA.X, SHEET[["state", "size"]], min_size=4)
    assert len(expected.traits)
    pd.testing.assert_frame_equal(gnet.load("m/modules.gnet").traits, expected.traits)
    assert pd.read_csv("m/membership.tsv", sep="\t").module.tolist() == expected.membership.tolist()


def test_network_sample_and_evaluate(run, tmp_path):
    run(
        "network x.tsv.gz --samples sheet.csv --candidates state --out net.cx2 --save net.gnet "
        "--ranking ranked.tsv --annotation genes.csv --report net.html"
    )
    assert gnet.read_network("net.cx2").nodes.symbol["G1"] == "TP53"
    assert "<img" in (tmp_path / "net.html").read_text()
    run("sample net.gnet -n 6 --given state=ill --given G1=0.5 --out draws.tsv")
    assert table("draws.tsv")[["state", "G1"]].to_numpy().tolist() == [["ill", 0.5]] * 6
    scores = dict(line.split("\t") for line in run("evaluate ranked.tsv truth.tsv").splitlines())
    expected = gnet.evaluate(gnet.load("net.gnet").ranking(), DATA.truth)["AUPR"]
    assert float(scores["AUPR"]) == pytest.approx(expected, abs=1e-5)
    run("rank x.tsv.gz --samples sheet.csv --candidates state --annotation genes.csv --out a.tsv")
    assert (tmp_path / "a.tsv").read_text() == (tmp_path / "ranked.tsv").read_text()
    run("network x.tsv.gz --samples sheet.csv --method association --outcome state --out h.graphml")
    assert gnet.read_network("h.graphml").nodes.inclusion["G1"] > 0.9


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("network x.tsv.gz --out n.cx2", "--genes-in"),
        ("network absent.csv --genes-in rows --out n.cx2", "no file"),
        ("network x.tsv.gz --genes-in rows --out n.png", ".cx2"),
        ("network x.tsv.gz --genes-in rows --out no/n.cx2", "folder"),
        ("network x.tsv.gz --genes-in rows --out x.tsv.gz", "already an input"),
        ("network x.tsv.gz --genes-in rows --out n.cx2 --method pc --fdr 0.1", "--fdr"),
        ("network x.tsv.gz --out n.cx2 --method hill-climb --covariates batch", "--covariates"),
        ("network x.tsv.gz --out n.cx2 --method association --max-size 3", "--max-size"),
        ("network x.tsv.gz --out n.cx2 --method pc --ranking r.tsv", "--ranking"),
        ("network x.tsv.gz --out n.cx2 --method pc --checkpoint kept", "--checkpoint"),
        ("select x.tsv.gz --response state --method mc3 --stage1 5", "--stage1"),
        ("network x.tsv.gz --genes-in rows --out n.cx2 --method liquid", "--given"),
        ("select x.tsv.gz --samples sheet.csv --response stat", "Did you mean 'state'"),
        ("select x.tsv.gz --samples sheet.csv --response state --subset state=ill", "one class"),
        ("select x.tsv.gz --samples sheet.csv --response state --subset batch=B3", "No sample"),
        ("predict sheet.csv x.tsv.gz", "not a saved"),
    ],
)
def test_bad_input_exits_with_two_and_its_cause(run, command, message):
    assert message in run(command, status=2)


def test_help_groups_the_options_and_names_their_methods(run):
    out = " ".join(run("network --help").split())
    assert all(f"{title}: --" in out for title in ("Input", "Output", "Method", "Execution"))
    assert "--max-parents N The most arcs into one variable. [hill-climb]" in out


def test_a_new_method_needs_only_its_declaration(run, monkeypatch):
    @Method("network", "strongest")
    def strongest(X, count: int = 3, *, covariates=None, seed: int = 0) -> gnet.Network:
        """The most correlated pairs.

        Args:
            count: How many pairs.
        """
        return gnet.association_network(X, fdr=1, covariates=covariates, seed=seed).top(count)

    monkeypatch.setattr(gnet, "strongest", strongest, raising=False)
    monkeypatch.setattr(gnet, "__all__", [*gnet.__all__, "strongest"])
    assert "How many pairs. [strongest]" in run("network --help")
    command = "network x.tsv.gz --samples sheet.csv --method strongest --out n.tsv --count 2"
    run(f"{command} --covariates batch --save n.gnet")
    assert gnet.load("n.gnet").edges.equals(strongest(DATA.X, 2, covariates=SHEET.batch).edges)
    run(f"{command} --bootstrap 5")
    assert gnet.read_network("n.tsv").edges.weight.sum() == pytest.approx(2)
    assert "--alpha" in run(f"{command} --alpha 0.1", status=2)


def test_nothing_heavy_loads_before_it_is_needed():
    code = "import sys, json, gnet.cli; print(json.dumps(list(sys.modules)))"
    assert not {"numpy", "pandas"} & set(json.loads(output_of(code)))
    fit = "import gnet; X = gnet.simulate(9).X; gnet.bmss(X, 'G1'); "
    fit += "gnet.dependency_network(X).ranking(); " + code
    assert not {"rpy2", "matplotlib", "sklearn", "statsmodels", "scipy.stats", "igraph"} & set(
        json.loads(output_of(fit))
    )


def test_a_missing_extra_gives_the_install_command():
    code = (
        "import sys; sys.modules['matplotlib'] = sys.modules['rpy2'] = None; import gnet\n"
        "net = gnet.pc(gnet.simulate(5).X)\n"
        "for call in (net.plot, net.to_r):\n"
        "    try: call()\n"
        "    except ImportError as error: print(error)"
    )
    out = output_of(code)
    assert 'pip install ".[plot]"' in out
    assert 'pip install ".[r]"' in out


def test_a_report_counts_and_ranks_the_whole_network(run, tmp_path):
    run("network x.tsv.gz --genes-in rows --method association --top 3 --out n.tsv --report r.html")
    whole, report = gnet.association_network(DATA.X), (tmp_path / "r.html").read_text()
    assert f"3 of {len(whole.edges)} edges" in report
    assert f"{whole.hubs(1).index[0]} ({whole.nodes.degree.max()}" in report
