import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from selenium import webdriver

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


def test_the_page_works_offline_and_keeps_names_as_text(browser, tmp_path):
    gnet.Network.from_edges(EDGES).write(tmp_path / "net.html")
    browser.get((tmp_path / "net.html").as_uri())
    details = browser.find_element("id", "details")
    webdriver.ActionChains(browser).pause(0.5).perform()
    assert "3 genes, 2 edges" in details.text
    x, y = browser.execute_script(
        "const [a, b] = [0, 1].map((id) => network.canvasToDOM(network.getPosition(id)));"
        "return [(a.x + b.x - innerWidth) / 2, (a.y + b.y - innerHeight) / 2]"
    )
    canvas = browser.find_element("tag name", "canvas")
    webdriver.ActionChains(browser).move_to_element_with_offset(canvas, x, y).click().perform()
    assert f"source: {HOSTILE}" in details.text
    assert "weight: 0.750" in details.text
    before = browser.execute_script("return network.getScale()")
    webdriver.ActionChains(browser).scroll_from_origin(
        webdriver.common.actions.wheel_input.ScrollOrigin(canvas, 0, 0), 0, 200
    ).pause(0.2).perform()
    assert browser.execute_script("return network.getScale()") < before
    browser.find_element("id", "search").send_keys("<script>")
    assert details.text.startswith("name: <script>\n")
    assert browser.title != "ran"
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_notebook_view_runs_in_its_frame(browser, tmp_path):
    (tmp_path / "cell.html").write_text(
        gnet.Network.from_edges(EDGES).show()._repr_html_(), "utf-8"
    )
    browser.get(Path(tmp_path / "cell.html").as_uri())
    browser.switch_to.frame(0)
    assert "3 genes" in browser.find_element("id", "details").text
