"""Tells a matrix file's names and annotation from its values, and its genes from its samples."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import (
    InputError,
    InterpretationWarning,
    LeftOutWarning,
    counted,
    listing,
    suggestion,
)
from gnet.notes import Note, Notes, left_out
from gnet.readers.layout import NUMBER, Layout
from gnet.readers.text import Source, as_numbers, read_grid

NAME_HEADER = re.compile(
    r"|x|id_?ref|index|unnamed_?0|(\w*_|gene|sample|probe|probeset|patient|entrez|cell)?ids?"
    r"|(row|gene|sample)_?names?|name|genes?|samples?|probes?|probeset|patient|subject|strain"
    r"|entrez(_?gene)?|feature|barcode|cell"
)
NAMES_ELSEWHERE = ("gene", "gene_id", "geneid", "probe", "sample", "sample_id")  # not first
NAME_WORD = re.compile(r"gene|symbol|probe|name|sample|feature|locus|(^|_)id($|_)")
ROW_NUMBERS = re.compile(r"|x|index|unnamed_?0")  # as R and pandas head them
ANNOTATION_HEADER = re.compile(
    r"(gene_?|transcript_?|effective_?|exon_?)?(length|len|width|start|end|stop|strand|description"
    r"|symbol|name|title|type|biotype|id)s?|chr|chrom|chromosome|seqnames|(start|end)_?position"
    r"|(entrez|locus_?link)(_?gene)?(_?id)?|gc(_content)?|gweight|basemean|total|sum|mean|average"
)
# What HTSeq, in its two spellings, and STAR count beside the genes.
_HTSEQ = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
SUMMARIES = [*_HTSEQ, *(f"__{name}" for name in _HTSEQ)]
SUMMARIES += ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
TOTALS = re.compile(r"__\w+|(?i:totals?|sum)")


@dataclass(frozen=True)
class Roles:
    """What the user said of a matrix file."""

    names: str | None = None  # the column that names the rows
    row_names: bool | None = None
    header: bool | None = None
    layer: str | None = None


@dataclass(frozen=True)
class Parsed:
    """A file's table as it lies in the file."""

    table: pd.DataFrame
    genes_in: str | None = None  # if the format fixes it
    notes: Notes = ()
    genes: pd.DataFrame | None = None  # about them, in their order
    faults: dict[Any, str] = field(default_factory=dict)  # of columns, if they are to hold numbers


def plain(name: Any) -> str:
    return re.sub(r"[\W_]+", "_", str(name).lower()).strip("_")


def _has_header(layout: Layout) -> bool | None:
    """None if the first row holds distinct whole numbers, which might be names or counts."""
    cells = layout.header[1:] or layout.header
    if not all(NUMBER.fullmatch(cell) or cell == "NA" for cell in cells):
        return True
    if not layout.header[0] or NAME_HEADER.fullmatch(plain(layout.header[0])):
        return True
    if not all(cell.isdigit() for cell in cells) or len(set(cells)) < len(cells):
        return False
    shapes = [re.sub(r"\d+", "0", row[0]) for row in (layout.header, *layout.rows[:9])]
    if not layout.header[0].isdigit() and "0" in shapes[0] and shapes.count(shapes[0]) > 1:
        return False  # like the identifiers below it
    in_order = len(cells) > 3 and sorted(cells, key=int) == cells
    padded = any(len(cell) > 1 and cell[0] == "0" for cell in cells)
    return in_order or padded or bool(NAME_WORD.search(plain(layout.header[0]))) or None


def _has_names(layout: Layout, header: bool) -> bool | None:
    """Whether the first column names the rows; None if it holds whole numbers that might."""
    first = [row[0] for row in layout.rows if row[0] and any(row[1:])]
    if header and NAME_HEADER.fullmatch(plain(layout.header[0])) and layout.header[0] != "x":
        return True
    words = [cell for cell in first if not NUMBER.fullmatch(cell) and cell.upper() != "NA"]
    if len(words) > len(first) / 2 or any(re.fullmatch(r"0\d+", cell) for cell in first):
        return True
    like_the_rest = len({re.sub(r"\d+", "", name) for name in layout.header[:2]}) == 1
    whole = all(cell.isdigit() for cell in first) and len(set(first)) == len(first)
    return None if whole and not like_the_rest else False


def _name_column(
    source: Source, layout: Layout, roles: Roles, header: bool
) -> tuple[bool | None, int]:
    """Whether a column names the rows, and which."""
    if roles.names is not None:
        if roles.names not in layout.header:
            raise InputError(
                f"{source} has no column '{roles.names}'. {suggestion(roles.names, layout.header)}"
            )
        return True, layout.header.index(roles.names)
    if roles.row_names is not None or not header:
        return _has_names(layout, header) if roles.row_names is None else roles.row_names, 0
    named, rows = _has_names(layout, header), [row for row in layout.rows if any(row[1:])]
    others = [i for i, name in enumerate(layout.header) if i and plain(name) in NAMES_ELSEWHERE]
    if ROW_NUMBERS.fullmatch(plain(layout.header[0])) and all(row[0].isdigit() for row in rows):
        words = len(layout.header) > 2 and not any(NUMBER.fullmatch(row[1]) for row in rows)
        others += [1] * (words and bool(NAME_WORD.search(plain(layout.header[1]))))
    elif named:
        return True, 0
    return (True, others[0]) if others else (named, 0)


