import base64
import io
import itertools
import os
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib.image import imread
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import gnet

HOSTILE = (
    "</script><script>document.title = 'ran'</script><img src=x onerror=\"document.title='ran'\">"
)
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking"
FLAGS += " disable-component-update disable-sync"
EDGES = pd.DataFrame(
    {
        "source": [HOSTILE, "TP53"],
        "target": ["TP53", "<script>"],
        "weight": [0.75, 0.5],
        "sign": [-1, 1],
    }
)


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.set_window_size(900, 700)
        yield driver


def genes():
    """A hub with three targets, a pair apart, and one gene alone."""
    edges = pd.DataFrame(
        {
            "source": ["X95735_at"] * 3 + ["=1+1"],
            "target": ["A", "B", "C", "D"],
            "weight": [0.99, 0.9, 0.6, 0.8],
            "sign": [1, -1, 1, 1],
            "directed": True,
        }
    )
    nodes = pd.DataFrame(
        {
            "symbol": ["ZYX", "", "BÉTA", None, None, None, None],
            "description": ["Zyxin", "a kinase", "another Kinase", "", "", "", ""],
            "fold_change": [2.0, -1, 0.5, 0, 1, 1, 0],
        },
        ["X95735_at", "A", "B", "C", "=1+1", "D", "alone"],
    )
    return replace(gnet.Network.from_edges(edges, nodes), method="dependency_network")


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(network):
        network.write(tmp_path / "net.html")
        browser.get((tmp_path / "net.html").as_uri())
        frame(browser)
        return lambda name: browser.find_element("id", name)

    yield open_page
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


def frame(browser):
    browser.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0]()))"
    )


def search(part, text):
    part("search").send_keys(Keys.ESCAPE, text)


def saved(browser, button):
    """The name and bytes of what the button hands to the browser's download."""
    name, content = browser.execute_async_script(
        """const [button, done] = arguments;
        HTMLAnchorElement.prototype.click = function () {
          const reader = new FileReader();
          reader.onload = () => done([this.download, reader.result]);
          reader.readAsDataURL(window.lastBlob);
        };
        const make = URL.createObjectURL;
        URL.createObjectURL = (blob) => make(window.lastBlob = blob);
        button.click();""",
        button,
    )
    return name, base64.b64decode(content.rpartition(",")[2])


def test_the_page_works_offline_and_keeps_names_as_text(browser, opened):
    part = opened(gnet.Network.from_edges(EDGES))
    assert "3 genes, 2 edges" in part("details").text
    canvas = browser.find_element("tag name", "canvas")
    x, y = browser.execute_script(
        "const [a, b] = [0, 1].map(onScreen), view = element('view');"
        "return [(a.x + b.x - view.clientWidth) / 2, (a.y + b.y - view.clientHeight) / 2]"
    )
    webdriver.ActionChains(browser).move_to_element_with_offset(canvas, x, y).click().perform()
    assert f"source: {HOSTILE}" in part("details").text
    assert "weight: 0.75" in part("details").text
    search(part, "<script>")
    assert part("details").text.startswith("<script>\n")
    svg = ElementTree.fromstring(saved(browser, part("svg"))[1])
    assert not [tag for tag in svg.iter() if tag.tag.endswith(("script", "img"))]
    assert browser.title != "ran"
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_search_covers_every_text_column(opened):
    part = opened(genes())
    search(part, "zyxin")
    assert part("details").text.startswith("ZYX (X95735_at)")
    search(part, "beta")
    assert part("details").text.startswith("BÉTA (B)")
    search(part, "KINASE")
    assert part("matches").text.splitlines() == ["A: a kinase", "BÉTA (B): another Kinase"]
    search(part, "nothing")
    assert part("matches").text == "No gene matches nothing."
    assert part("details").text.startswith("6 genes")


def test_a_gene_lists_its_neighbours_and_dims_the_rest_by_keyboard(browser, opened):
    part = opened(genes())
    search(part, "zyx")
    assert part("neighbours").text.splitlines() == [
        "→ A: positive, probability 0.99",
        "→ BÉTA (B): negative, probability 0.9",
        "→ C: positive, probability 0.6",
    ]
    dimmed = "return nodes.get({filter: (node) => node.opacity < 1}).map(({id}) => data.names[id])"
    assert sorted(browser.execute_script(dimmed)) == ["=1+1", "D"]
    webdriver.ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    assert part("details").text.startswith("A\n")
    assert browser.switch_to.active_element.text.startswith("← ZYX")


def test_the_slider_hides_weak_edges_and_brings_them_back(browser, opened):
    part = opened(genes())
    assert part("hubs").text.startswith("ZYX (X95735_at): 3 edges")
    assert part("modules").text.startswith("1: 4 genes, ZYX")
    part("threshold").send_keys(Keys.RIGHT)
    assert "5 genes, 3 of 4 edges" in part("details").text
    name, content = saved(browser, part("csv"))
    table = pd.read_csv(io.BytesIO(content))
    assert name.endswith(".csv")
    assert sorted(table["source"]) == ["'=1+1", "X95735_at", "X95735_at"]
    part("threshold").send_keys(Keys.HOME)
    part("unconnected").click()
    assert "7 genes, 4 edges" in part("details").text


def test_a_saved_view_has_its_colours_labels_and_legend(browser, opened):
    part = opened(genes())
    Select(part("colour")).select_by_value("fold_change")
    assert "fold_change" in part("legend").text
    assert browser.execute_script("return new Set(nodes.map((n) => n.color.background)).size") == 5
    words = set(ElementTree.fromstring(saved(browser, part("svg"))[1]).itertext())
    assert {"ZYX", "BÉTA", "Colour: fold_change"} <= words
    picture = imread(io.BytesIO(saved(browser, part("png"))[1]))
    assert picture.shape[1] > 500
    assert picture[..., :3].std() > 0.02


def test_labels_do_not_overlap(browser, opened):
    opened(gnet.association_network(gnet.simulate(120, 200).X))
    boxes = [label["box"] for label in browser.execute_script("return placedLabels()")]
    assert len(boxes) > 10
    for (x, y, w, h), (a, b, c, d) in itertools.combinations(boxes, 2):
        assert x >= a + c or a >= x + w or y >= b + d or b >= y + h


def test_an_empty_network_says_why(opened):
    part = opened(gnet.association_network(gnet.simulate(10, 30, arcs_per_gene=0).X))
    assert "No " in part("empty").text
    assert part("about").text == "False discovery rate 0.05."


def test_the_notebook_view_runs_in_its_frame(browser, tmp_path):
    (tmp_path / "cell.html").write_text(
        gnet.Network.from_edges(EDGES).show()._repr_html_(), "utf-8"
    )
    browser.get(Path(tmp_path / "cell.html").as_uri())
    browser.switch_to.frame(0)
    assert "3 genes" in browser.find_element("id", "details").text
