"""Feature selection and optimisation on every core and GPU, with their time and energy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evowatt._effects import Effect, Formula
from evowatt._library import EvowattWarning, lib, text
from evowatt._meter import Energy, EnergyEstimate, Meter
from evowatt._minimize import minimize
from evowatt._objective import Objective
from evowatt._optimizer import Optimizer
from evowatt._run import Device, Run, devices
from evowatt._scores import Estimate, Scores
from evowatt._tuner import Tuner, Tuning

if TYPE_CHECKING:
    from evowatt._model import Model
    from evowatt._selection import HeldOut, Stability, Subset
    from evowatt._selector import FeatureSelector

__version__ = text(lib.ew_version())
__all__ = [
    "Device",
    "Effect",
    "Energy",
    "EnergyEstimate",
    "Estimate",
    "EvowattWarning",
    "FeatureSelector",
    "Formula",
    "HeldOut",
    "Meter",
    "Model",
    "Objective",
    "Optimizer",
    "Run",
    "Scores",
    "Stability",
    "Subset",
    "Tuner",
    "Tuning",
    "devices",
    "minimize",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # scikit-learn takes a second to import, which a program that only measures is spared.
        if name not in __all__:
            raise AttributeError(f"module 'evowatt' has no attribute {name!r}")
        module = {"FeatureSelector": "_selector", "Model": "_model"}.get(name, "_selection")
        return getattr(import_module(f"evowatt.{module}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
