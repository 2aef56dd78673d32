"""Sends a network to a running Cytoscape as one file, which is far faster than edge by edge."""

import contextlib
import io
import os
import tempfile
from pathlib import Path
from typing import Any

from gnet.errors import optional
from gnet.exports.graph import Graph
from gnet.exports.writing import write

DEFAULT_URL = "http://127.0.0.1:1234/v1"
LOG_SETTING = "PY4CYTOSCAPE_DETAIL_LOGGER_DIR"


def send(network: Graph, base_url: str | None, colour: Any, unconnected: bool) -> int:
    # On import, py4cytoscape would make a folder of logs in the user's working directory.
    if LOG_SETTING not in os.environ:
        os.environ[LOG_SETTING] = tempfile.mkdtemp(prefix="py4cytoscape")
    py4cytoscape = optional("py4cytoscape", "cytoscape")
    url = base_url or DEFAULT_URL
    try:
        optional("requests", "cytoscape").get(f"{url}/version", timeout=3).raise_for_status()
    except OSError as error:
        raise ConnectionError(
            f"No Cytoscape answers at {url}. Start Cytoscape 3.10 or later on this computer, or "
            "use net.write('net.cx2') and open that file there."
        ) from error
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "network.cx2")
        write(network, path, None, colour, unconnected)
        file = str(path)
        # py4cytoscape remembers whether the last Cytoscape shared this disk, and in which folder.
        modes = py4cytoscape.py4cytoscape_notebook
        modes.execution_environment(modes.ExecutionEnvironment.UNKNOWN)
        py4cytoscape.py4cytoscape_sandbox.reset_default_sandbox()
        if url != DEFAULT_URL:  # py4cytoscape takes any other Cytoscape to have its own disk
            py4cytoscape.sandbox_send_to(file, path.name, base_url=url)
            file = path.name
        return int(py4cytoscape.import_network_from_file(file, base_url=url)["networks"][0])
