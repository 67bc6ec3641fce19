"""Today's date is listed too, but a parcel that is due today is not yet overdue."""

import datetime


def overdue(ledger, today):
    days = [datetime.date.fromisoformat(line.strip()) for line in ledger]
    return [day for day in days if day <= today]
