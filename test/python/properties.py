"""Prints what Python makes of triples of random models, which come as JSON on standard input."""

import json
import sys
import warnings

from model import World

from osteon.tree import Diff, Map, Node
from osteon.tree.fields import KindField, ReferenceField

warnings.simplefilter("ignore", DeprecationWarning)


def rewrite(value):
    """Reads every field as a script does, and assigns it again. A reference that dangles cannot be."""
    if isinstance(value, Node):
        for field in value._struct.fields:
            held = getattr(value, field.attribute)
            if isinstance(field, KindField | ReferenceField) or field.is_const:
                continue
            if field.wire not in ("Route", "Aliases", "Nets"):
                setattr(value, field.attribute, rewrite(held))
    elif isinstance(value, Map):
        return {key: rewrite(each) for key, each in value.items()}
    elif hasattr(value, "_in_order"):
        return [rewrite(each) for each in value]
    return value


def results(texts):
    base, ours, theirs = (rewrite(World.from_yaml(text)) for text in texts)
    diff = Diff.from_yaml(base.diff(ours).to_yaml())
    merged, conflicts = World.merge(base, ours, theirs)
    data = base.to_data()
    base.apply(diff)
    assert base == ours
    base.apply(diff.invert())
    return {
        "data": data,
        "text": base.clone().to_yaml(),
        "diff": base.diff(ours).to_yaml(),
        "merged": merged.to_data(),
        "conflicts": [conflict.path for conflict in conflicts],
    }


print(json.dumps([results(texts) for texts in json.load(sys.stdin)]))
