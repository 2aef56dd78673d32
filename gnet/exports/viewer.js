// What is shown, and its drawing. Names reach the page only through the canvas and textContent.
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const [sources, targets] = data.ends;
const BORDER = "#5b7f95", DIMMED = 0.12, LABEL_SIZE = 12, LABEL_FONT = `${LABEL_SIZE}px sans-serif`;
const strength = (id) => Math.abs(data.edges[id].weight ?? 0);
const edgeColour = (id) => data.edges[id].sign < 0 ? data.colours.negative : data.colours.positive;
const pairs = new Set(sources.map((source, id) => `${source} ${targets[id]}`));

// `genes` and `edge` are the highlighted ones; the rest follows from them in `redraw`.
const state = { least: 0, colouring: null, unconnected: data.unconnected, genes: [], edge: null };
const nodeLook = (id) => state.colouring?.colours[id] ?? data.colours.node;
const radius = (id) => data.sizes[id] / 2;

const nodes = new vis.DataSet(), edges = new vis.DataSet();
const network = new vis.Network(element("view"), { nodes, edges }, {
  physics: false,
  layout: { improvedLayout: false },
  nodes: { chosen: false, scaling: { label: false } },
  edges: { chosen: false },
  interaction: { selectConnectedEdges: false, keyboard: { enabled: true, bindToWindow: false, autoFocus: false } },
});

function show(set, ids, look) {
  const kept = new Set(ids);
  set.remove(set.getIds().filter((id) => !kept.has(id)));
  set.update(ids.map(look));
}

function redraw() {
  const chosen = new Set(state.genes), alone = state.genes.length === 1;
  state.visible = [...data.edges.keys()].filter((id) => strength(id) >= state.least);
  state.degree = data.nodes.map(() => 0);
  for (const id of state.visible) for (const gene of [sources[id], targets[id]]) state.degree[gene]++;
  const touches = (id) => [sources[id], targets[id]][alone ? "some" : "every"]((gene) => chosen.has(gene));
  state.lit = new Set(state.edge !== null ? [state.edge] : state.visible.filter(touches));
  state.near = new Set([...chosen, ...[...state.lit].flatMap((id) => [sources[id], targets[id]])]);
  state.shown = [...data.nodes.keys()].filter((id) => state.degree[id] || state.unconnected || chosen.has(id));
  state.nodeOpacity = (id) => !state.near.size || state.near.has(id) ? 1 : DIMMED;
  state.edgeOpacity = (id) => !state.near.size || state.lit.has(id) ? 0.85 : DIMMED / 2;
  show(nodes, state.shown, (id) => ({
    id,
    ...(nodes.get(id) ? {} : { x: data.positions[id][0], y: data.positions[id][1] }),
    size: radius(id),
    shape: data.regulators[id] ? "diamond" : "dot",
    opacity: state.nodeOpacity(id),
    borderWidth: alone && chosen.has(id) ? 4 : 1,
    color: { background: nodeLook(id), border: alone && chosen.has(id) ? "#000000" : BORDER },
  }));
  show(edges, state.visible, (id) => ({
    id,
    from: sources[id],
    to: targets[id],
    width: data.widths[id],
    color: { color: edgeColour(id), opacity: state.edgeOpacity(id) },
    arrows: data.edges[id].directed ? "to" : "",
    smooth: pairs.has(`${targets[id]} ${sources[id]}`) && { type: "curvedCW", roundness: 0.15 },
  }));
}

const onScreen = (id) => network.canvasToDOM(network.getPosition(id));
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: LABEL_FONT });

// Hubs first. A label takes the first side of its gene that covers no other label and no hub.
function placedLabels() {
  const { clientWidth, clientHeight } = element("view"), scale = network.getScale();
  const rank = (id) => state.genes[0] === id ? Infinity : state.degree[id];
  const genes = state.shown.filter((id) => state.nodeOpacity(id) === 1)
    .map((id) => ({ id, r: radius(id) * scale, ...onScreen(id) }))
    .filter(({ x, y }) => x > 0 && y > 0 && x < clientWidth && y < clientHeight)
    .sort((a, b) => rank(b.id) - rank(a.id));
  const taken = genes.slice(0, 15).map(({ x, y, r }) => [x - r, y - r, 2 * r, 2 * r]);
  const free = ([x, y, w, h]) => x >= 0 && x + w <= clientWidth
    && taken.every(([a, b, c, d]) => x >= a + c || a >= x + w || y >= b + d || b >= y + h);
  return genes.slice(0, genes.length > 400 ? 30 : 150).flatMap(({ id, x, y, r }) => {
    const w = ruler.measureText(data.labels[id]).width + 2, h = LABEL_SIZE + 2, gap = r + 1;
    const box = [[x - w / 2, y - gap - h], [x - w / 2, y + gap], [x + gap, y - h / 2], [x - gap - w, y - h / 2]]
      .map((corner) => [...corner, w, h]).find(free);
    if (!box) return [];
    taken.push(box);
    return [{ text: data.labels[id], x: box[0] + 1, y: box[1] + LABEL_SIZE - 1, box }];
  });
}

network.on("afterDrawing", (canvas) => {
  if (!state.shown) return;
  const ratio = canvas.canvas.width / element("view").clientWidth;
  canvas.save();
  canvas.setTransform(ratio, 0, 0, ratio, 0, 0);
  Object.assign(canvas, { font: LABEL_FONT, textAlign: "left", textBaseline: "alphabetic" });
  Object.assign(canvas, { lineWidth: 3, lineJoin: "round", strokeStyle: "#fff", fillStyle: "#000" });
  for (const { text, x, y } of placedLabels()) {
    canvas.strokeText(text, x, y);
    canvas.fillText(text, x, y);
  }
  canvas.restore();
});
