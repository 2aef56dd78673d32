"""Tells a matrix file's names and annotation from its values, and its genes from its samples."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet.errors import InputError, InterpretationWarning, LeftOutWarning, counted, listing
from gnet.notes import Note, Notes, left_out
from gnet.readers.layout import NUMBER, Layout
from gnet.readers.text import Source, as_numbers, read_grid

NAME_HEADER = re.compile(
    r"|x|id_?ref|index|unnamed_?0|(\w*_|gene|sample|probe|probeset|patient|entrez|cell)?ids?"
    r"|(row|gene|sample)_?names?|name|genes?|samples?|probes?|probeset|patient|subject|strain"
    r"|entrez(_?gene)?|feature|barcode|cell"
)
NAMES_ELSEWHERE = ("gene", "gene_id", "geneid", "probe", "sample", "sample_id")  # not first
ANNOTATION_HEADER = re.compile(
    r"(gene_?|transcript_?|effective_?|exon_?)?(length|len|width|start|end|stop|strand|description"
    r"|symbol|name|title|type|biotype|id)s?|chr|chrom|chromosome|seqnames|(start|end)_position"
    r"|entrez(_?gene)?(_?id)?|gc(_content)?|gweight|basemean|total|sum|mean|average"
)
# Rows that counting tools and spreadsheets add below the genes.
SUMMARY_ROW = re.compile(r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:totals?|sum)")


@dataclass(frozen=True)
class Parsed:
    """A file's table as it lies in the file."""

    table: pd.DataFrame
    genes_in: str | None = None  # if the format fixes it
    notes: Notes = ()


def plain(name: Any) -> str:
    return re.sub(r"[\W_]+", "_", str(name).lower()).strip("_")


def _has_header(layout: Layout) -> bool:
    """Sample and gene names may be whole numbers, but never fractions or repeats of them."""
    cells = layout.header[1:] or layout.header
    if not all(NUMBER.fullmatch(cell) or cell == "NA" for cell in cells):
        return True
    if not layout.header[0] or NAME_HEADER.fullmatch(plain(layout.header[0])):
        return True
    return all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells)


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


def parse_text(
    source: Source, layout: Layout, row_names: bool | None, described: int = 0
) -> Parsed:
    """`described` columns after the names are known to be annotation."""
    header = _has_header(layout)
    named = _has_names(layout, header) if row_names is None else row_names
    key = 0
    if not named and row_names is None and header:
        key = next((i for i, name in enumerate(layout.header) if plain(name) in NAMES_ELSEWHERE), 0)
        named = True if key else named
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
    grid.columns = names
    for place in np.flatnonzero([dtype.kind == "O" for dtype in grid.dtypes]).tolist():
        if place < described:
            continue
        column = grid.iloc[:, place]
        numbers, words = as_numbers(column, layout, source)
        if not len(words):
            grid.isetitem(place, numbers.to_numpy())
        elif numbers.count() >= len(words) and not ANNOTATION_HEADER.fullmatch(plain(names[place])):
            raise InputError(
                f"Column '{names[place]}' of {source} holds numbers, but also the text "
                f"'{words.iloc[0]}' in row '{words.index[0]}'. Write a plain number there, or "
                "leave it empty if it is missing."
            )
    return replace(_without_blanks(grid, named), notes=tuple(notes))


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
        names = pd.Index(samples.index if hasattr(samples, "iloc") else samples).astype(str)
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


def annotation_columns(table: pd.DataFrame) -> Any:
    """Which columns of a genes x samples table describe the genes."""
    return np.array(
        [
            dtype.kind not in "iuf" or bool(ANNOTATION_HEADER.fullmatch(plain(name)))
            for name, dtype in zip(table.columns, table.dtypes, strict=True)
        ],
        bool,
    )


def samples_by_genes(
    parsed: Parsed, genes_in: str, source: Source
) -> tuple[pd.DataFrame, list[Note]]:
    table, notes = parsed.table, list(parsed.notes)
    if genes_in == "rows" and (annotation := annotation_columns(table)).any():
        text = f"Annotation columns are not samples: {listing(table.columns[annotation], 9)}."
        notes.append(Note(text, LeftOutWarning))
        table = table.loc[:, ~annotation]
    if not table.size:
        raise InputError(f"{source} holds no numbers under its header. {' '.join(notes)}".strip())
    spare = np.zeros(len(table), bool)
    if table.index.dtype.kind == "O":
        for place in {*range(min(4, len(table))), *range(max(0, len(table) - 6), len(table))}:
            spare[place] = bool(SUMMARY_ROW.fullmatch(str(table.index[place])))
        for place in np.flatnonzero(pd.isna(table.iloc[:, 0]).to_numpy()):
            remark = genes_in == "columns" or re.search(r"^\W|\s", str(table.index[place]))
            spare[place] |= bool(remark) and table.iloc[place].isna().all()
    if spare.any():
        notes.append(left_out("rows that hold totals or no values", table.index[spare]))
        table = table[~spare]
    if genes_in == "rows":
        table = pd.DataFrame(table.to_numpy().T, table.columns, table.index, copy=False)
    if not table.index.is_unique:
        raise InputError(
            f"{source} names a sample twice: {listing(table.index[table.index.duplicated()])}. "
            "Make the sample names unique, or check genes_in."
        )
    return table, notes
