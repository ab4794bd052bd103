"""How large an input may be."""

from simaudit.errors import require

MOST_COLUMNS = 50_000
LARGEST_CELL = 4 * 2**20
LONGEST_LINE = 16 * 2**20
# Packed data may always expand to this size, and beyond it by this factor.
ALWAYS_UNPACKED = 512 * 2**20
MOST_EXPANSION = 200
MOST_SHEET_CELLS = 50_000_000  # a sheet is held whole, and a stray far cell makes all those before it count


def most_unpacked(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, MOST_EXPANSION * packed_size)


def check_width(name: str, width: int) -> None:
    require(
        width <= MOST_COLUMNS,
        f"{name} has {width:,} columns, over the limit of {MOST_COLUMNS:,}. Check --sep, or split the table.",
    )


def check_unpacked(name: str, unpacked_size: int, packed_size: int) -> None:
    require(
        unpacked_size <= most_unpacked(packed_size),
        f"{name} expands past the limit of {ALWAYS_UNPACKED // 2**20} MiB and {MOST_EXPANSION} times its size. "
        "If it is a real table, pass it uncompressed.",
    )
