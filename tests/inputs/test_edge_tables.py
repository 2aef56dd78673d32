"""Edge tables in the layouts that databases and tools publish, with made-up rows."""

import gzip
import json
import warnings

import pandas as pd
import pytest
from support import noise

import gnet

REMARKS = "# Copies, and copyright\n#\n#   Cite A, B, and C (2019).\n" * 12
SIGNED, PLAIN = [("A", "x", 1, 1), ("B", "y", 1, -1)], [("A", "x", 1, 1), ("A", "y", 1, 1)]
RANKED = [("A", "x", 2.5, 1), ("B", "y", 0.5, 1)]
PUBLISHED = {
    "dorothea.csv": ("tf,confidence,target,mor\nA,C,x,1\nB,A,y,-1\n", SIGNED),
    "dorothea_from_r.csv": (
        '"","tf","confidence","target","mor"\n"1","A","C","x",1\n"2","B","A","y",-1\n',
        SIGNED,
    ),
    "collectri.csv": (
        "source,target,weight,resources,references,sign_decision\n"
        "A,x,1.0,ExTRI;HTRI,101;102,PMID\nB,y,-1.0,TRRUST,,default activation\n",
        [("A", "x", 1, 1), ("B", "y", -1, -1)],
    ),
    "omnipath.tsv": (
        "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_directed\tis_stimulation\t"
        "is_inhibition\nP1\tO1\tA\tx\tTrue\tTrue\tFalse\nP2\tO2\tB\ty\tTrue\tFalse\tTrue\n",
        SIGNED,
    ),
    "trrust.tsv": (
        "A\tx\tActivation\t22909821\nB\ty\tRepression\t1;2\nB\tz\tUnknown\t17157788\n",
        [*SIGNED, ("B", "z", 1, 0)],
    ),
    "regulondb_10.txt": (
        REMARKS + "A\tx\tactivator\t[GEA, IMP]\tWeak\nB\ty\trepressor\t[BPP]\tStrong\n",
        SIGNED,
    ),
    "regulondb_9.txt": (
        REMARKS + "A\tx\t+\t[GEA, IMP]\tWeak\t\nB\ty\t-\t[]\tnull\t\nB\tz\t+-\t[]\tWeak\t\n",
        [*SIGNED, ("B", "z", 1, 0)],
    ),
    "regulondb_11.txt": (
        REMARKS + "ECK1\tA\tECK3\tx\t+\t[GEA]\tWeak\nECK2\tB\tECK4\ty\t-\t[BPP]\tStrong\n",
        SIGNED,
    ),
    "regulondb_12.tsv": (
        REMARKS + "1)regulatorId\t2)regulatorName\t3)RegulatorGeneName\t4)regulatedId\t"
        "5)regulatedName\t6)function\t7)confidenceLevel \n"
        "RDB1\tAp\tA\tRDB3\tx\t+\tS\nRDB2\tB\t\tRDB4\ty\t-\tW\n",
        SIGNED,
    ),
    "adjacencies.csv": ("TF,target,importance\nA,x,2.5\nB,y,0.5\n", RANKED),
    "adjacencies_with_rho.tsv": (
        "\tTF\ttarget\timportance\tregulation\trho\n7\tA\tx\t2.5\t1\t0.3\n3\tB\ty\t0.5\t-1\t-0.2\n",
        [("A", "x", 2.5, 1), ("B", "y", 0.5, -1)],
    ),
    "pyscenic_ctx.csv": (
        ",,Enrichment,Enrichment,Enrichment\n,,NES,Context,TargetGenes\nTF,MotifID,,,\n"
        "A,m1,3.2,\"frozenset({'activating', 'top50'})\",\"[('x', 2.5)]\"\n"
        "A,m2,3.1,\"frozenset({'activating', 'top5'})\",\"[('x', np.float64(2.5))]\"\n"
        "B,m3,3.0,\"frozenset({'repressing'})\",\"[('y', 0.5), ('z', 1e-02)]\"\n",
        [("A", "x", 2.5, 1), ("B", "y", 0.5, -1), ("B", "z", 0.01, -1)],
    ),
    "pyscenic.gmt": ("A(+),tf=A,score=3.1,x\nB(-),tf=B,score=2.0,y\n", SIGNED),
    "scenic.gmt": ("A(2g)\tlogo.png\tx\ty\n", PLAIN),
    "sets.gmt": ("A\t\tx\ty\t\n", PLAIN),
    "aracne_ap.txt": ("Regulator\tTarget\tMI\tpvalue\nA\tx\t2.5\t0.0\nB\ty\t0.5\t1E-9\n", RANKED),
    "aracne3.tsv": (
        "regulator.values\ttarget.values\tmi.values\tscc.values\tcount.values\tlog.p.values\n"
        "A\tx\t2.5\t0.4\t9\t-20\nB\ty\t0.5\t0.2\t3\t-4\n",
        RANKED,
    ),
    "aracne.adj": (">  Input file  a.exp\nA\tx\t2.5\nB\ty\t0.5\n", RANKED),
    "typeset.csv": ("tf,target,mor\nA,x,1\nB,y,\u22121\n", SIGNED),
    "decimal_commas.csv": ("A;x;2,5\nB;y;0,5\n", RANKED),
    "genie3.csv": ("regulatoryGene,targetGene,weight\nA,x,2.5\nB,y,0.5\n", RANKED),
}


def rows(network):
    return list(network.edges[["source", "target", "weight", "sign"]].itertuples(False, None))


