"""Results as files for a spreadsheet."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from orchestrator.errors import InputError
from orchestrator.ownership import adopt, claim, publishing, withdraw
from orchestrator.store import answer_tables
from orchestrator.store.records import Records, Run
from orchestrator.store.results import Results
from orchestrator.store.spreadsheet import as_text

if TYPE_CHECKING:
    import pandas as pd

_SHEET_ROWS = 1_048_575
_LONGEST_STEM = 80
_BEGINNINGS = {
    "runs": b"name,test,",
    "curves": b"run,",
    "parameters": b"parameter,value,unit,low,high,",
    "materials": b"test,name,value,unit,origin,",
    "concrete": b"property,value,unit,low,high,",
}

Tables = dict[str, "pd.DataFrame"]


def export_csv(tables: Tables, folder: Path) -> list[Path]:
    paths = {name: folder / f"{name}.csv" for name in _BEGINNINGS}
    for name, path in paths.items():
        adopt(path, BOM_UTF8 + _BEGINNINGS[name])
    claim(*(paths[name] for name in tables))
    for name, path in paths.items():
        if name in tables:
            _write(tables[name], path)
        else:
            withdraw(path)
    return [paths[name] for name in tables]


def file_stems(names: Iterable[str]) -> Iterator[str]:
    """A test may have any name, and two may differ only in what a file's name cannot hold."""
    taken = set()
    for name in names:
        plain = re.sub(r"\W+", "-", name)[-_LONGEST_STEM:].strip("-") or "test"
        stems = (f"{plain}-{number}" if number > 1 else plain for number in count(1))
        stem = next(each for each in stems if each.casefold() not in taken)
        taken.add(stem.casefold())
        yield stem


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table whose headings have their units."""
    _write(_labelled(table, {}), path)


def _write(table: pd.DataFrame, path: Path) -> None:
    with publishing(path) as scratch:
        table.to_csv(scratch, index=False, float_format="%.9g", encoding="utf-8-sig")


def export_workbook(tables: Tables, folder: Path) -> list[Path]:
    from openpyxl import Workbook

    path = folder / "results.xlsx"
    if len(tables["curves"]) > _SHEET_ROWS:
        raise InputError(f"the curves have {len(tables['curves']):,} rows, too many for a sheet. Export CSV.")
    workbook = Workbook(write_only=True)  # pandas would keep an object for every cell.
    for name, table in tables.items():
        sheet = workbook.create_sheet(name)
        sheet.append(list(table))
        for row in table.itertuples(index=False, name=None):
            sheet.append([cell if cell == cell else None for cell in row])
    _adopt_workbook(path)
    with publishing(path) as scratch:
        workbook.save(scratch)
    return [path]


def _adopt_workbook(path: Path) -> None:
    """Ours has our sheets, and begins as openpyxl begins a file: no spreadsheet program has saved it."""
    with suppress(FileNotFoundError, BadZipFile, KeyError), ZipFile(path) as archive:
        if b'name="curves"' in archive.read("xl/workbook.xml"):
            adopt(path, rb"PK.{28}docProps/app\.xml")


def tables(results: Results, present: Mapping[str, Run], *, outdated: bool, everything: bool) -> Tables:
    """Tabulate the `present` study's runs and the last answer with its own, or else `everything`.

    The column "current" says whether a row belongs to the present study.
    """
    recorded = results.records.runs
    answers = results.campaign.runs(results.records) if results.finished else []
    names = {*present, *(run.name for run in answers)}
    everything = everything or (outdated and not results.finished)
    chosen = Results(
        Records(
            {name: present.get(name, run) for name, run in recorded.items() if everything or name in names}
        )
    )
    found = {
        "runs": chosen.runs.assign(current=chosen.runs.index.isin(list(present))).reset_index(),
        "curves": chosen.curves,
    }
    if results.finished:
        answer = {
            "parameters": results.parameters,
            "materials": answer_tables.materials(results.conclusion),
            "concrete": answer_tables.concrete(results.conclusion),
        }
        marks = {"solver": results.conclusion.solver, "current": not outdated}
        found |= {name: table.reset_index().assign(**marks) for name, table in answer.items() if len(table)}
    units = chosen.units | {"peak_load": "N", "strength": "MPa"}
    return {name: _labelled(table, units) for name, table in found.items()}


def _labelled(table: pd.DataFrame, units: dict[str, str]) -> pd.DataFrame:
    """Put units into the headings, and keep every word from being taken for a formula."""
    texts = {
        column: table[column].map(_cell) for column in table.select_dtypes(exclude=["number", "category"])
    }
    headings = {
        column: _cell(f"{column} ({units[column]})" if units.get(column) else column) for column in table
    }
    return table.assign(**texts).rename(columns=headings)


def _cell(value: object) -> object:
    return _plain(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    """A curve's table repeats its name in every row."""
    return as_text("".join(letter if letter.isprintable() else " " for letter in text))
