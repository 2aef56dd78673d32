import base64
import http.server
import json
import socket
import threading
from xml.etree import ElementTree

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ndex2.cx2 import RawCX2NetworkFactory

import gnet
from gnet.exports import writing

NAMES = ["=A1", 'a "b" <c> & d', "β-актин", "NA", "007", "alone"]


def make(names):
    edges = pd.DataFrame(
        {
            "source": [names[i] for i in (0, 1, 2, 3)],
            "target": [names[i] for i in (1, 0, 3, 4)],
            "weight": [0.9, 0.8, 1 / 3, 0.1],
            "sign": [1, -1, 1, -1],
            "directed": [True, True, False, False],
            "p_value": [1e-300, np.nan, 0.5, 0.25],
        }
    )
    return gnet.Network.from_edges(edges, pd.DataFrame(index=names)).annotate(
        fold={names[0]: 2.5, names[1]: np.nan}
    )


@pytest.fixture
def network():
    return make(NAMES)


@pytest.mark.parametrize("extension", ["cx2", "graphml", "tsv", "csv", "xlsx", "tsv.gz", "CX2"])
@given(
    st.one_of(
        st.just(NAMES),
        st.lists(
            st.text(st.sampled_from("aZ1 '\"<&=+-@,;#é\\"), min_size=1, max_size=5),
            min_size=6,
            max_size=6,
            unique=True,
        ),
    )
)
def test_round_trip(tmp_path, extension, names):
    network, path = make(names), tmp_path / f"net.{extension}"
    network.write(path, unconnected=True)
    again = gnet.read_network(path)
    pd.testing.assert_frame_equal(again.edges[network.edges.columns], network.edges)
    if "sv" not in extension:
        nodes = again.nodes.drop(columns="regulator", errors="ignore")  # for Cytoscape's shapes
        pd.testing.assert_frame_equal(nodes, network.nodes)


def test_cx2_follows_cytoscapes_rules(network, tmp_path):
    network.write(tmp_path / "n.cx2")
    text = (tmp_path / "n.cx2").read_text()
    assert text.startswith('[{"CXVersion":"2.0"')
    assert not any(word in text for word in ("NaN", "null", "Infinity"))
    aspects = {name: value for part in json.loads(text)[1:] for name, value in part.items()}
    order = "metaData attributeDeclarations networkAttributes nodes edges visualProperties"
    assert list(aspects)[:6] == order.split()
    assert list(aspects)[-1] == "status"
    assert all(len(aspects[item["name"]]) == item["elementCount"] for item in aspects["metaData"])
    assert len({(node["x"], node["y"]) for node in aspects["nodes"]}) == 5
    look = aspects["visualProperties"][0]
    mapped = {
        name: m["definition"]["attribute"]
        for name, m in (look["nodeMapping"] | look["edgeMapping"]).items()
    }
    wanted = {
        "NODE_LABEL": "name",
        "NODE_SHAPE": "regulator",
        "NODE_WIDTH": "degree",
        "EDGE_WIDTH": "weight",
        "EDGE_LINE_COLOR": "sign",
        "EDGE_TARGET_ARROW_SHAPE": "directed",
    }
    assert wanted.items() <= mapped.items()
    with pytest.raises(gnet.InputError, match="'ID'"):
        network.annotate(ID={"NA": 1}).write(tmp_path / "n.cx2")


def test_other_readers_get_every_attribute(network, tmp_path):
    for extension in ("cx2", "graphml", "cyjs"):
        network.write(tmp_path / f"n.{extension}", unconnected=True)
    ndex = RawCX2NetworkFactory().get_cx2network(str(tmp_path / "n.cx2"))
    assert [node["v"]["name"] for node in ndex.get_nodes().values()] == NAMES
    assert ndex.get_edges()[1]["v"] == {"weight": 0.8, "sign": -1, "directed": True}
    for graph in (nx.read_graphml(tmp_path / "n.graphml"), network.to_networkx()):
        assert [graph.edges[pair]["sign"] for pair in (NAMES[:2], NAMES[1::-1])] == [1, -1]
        assert graph.nodes["=A1"]["fold"] == 2.5
        assert graph.graph["version"] == gnet.__version__
    for graph in (igraph.Graph.Read_GraphML(str(tmp_path / "n.graphml")), network.to_igraph()):
        assert graph.vs["name"] == NAMES
        assert graph.es["directed"] == [True, True, False, False]
    elements = json.loads((tmp_path / "n.cyjs").read_text())["elements"]
    assert [edge["data"]["sign"] for edge in elements["edges"]] == [1, -1, 1, -1]
    assert {edge["data"]["source"] for edge in elements["edges"]} < {
        node["data"]["id"] for node in elements["nodes"]
    }


def test_cytoscape_gets_labels_colours_and_its_own_selected(network, tmp_path):
    network = network.annotate(symbol={"=A1": "ZYX", "NA": " "}, selected={"007": 0.5})
    with pytest.warns(gnet.OutputWarning, match="selected_value"):
        network.write(tmp_path / "n.cx2", colour="fold")
    ndex = RawCX2NetworkFactory().get_cx2network(str(tmp_path / "n.cx2"))
    nodes = [node["v"] for node in ndex.get_nodes().values()]
    assert [node["label"] for node in nodes] == ["ZYX", *NAMES[1:5]]
    assert nodes[4]["selected_value"] == 0.5
    assert '"NODE_BACKGROUND_COLOR":{"type"' in (tmp_path / "n.cx2").read_text().replace(" ", "")
    with pytest.raises(gnet.InputError, match="fold"):
        network.write(tmp_path / "n.cx2", colour="folds")


