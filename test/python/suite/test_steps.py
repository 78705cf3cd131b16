import unittest

from osteon.model import Binary, DefinedType, Function, StructDefinition
from osteon.steps import ScheduleError, Step, StepManager, VerificationError


class Named(Step):
    def __init__(self, name, work=lambda model: False, dependencies=(), invalidates=()):
        self.name, self.work, self.dependencies, self.invalidates = name, work, dependencies, invalidates

    def run(self, model):
        return self.work(model)


class Steps(unittest.TestCase):
    def test_a_refusal_changes_nothing(self):
        manager = StepManager([Named("b"), Named("a", invalidates={"b"})])
        for step, reason in [
            (Named("c", dependencies=["b"]), '"a" invalidated'),
            (Named("c", dependencies=["d"]), "has not been added"),
            (Named("c", dependencies=["c"]), "depends on itself"),
            (Named("c", invalidates=["c"]), "invalidates itself"),
            (Named("c", dependencies="a"), "must be lists"),
        ]:
            self.assertRaisesRegex(ScheduleError, reason, manager.add_step, step)
        manager.add_step(Named("b")).add_step(Named("c", dependencies=("b",)))
        self.assertEqual([step.name for step in manager.steps], ["b", "a", "b", "c"])

    def test_an_async_step_is_refused(self):
        class Late(Step):
            name = "late"

            async def run(self, model):
                return True

        self.assertRaisesRegex(ScheduleError, '"late": its run is async', StepManager, [Late()])

    def test_order_reports_and_hooks_on_any_object(self):
        log = []
        reports = StepManager([Named("a", lambda seen: seen.append("ran") or True), Named("b")]).run(
            log, progress=lambda next: log.append(next.name), dump=lambda _, done: log.append(done.changed)
        )
        self.assertEqual(log, ["a", "ran", True, "b", False])
        self.assertEqual([report[:4] for report in reports], [("a", 0, 2, True), ("b", 1, 2, False)])

    def test_an_exception_passes_through_nested_schedules(self):
        problem = LookupError("mine")

        def fail(model):
            raise problem

        inner = StepManager([Named("inner", fail)])
        with self.assertRaises(LookupError) as caught:
            StepManager([Named("outer", inner.run), Named("never", self.fail)]).run(Binary())
        self.assertIs(caught.exception, problem)

    def test_verification_names_the_step(self):
        def spoil(model):
            frame = DefinedType(definition=StructDefinition(id=9))
            return model.functions.add(Function(entry="0x1:Code_x86_64", stack_frame_type=frame))

        with self.assertRaisesRegex(VerificationError, '"spoil" left the model invalid'):
            StepManager([Named("fine"), Named("spoil", spoil)]).run(Binary(), verify=True)
