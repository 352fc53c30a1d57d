"""Fills the templates of exports."""

from collections.abc import Callable, Mapping


def filler(name: str, filters: Mapping[str, Callable[..., str]]) -> Callable[..., str]:
    """Whatever goes into an HTML template is escaped."""
    import jinja2  # here, or every command would start a tenth slower

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tuiconsole.runs"),
        autoescape=name.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(filters)
    return templates.get_template(f"{name}.jinja").render
