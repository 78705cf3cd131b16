"""A binary with its model."""

from osteon.artifacts import Artifact
from osteon.errors import ConflictError
from osteon.project.project import Project

__all__ = ["Artifact", "ConflictError", "Project"]
