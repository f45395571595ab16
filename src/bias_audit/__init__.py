"""bias-audit. Every Python name is internal, except the protocol in `training.protocol`."""

from .layout import PROJECT_FOLDER

__version__ = "0.1.0"

# In a checkout, training/ and reports/ lie beside the models. A wheel has them in the package.
if str(PROJECT_FOLDER) not in __path__:
    __path__.append(str(PROJECT_FOLDER))
