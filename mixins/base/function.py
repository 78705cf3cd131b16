from osteon.model import fields


class FunctionMixin(fields.Function):
    @property
    def address(self) -> int:
        """The entry as a number."""
        return int(self.entry.partition(":")[0], 16)