def parse_text(source: Source, layout: Layout, roles: Roles, described: int = 0) -> Parsed:
    """`described` columns after the names are known to be annotation."""
    header = _has_header(layout) if roles.header is None else roles.header
    if header is None:
        parsed = parse_text(source, layout, replace(roles, header=False), described)
        if parsed.table.index.isin(SUMMARIES).any():  # HTSeq and STAR write no header
            return parsed
        raise InputError(
            f"The first row of {source} ({listing(layout.header, 4)}) could be names or counts. "
            "Say which with header=True or False (--header, --no-header)."
        )
    named, key = _name_column(source, layout, roles, header)
    text_columns = range(key, key if named is False else key + 1 + described)
    grid = read_grid(source, layout, text_columns.__contains__, header=header)
    notes = (
        []
        if header
        else [
            Note(f"{source} has no header row, so its columns are numbered.", InterpretationWarning)
        ]
    )
    if named is None:
        if grid[0].is_unique:
            raise InputError(
                f"The first column of {source}, '{layout.header[0]}', holds distinct whole "
                "numbers, which could be names or values. Say which with row_names=True or "
                "False (--row-names, --no-row-names), or call the column 'id'."
            )
        named = False
    names = pd.Index(layout.header if header else range(-named, len(layout.header) - named))
    if named:
        grid.index = pd.Index(grid.pop(key).tolist(), name=(header and names[key]) or None)
        grid = (
            grid[grid.index != names[key]]
            if header and names[key] and names[key] in grid.index
            else grid
        )
        names = names.delete(key)
    if key and ROW_NUMBERS.fullmatch(plain(names[0])) and roles.row_names is None:
        grid, names = grid.iloc[:, 1:].copy(deep=False), names[1:]
    grid.columns, faults = names, {}
    for place in np.flatnonzero([dtype.kind == "O" for dtype in grid.dtypes]).tolist():
        if place < described:
            continue
        column = grid.iloc[:, place]
        numbers, words = as_numbers(column, layout, source)
        if not len(words):
            grid.isetitem(place, numbers.to_numpy())
        elif numbers.count() >= len(words) and not ANNOTATION_HEADER.fullmatch(plain(names[place])):
            faults[names[place]] = (
                f"Column '{names[place]}' of {source} holds numbers, but also the text "
                f"'{words.iloc[0]}' in row '{words.index[0]}'. Write a plain number there, or "
                "leave it empty if it is missing."
            )
    return replace(_without_blanks(grid, named), notes=tuple(notes), faults=faults)


def _without_blanks(grid: pd.DataFrame, named: bool) -> Parsed:
    if grid.shape[1] and grid.iloc[:, -1].isna().any() | grid.iloc[:, 0].isna().any():
        gaps = grid.isna().to_numpy()
        nameless = grid.index == "" if named else True
        grid = grid.loc[~(gaps.all(axis=1) & nameless), ~(gaps.all(axis=0) & (grid.columns == ""))]
    elif "" in grid.columns:
        grid = grid.loc[:, (grid.columns != "") | grid.notna().any().to_numpy()]
    return Parsed(grid if named else grid.reset_index(drop=True))


def orientation(parsed: Parsed, genes_in: str | None, samples: Any, source: Source) -> str:
    table = parsed.table
    if parsed.genes_in is not None:
        if genes_in not in (None, parsed.genes_in):
            raise InputError(
                f"The format of {source} has genes in {parsed.genes_in}. Leave genes_in out."
            )
        return parsed.genes_in
    proven = None
    if samples is not None:
        names = sample_names(samples)
        across, down = (
            not isinstance(axis, pd.RangeIndex) and axis.astype(str).isin(names).any()
            for axis in (table.columns, table.index)
        )
        proven = None if across == down else "rows" if across else "columns"
    if genes_in is None and proven is None:
        raise InputError(
            f"Say where the genes of {source} are, with genes_in='rows' or 'columns' (--genes-in). "
            f"It has {counted(len(table), 'row')} ({listing(table.index, 3)}) and "
            f"{counted(table.shape[1], 'column')} ({listing(table.columns, 3)})."
        )
    if genes_in is not None and proven not in (None, genes_in):
        raise InputError(
            f"The sample sheet's names match the other axis of {source}, its {genes_in}, so it "
            f"would be read transposed. Use genes_in='{proven}' (--genes-in {proven})."
        )
    return str(genes_in or proven)


def annotation_columns(parsed: Parsed) -> Array:
    """Which columns of a genes x samples table are known to describe the genes."""
    table = parsed.table
    known = np.array(
        [bool(ANNOTATION_HEADER.fullmatch(plain(name))) for name in table.columns], bool
    )
    text = np.array([dtype.kind not in "iuf" for dtype in table.dtypes], bool)
    # Numbers with some text among them are a sample with a fault, unless annotation follows.
    before = np.logical_or.accumulate(known[::-1])[::-1] & (np.arange(len(known)) < len(known) / 2)
    return np.asarray(known | (text & (before | ~table.columns.isin(list(parsed.faults)))))


