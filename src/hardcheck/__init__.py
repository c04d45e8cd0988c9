"""Machine-check the mathematics of why learning is hard.

Names resolve on first use, so that `hardcheck.kernel` runs with no third-party package installed.
"""

from importlib import import_module

_HOMES = {
    "analyze": "api.analyze",
    "certify": "api.certify",
    "check": "api.check",
    "generate": "api.generate",
    "reduce": "api.reduce",
    "solve": "api.solve",
    "train": "api.train",
    "verify": "api.verify",
    "CheckResult": "runtime.results",
    "Claim": "runtime.claims",
    "InputError": "runtime.errors",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hardcheck' has no attribute {name!r}")
    return getattr(import_module(f"hardcheck.{_HOMES[name]}"), name)
