"""duplicates --fuzzy on made-up people, whole process, against a script that trains and runs Splink 4."""

import os
import random
from itertools import accumulate
from string import ascii_lowercase, digits

import pandas as pd
from timing import OUT, SIMAUDIT, duration, header, process, row, saved

# The steps of Splink's own example for a table with these columns, with no labels.
_SPLINK = """
import logging, sys, pandas as pd, splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
table = pd.read_parquet(sys.argv[1]).assign(unique_id=lambda table: range(1, len(table) + 1))
keys = ["first_name surname", "surname dob", "first_name dob", "postcode first_name", "postcode surname",
        "dob birth_place", "postcode dob"]
settings = SettingsCreator(
    link_type="dedupe_only",
    blocking_rules_to_generate_predictions=[block_on(*key.split()) for key in keys],
    comparisons=[
        cl.NameComparison("first_name"),
        cl.NameComparison("surname"),
        cl.DateOfBirthComparison("dob", input_is_string=True),
        cl.PostcodeComparison("postcode"),
        cl.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
        cl.ExactMatch("occupation").configure(term_frequency_adjustments=True),
    ],
)
linker = Linker(table, settings, DuckDBAPI(), set_up_basic_logging=False)
logging.disable()
sure = [block_on("first_name", "surname", "dob"), block_on("surname", "postcode"), block_on("dob", "postcode")]
linker.training.estimate_probability_two_random_records_match(sure, recall=0.6)
linker.training.estimate_u_using_random_sampling(max_pairs=5e6)
for key in (block_on("first_name", "surname"), block_on("dob")):
    linker.training.estimate_parameters_using_expectation_maximisation(key)
pairs = linker.inference.predict(threshold_match_probability=0.5)
groups = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.5).as_pandas_dataframe()
groups.rename(columns={"unique_id": "row", "cluster_id": "group"})[["row", "group"]].to_parquet(sys.argv[2])
"""


def _people(rows, most_copies):
    """Each person has 1 to `most_copies` rows. All but the first have typos, short forms and gaps."""
    chance = random.Random(rows)
    syllables = [a + b + c for a in "bcdfghjklmnprstvw" for b in "aeiou" for c in ("", "", "l", "n", "r", "s", "ck")]

    def words(count, head):
        """A few are common and most are rare; the smaller `head`, the more so."""
        known = ["".join(chance.choices(syllables, k=chance.choice((2, 2, 3)))) for _ in range(count)]
        shares = list(accumulate(1 / (rank + head) for rank in range(count)))
        return lambda: chance.choices(known, cum_weights=shares)[0]

    def slip(cell, typos, gaps, letters=ascii_lowercase):
        if chance.random() < gaps:
            return None
        at = chance.randrange(len(cell))
        is_slip = chance.random() < typos and cell[at].isalnum()
        return cell[:at] + chance.choice(letters) + cell[at + 1 :] if is_slip else cell

    first_names, surnames, places, jobs = words(2_000, 2), words(30_000, 30), words(3_000, 2), words(400, 1)
    made = []
    while len(made) < rows:
        person, first, last, place, job = len(made), first_names(), surnames(), places(), jobs()
        middle, gender = first_names() * (chance.random() < 0.5), chance.choice(("female", "male"))
        dob = f"{chance.randint(1900, 2005)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        ending = "".join(chance.choices(ascii_lowercase, k=2))
        postcode = f"{place[:2]}{chance.randint(1, 30)} {chance.randint(1, 9)}{ending}".upper()
        made.append(
            (" ".join(filter(None, (first, middle, last))), first, last, dob, place, postcode, gender, job, person)
        )
        for _ in range(chance.randrange(most_copies)):
            given = chance.choices((slip(first, 0.15, 0), first[:3], first_names()), (75, 17, 8))[0]
            family = slip(last, 0.2, 0.1)
            full = " ".join(filter(None, (given, middle * (chance.random() < 0.5), family)))
            rest = slip(dob, 0.35, 0.25, digits), slip(place, 0.1, 0.15), slip(postcode, 0.3, 0.25, "ABDEFGH")
            made.append((full, given, family, *rest, slip(gender, 0, 0.25), slip(job, 0, 0.5), person))
    names = ["full_name", "first_name", "surname", "dob", "birth_place", "postcode", "gender", "occupation", "person"]
    return pd.DataFrame(made[:rows], columns=names).sample(frac=1, random_state=0, ignore_index=True)


def _f1(groups_file, people):
    """Over pairs of rows."""
    groups = pd.read_parquet(groups_file)
    groups["person"] = people.to_numpy()[groups["row"] - 1]
    counts = groups[["group", "person"]].value_counts(), groups["group"].value_counts(), people.value_counts()
    right, found, true = ((sizes * (sizes - 1)).sum() for sizes in counts)
    return f"{2 * right / (found + true):.3f}"


def main():
    splink, groups = os.environ["SPLINK_PYTHON"], OUT / "people-groups.parquet"
    header(
        "duplicates --fuzzy", "Rows", "Rows a person", "F1", "simaudit", "Peak MiB", "Splink's F1", "Splink", "× peer"
    )
    for rows, most_copies, has_peer in ((50_000, 19, True), (50_000, 2, True), (1_000_000, 3, False)):
        name = f"people-{rows}-{most_copies}"
        table = pd.read_parquet(saved(f"{name}-labelled.parquet", lambda r=rows, m=most_copies: _people(r, m)))
        people = table.pop("person")
        file = saved(f"{name}.parquet", lambda table=table: table)
        ours, peak = process(SIMAUDIT, "duplicates", file, "--fuzzy", "-o", groups, repeats=3 if has_peer else 1)
        cells = [f"{rows:,}", f"1 to {most_copies}", _f1(groups, people), duration(ours), f"{peak:,.0f}"]
        if has_peer:
            theirs = process(splink, "-c", _SPLINK, file, groups)[0]
            row(*cells, _f1(groups, people), duration(theirs), f"{theirs / ours:.1f}×")
        else:
            row(*cells, "", "", "")
