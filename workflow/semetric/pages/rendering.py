"""Filling a page's template, with its style, script and data. Whatever users wrote is escaped."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache

import jinja2
from markupsafe import Markup

from semetric import __version__
from semetric.bundle import PACKAGE
from semetric.errors import counted

TEMPLATES = [PACKAGE / "pages" / own / "templates" for own in ("", "report", "review")]


def render(page: str, scripts: Sequence[str], **values: object) -> str:
    """The page's own template, sheet and scripts, on those that all pages share."""
    style = _source("base.css") + _source(f"{page}.css")
    script = _source("base.js") + "".join(_source(f"{page}.{name}.js") for name in scripts)
    template = _environment().get_template(f"{page}.html")
    text = template.render(**values, name=page, style=style, script=script)
    return text.encode(errors="replace").decode()  # a notice may name a file that is not UTF-8


def as_json(value: object) -> str:
    """With no "<", so that no name can end the element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
    )
    environment.globals |= {"version": __version__, "counted": counted}
    environment.filters |= {
        "digest": digest,
        "json": lambda value: Markup(as_json(value)),
        "name": _name,
    }
    return environment


def _name(text: str) -> Markup:
    """As `nameOf` in base.js."""
    return Markup("<bdi>{}</bdi>").format(Markup("<wbr>").join(re.split("(?<=[_/])", text)))


def _source(name: str) -> str:
    return jinja2.FileSystemLoader(TEMPLATES).get_source(_environment(), name)[0]