def read(folder, name, text, **columns):
    (folder / name).write_text(text, "utf-8")
    return gnet.read_network(folder / name, **columns)


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_layouts(name, tmp_path):
    text, expected = PUBLISHED[name]
    assert rows(read(tmp_path, name, text)) == expected
    ranking = [(source, target) for source, target, *_ in expected]
    scores = gnet.evaluate(ranking, tmp_path / name)
    assert (scores["TP"], scores["FP"], scores["FN"]) == (len(expected), 0, 0)


def test_the_user_chooses_the_columns(tmp_path):
    text = "n,down,up,how,lod\n1,x,A,+,2.5\n2,y,B,-,0.5\n"
    found = read(tmp_path, "e.csv", text, source="up", target="down", weight="lod", sign="how")
    assert rows(found) == [("A", "x", 2.5, 1), ("B", "y", 0.5, -1)]
    with pytest.raises(gnet.InputError, match="--edge-target"):
        read(tmp_path, "e.csv", text, source="up")


@pytest.mark.parametrize("extra", ["Total,,3", "TOTAL,2,3", "source,target,weight"])
def test_totals_and_second_headers_are_no_edges(extra, tmp_path):
    found = read(tmp_path, "e.csv", f"source,target,weight\nA,x,2.5\n{extra}\nB,y,0.5\n")
    assert rows(found) == RANKED
    assert ("rows of totals" in " ".join(found.notes)) == (not extra.startswith("source"))


def test_an_unfamiliar_sign_is_named_and_spoils_no_other(tmp_path):
    text = "tf,target,mode\nA,x,activation\nB,y,repression\nB,z,binding\n"
    with pytest.warns(gnet.InterpretationWarning, match="'binding'"):
        assert rows(read(tmp_path, "e.csv", text)) == [*SIGNED, ("B", "z", 1, 0)]


def test_the_second_header_of_another_tool_is_no_edge(tmp_path):
    text = "source,target,weight\nA,x,2.5\nTF,target,importance\nB,y,0.5\n"
    assert rows(read(tmp_path, "e.csv", text)) == RANKED


def learned(X, prior):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        result = gnet.dependency_network(X, prior_edges=prior, threads=1)
    return result.ranking(), " ".join(str(warning.message) for warning in said)


@pytest.fixture
def linked(rng):
    X = noise(rng, 30, 6)
    return X.assign(g1=X.g1 + 0.5 * X.g0), pd.DataFrame({"source": ["g0"], "target": ["g1"]})


@pytest.mark.parametrize("column", ["pvalue", "FDR", "EdgeBetweenness"])
def test_only_a_weight_is_taken_as_prior_odds(column, linked, tmp_path):
    X, edges = linked
    edges.assign(**{column: 1e-6}).to_csv(tmp_path / "p.csv", index=False)
    expected = learned(X, edges.assign(weight=10))[0]
    pd.testing.assert_frame_equal(learned(X, edges)[0], expected)
    for prior in (edges.assign(**{column: 1e-6}), tmp_path / "p.csv"):
        found, said = learned(X, prior)
        pd.testing.assert_frame_equal(found, expected)
        assert "no column named as the weight" in said
    chosen = gnet.read_network(tmp_path / "p.csv", weight=column)
    assert not learned(X, chosen)[0].equals(expected)


def test_a_prior_weight_of_one_is_always_one(linked):
    X, edges = linked
    found, said = learned(X, edges.assign(weight=1))
    assert "Every weight of prior_edges is 1" in said
    assert not found.equals(learned(X, edges)[0])
    other = pd.DataFrame({"source": ["g4"], "target": ["g5"], "weight": 1 + 1e-9})
    beside = learned(X, pd.concat([edges.assign(weight=1), other]))[0]
    pd.testing.assert_frame_equal(found, beside, atol=1e-6)


def test_graphml_defaults_and_an_edges_own_direction(tmp_path):
    text = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="edge" '
        'attr.name="weight" attr.type="double"><default>0.5</default></key>'
        '<graph edgedefault="undirected"><node id="p"/><node id="q"/><node id="r"/>'
        '<edge source="p" target="q" directed="true"/>'
        '<edge source="q" target="r"><data key="k">3</data></edge></graph></graphml>'
    )
    edges = read(tmp_path, "n.graphml", text).edges
    assert (edges.weight.tolist(), edges.directed.tolist()) == ([0.5, 3], [True, False])


def test_cx2_nodes_may_share_a_name(tmp_path):
    nodes = [{"id": i, "v": {"name": name}} for i, name in enumerate("ABA")]
    edges = [{"id": i, "s": i, "t": i + 1} for i in range(2)]
    text = json.dumps([{"CXVersion": "2.0"}, {"nodes": nodes}, {"edges": edges}])
    with pytest.warns(gnet.NamesWarning, match="'A'"):
        assert rows(read(tmp_path, "n.cx2", text)) == [("A", "B", 1, 1), ("B", "A#2", 1, 1)]


@pytest.mark.parametrize(("name", "separator"), [("adj.csv.gz", ","), ("adj.csv.tsv.gz", "\t")])
def test_pyscenics_separator_follows_the_final_name(name, separator, tmp_path):
    network = read(tmp_path, "in.csv", PUBLISHED["adjacencies.csv"][0])
    network.write(tmp_path / name, format="pyscenic")
    with gzip.open(tmp_path / name, "rt") as file:
        assert file.readline().strip().split(separator) == ["TF", "target", "importance"]


@pytest.mark.parametrize("name", ["n.tsv", "n.csv"])
def test_a_carriage_return_in_a_name_comes_back(name, tmp_path):
    network = gnet.Network.from_edges(pd.DataFrame({"source": ["a\rb"], "target": ["c\r"]}))
    network.write(tmp_path / name)
    assert rows(gnet.read_network(tmp_path / name)) == [("a\rb", "c\r", 1, 1)]
