"""The one reader of edge tables. A column's role comes from its header, or from the user."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet.errors import InputError, InterpretationWarning, listing, suggestion
from gnet.notes import Note, Notes, left_out
from gnet.output.tables import unguarded
from gnet.readers.layout import NUMBER, split
from gnet.readers.sheets import read_text_table, typed_table
from gnet.readers.text import Source

# Without punctuation, and the likeliest first. OmniPath's `source` holds protein accessions.
HEADERS = {
    "source": "sourcegenesymbol source tf regulatorgenename regulator regulatorname regulatorygene "
    "regulatorvalues transcriptionfactor tfname gene1 from",
    "target": "targetgenesymbol target regulatedname targetgene targetvalues regulatedgene "
    "gene2 to",
    "weight": "weight importance edgeweight score mi mivalues odds priorodds confidence",
    "sign": "sign mor regulation mode modeofregulation function effect type interaction",
}
NEVER_WEIGHTS = re.compile(
    r"(adj|log\d*)?[pq](val(ues?)?|adj)?|fdr|.*(betweenness|pmids?|id)|unnamed\d+|"
)
SIGNS = {
    **dict.fromkeys(["+", "1", "+1", "activation", "activator", "activates", "positive"], 1),
    **dict.fromkeys(
        ["-", "-1", "repression", "repressor", "represses", "inhibition", "negative"], -1
    ),
    **dict.fromkeys(["", "0", "?", "+-", "-+", "+?", "-?", "unknown", "dual"], 0),
}
REGULON_ENDING = re.compile(r"(_extended)?[_ ]?\(([+-]|\d+g)\)$")  # as SCENIC names them
OWN_HEADER = ["source", "target", "weight", "sign", "directed"]
UNWEIGHTED = "gnet_unweighted"  # in the attrs of edges whose weights of 1 are only a default


@dataclass(frozen=True)
class EdgeColumns:
    """The columns that the user chose."""

    source: Any = None
    target: Any = None
    weight: Any = None
    sign: Any = None


def _word(name: Any) -> str:
    return re.sub(r"^\d+\)|[\W_]", "", str(name).lower())  # RegulonDB numbers its headers


def _candidates(columns: Any, role: str) -> list[Any]:
    return [name for word in HEADERS[role].split() for name in columns if _word(name) == word]


def _numbers(column: pd.Series) -> pd.Series | None:
    if column.dtype.kind == "b":
        return column.astype(float)
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    return numbers if numbers.count() == column.count() else None


def _signs(column: pd.Series) -> Any:
    """Missing for a word that is not known; None if the column is not one of signs."""
    if (numbers := _numbers(column)) is not None:
        return np.sign(numbers.fillna(0))
    words = column.astype(object).where(column.notna(), "").astype(str).str.strip().str.lower()
    signs = words.map(SIGNS)
    return signs if signs.notna().all() or signs.isin([1, -1]).any() else None


def has_known_ends(table: pd.DataFrame) -> bool:
    return bool(_candidates(table, "source") or _candidates(table, "target"))


def is_weighted(edges: pd.DataFrame) -> bool:
    return not (edges.attrs.get(UNWEIGHTED) and (edges["weight"] == 1).all())


def unused_numbers(edges: pd.DataFrame) -> pd.DataFrame:
    """The columns of numbers that have no role."""
    others = (
        name for name in edges.columns if name not in (*OWN_HEADER, *_candidates(edges, "sign"))
    )
    found = {name: _numbers(edges[name]) for name in others}
    return pd.DataFrame({name: v for name, v in found.items() if v is not None and v.count()})


def possible_weights(edges: pd.DataFrame) -> pd.DataFrame:
    numbers = unused_numbers(edges)
    return numbers[[name for name in numbers if not NEVER_WEIGHTS.fullmatch(_word(name))]]


def _ends(table: pd.DataFrame, chosen: EdgeColumns) -> pd.DataFrame:
    for role in ("source", "target"):
        names = [name] if (name := getattr(chosen, role)) is not None else _candidates(table, role)
        if not names:
            raise InputError(
                f"No column of the edges ({listing(table.columns, 9)}) is known as the {role}. "
                f"Rename one, or choose it with {role}= (--edge-{role})."
            )
        if names[0] != role:
            table = table.rename(columns={role: f"{role}_id", names[0]: role})
        if _word(names[0]) == "regulatorgenename" and names[1:]:  # a complex or compound has none
            table[role] = table[role].replace("", np.nan).fillna(table[names[1]])
    return table


def with_roles(table: pd.DataFrame, chosen: EdgeColumns) -> tuple[pd.DataFrame, Notes]:
    """With the columns source, target and weight, and sign if the table has one."""
    if not table.columns.is_unique:
        raise InputError("The edges have two columns of one name. Rename one.")
    for name in vars(chosen).values():
        if name is not None and name not in table:
            raise InputError(
                f"The edges have no column '{name}'. {suggestion(name, table.columns)}"
            )
    table, notes = _ends(table, chosen), Notes()
    words = table["source"].isin([w for w in table["source"].unique() if _word(w) in _NOT_GENES])
    if words.any():
        targets = table["target"][words].astype(object).fillna("").astype(str)
        spare = np.flatnonzero(words)[
            targets.map(_word).isin(HEADERS["target"].split()) | targets.str.fullmatch(r"[\d.]*")
        ]
        if len(spare):
            notes = (left_out("rows of totals or headers", table["source"].iloc[spare]),)
        table = table.iloc[np.delete(np.arange(len(table)), spare)]
    weights = _candidates(table, "weight") if chosen.weight is None else [chosen.weight]
    for name in (name for name in weights if name != chosen.sign):
        if (numbers := _numbers(table[name])) is not None:
            table = table.drop(columns=[name, "weight"], errors="ignore").assign(weight=numbers)
            break
        if name in ("weight", "score", chosen.weight):
            cells = table[name].dropna()
            odd = cells[pd.to_numeric(cells, errors="coerce").isna()]
            raise InputError(f"The column '{name}' of the edges must hold numbers: {listing(odd)}.")
    else:
        table = table.rename(columns={"weight": "sign"}).assign(weight=1.0)
        table.attrs[UNWEIGHTED] = True
    table, said = _with_sign(table, chosen)
    return table, notes + said


def _with_sign(table: pd.DataFrame, chosen: EdgeColumns) -> tuple[pd.DataFrame, Notes]:
    names = _candidates(table, "sign") if chosen.sign in (None, "weight") else [chosen.sign]
    signs = next((found for name in names if (found := _signs(table[name])) is not None), None)
    if signs is None and {"is_stimulation", "is_inhibition"} <= set(table.columns):  # OmniPath's
        signs = table["is_stimulation"].astype(int) - table["is_inhibition"].astype(int)
    if signs is None and (chosen.sign is not None or "sign" in table):
        raise InputError(f"The column '{chosen.sign or 'sign'}' must hold numbers, or + and -.")
    if signs is None:
        return table, ()
    signed = table.assign(sign=signs.fillna(0).astype(np.int64))
    if signs.notna().all():
        return signed, ()
    words = table[signs.name][signs.isna().to_numpy()].unique()
    text = f"Edges whose '{signs.name}' is {listing(words)} have the sign 0, for unknown."
    return signed, (Note(text, InterpretationWarning),)


_NOT_GENES = {*HEADERS["source"].split(), "total", "totals", "sum"}


def by_position(table: pd.DataFrame) -> pd.DataFrame:
    """Names for the columns of a table without a header: DREAM's, TRRUST's or RegulonDB's."""
    table = table.set_axis([f"column {i + 1}" for i in range(table.shape[1])], axis=1)
    identified = table.shape[1] > 4 and table.iloc[:, 0].astype(str).str.match(r"ECK\d|RDB").all()
    names = table.columns[[1, 3, 4]] if identified else table.columns[:3]
    roles = dict(zip(names, ["source", "target"], strict=False))
    if len(names) > 2:
        third = table[names[2]]
        if (
            _numbers(third) is not None
            or third.astype(str).str.fullmatch(NUMBER.pattern).mean() > 0.5
        ):
            roles[names[2]] = "weight"
        elif _signs(third) is not None:
            roles[names[2]] = "mode"
    return table.rename(columns=roles)


