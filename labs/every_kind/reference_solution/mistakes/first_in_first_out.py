"""The oldest parcel comes out first. A satchel gives back the latest."""

import dragon_post


class Satchel(dragon_post.Satchel):
    def deliver(self):
        return self.parcels.pop(0)
