"""A parcel that brings the total exactly to the limit is refused. It should fit."""

import dragon_post


class Satchel(dragon_post.Satchel):
    def pack(self, weight):
        if sum(self.parcels) + weight >= self.limit:
            raise dragon_post.TooHeavy(weight)
        self.parcels.append(weight)
