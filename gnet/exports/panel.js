// The search, the lists and the controls. The details always describe what is highlighted.
const MOST_LISTED = 100, HUBS = 10;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const named = (id) => data.labels[id] + (data.labels[id] === data.names[id] ? "" : ` (${data.names[id]})`);
const texts = data.nodes.map((node, id) =>
  [data.labels[id], data.names[id], ...Object.values(node).filter((value) => typeof value === "string")]);
const searchable = texts.map((own) => own.map(folded));
const describe = (values) => Object.entries(values).map(([name, value]) => `${name}: ${short(value)}`);

// An item is its text, and what choosing it does.
function list(id, items) {
  const more = items.length > MOST_LISTED ? [[`and ${counted(items.length - MOST_LISTED, "other")}`]] : [];
  element(id).replaceChildren(...[...items.slice(0, MOST_LISTED), ...more].map(([textContent, onclick]) => {
    const item = document.createElement("li");
    item.append(onclick ? Object.assign(document.createElement("button"), { textContent, onclick }) : textContent);
    return item;
  }));
}

function neighbour(edge, gene) {
  const outward = sources[edge] === gene, other = outward ? targets[edge] : sources[edge];
  const { sign, directed, weight } = data.edges[edge], arrow = directed ? (outward ? "→ " : "← ") : "";
  const kind = sign < 0 ? "negative" : sign > 0 ? "positive" : "sign unknown";
  return [`${arrow}${named(other)}: ${kind}, ${data.weight} ${short(weight)}`, () => choose([other])];
}

function details() {
  const [gene] = state.genes;
  if (state.edge !== null) {
    const { weight, ...others } = data.edges[state.edge];
    const [source, target] = [sources, targets].map((ends) => named(ends[state.edge]));
    return describe({ source, target, [data.weight]: weight, ...others });
  }
  if (state.genes.length === 1) {
    return [named(gene), ...describe(data.nodes[gene]), state.lit.size ? "Neighbours:" : "No edge is shown."];
  }
  if (state.genes.length) return [`Module ${data.nodes[gene].module}: ${counted(state.genes.length, "gene")}`];
  const all = state.visible.length === data.edges.length ? "" : `${state.visible.length.toLocaleString("en")} of `;
  return [`${counted(state.shown.length, "gene")}, ${all}${counted(data.edges.length, "edge")}.`,
    "Choose a gene or an edge. Escape clears the choice."];
}

function refresh() {
  redraw();
  const byDegree = (ids) => [...ids].sort((a, b) => state.degree[b] - state.degree[a]);
  const item = (id) => [`${named(id)}: ${counted(state.degree[id], "edge")}`, () => choose([id])];
  const own = [...state.lit].sort((a, b) => strength(b) - strength(a));
  const connected = byDegree(state.shown.filter((id) => state.degree[id])), modules = new Map();
  for (const id of connected) {
    const { module } = data.nodes[id];
    if (module) (modules.get(module) ?? modules.set(module, []).get(module)).push(id);
  }
  element("details").textContent = details().join("\n");
  list("neighbours", state.genes.length === 1 ? own.map((id) => neighbour(id, state.genes[0])) : byDegree(state.genes).map(item));
  list("hubs", connected.slice(0, HUBS).map(item));
  list("modules", [...modules].sort((a, b) => b[1].length - a[1].length).map(([name, ids]) => [
    `${name}: ${counted(ids.length, "gene")}, ${ids.slice(0, 3).map((id) => data.labels[id]).join(", ")}`,
    () => choose(ids),
  ]));
  element("legend").replaceChildren(state.shown.length ? legend() : "");
}

function choose(genes, edge = null, move = true) {
  const lost = document.activeElement?.closest("#neighbours, #hubs, #modules");
  Object.assign(state, { genes, edge });
  refresh();
  if (move) network.fit({ nodes: [...(state.near.size ? state.near : state.shown)], maxZoomLevel: 1 });
  // The chosen button is gone with its list, so the keyboard goes on from the new neighbours.
  if (lost) (element("neighbours").querySelector("button") ?? element("search")).focus();
}

function find() {
  const text = folded(element("search").value.trim());
  const closeness = (id) => Math.max(...searchable[id].map((own) => own === text ? 3 : own.startsWith(text) ? 2 : +own.includes(text)));
  const found = text ? [...data.nodes.keys()].map((id) => [id, closeness(id)]).filter(([, close]) => close) : [];
  found.sort((a, b) => b[1] - a[1] || state.degree[b[0]] - state.degree[a[0]]);
  list("matches", found.length < 2 ? [] : found.map(([id]) => {
    const place = searchable[id].findIndex((own) => own.includes(text));
    return [named(id) + (place > 1 ? `: ${texts[id][place]}` : ""), () => choose([id])];
  }));
  choose(found.slice(0, 1).map(([id]) => id));
  if (text && !found.length) list("matches", [[`No gene matches ${element("search").value}.`]]);
}

// The slider steps through the edges' own weights.
const steps = [...new Set([...data.edges.keys()].map(strength))].sort((a, b) => a - b);
function filter() {
  state.least = steps[element("threshold").value] ?? 0;
  element("least").value = short(state.least);
  element("threshold").setAttribute("aria-valuetext", short(state.least));
  if (state.edge !== null && strength(state.edge) < state.least) state.edge = null;
  refresh();
}

function recolour() {
  state.colouring = data.colourings.find(({ column }) => column === element("colour").value);
  refresh();
}

for (const name of ["title", "about", "weight", "grouping"]) element(name).textContent = data[name];
list("notes", data.notes.map((note) => [note]));
if (!data.edges.length) element("empty").textContent = data.notes.at(-1) ?? "The network has no edges.";
element("colour").append(new Option("nothing", ""), ...data.colourings.map(({ column }) => new Option(column, column)));
Object.assign(element("colour"), { value: data.colour, onchange: recolour });
Object.assign(element("threshold"), { max: Math.max(steps.length - 1, 0), value: 0, oninput: filter });
Object.assign(element("unconnected"), {
  checked: state.unconnected,
  onchange: ({ target }) => { state.unconnected = target.checked; choose(state.genes, state.edge); },
});
element("search").oninput = find;
document.onkeydown = ({ key }) => {
  if (key === "Escape") { element("search").value = ""; find(); }
};
network.on("click", ({ nodes: genes, edges: [edge] }) => choose(genes, genes.length ? null : edge ?? null, false));
recolour();
filter();
network.once("afterDrawing", () => choose(state.genes));
