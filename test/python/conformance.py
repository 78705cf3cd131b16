"""Runs the cases of test/conformance/, which come as JSON on standard input, on the package `model`."""

import json
import pickle
import sys
import unittest

import model as classes

from osteon.errors import InputError
from osteon.tree import Diff, Map, Node

World = classes.World


def attribute(name):
    return name.split("|")[-1]


def follow(model, route):
    at = model
    for step in route:
        if isinstance(step, str):
            at = getattr(at, attribute(step))
        elif isinstance(step, int):
            at = at[step]
        elif "item" in step:
            at = at[step["item"]]
        else:
            at = at.get(*evaluate(model, step["key"])) if "key" in step else at.named(step["named"])
    return at


def evaluate(model, value):
    if isinstance(value, list):
        return [evaluate(model, each) for each in value]
    if not isinstance(value, dict):
        return value
    if "int" in value:
        return int(value["int"])
    if "bytes" in value:
        return bytes(value["bytes"])
    if "data" in value:
        return value["data"]
    if "pairs" in value:
        return dict(evaluate(model, value["pairs"]))
    if "at" in value:
        return follow(model, value["at"])
    fields = {attribute(name): evaluate(model, each) for name, each in value.get("with", {}).items()}
    return getattr(classes, attribute(value["new"]))(**fields)


class Case(unittest.TestCase):
    maxDiff = None

    def __init__(self, case):
        super().__init__()
        self.case = case

    def __str__(self):
        return self.case["name"]

    def assert_fails(self, text, work, *arguments):
        with self.assertRaises((InputError, TypeError, ValueError, AttributeError)) as caught:
            work(*arguments)
        self.assertIn("" if text is True else text, str(caught.exception))

    def take(self, model, step):
        match step:
            case {"get": route, "is": value}:
                expected = evaluate(model, value)
                (self.assertIs if isinstance(expected, Node) else self.assertEqual)(
                    follow(model, route), expected
                )
            case {"set": [*route, name], "to": value}:
                setattr(follow(model, route), attribute(name), evaluate(model, value))
            case {"add": route, "element": value}:
                follow(model, route).add(evaluate(model, value))
            case {"delete": route, "key": key}:
                if isinstance(held := follow(model, route), Map):
                    del held[key[0]]
                else:
                    held.delete(*evaluate(model, key))
            case {"put": route, "key": key, "value": value}:
                follow(model, route)[evaluate(model, key)] = evaluate(model, value)
            case {"move": route, "from": old, "to": new}:
                follow(model, route)[new] = follow(model, route).pop(old)
            case {"path": path, "is": value}:
                self.assertEqual(model.get(path), value)
            case {"member": [enum, name], "is": value}:
                member = getattr(classes, enum)[name]
                self.assertEqual((int(member), getattr(classes, enum)(value)), (value, member))
            case {"apply": changes}:
                model.apply(Diff.from_data({"Changes": changes}))
            case {"yaml": text}:
                self.assertEqual(model.to_yaml(), text)
            case {"data": data}:
                self.assertEqual(model.to_data(), data)
            case {"diff": changes}:
                self.assertEqual(
                    World.from_yaml(self.case["start"]).diff(model).to_data(), {"Changes": changes}
                )
            case {"problems": paths}:
                self.assertEqual([problem.path for problem in model.verify()], paths)
            case _:
                self.fail(f"unknown step {step}")

    def runTest(self):
        if "fails" in self.case:
            return self.assert_fails(self.case["fails"], World.from_yaml, self.case["start"])
        model = World.from_yaml(self.case["start"])
        for step in self.case["steps"]:
            if "fails" in step:
                before = model.to_yaml()
                self.assert_fails(step["fails"], self.take, model, step)
                self.assertEqual(model.to_yaml(), before)
            else:
                self.take(model, step)
        self.assertEqual(model.clone(), model)
        self.assertEqual(pickle.loads(pickle.dumps(model)), model)
        self.assertEqual(World.from_yaml(model.to_yaml()), model)
        self.assertEqual(World.from_data(json.loads(json.dumps(model.to_data()))), model)


unittest.TextTestRunner().run(unittest.TestSuite(map(Case, json.load(sys.stdin))))
