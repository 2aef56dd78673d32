"""Gene names: repeats, Excel's dates, and lists of names that should match the data."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, LeftOutWarning, NamesWarning, counted, listing, suggestion
from gnet.notes import Note, Notes
from gnet.storage.schema import stored

# What Excel makes of MARCH1, SEPT2, DEC1 and their like.
_MONTHS = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\n(\d\d?-{_MONTHS}(?:-\d+)?|{_MONTHS}-\d\d|\d{{4}}-\d\d-\d\d[ 0:]*|\d\d?/\d\d?/\d+)(?=\n)"
)
SYMBOL_HEADERS = (
    "symbol",
    "genesymbol",
    "genesymbols",
    "hgncsymbol",
    "featurename",
    "genename",
    "gene",
)
_IDENTIFIERS = {
    "Ensembl IDs": r"ENS[A-Z]*[GT]\d+(\.\d+)?",
    "Affymetrix probes": r".*_(at|st)",
    "Entrez IDs or plain numbers": r"\d+",
    "gene symbols": r"[A-Za-z][\w.-]*",
}


@stored
@dataclass(frozen=True)
class Naming:
    """What is known of the genes' names. It travels with a data frame, a table and a design."""

    symbols: Mapping[Any, str] = field(default_factory=dict)
    repeats: Mapping[Any, Sequence[Any]] = field(default_factory=dict)  # new names, as they came

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Naming":
        return cls(*(frame.attrs.get(f"gnet_{name}", {}) for name in ("symbols", "repeats")))

    def attach(self, frame: pd.DataFrame) -> None:
        frame.attrs |= {
            f"gnet_{name}": _Shared(known) for name, known in vars(self).items() if known
        }

    def labels(self, names: Iterable[Any]) -> list[str]:
        """Each gene's symbol, or else its name."""
        return [self.symbols.get(name, str(name)) for name in names]

    def of_genes(self, names: Iterable[Any]) -> "Naming":
        return replace(self, symbols={n: self.symbols[n] for n in names if n in self.symbols})

    def labelled(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """With labels for these columns of genes, or of tuples of genes, if any symbol is known."""
        if not self.symbols:
            return table

        def label(genes: Any) -> Any:
            return (
                tuple(self.labels(genes)) if isinstance(genes, tuple) else self.labels([genes])[0]
            )

        found = {}
        for column in columns:
            codes, distinct = pd.factorize(table[column].to_numpy(object))
            name = "label" if len(columns) == 1 else f"{column}_label"
            found[name] = np.fromiter(map(label, distinct), object, len(distinct))[codes]
        return table.assign(**found)

    def genes_for(self, wanted: pd.Index, genes: pd.Index) -> pd.Series:
        """Indexed by the wanted names: the genes that each stands for, or else itself."""
        found = pd.Series(wanted, wanted)
        if not self.symbols:
            return found
        named = pd.Series(list(self.symbols), list(self.symbols.values()))
        named = named[named.isin(genes) & named.index.isin(wanted.difference(genes, sort=False))]
        return pd.concat([found.drop(named.index), named]) if len(named) else found

    def as_fitted(self, names: pd.Index, fitted: "Naming") -> pd.Index:
        """With each repeat of a name called what the fitted data's repeat in that place was."""
        renamed: dict[Any, Any] = {}
        for name, earlier in fitted.repeats.items():
            own = self.repeats.get(name)
            if own is not None and len(own) != len(earlier):
                raise InputError(
                    f"The new data have '{name}' {len(own)} times, and the fit had it "
                    f"{len(earlier)} times. Give the same columns, in the same order."
                )
            renamed |= dict(zip(own or (), earlier, strict=False))
        return names.map(lambda name: renamed.get(name, name)) if renamed else names


class _Shared(dict[Any, Any]):
    """pandas copies a frame's attrs deeply at every step, which for so many names is slow."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


def symbol_column(genes: pd.DataFrame) -> pd.Series | None:
    """The column of a table about genes that holds their symbols, by its header."""
    headers = [re.sub(r"[\W_]", "", str(name).lower()) for name in genes.columns]
    place = next((headers.index(h) for h in SYMBOL_HEADERS if h in headers), None)
    return None if place is None else genes.iloc[:, place]


def tidy_names(
    names: pd.Index, values_at: Callable[[Array], Any], naming: Naming, symbols: Any = None
) -> tuple[pd.Index, Naming, Notes]:
    """Unique names, and notes on anything odd. `values_at` gives some genes' values, a row each."""
    notes = []
    if names.dtype.kind not in "iu":
        if names.hasnans or "" in names:
            names = names.astype(object).where(names.notna() & (names != ""), "unnamed")
            notes.append("Genes without a name are called 'unnamed'.")
        if dates := _DATE.findall("\n" + "\n".join(map(str, names.tolist())) + "\n"):
            notes.append(
                f"{counted(len(dates), 'gene name')} look like dates made by Excel "
                f"({listing(dates)}). They are kept as they are, since 1-Mar could be MARCH1 or "
                "MARC1; restore them from the original file."
            )
    if not names.is_unique:
        repeated = np.flatnonzero(names.duplicated(keep=False))
        notes.append(
            f"Repeated gene names ({listing(names[repeated].unique())}) are all kept: the one with "
            "the highest mean keeps the name, and the others end in #2, #3 and so on."
        )
        block = values_at(repeated)
        block = pd.DataFrame(block.toarray() if hasattr(block, "toarray") else block)
        totals = block.apply(pd.to_numeric, errors="coerce").mean(axis=1).to_numpy()
        renamed, taken, copies = names.tolist(), set(names), dict.fromkeys(names[repeated], 0)
        for place in repeated[np.argsort(-totals, kind="stable")]:
            name = renamed[place]
            copies[name] += 1
            if copies[name] > 1:
                while f"{name}#{copies[name]}" in taken:
                    copies[name] += 1
                renamed[place] = f"{name}#{copies[name]}"
        groups = pd.Series(renamed).iloc[repeated].groupby(names[repeated], sort=False).agg(list)
        names, naming = (
            pd.Index(renamed, name=names.name),
            replace(naming, repeats=groups.to_dict()),
        )
    if symbols is not None:
        pairs = zip(names.tolist(), list(symbols), strict=True)
        naming = replace(
            naming,
            symbols={n: s for n, s in pairs if isinstance(s, str) and s.strip() not in ("", n)},
        )
    return names, naming, tuple(Note(text, NamesWarning) for text in notes)


def _kind(names: pd.Index) -> str:
    sample = [str(name) for name in names[:200]]
    for kind, pattern in _IDENTIFIERS.items():
        if sum(bool(re.fullmatch(pattern, name)) for name in sample) > len(sample) / 2:
            return kind
    return "other names"


def explain_mismatch(wanted: pd.Index, genes: pd.Index, samples: pd.Index) -> str:
    """Why none of the wanted names is a gene, and what to do."""
    text, known = wanted.astype(str), genes.astype(str)
    if text.isin(samples.astype(str)).any():
        return (
            "They match the other axis, the sample names, so the matrix is transposed: "
            "change genes_in, or pass X.T."
        )
    if text.isin(known).any():
        return "One side has these names as numbers and the other as text: convert one of them."
    if isinstance(genes, pd.RangeIndex):
        return "The data's columns have no names: give a DataFrame."
    if (alike := known.str.lower().isin(text.str.lower())).any():
        return f"They differ in letter case from {listing(genes[alike], 3)}: use the same case."
    if _kind(wanted) != _kind(genes):
        return (
            f"They look like {_kind(wanted)}, and the genes ({listing(genes, 3)}) like "
            f"{_kind(genes)}: use the same kind of identifier for both."
        )
    return suggestion(wanted[0], genes)


class Genes(list[Any]):
    """Names that index a data frame, as a list does, and otherwise pass for a tuple."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and tuple(self) == tuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __add__(self, other: Any) -> "Genes":
        return Genes([*self, *other])


def as_names(names: Any) -> pd.Index:
    single = isinstance(names, str) or not isinstance(names, Iterable)
    return pd.Index([names] if single else list(names), tupleize_cols=False).unique()


def match_genes(
    wanted: Any, genes: pd.Index, samples: pd.Index, role: str, naming: Naming
) -> tuple[pd.Index, Notes]:
    """The wanted names that are genes. Lists from databases always hold some that are not."""
    wanted = as_names(wanted)
    if wanted.dtype == bool:
        raise InputError(f"The {role} are a mask. Give their names, such as X.columns[mask].")
    if not len(wanted):
        raise InputError(f"The list of {role} is empty. Name at least one gene.")
    wanted = pd.Index(naming.genes_for(wanted, genes).unique(), tupleize_cols=False)
    known = wanted.isin(genes)
    if not known.any():
        raise InputError(
            f"None of the {role} ({listing(wanted, 3)}) is a gene of the data. "
            + explain_mismatch(wanted, genes, samples)
        )
    if known.all():
        return wanted, ()
    text = (
        f"{(~known).sum():,} of the {len(wanted):,} {role} are not in the data and were ignored: "
        f"{listing(wanted[~known])}."
    )
    return wanted[known], (Note(text, LeftOutWarning),)


def checked_weights(
    weights: Any, genes: pd.Index, samples: pd.Index, naming: Naming
) -> tuple[pd.Series, Notes]:
    if not isinstance(weights, pd.Series | dict):
        if np.shape(weights) != (len(genes),):
            raise InputError("prior_weights must map gene names to weights, or have one a column.")
        weights = pd.Series(weights, genes)
    series = pd.to_numeric(pd.Series(weights), errors="coerce").astype(float)
    if len(bad := series.index[~series.between(0, 1e9) | series.index.duplicated()]):
        raise InputError(f"prior_weights needs one number from 0 to 1e9 for '{bad[0]}'.")
    found = naming.genes_for(series.index, genes)
    series = series[found.index].set_axis(pd.Index(found)).loc[lambda s: ~s.index.duplicated()]
    known, notes = match_genes(series.index, genes, samples, "genes of prior_weights", naming)
    return series[known], notes
