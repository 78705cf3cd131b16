import math

from boards import fields


class PointMixin(fields.Point):
    def distance_to(self, other: fields.Point) -> float:
        return math.hypot(self.x - other.x, self.y - other.y)
