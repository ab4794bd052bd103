"""Each kind of rule, one cell at a time. Cells are text, and None for a missing one. Rows count from 1."""

import datetime
import re


def number(cell):
    return float(cell) if re.fullmatch(r"-?\d+(\.\d*)?", cell.strip()) else None


def moment(cell):
    try:
        return datetime.datetime.fromisoformat(cell.strip())
    except ValueError:
        return None


def identity(cell):
    whole, _, fraction = cell.strip().partition(".")
    return whole if whole.lstrip("-").isdigit() and not fraction.strip("0") else cell.strip()


def _read(rule, cell):
    """None if the rule needs a number or a time, and the cell is not one."""
    bounds = [rule[key] for key in ("min", "max") if key in rule]
    if rule.get("kind") == "time" or "fresh" in rule or any(isinstance(bound, datetime.date) for bound in bounds):
        return moment(cell)
    return number(cell) if bounds or rule.get("kind") in ("number", "integer") else cell


def breaks(rule, cell, referenced=()):
    if cell is None:
        return rule.get("required", False)
    if (value := _read(rule, cell)) is None:
        return True

    def like(bound):
        return value.date() if type(bound) is datetime.date else value

    return any(
        [
            "min" in rule and like(rule["min"]) < rule["min"],
            "max" in rule and like(rule["max"]) > rule["max"],
            rule.get("kind") == "integer" and value != int(value),
            "values" in rule and identity(cell) not in [str(listed) for listed in rule["values"]],
            "pattern" in rule and not re.fullmatch(rule["pattern"], cell),
            len(cell) < rule.get("min_length", 0),
            len(cell) > rule.get("max_length", len(cell)),
            "references" in rule and identity(cell) not in referenced,
        ]
    )


def rows_breaking(rule, cells, referenced=()):
    known = {identity(cell) for cell in referenced if cell is not None}
    return [row for row, cell in enumerate(cells, 1) if breaks(rule, cell, known)]


def rows_repeating(*columns):
    seen, found = set(), []
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        if None not in cells:
            key = tuple(map(identity, cells))
            if key in seen:
                found.append(row)
            seen.add(key)
    return found


def rows_where_false(condition, *columns_and_readers):
    found = []
    for row in range(len(columns_and_readers[0][0])):
        values = [read(cells[row]) for cells, read in columns_and_readers if cells[row] is not None]
        if None in values or (len(values) == len(columns_and_readers) and not condition(*values)):
            found.append(row + 1)
    return found


def age_of_newest(cells, now):
    return now - max(time for cell in cells if cell is not None and (time := moment(cell)))