def _doubtful(table: pd.DataFrame, annotation: Array) -> Array:
    """Columns of numbers that may be no samples: they stand among the leading annotation, or
    they stand at one end and are whole where the samples are not."""
    first = table.iloc[:200].loc[:, ~annotation].to_numpy(float, na_value=np.nan)
    whole = annotation.copy()
    whole[~annotation] = ~(first % 1 > 0).any(axis=0) & (np.nan_to_num(first) != 0).any(axis=0)
    ends = np.logical_and.accumulate(whole) | np.logical_and.accumulate(whole[::-1])[::-1]
    ends &= len(first) >= 10 and whole[~annotation].mean() < 0.5
    leading = np.flatnonzero(annotation[: len(annotation) // 2])
    return np.asarray((ends | (np.arange(len(whole)) < leading.max(initial=0))) & ~annotation)


def _sample_columns(parsed: Parsed, samples: Any, source: Source) -> Array:
    table, annotation = parsed.table, annotation_columns(parsed)
    listed = table.columns.astype(str).isin(sample_names(samples))
    annotation &= ~listed
    for name in table.columns[~annotation].intersection(list(parsed.faults)):
        if listed[table.columns == name].any() or not listed.any():
            raise InputError(parsed.faults[name])
        annotation |= table.columns == name
    if (
        parsed.genes_in is not None
        or annotation.all()
        or (listed.any() and not hasattr(samples, "iloc"))
    ):
        return np.asarray(~annotation)
    doubtful = _doubtful(table, annotation) & ~listed
    if doubtful.any() and not listed.any():
        raise InputError(
            f"The columns {listing(table.columns[doubtful], 9)} of {source} could be samples or "
            "describe the genes. Name the samples with samples= (--samples), or remove them."
        )
    return np.asarray(~annotation & ~doubtful)


def sample_names(samples: Any) -> pd.Index:
    given = () if samples is None else samples.index if hasattr(samples, "iloc") else samples
    return pd.Index(given).astype(str)


def _without_summaries(table: pd.DataFrame, genes_in: str) -> tuple[pd.DataFrame, Notes]:
    """Without the rows, and columns of genes, that counting tools and spreadsheets add."""
    spare = [np.zeros(count, bool) for count in table.shape]
    for axis in {0, int(genes_in == "columns")}:
        names = table.axes[axis]
        if names.dtype.kind == "O":
            spare[axis] = names.isin(SUMMARIES)
            for place in {*range(min(4, len(names))), *range(max(0, len(names) - 6), len(names))}:
                spare[axis][place] |= bool(TOTALS.fullmatch(str(names[place])))
    if table.index.dtype.kind == "O":
        for place in np.flatnonzero(pd.isna(table.iloc[:, 0]).to_numpy()):
            remark = genes_in == "columns" or re.search(r"^\W|\s", str(table.index[place]))
            spare[0][place] |= bool(remark) and table.iloc[place].isna().all()
    notes = tuple(
        left_out(f"{what} that hold totals or no values", names[which])
        for what, names, which in zip(("rows", "columns"), table.axes, spare, strict=True)
        if which.any()
    )
    return table.loc[~spare[0], ~spare[1]] if notes else table, notes


def samples_by_genes(
    parsed: Parsed, genes_in: str, samples: Any, source: Source
) -> tuple[pd.DataFrame, list[Note]]:
    """A list of `samples` chooses among them. A sheet only settles what is in doubt."""
    table, notes = parsed.table, list(parsed.notes)
    if genes_in == "columns" and parsed.faults:
        raise InputError(next(iter(parsed.faults.values())))
    if genes_in == "rows" and not (kept := _sample_columns(parsed, samples, source)).all():
        text = f"Annotation columns are not samples: {listing(table.columns[~kept], 9)}."
        notes.append(Note(text, LeftOutWarning))
        table = table.loc[:, kept]
    if samples is not None and not hasattr(samples, "iloc"):
        axis = int(genes_in == "rows")
        if (
            0
            < (chosen := table.axes[axis].astype(str).isin(sample_names(samples))).sum()
            < len(chosen)
        ):
            notes.append(left_out("what samples= does not name", table.axes[axis][~chosen]))
            table = table.loc[:, chosen] if axis else table.loc[chosen]
    if not table.size:
        raise InputError(f"{source} holds no numbers under its header. {' '.join(notes)}".strip())
    if parsed.genes is None:
        table, said = _without_summaries(table, genes_in)
        notes += said
    if genes_in == "rows":
        table = pd.DataFrame(table.to_numpy().T, table.columns, table.index, copy=False)
    if not table.index.is_unique:
        raise InputError(
            f"{source} names a sample twice: {listing(table.index[table.index.duplicated()])}. "
            "Make the sample names unique, or check genes_in."
        )
    return table, notes
