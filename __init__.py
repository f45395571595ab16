"""bias-audit. Every Python name is internal, except the protocol in `training.protocol`."""

__version__ = "0.1.0"
