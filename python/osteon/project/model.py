"""The model of an open project: `osteon.model`'s classes, with artifact accessors, `commit` and `revert`."""

from osteon.model.project import *  # noqa: F403
