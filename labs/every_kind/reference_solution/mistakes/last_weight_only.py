"""The total is only the last weight. Add each weight to it."""


def ask_parcels():
    while line := input("Weight? "):
        total = int(line)
    print(f"Total: {total} kg")
