"""Filling a page's template. Whatever users wrote is escaped."""

from functools import cache

import jinja2

from semetric import __version__
from semetric.bundle import PACKAGE
from semetric.pages.pictures import thumbnail

TEMPLATES = PACKAGE / "pages" / "templates"


def render(template: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["thumbnail"] = cache(thumbnail)
    return environment.get_template(template).render(**values, version=__version__)