def test_graphml_follows_cytoscapes_rules(network, tmp_path):
    network.write(tmp_path / "n.graphml")
    graph = ElementTree.parse(tmp_path / "n.graphml").find("{*}graph")
    assert list(dict.fromkeys(element.tag.rpartition("}")[2] for element in graph)) == [
        "data",
        "node",
        "edge",
    ]
    values = {data.text for data in graph.iterfind(".//{*}data")}
    assert "true" in values
    assert not values & {"True", "nan", "inf"}


def test_the_method_and_its_settings_are_kept(tmp_path):
    found = gnet.pc(gnet.simulate(10).X, 0.01, seed=7)
    for extension in ("cx2", "graphml", "xlsx"):
        found.write(tmp_path / f"n.{extension}")
        again = gnet.read_network(tmp_path / f"n.{extension}")
        assert (again.method, again.parameters) == ("pc", found.parameters)


def test_sif_and_what_formats_cannot_hold(network, tmp_path):
    with pytest.warns(gnet.GnetWarning, match="spaces"):
        network.write(tmp_path / "n.sif")
    lines = (tmp_path / "n.sif").read_text("utf-8").splitlines()
    assert (lines[1].split("\t"), lines[-1]) == ([NAMES[1], "represses", "=A1"], "alone")
    for name, extension in [("a\tb", "sif"), ("a\x01", "graphml"), ("a\x01", "xlsx")]:
        with pytest.raises(gnet.InputError, match="cannot hold"):
            make([name, *NAMES[1:]]).write(tmp_path / f"bad.{extension}")
    assert [path.name for path in tmp_path.iterdir()] == ["n.sif"]


def test_a_formula_stays_text(network, tmp_path):
    for extension in ("csv", "tsv", "xlsx"):
        network.write(tmp_path / f"n.{extension}")
    assert (tmp_path / "n.csv").read_text("utf-8").splitlines()[1].startswith("'=A1,")
    assert (tmp_path / "n.tsv").read_text("utf-8").splitlines()[1].startswith("=A1\t")
    cell = openpyxl.load_workbook(tmp_path / "n.xlsx")["edges"]["A2"]
    assert (cell.value, cell.data_type) == ("=A1", "s")


@pytest.mark.parametrize(
    ("format", "name", "first"),
    [
        ("pyscenic", "n.csv", "TF,target,importance"),
        ("pyscenic", "n.tsv", "TF\ttarget\timportance"),
        ("beeline", "rankedEdges.csv", "Gene1\tGene2\tEdgeWeight"),
        ("dream", "n.txt", "a\tb\t0.9"),
    ],
)
def test_other_tools_tables(tmp_path, format, name, first):
    make(list("abcdef")).write(tmp_path / name, format)
    assert (tmp_path / name).read_text().splitlines()[0] == first
    edges = gnet.read_network(tmp_path / name).edges
    assert (edges.source + edges.target).tolist() == ["ab", "ba", "cd", "dc", "de", "ed"]


@pytest.mark.parametrize("extension", writing.EXTENSIONS)
def test_a_network_without_edges(tmp_path, extension):
    empty = gnet.pca_cmi(gnet.simulate(4).X, 99)
    empty.write(tmp_path / f"n.{extension}")
    assert bool((tmp_path / f"n.{extension}").stat().st_size) == (extension != "gmt")  # no header
    if extension not in ("sif", "cyjs", "html"):
        assert not len(gnet.read_network(tmp_path / f"n.{extension}").edges)


def test_a_failed_write_keeps_the_old_file(network, tmp_path, monkeypatch):
    (tmp_path / "n.cx2").write_text("old")
    monkeypatch.setitem(writing.WRITERS, "cx2", lambda _, file: file.write("half") / 0)
    with pytest.raises(ZeroDivisionError):
        network.write(tmp_path / "n.cx2")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_top_and_around(network):
    assert network.top(1).nodes.degree.to_dict() == {NAMES[0]: 1, NAMES[1]: 1}
    assert list(network.around("007").nodes.index) == ["NA", "007"]
    assert len(network.around("007", steps=2).edges) == 2
    with pytest.raises(gnet.InputError, match="letter case"):
        network.around("ALONE")


@pytest.mark.parametrize("address", ["one", "and another, in the same process"])
def test_to_cytoscape_sends_a_file(network, tmp_path, address):
    received = []

    class Cytoscape(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            if "fileBase64" in body:
                (tmp_path / body["fileName"]).write_bytes(base64.b64decode(body["fileBase64"]))
            if self.path.endswith("load%20file"):
                received.append(gnet.read_network(tmp_path / body["file"]))
            data = {"networks": [52], "sandboxPath": str(tmp_path), "filePath": ""}
            reply = {"apiVersion": "v1", "cytoscapeVersion": "3.10.2", "errors": []}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply | {"data": data}).encode())

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Cytoscape) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            assert network.to_cytoscape(url) == 52
        finally:
            server.shutdown()
    assert len(received[0].edges) == 4


def test_to_cytoscape_says_when_none_answers(network):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="No Cytoscape answers"):
            network.to_cytoscape(f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
