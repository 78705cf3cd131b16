import os
import unittest
from dataclasses import replace

from osteon.errors import InputError
from osteon.filters import RegionFilter
from osteon.plugins import Pass, Producer
from osteon.project import Project

INVENTORY = os.path.join(os.path.dirname(__file__), "..", "..", "..", "examples", "inventory")


class OnClear(Pass):
    name = "on-clear"
    work = None

    def rewrite(self, rewriter):
        if self.work and rewriter.function.name == "inventory_clear":
            self.work(rewriter)


class Callees(Producer):
    name, on = "callees", ("Function",)

    def produce(self, model, entities):
        return " ".join(each.name for each in entities)


class Plugins(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.hook = OnClear()
        cls.project = Project.open(INVENTORY, plugins=[cls.hook, Callees()])

    def rewritten(self, work):
        function = self.project.model.functions.named("inventory_clear")
        self.hook.work = work
        self.addCleanup(setattr, self.hook, "work", None)
        function.comment += "."
        return function.decompile().text

    def test_a_pass_over_regions_decides_a_branch(self):
        def skip_loops(rewriter):
            [loops] = rewriter.code.find_regions(RegionFilter(region=lambda each, *_: each.kind == "Loop"))
            for block in loops[0].blocks:
                outside = [each for each in block.successors if each not in loops[0].blocks]
                if outside:
                    rewriter.decide(block.values[-1], outside[0])
                    rewriter.comment(block.values[-1], "Once only.")

        text = self.rewritten(skip_loops)
        self.assertIn("Once only.", text)
        self.assertNotRegex(text, r"\b(while|for) ")

    def test_a_mistake_is_raised_where_it_is_made(self):
        def mistake(rewriter):
            self.assertRaisesRegex(
                InputError, "does not fit", rewriter.replace, rewriter.code.values[0], 2**64
            )
            self.assertRaises(InputError, rewriter.remove, rewriter.function.code().values[1])
            raise LookupError

        self.assertRaises(LookupError, self.rewritten, mistake)

    def test_an_artifact_of_a_call_tree(self):
        main = self.project.model.functions.named("main")
        names = " ".join(each.name for each in main.call_tree())
        self.assertEqual(main.get_artifact("callees", call_tree=True).text, names)
        self.assertIn(" inventory_clear", names)

    def test_filters_select_what_the_slow_way_does(self):
        def is_call(value):
            return value.opcode == "call"

        def within(inner, outer):
            return inner.parent is not None and (inner.parent == outer or within(inner.parent, outer))

        for code in self.project.get_artifact("code").model.functions:
            self.assertCountEqual(code.structured_blocks, code.blocks)
            for quantifier, test, slow in [("some", is_call, any), ("every", lambda v: not is_call(v), all)]:
                regions = list(reversed(code.regions))
                found = [r for r in regions if slow(test(v) for block in r.blocks for v in block.values)]
                filters = [
                    RegionFilter(selection=each, quantifier=quantifier, instruction=test)
                    for each in ("all", "maximal", "minimal")
                ]
                maximal = [r for r in found if not any(within(r, other) for other in found)]
                minimal = [r for r in found if not any(within(other, r) for other in found)]
                self.assertEqual(code.find_regions(*filters), [found, maximal, minimal])
                last_words = [replace(each, region=lambda _, contents, __: contents) for each in filters]
                self.assertEqual(code.find_regions(*last_words), [found, maximal, minimal])