def _lists(source: Source) -> pd.DataFrame:
    """A line for each regulator: GMT's name, description and genes, or ARACNe's .adj."""
    with source.opened() as file:
        lines = [line for line in file if line.strip() and line[0] not in ">#"]
    rows: list[tuple[Any, ...]] = []
    for line in lines:  # pySCENIC writes SOX2(+),tf=SOX2,score=3.1,NANOG
        name, *cells = split(line, "\t" if "\t" in line else ",")
        if source.extension == ".adj":
            rows += [(name, *pair) for pair in zip(cells[::2], cells[1::2], strict=False)]
        else:
            regulator, mode = REGULON_ENDING.sub("", name), "-" if name.endswith("(-)") else "+"
            rows += [(regulator, gene, mode) for gene in cells[1:] if gene and "=" not in gene]
    if lines and not rows:
        raise InputError(f"{source} lists no targets. Separate the fields of a line with tabs.")
    third = "mi" if source.extension == ".adj" else "sign"
    return pd.DataFrame(rows, columns=["source", "target", third])


def _motif_table(source: Source, separator: str) -> pd.DataFrame:
    """What `pyscenic ctx` writes: for each motif, a Python list of targets and importances."""
    with source.opened() as file:
        table = pd.read_csv(file, sep=separator, header=1, dtype=str, na_filter=False)[1:]
    if not {"TargetGenes", "Context"} <= set(table.columns):
        raise InputError(f"{source} lacks pySCENIC's TargetGenes or Context. Give the whole table.")
    motifs = zip(table.iloc[:, 0], table["TargetGenes"], table["Context"], strict=True)
    rows = [
        (regulator, gene, importance, "-" if "repressing" in context else "+")
        for regulator, targets, context in motifs
        for gene, importance in re.findall(r"'([^']+)'\)?, (?:np\.\w+\()?([^)]+)\)", targets)
    ]
    return pd.DataFrame(rows, columns=OWN_HEADER[:4]).drop_duplicates(["source", "target", "sign"])


