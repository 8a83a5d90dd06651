"""Reading and checking a notebook's parameters, for the runner and for the notebook itself.

A parameters cell holds one declaration a line:

    n_rows: Count = 101_000  # rows in each stream (quick: 5_000)

The annotation is a built-in type or one from this module. The value in brackets replaces the
default when the `quick` parameter is true.
"""

import ast
import re
from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError


class ParameterError(ValueError):
    """A parameter is unknown, or has a value that it does not accept."""


def _allow_exponent(value: Any) -> Any:
    is_scientific = isinstance(value, str) and re.fullmatch(r"[\d.]+e\+?\d+", value.lower())
    return float(value) if is_scientific else value


def _key_of(module: str, table: str) -> AfterValidator:
    """Accept the keys of one of the library's tables, which is imported only when needed."""

    def check(name: str) -> str:
        names = getattr(import_module(f"worthasking.{module}"), table)
        if name not in names:
            raise ValueError(f"should be one of {', '.join(names)}")
        return name

    return AfterValidator(check)


Count = Annotated[int, BeforeValidator(_allow_exponent), Field(ge=1)]
Repeats = Annotated[Count, Field(ge=2)]  # enough for an interval
Seed = Annotated[int, BeforeValidator(_allow_exponent), Field(ge=0, lt=2**31)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
File = Annotated[str, "a path, which the runner makes absolute"]
NewFile = Annotated[str, "the same, for a file that need not exist yet"]
Stream = Annotated[str, _key_of("stream", "STREAMS")]
Dataset = Annotated[str, _key_of("datasets", "DATASETS")]
PoolStrategy = Annotated[str, _key_of("pool", "STRATEGIES")]
Model = Literal["best", "parzen", "logistic", "forest"]
Learner = Literal["NaiveBayes", "HoeffdingTreeNB"]


class Parameter(NamedTuple):
    """One line of a parameters cell."""

    annotation: str
    default: Any
    quick: Any
    meaning: str


def declared(cell: str) -> dict[str, Parameter]:
    """The parameters that a cell declares: none, unless declarations are all that it holds.

    >>> declared("n: Count = 100  # repeats (quick: 2)")
    {'n': Parameter(annotation='Count', default=100, quick=2, meaning='repeats')}
    """
    parameters = {}
    for node in ast.parse(cell).body:
        if not (isinstance(node, ast.AnnAssign) and node.value):
            return {}
        last_line = cell.splitlines()[(node.end_lineno or 1) - 1].encode()
        comment = last_line[node.end_col_offset :].decode().strip(" #")
        meaning, _, quick = comment.partition("(quick: ")
        default = ast.literal_eval(node.value)
        parameters[ast.unparse(node.target)] = Parameter(
            ast.unparse(node.annotation),
            default,
            ast.literal_eval(quick.removesuffix(")")) if quick else default,
            meaning.strip(),
        )
    return parameters


def resolve(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's checked value. Text, as a command line gives it, is converted.

    >>> resolve(declared("sizes: list[Count] = [8]"), {"sizes": "[1, 1e2]"})
    {'sizes': [1, 100]}
    """
    for name in sorted(given.keys() - parameters.keys(), key=str):
        nearest = get_close_matches(str(name), parameters, n=1, cutoff=0.5)
        hint = f"did you mean {nearest[0]}?" if nearest else f"there are {', '.join(parameters)}"
        raise ParameterError(f"unknown parameter {name}: {hint}")
    quick = "quick" in parameters and _convert(
        "quick", "bool", given.get("quick", parameters["quick"].default)
    )
    values = {
        name: _convert(name, p.annotation, given.get(name, p.quick if quick else p.default))
        for name, p in parameters.items()
    }
    for name, value in values.items():
        if value == [] and parameters[name].default:
            raise ParameterError(f"{name} should list at least one value")
    n_train, n_rows = values.get("n_train"), values.get("n_rows")
    if n_train and n_rows and n_train >= n_rows:
        raise ParameterError(f"n_train should be less than n_rows ({n_rows}), not {n_train}")
    return values


def _convert(name: str, annotation: str, given: Any) -> Any:
    kind, value = eval(annotation, globals()), given
    is_list = get_origin(kind) is list
    if type(None) in get_args(kind) and str(value).lower() in ("none", "null", ""):
        return None
    try:
        if is_list and isinstance(value, str):
            value = yaml.load(value if value.startswith("[") else f"[{value}]", yaml.BaseLoader)
        elif is_list and not isinstance(value, list | tuple):
            value = [value]
        value = TypeAdapter(kind, config={"coerce_numbers_to_str": True}).validate_python(value)
    except yaml.YAMLError:
        raise ParameterError(f"{name} should be a list such as [1, 4], not {given!r}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        accepts = re.sub(r"^(Input|Value error,) |, (unable|got) .*", "", fault["msg"])
        raise ParameterError(f"{name} {accepts}, not {fault['input']!r}") from None
    return list(dict.fromkeys(value)) if is_list else value
