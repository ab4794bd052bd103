"""Time and peak memory on tables that are streamed, and of the exact method on a tall one."""

from timing import OUT, SIMAUDIT, duration, header, normal_file, process, row


def main():
    header(
        "Streaming, 20 columns",
        "Command",
        "File",
        "1,000,000 rows",
        "3,000,000 rows",
        "10,000,000 rows",
        "Peak MiB at 10,000,000",
    )
    for suffix in (".csv", ".parquet"):
        files = [normal_file(rows, 20, suffix) for rows in (1_000_000, 3_000_000, 10_000_000)]
        for command, arguments in (
            ("dataset-sim", []),
            ("baseline", ["-o", OUT / "baseline.parquet"]),
            ("drift", None),
        ):
            runs = [process(SIMAUDIT, command, path, *([path] if arguments is None else arguments)) for path in files]
            row(command, suffix, *(duration(seconds) for seconds, _ in runs), f"{runs[-1][1]:,.0f}")
    header("traverse on 200,000 × 20, three metrics, no compiled cache", "Time", "Peak MiB")
    seconds, peak = process(SIMAUDIT, "dataset-sim", normal_file(200_000, 20), "--method", "traverse", cold=True)
    row(duration(seconds), f"{peak:,.0f}")
