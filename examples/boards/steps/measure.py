from itertools import pairwise

from boards.project import Board

from osteon.steps import Step


class Measure(Step[Board]):
    """Gives each net its length, and notes the bill, which only the project layer can make."""

    name = "measure"

    def run(self, model: Board) -> bool:
        for net in model.nets:
            points = [part.position for part in net.route if part and part.position]
            if len(points) == len(net.route):
                net.length = sum(start.distance_to(end) for start, end in pairwise(points))
        model.notes = {"bill": model.bill().splitlines()}
        return True
