"""Markdown tables, printed a row at a time so that a long run shows what it has."""


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", flush=True)
