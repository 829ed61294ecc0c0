"""The command's `model` file. The library knows its layout, and finds its columns in a table."""

import csv
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from evowatt import _apply
from evowatt._anndata import annotation, header_of, is_anndata, matrix_of
from evowatt._confounders import Confounders, _as_columns, _has_names
from evowatt._fit import Frozen
from evowatt._frames import as_table, cells_of, take
from evowatt._library import Loans, Path, call, ffi, freed, items, lib, make, text
from evowatt._matching import names_of
from evowatt._table import Codes, _packed, _word, composed
from evowatt._target import split_outcome


@contextmanager
def _header(names: Sequence[str]) -> Iterator[Any]:
    """The library numbers the names that columns share, so they lose the numbers that they have."""
    plain = [_word(name).removesuffix(f"#{place + 1}") for place, name in enumerate(names)]
    with freed(
        make(lib.ew_header_new, _packed(plain, Loans()), len(plain)), lib.ew_header_free
    ) as header:
        yield header


def _describe(
    names: Sequence[str], places: Sequence[int], words: dict[int, Codes], loans: Loans
) -> list[Any]:
    with _header(names) as header:
        columns = [lib.ew_header_describe(header, place) for place in places]
        for index, column in enumerate(columns):
            own = [*map(_word, words.get(index, ()))]
            column.name = loans.hold(ffi.new("char[]", ffi.string(column.name)))
            column.words, column.word_count = _packed(own, loans), len(own)
    return columns


def save_model(selector: Any, path: Path) -> None:
    frozen: Frozen = selector._frozen
    if not frozen.model:
        raise ValueError("kmeans predicts nothing, so it has no model to save")
    loans, inputs = Loans(), frozen.inputs or selector.selected_.indices
    names = getattr(selector, "feature_names_in_", [""] * selector.n_features_in_)
    columns = _describe(names, inputs, frozen.words, loans)
    if sites := frozen.confounders:
        columns += _describe(sites.names, range(len(sites.names)), sites.words, loans)
    columns += _describe([frozen.target], [0], {0: frozen.classes}, loans)
    model = ffi.new("ew_named_model *")
    model.features, model.confounders = len(inputs), len(sites.names) if sites else 0
    model.columns = loans.hold(ffi.new("ew_model_column[]", columns))
    model.frozen = loans.hold(ffi.from_buffer(frozen.model)), len(frozen.model)
    with _header(names) as header:
        model.unnamed_columns = lib.ew_header_unnamed_columns(header)
    call(lib.ew_named_model_save, model, loans.text(path))


def _read_words(column: Any) -> Codes:
    words, start = [], column.words
    for _ in range(column.word_count):
        words.append(text(start))
        start += len(ffi.string(start)) + 1
    # A file holds only text, and such labels were most likely numbers.
    whole = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", word) for word in words)
    return {int(word) if whole else composed(word): code for code, word in enumerate(words)}


def _words_of(columns: Sequence[Any]) -> dict[int, Codes]:
    return {index: _read_words(own) for index, own in enumerate(columns) if own.word_count}


class Model:
    """What `evowatt select --out`, `FeatureSelector.save` or R's `write_model` wrote.

    `path` is the file, or the run's folder. `selected` is the panel; `features` are the columns
    that the model reads, which under a transform of whole rows are more.
    """

    def __init__(self, path: Path) -> None:
        path = os.path.join(path, "model") if os.path.isdir(path) else path
        made = make(lib.ew_named_model_load, Loans().text(path))
        stored = self._stored = ffi.gc(made, lib.ew_named_model_free)
        columns = items(stored.columns, stored.features + stored.confounders + 1)
        names = [composed(text(column.name)) for column in columns]
        self.features: list[str] = names[: stored.features]
        self.confounders: list[str] = names[stored.features : -1]
        self.target: str = names[-1]
        places, count = ffi.new("uint32_t[]", stored.features), ffi.new("size_t *")
        call(lib.ew_frozen_panel, stored.frozen, stored.features, places, count)
        self._panel = items(places, count[0])
        self.selected: list[str] = [self.features[place] for place in self._panel]
        sites = Confounders(self.confounders, False, _words_of(columns[stored.features : -1]))
        self._frozen = Frozen(
            ffi.buffer(stored.frozen.bytes, stored.frozen.size)[:],
            _read_words(columns[-1]),
            _words_of(columns[: stored.features]),
            sites if self.confounders else None,
        )
        self._gaps: set[Any] = {code.strip() for code in next(csv.reader([text(stored.missing)]))}
        for code in list(self._gaps):
            with suppress(ValueError):
                self._gaps |= {float(code), float(np.float32(code))}

    def __repr__(self) -> str:
        return f"Model(target={self.target!r}, selected={self.selected!r})"

    def _find(self, names: Sequence[str], title: str, first: int, count: int) -> list[int]:
        places = ffi.new("uint32_t[]", count)
        with _header(names) as header:
            call(lib.ew_header_match, header, title.encode(), self._stored, first, count, places)
        return list(places)

    def _with_gaps(self, table: Any) -> Any:
        """Blanks the codes that the run was given with --missing."""
        if not self._gaps:
            return table
        cells = [np.asarray(cells_of(table, index), object) for index in range(table.shape[1])]
        blank = np.frompyfunc(lambda cell: None if cell in self._gaps else cell, 1, 1)
        return blank(np.column_stack(cells))

    def _find_confounders(self, X: Any, adjust: Any, rows: int) -> Any:
        title = "X" if adjust is None else "adjust"
        table = _as_columns(adjust, rows) if adjust is not None else X.obs if is_anndata(X) else X
        if adjust is None or _has_names(table):
            names = names_of(table) or [""] * table.shape[1]
            found = self._find(names, title, len(self.features), len(self.confounders))
            table = take(table, columns=found)
        return self._with_gaps(table)

    def apply(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        event: Any = None,
        adjust: Any = None,
        model: str = "auto",
        allow_new_sites: bool = False,
        rescale: bool = False,
        same_units: bool = False,
    ) -> _apply.Predictions:
        """As `FeatureSelector.apply`. Without `adjust`, confounders are found in X by name."""
        options = _apply.read_options(model, rescale, same_units)
        y, groups = annotation(X, "y", y), annotation(X, "groups", groups)
        y, event = split_outcome(y, annotation(X, "event", event))
        table, adjust = as_table(matrix_of(X), "X"), annotation(X, "adjust", adjust)
        header = names_of(header_of(X))
        inputs = self._find(header or [""] * table.shape[1], "X", 0, len(self.features))
        if self.confounders:
            adjust = self._find_confounders(X if is_anndata(X) else table, adjust, table.shape[0])
        names = header or [f"x{place + 1}" for place in range(table.shape[1])]
        if self._gaps:
            table, names = self._with_gaps(take(table, columns=inputs)), self.features
            inputs = list(range(len(inputs)))
            y = y if y is None else self._with_gaps(_as_columns(y, len(table)))[:, 0]
        others = np.delete(np.arange(len(names)), inputs).tolist()
        # It stands for a selector that was fitted on a table with these columns.
        fitted = SimpleNamespace(
            _frozen=replace(self._frozen, inputs=inputs, left_out=others),
            selected_=SimpleNamespace(indices=[inputs[place] for place in self._panel]),
            feature_names_in_=np.array(names, object),
            n_jobs=None,
        )
        return _apply.apply(
            fitted, table, names, y, event, groups, adjust, options, allow_new_sites
        )
