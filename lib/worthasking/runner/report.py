"""An executed notebook as one HTML page without code, which loads nothing from elsewhere."""

from html import escape
from typing import Any

from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 16px/1.55 system-ui, sans-serif; max-width: 58em; margin: 2em auto; padding: 0 1em }}
img {{ max-width: 100%; height: auto }}
table {{ border-collapse: collapse; margin: 1em 0; font-size: 14px }}
th, td {{ border-bottom: 1px solid #ddd; padding: .2em .7em; text-align: right }}
code {{ background: #f3f3f3; padding: 0 .2em }}
.output_subarea {{ overflow-x: auto }}
</style></head><body>
{body}
</body></html>
"""


class _Renderer(IPythonRenderer):
    """Writes formulas as MathML, which browsers draw without a script."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        is_neighbour = ":" not in url and not url.startswith("#")  # the page travels alone
        return text if is_neighbour else super().link(text, url, title)

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")


def report(notebook: Any, title: str) -> str:
    """The page. Exercises, which ask for code, are left out with it."""
    markdown = MarkdownWithMath(_Renderer(escape=False, exclude_anchor_links=True))
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_output_prompt=True,
        filters={"markdown2html": markdown.render, "clean_html": lambda html: html},
    )
    prose = notebook.copy()
    prose["cells"] = [cell for cell in notebook.cells if "<summary>Solution" not in cell.source]
    body, _ = exporter.from_notebook_node(prose)
    return PAGE.format(title=escape(title), body=body)
