// The legend, and the files that the page saves.
const short = (value) => typeof value === "number" && value % 1 ? String(+value.toPrecision(3)) : String(value);

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const marker = (x, y, r, diamond, look) => diamond
  ? shape("polygon", { points: [x, y - r, x + r, y, x, y + r, x - r, y], stroke: BORDER, ...look })
  : shape("circle", { cx: x, cy: y, r, stroke: BORDER, ...look });
// XML cannot hold control characters.
const words = (x, y, text, look = {}) =>
  shape("text", { x, y, style: `font: ${LABEL_FONT}`, ...look }, text.replace(/[\0-\x1f]/g, " "));

function legend() {
  const line = (stroke) => (y) => shape("line", { x1: 8, x2: 28, y1: y, y2: y, stroke, "stroke-width": 3 });
  const dot = (fill, diamond) => (y) => marker(18, y, 6, diamond, { fill });
  const rows = [
    ["Positive", line(data.colours.positive)],
    ["Negative", line(data.colours.negative)],
    [`Width: ${data.weight}`],
    ["Size: number of edges"],
    ...(data.regulators.includes(true) ? [["Regulator", dot("#fff", true)]] : []),
    ...(state.colouring ? [[`Colour: ${state.colouring.column}`]] : []),
    ...(state.colouring?.key ?? []).map(([value, fill]) => [short(value), dot(fill)]),
  ];
  const width = 44 + Math.max(...rows.map(([text]) => ruler.measureText(text).width));
  const size = { width: Math.min(width, 320), height: 18 * rows.length + 8 };
  return shape("svg", size, shape("rect", { ...size, fill: "#fff", stroke: "#ccc" }),
    ...rows.flatMap(([text, draw], row) => [draw?.(13 + 18 * row) ?? "", words(draw ? 36 : 8, 17 + 18 * row, text)]));
}

function edgeShapes(id) {
  const [a, b] = [sources[id], targets[id]].map(onScreen), scale = network.getScale();
  const look = { stroke: edgeColour(id), opacity: state.edgeOpacity(id) };
  const width = Math.max(data.widths[id] * scale, 0.5), length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const line = shape("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, "stroke-width": width, ...look });
  if (!data.edges[id].directed) return [line];
  const [u, v] = [(b.x - a.x) / length, (b.y - a.y) / length], tip = radius(targets[id]) * scale;
  const at = (back, side) => [b.x - u * back - v * side, b.y - v * back + u * side], head = 3 * width + 3;
  const points = [at(tip, 0), at(tip + head, head / 2.5), at(tip + head, -head / 2.5)];
  return [line, shape("polygon", { points, fill: look.stroke, opacity: look.opacity })];
}

// The view as it stands, with the legend beside it.
function figure() {
  const { clientWidth, clientHeight } = element("view"), key = legend(), scale = network.getScale();
  const view = shape("svg", { width: clientWidth, height: clientHeight });
  for (const id of state.visible) view.append(...edgeShapes(id));
  for (const id of state.shown) {
    const { x, y } = onScreen(id), look = { fill: nodeLook(id), opacity: state.nodeOpacity(id) };
    view.append(marker(x, y, radius(id) * scale, data.regulators[id], look));
  }
  const halo = { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  view.append(...placedLabels().map(({ x, y, text }) => words(x, y, text, halo)));
  key.setAttribute("x", clientWidth);
  const size = { width: clientWidth + Math.ceil(key.getAttribute("width")) + 1, height: clientHeight };
  const whole = shape("svg", size, shape("rect", { ...size, fill: "#fff" }), view, key);
  return new XMLSerializer().serializeToString(whole);
}

function download(name, ...parts) {
  Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob(parts)) }).click();
}

async function savePicture() {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(figure())}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((picture) => download("network.png", picture));
}

// As in gnet's own CSV files, an apostrophe keeps a spreadsheet from running a name.
function edgeTable() {
  const formula = new RegExp(`^${data.formula}`), own = [...new Set(data.edges.flatMap(Object.keys))];
  const cell = (value) => typeof value === "string"
    ? `"${(formula.test(value) ? "'" : "") + value.replaceAll('"', '""')}"` : value ?? "";
  const rows = state.visible.map((id) => {
    const ends = [sources[id], targets[id]], values = own.map((name) => data.edges[id][name]);
    return [...ends.map((gene) => data.names[gene]), ...values, ...ends.map((gene) => data.labels[gene])];
  });
  const header = ["source", "target", ...own, "source_label", "target_label"];
  return [header, ...rows].map((row) => `${row.map(cell).join(",")}\n`).join("");
}

element("png").onclick = savePicture;
element("svg").onclick = () => download("network.svg", figure());
element("csv").onclick = () => download("network.csv", "\ufeff", edgeTable());
