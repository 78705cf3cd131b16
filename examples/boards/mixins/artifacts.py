from typing import Literal

import boards

from osteon.store import cached


class ArtifactMixin(boards.Board):
    @cached
    def get_artifact(self, name: Literal["bill"]) -> str:
        names: dict[str, list[str]] = {}
        for part in self.parts:
            names.setdefault(part.number, []).append(part.name)
        return "\n".join(self._line(number, users) for number, users in names.items())

    def _line(self, number: str, users: list[str]) -> str:
        price = self.prices.get(number)
        return " ".join([number, "?" if price is None else str(price * len(users)), *users])
