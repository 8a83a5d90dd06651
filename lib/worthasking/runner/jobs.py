"""Finding a notebook and checking its parameters, before anything runs."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from worthasking.notebook.parameters import Parameter, ParameterError, declared, resolve
from worthasking.paths import NOTEBOOKS

PAPERS = ["01", "02", "03", "04", "05"]


@dataclass(frozen=True)
class Job:
    """A notebook with checked parameters: all that another machine needs to run it."""

    name: str
    source: str  # the notebook's JSON
    given: dict[str, Any]  # what papermill injects
    values: dict[str, Any]  # every parameter, with the defaults
    inputs: dict[str, str]  # the parameters that name a file to read, and its absolute path


class Notebook:
    """A shipped notebook, by name, number or both, or else any notebook by its path.

    >>> Notebook("batch_size").name == Notebook("05").name == "05_batch_size"
    True
    """

    def __init__(self, name: str) -> None:
        self.path = _find(name)
        self.name = self.path.stem
        try:
            self.source = self.path.read_text(encoding="utf-8")
            self.cells = json.loads(self.source)["cells"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{name} is not a Jupyter notebook") from None
        self.parameters = self._declared()

    @property
    def title(self) -> str:
        """The first heading."""
        prose = [c["source"] for c in self.cells if c["cell_type"] == "markdown"]
        return "".join(prose[0]).partition("\n")[0].lstrip("# ") if prose else ""

    def job(self, given: Mapping[str, Any]) -> Job:
        """Check the given parameters. A notebook that was run before keeps those of that run."""
        given = self._injected() | {
            name: self._untyped(name, value) for name, value in given.items()
        }
        if given:
            values = resolve(self.parameters, given)
        else:  # checking the defaults would only import the library a second time
            values = {name: p.default for name, p in self.parameters.items()}
        inputs = {}
        for name, value in values.items():
            kind = self.parameters[name].annotation.removesuffix(" | None")
            if kind in ("File", "NewFile") and value:
                path = Path(value).expanduser().absolute()
                if kind == "File" and not path.is_file():
                    if name not in given:
                        continue  # the notebook knows where its default is
                    raise ParameterError(f"{name} should be a file, and there is none at {path}")
                values[name] = given[name] = str(path)
                if kind == "File":
                    inputs[name] = str(path)
        return Job(self.name, self.source, {name: values[name] for name in given}, values, inputs)

    def _tagged(self, tag: str) -> str:
        tagged = (c for c in self.cells if tag in c["metadata"].get("tags", []))
        return "".join(next(tagged, {"source": ""})["source"])

    def _declared(self) -> dict[str, Parameter]:
        cell = self._tagged("parameters")
        with suppress(SyntaxError, ValueError):
            if (parameters := declared(cell)) or not cell:
                return parameters
        # Someone's own notebook, which need not declare types.
        from papermill.translators import PythonTranslator

        found = PythonTranslator.inspect({"source": cell})
        return {
            p.name: Parameter("Any", _literal(p.default), _literal(p.default), p.help)
            for p in found
        }

    def _untyped(self, name: str, value: Any) -> Any:
        """Read text as a Python value, if the parameter has no type and its default is not text."""
        p = self.parameters.get(name)
        if p and p.annotation == "Any" and not isinstance(p.default, str):
            return _literal(value)
        return value

    def _injected(self) -> dict[str, Any]:
        lines = ast.parse(self._tagged("injected-parameters")).body
        assignments = (line for line in lines if isinstance(line, ast.Assign))
        return {ast.unparse(a.targets[0]): ast.literal_eval(a.value) for a in assignments}


def jobs_for(notebooks: list[Notebook], given: Mapping[str, Any]) -> list[Job]:
    """A job for each notebook. A parameter goes to those that have it, and one of them must.

    >>> jobs = jobs_for([Notebook("01"), Notebook("02")], {"n_rows": "1e4"})
    >>> [job.given for job in jobs]
    [{}, {'n_rows': 10000}]
    """
    if len({notebook.name for notebook in notebooks}) < len(notebooks):
        raise ValueError("two of the notebooks have the same name, and would share a folder")
    known = {name: p for notebook in notebooks for name, p in notebook.parameters.items()}
    if unknown := given.keys() - known.keys():
        resolve(known, dict.fromkeys(unknown))  # refuses them, with the nearest name
    return [n.job({k: v for k, v in given.items() if k in n.parameters}) for n in notebooks]


def shipped() -> list[Path]:
    """The notebooks that come with the package, in reading order.

    >>> shipped()[0].name
    '01_reject_option.ipynb'
    """
    return sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))


def _find(name: str) -> Path:
    if name.endswith(".ipynb") and Path(name).expanduser().is_file():
        return Path(name).expanduser().resolve()
    names = {re.sub(r"^\d+_", "", path.stem): path for path in shipped()}
    for short, path in names.items():
        if name in (short, path.stem, path.name) or name.zfill(2) == path.stem[:2]:
            return path
    nearest = get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]}?" if nearest else "`worthasking list` shows them"
    if Path(name).is_file():
        hint = f"to read that file, write -p data {name}"
    raise ValueError(f"there is no notebook {name}: {hint}")


def _literal(text: Any) -> Any:
    if isinstance(text, list):
        return [_literal(item) for item in text]
    with suppress(SyntaxError, ValueError):
        return ast.literal_eval({"true": "True", "false": "False"}.get(str(text), text))
    return text
