// Names reach the page only through the canvas, textContent and option values.
const data = JSON.parse(document.getElementById("data").textContent);
const [sources, targets] = data.ends;
const details = document.getElementById("details");
const search = document.getElementById("search");
const overview = `${data.nodes.length} genes, ${data.edges.length} edges.
Scroll to zoom. Click a gene or an edge.`;

const nodes = data.nodes.map((node, id) => ({
  id,
  label: String(node[data.label]),
  x: data.positions[id][0],
  y: data.positions[id][1],
  size: data.sizes[id] / 2,
}));
const arcs = new Set(sources.map((source, id) => `${source} ${targets[id]}`));
const edges = data.edges.map((edge, id) => ({
  id,
  from: sources[id],
  to: targets[id],
  width: data.widths[id],
  color: edge.sign < 0 ? data.colours.negative : data.colours.positive,
  arrows: edge.directed ? "to" : "",
  smooth: arcs.has(`${targets[id]} ${sources[id]}`) && { type: "curvedCW", roundness: 0.15 },
}));
const network = new vis.Network(document.getElementById("view"), { nodes, edges }, {
  physics: false,
  layout: { improvedLayout: false },
  nodes: {
    shape: "dot",
    color: { background: data.colours.node, border: "#5b7f95", highlight: "#F0E442" },
    font: { size: 16, strokeWidth: 3 },
  },
});

function describe(values) {
  const short = (value) => (typeof value === "number" && value % 1 ? value.toPrecision(3) : value);
  return Object.entries(values).map(([name, value]) => `${name}: ${short(value)}`).join("\n");
}

function show(selection) {
  if (selection.nodes.length) {
    details.textContent = describe(data.nodes[selection.nodes[0]]);
  } else if (selection.edges.length) {
    const id = selection.edges[0];
    const ends = { source: data.nodes[sources[id]].name, target: data.nodes[targets[id]].name };
    details.textContent = describe({ ...ends, ...data.edges[id] });
  } else {
    details.textContent = overview;
  }
}

function showConnected() {
  network.fit({ nodes: [...new Set([...sources, ...targets])] });
}

function find() {
  const text = search.value.trim().toLowerCase();
  const names = (id) => [data.nodes[id].name, nodes[id].label].map((name) => name.toLowerCase());
  const found = nodes.find(({ id }) => names(id).includes(text))
    ?? nodes.find(({ id }) => names(id).some((name) => name.includes(text)));
  if (!text) {
    network.unselectAll();
    showConnected();
  } else if (!found) {
    details.textContent = `No gene matches ${search.value}.`;
    return;
  } else {
    network.selectNodes([found.id]);
    network.focus(found.id, { scale: 1 });
  }
  show(network.getSelection());
}

for (const { label } of nodes.slice(0, 5000)) {
  document.getElementById("genes").append(new Option("", label));
}
search.addEventListener("input", find);
network.on("click", show);
details.textContent = overview;
network.once("afterDrawing", showConnected);
