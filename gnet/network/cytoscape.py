"""Sends a network to a running Cytoscape as one file, which is far faster than edge by edge."""

import contextlib
import io
import os
import tempfile
from pathlib import Path

from gnet.errors import optional
from gnet.network.network import Network

DEFAULT_URL = "http://127.0.0.1:1234/v1"


def send(network: Network, base_url: str | None) -> int:
    # On import, py4cytoscape would make a folder of logs in the user's working directory.
    os.environ.setdefault("PY4CYTOSCAPE_DETAIL_LOGGER_DIR", tempfile.mkdtemp(prefix="py4cytoscape"))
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
        network.write(path)
        return int(py4cytoscape.import_network_from_file(str(path), base_url=url)["networks"][0])
