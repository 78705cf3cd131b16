import pickle
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import osteon.evidence
import osteon.layout
import osteon.model
import osteon.project.model
from osteon.errors import InputError
from osteon.project import Artifact, ConflictError, Project
from osteon.steps import Step, StepManager

REPOSITORY = Path(__file__).parents[3]
INVENTORY = REPOSITORY / "examples" / "inventory"


class Rename(Step):
    name = "rename"

    def run(self, model):
        model.functions.named("reorder").name = "order_more"
        return True


class Projects(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.analysed = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "analysed")
        Project.analyze(INVENTORY, output=cls.analysed)

    def setUp(self):
        self.folder = self.analysed.with_name(self._testMethodName)
        shutil.copytree(self.analysed, self.folder)
        self.project = Project.open(self.folder)
        self.model = self.project.model
        self.function = self.model.functions.named("reorder")

    def stored(self):
        return osteon.model.Binary.load(self.folder / "model.yml")

    def test_objects_stay_valid_across_commit_and_revert(self):
        field = self.model.type_definitions.named("item").fields[0]
        for name in ("one", "two"):
            self.function.name = field.name = name
            self.model.commit()
            self.assertEqual(self.stored(), self.model)
        self.function.name = field.name = "three"
        added = self.model.functions.add(osteon.model.Function(entry="0x1:Code_x86_64"))
        self.project.revert()
        self.assertEqual((self.function.name, field.name), ("two", "two"))
        self.assertNotIn(added, self.model.functions)

    def test_undo_and_redo_show_in_objects_that_are_held(self):
        before = self.model.clone()
        self.function.name = "renamed"
        self.model.commit()
        self.assertEqual(len(before.diff(self.model).changes), 1)
        self.project.undo()
        self.assertEqual((self.function.name, self.stored()), ("reorder", before))
        self.project.redo()
        self.assertEqual(self.function.name, "renamed")
        self.assertRaisesRegex(InputError, "nothing to redo", self.project.redo)

    def test_an_invalid_model_is_not_stored(self):
        before = self.stored()
        self.model.type_definitions.named("item").size = 1
        self.assertRaisesRegex(InputError, "/TypeDefinitions/", self.project.commit)
        self.assertEqual(self.stored(), before)

    def test_two_writers(self):
        other = Project.open(self.folder)
        other.model.functions.named("reorder").comment = "theirs"
        other.commit()
        self.function.name = "ours"
        self.project.commit()
        self.assertEqual((self.function.name, self.function.comment), ("ours", "theirs"))
        other.model.functions.named("reorder").name = "late"
        self.assertRaises(ConflictError, other.commit)

    def test_an_artifact_reflects_an_uncommitted_edit(self):
        self.function.name = "not_yet_stored"
        header = self.function.header()
        self.assertIn("not_yet_stored(", header.text)
        self.assertEqual(header.text, self.function.get_artifact("header").text)
        self.assertEqual(header.text, self.project.get_artifact("header", self.function.address).text)
        self.assertIn("_Static_assert", self.model.header(assertions=True).text)
        self.assertRaises(TypeError, self.model.header, asertions=True)

    def test_edits_show_in_objects_that_are_held(self):
        project, item = self.project, self.model.type_definitions.named("item")
        field = item.fields[0]
        project.rename(field, "first")
        project.comment("reorder", "a note")
        self.assertEqual((field.name, self.function.comment), ("first", "a note"))

        self.assertEqual(project.declare("struct pair { int a, b; };").types, 1)
        pair = self.model.type_definitions.named("pair")
        parameter = self.function.prototype.definition.arguments[0]
        pointer = osteon.model.PointerType(
            pointer_size=8, pointee_type=osteon.model.DefinedType(definition=pair)
        )
        project.retype(parameter, pointer)
        self.assertIs(parameter.type.pointee_type.definition, pair)
        own = project.split(parameter)
        self.assertIs(parameter.type.pointee_type.definition, own)
        self.assertIs(project.merge(pair, own), pair)
        self.assertIs(parameter.type.pointee_type.definition, pair)
        project.retype(parameter, "char *")
        self.assertEqual(parameter.type.pointee_type.primitive_kind, "Char")

        project.remove(self.function)
        self.assertIsNone(self.model.function_at(self.function.address))
        self.assertIs(project.define(self.function.address, "again"), self.model.functions.named("again"))
        self.assertRaisesRegex(InputError, "did you mean", project.rename, "mian", "x")
        project.commit()
        self.assertEqual(self.stored(), self.model)

    def test_layers(self):
        self.assertIsInstance(self.function, osteon.project.model.Function)
        self.assertIsInstance(self.function, osteon.model.Function)
        self.assertIs(type(pickle.loads(pickle.dumps(self.function))), osteon.model.Function)
        self.assertRaisesRegex(InputError, "not part of an open project", self.function.clone().header)
        struct = osteon.model.StructDefinition(name="fresh", size=4)
        self.assertIs(self.model.type_definitions.add(struct), struct)
        self.assertIn("struct fresh", struct.header().text)

    def test_analysis_runs_python_steps_and_keeps_edits(self):
        self.function.comment = "mine"
        reports = self.project.analyze(steps=[Rename()])
        self.assertEqual(reports[-1].name, "rename")
        self.assertEqual((self.function.name, self.function.comment), ("order_more", "mine"))

    def test_a_step_that_raises_leaves_the_project(self):
        self.function.name = "gone"
        self.project.commit()
        before = self.stored()
        self.assertRaises(KeyError, self.project.analyze, steps=[Rename()])
        self.assertEqual(self.stored(), before)

    def test_both_languages_in_one_schedule(self):
        model = osteon.model.Binary()
        StepManager([*self.project.builtin_steps(), Rename()]).run(model)
        self.assertEqual(model.functions.named("order_more").entry, self.function.entry)

    def test_every_artifact_of_the_table_has_its_accessors(self):
        table = (REPOSITORY / "schema" / "artifacts.yml").read_text()
        rows = re.findall(
            r"- name: (\S+)\n.*?on: \[(.*?)\]\n.*?format: (\w+)(?:\n +model: (\w+))?", table, re.S
        )
        self.assertEqual(len(rows), table.count("- name:"))
        entities = {
            "Binary": self.model,
            "Function": self.function,
            "TypeDefinition": self.model.type_definitions.named("item"),
            "GlobalVariable": self.model.global_variables[0],
            "DynamicFunction": self.model.imported_dynamic_functions.named("free"),
        }
        for name, structs, form, schema in rows:
            for struct in structs.split(", "):
                with self.subTest(artifact=name, on=struct):
                    entity, accessor = entities[struct], name.replace("-", "_")
                    artifact = (getattr(entity, f"{accessor}_artifact", None) or getattr(entity, accessor))()
                    if struct == "Function" and name in ("code", "syntax"):
                        self.assertEqual(artifact.entry, entity.address)
                        artifact = entity.get_artifact(name)
                    self.assertEqual((artifact.name, artifact.format), (name, form))
                    self.assertEqual(artifact.text, entity.get_artifact(name).text)
                    if schema:
                        self.assertEqual(type(artifact.model).__module__, f"osteon.{schema}")
                    if form == "yaml":
                        self.assertEqual(artifact.model, type(artifact.model).from_yaml(artifact.text))
                    if form == "svg":
                        self.assertTrue(ElementTree.fromstring(artifact._repr_svg_()).tag.endswith("}svg"))

    def test_evidence_is_typed(self):
        (found,) = self.model.type_definitions.named("item").evidence().model.types
        self.assertIsInstance(found, osteon.evidence.TypeEvidence)
        self.assertTrue(any(field.accesses for field in found.fields))

    def test_a_step_after_a_layout_step_edits_the_graph(self):
        class Forget(Step):
            name = "forget"
            after = "collect-evidence"

            def run(self, model):
                assert isinstance(model, osteon.layout.LayoutGraph)
                for node in model.nodes:
                    node.instances.clear()
                return True

        def fields(project):
            return sum(len(getattr(each, "fields", ())) for each in project.model.type_definitions)

        project = Project.open(f"{INVENTORY}-stripped")
        before = fields(project)
        project.analyze(steps=[Forget()])
        self.assertLess(fields(project), before)

    def test_a_wrong_argument_is_named(self):
        model = self.model
        for call in (model.diff, model.apply, model.get, model.from_yaml, self.project.declare):
            self.assertRaisesRegex(TypeError, r"^expected \w+, not int$", call, 3)
        self.assertRaisesRegex(TypeError, "expected a step", StepManager, [print])
        self.assertRaisesRegex(IndexError, r"use get\(\)", lambda: model.functions[self.function.address])
        self.assertRaisesRegex(AttributeError, "Name cannot be deleted", delattr, self.function, "name")

    def test_artifacts_display_as_text_never_as_markup(self):
        def shown(kind):
            artifact = Artifact({"name": "x", "format": kind, "text": '<b a="">'})
            return artifact._repr_svg_(), artifact._repr_html_()

        self.assertEqual(shown("svg"), ('<b a="">', None))
        self.assertEqual(shown("c"), (None, "<pre>&lt;b a=&quot;&quot;&gt;</pre>"))
        self.assertIn('srcdoc="&lt;b a=&quot;&quot;&gt;"', shown("html")[1])