def _own_table(source: Source) -> pd.DataFrame | None:
    """One that gnet wrote, in which even the spaces round a name count."""
    first = source.first_line().replace('"', "")
    if not first.startswith(tuple(separator.join(OWN_HEADER) for separator in "\t,")):
        return None
    with source.opened() as file:
        table = pd.read_csv(file, sep=first[len("source")], dtype=str, keep_default_na=False)
    table = table[(table != table.columns).any(axis=1) & (table != "").any(axis=1)]
    for name in table.columns[2:]:  # float() gives back exactly what was written
        column = table[name].mask(table[name] == "")
        if column.dropna().isin(["True", "False"]).all() and column.count():
            table[name] = column.map({"True": True, "False": False})
        elif _numbers(column) is not None:
            whole = column.notna().all() and column.str.fullmatch(r"-?\d+").all()
            table[name] = column.astype(np.int64 if whole else float)
        else:
            table[name] = column
    return table


def _loose_table(source: Source, chosen: EdgeColumns) -> pd.DataFrame:
    layout = source.layout()
    first = layout.header
    known = {
        role: getattr(chosen, role) in first or bool(_candidates(first, role)) for role in HEADERS
    }
    words_over_numbers = any(
        not NUMBER.fullmatch(name)
        and all(len(row) > place and NUMBER.fullmatch(row[place]) for row in layout.rows)
        for place, name in enumerate(first[2:3], 2)
        if layout.rows
    )
    header = (
        (known["source"] and known["target"])
        or words_over_numbers
        or any(n in first for n in vars(chosen).values())
    )
    text = read_text_table(source, layout, header)
    if text.shape[1] < 2:
        raise InputError(f"{source} is no edge table. It needs one source and one target column.")
    text = text.replace("^−", "-", regex=True)
    if not header:
        text = by_position(text)
    elif not (known["source"] or known["target"]):
        text.columns = ["source", "target", *text.columns[2:]]
    names = {
        chosen.source,
        chosen.target,
        *_candidates(text, "source"),
        *_candidates(text, "target"),
    }
    kept = [
        name for name in text.columns if name in names or _word(name) in HEADERS["sign"].split()
    ]
    repeated = text[kept[0]].map(_word).isin(HEADERS["source"].split()) if kept else []
    if np.any(repeated):  # a second header, which would make every column text
        text.loc[repeated, text.columns.difference(kept)] = ""
    return pd.concat([text[kept], typed_table(text.drop(columns=kept), layout, source)], axis=1)


def read_edges(source: Source, chosen: EdgeColumns) -> tuple[pd.DataFrame, Notes]:
    if source.extension in (".gmt", ".adj"):
        table = _lists(source)
    elif not (first := source.first_line()):  # DREAM's format, without edges
        table = pd.DataFrame(columns=["source", "target"])
    elif first.startswith((",,Enrichment", "\t\tEnrichment")):
        table = _motif_table(source, first[0])
    elif (table := _own_table(source)) is None:
        table = _loose_table(source, chosen)
    try:
        table, notes = with_roles(table, chosen)
    except InputError as error:
        raise InputError(f"In {source}: {error}") from None
    if len(table) and source.extension == ".csv":
        table = table.assign(source=unguarded(table["source"]), target=unguarded(table["target"]))
    return table.replace({"source": {"": None}, "target": {"": None}}), notes
