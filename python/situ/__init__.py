"""Situ from Python: load a model once, run it many times, and read the results with pandas.

    import situ
    model = situ.load("pond.yaml", parameters=["pond.catchment"])
    run = model.run(set={"pond.catchment": "3 km2"}, seed=1)
    run["pond.volume"]    # a pandas Series by time
    run.criteria          # {name: value}

The manual's page python.md tells the rest.
"""
from ._analysis import fit, optimize, sample, sensitivity
from ._errors import Error, ModelError, ModelWarning, NoSeries, Paused, RunFailed
from ._library import lib, text_of
from ._model import Model, load
from ._outline import Parameter, Resource
from ._run import Reading, Run, open as open  # noqa: F401
from ._score import Score
from ._study import compare

__version__ = text_of(lib.situ_version())
# `open` is left out, so that `from situ import *` does not hide Python's own.
__all__ = ["Error", "Model", "ModelError", "ModelWarning", "NoSeries", "Parameter", "Paused", "Reading", "Resource", "Run", "RunFailed",
           "Score", "compare", "fit", "load", "optimize", "sample", "sensitivity"]
