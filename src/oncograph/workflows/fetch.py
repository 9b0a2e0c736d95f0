"""`oncograph fetch`."""

from pathlib import Path

from oncograph.errors import InputError
from oncograph.io.public.cache import cache_folder
from oncograph.io.public.names import Dataset, catalogue, dataset, expanded
from oncograph.workflows.console import say


def _named(name: str) -> Dataset:
    if found := dataset(name):
        return found
    raise InputError(f"{name!r} is not a public name. `oncograph fetch` alone lists them.")


def _fetch(found: Dataset) -> None:
    found.fetch()
    terms = (f"Licence: {r.service.licence}. Cite: {r.service.citation}." for r in found.remotes)
    say(found.name, [*(str(remote.path) for remote in found.remotes), *dict.fromkeys(terms)])
    if platform := found.platform():
        try:
            _fetch(platform)
        except InputError as error:  # GEO annotates only some platforms
            say(f"Its probes need a table of genes, for --platform. {error}")


def fetch(names: list[str]) -> None:
    for found in [_named(str(name)) for name in expanded([Path(name) for name in names])]:
        _fetch(found)
    if not names:
        lines = (
            f"{one.name:17}{one.about}. Licence: {one.main.service.licence}." for one in catalogue()
        )
        say(
            "Each name works wherever a file does. The first four stand for any of their kind.",
            lines,
        )
        say(f"TCGA stands for all 33 cohorts. Downloads are kept in {cache_folder()}.")
