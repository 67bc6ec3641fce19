"""A parcel is accepted though the satchel goes over its limit. Count what is already inside."""

import dragon_post


class Satchel(dragon_post.Satchel):
    def pack(self, weight):
        if weight > self.limit:
            raise dragon_post.TooHeavy(weight)
        self.parcels.append(weight)
