"""The labels are numbered from 0. The first should be 1."""


def write_labels(towns, file_name):
    with open(file_name, "w", encoding="utf-8") as file:
        file.writelines(f"{number}. {town}\n" for number, town in enumerate(towns))
