"""duplicates --fuzzy: what it finds, what it leaves alone, and what it writes."""

import csv
import io
import json
import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from string import ascii_lowercase

import naive_fuzzy
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import IRIS, ROOT, SAMPLES

from simaudit import SimauditError, find_duplicates
from simaudit.checks.duplicates.fuzzy import candidates, clustering
from simaudit.checks.duplicates.fuzzy.candidates import Pairs
from simaudit.checks.duplicates.fuzzy.records import read_records
from simaudit.checks.duplicates.fuzzy.words import Words
from simaudit.columns.loading import load
from simaudit.sources.options import ReadOptions

CUSTOMERS, SIGNUPS = SAMPLES / "customers.csv", SAMPLES / "signups.csv"
CUSTOMER_GROUPS = [(1, 8), (2, 12), (4, 20), (7, 17), (23, 24)]


class Town:
    """Makes up people. The index of each table says who a row really is."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.given, self.family, self.streets, self.cities = map(self.words, (300, 1_000, 500, 30))

    def words(self, count):
        syllables = [a + b + c for a in "bdfghklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "l")]
        return ["".join(self.chance.choices(syllables, k=self.chance.choice((2, 3)))) for _ in range(count)]

    def common(self, words):
        return words[int(len(words) * self.chance.random() ** 2)]

    def people(self, homes, most_in_a_home=1):
        rows, number = [], self.chance.randint
        for _ in range(homes):
            city = self.common(self.cities)
            home = {
                "last": self.common(self.family),
                "street": f"{number(1, 200)} {self.common(self.streets)} road",
                "city": city,
                "region": city[::-1].upper(),
                "phone": f"0{number(100, 999)} {number(100_000, 999_999)}",
            }
            for first in dict.fromkeys(self.common(self.given) for _ in range(number(1, most_in_a_home))):
                born = f"{number(1940, 2005)}-{number(1, 12):02}-{number(1, 28):02}"
                rows.append({"first": first, **home, "born": born, "email": f"{first}{number(1, 999)}@example.com"})
        return pd.DataFrame(rows)

    def typo(self, cell):
        at = self.chance.randrange(len(cell))
        return cell[:at] + self.chance.choice("0123456789" if cell[at].isdigit() else ascii_lowercase) + cell[at + 1 :]

    def retyped(self, people, typos=0.15, gaps=0.1):
        def slip(cell):
            return self.chance.choices((self.typo(cell), None, cell), (typos, gaps, 1 - typos - gaps))[0]

        return people.map(slip)


def groups_in(table, **options):
    return [group.rows for group in find_duplicates(table, fuzzy=True, **options).groups]


def precision_and_recall(table):
    found = {pair for rows in groups_in(table.reset_index(drop=True)) for pair in combinations(rows, 2)}
    true = {pair for rows in table.groupby(level=0).indices.values() for pair in combinations(rows + 1, 2)}
    return len(found & true) / len(found), len(found & true) / len(true)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("people", "repeated"), [(17, 3), (300, 100), (3_000, 10)])
def test_retyped_people_are_found(people, repeated, seed):
    town = Town(seed)
    table = town.people(people)
    precision, recall = precision_and_recall(pd.concat([table, town.retyped(table[:repeated])]))
    assert precision == 1 and recall >= 0.98


def test_large_noisy_groups_with_repeated_name_columns_are_whole_and_apart():
    town = Town(0)
    people = town.people(200)[["first", "last", "born", "city", "phone"]]
    table = pd.concat([town.retyped(people, typos=0.2, gaps=0.2) for _ in range(12)])
    table["full"] = table["first"].fillna("") + " " + table["last"].fillna("")
    assert min(precision_and_recall(table)) > 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("most_in_a_home", [1, 4])
@pytest.mark.parametrize("homes", [12, 200, 2_000])
def test_distinct_people_make_no_group_even_at_one_address(homes, most_in_a_home, seed):
    assert groups_in(Town(seed).people(homes, most_in_a_home)) == []


def test_repeats_are_found_among_families():
    town = Town(1)
    table = town.people(400, most_in_a_home=3)
    assert min(precision_and_recall(pd.concat([table, town.retyped(table[::12], gaps=0)]))) > 0.97


def test_numbered_names_and_sizes_of_a_product_are_not_typos():
    numbers = range(300)
    users = {"name": [f"Customer {n}" for n in numbers], "email": [f"user{n}@example.com" for n in numbers]}
    assert groups_in(pd.DataFrame(users)) == []
    models = Town(0).words(60)
    assert (
        groups_in(pd.DataFrame({"title": [f"Acme {m} drive {size}GB" for m in models for size in (16, 32, 64)]})) == []
    )


def test_one_column_of_company_names_is_enough():
    town = Town(0)
    names = [f"{a} {b} Ltd" for a, b in zip(town.words(17), town.words(17), strict=True)]
    names += [names[0].upper() + ".", names[1][1:], " ".join(reversed(names[2].split()))]
    assert groups_in(pd.DataFrame({"company": names})) == [(1, 18), (2, 19), (3, 20)]


def test_a_vague_row_joins_one_person_and_does_not_chain_two():
    town = Town(2)
    table = town.people(200)
    table = pd.concat([table, town.retyped(table[100:])], ignore_index=True)
    table.loc[[0, 1], ["first", "last"]] = "zebulon", "quixote"
    table.loc[len(table), ["first", "last"]] = "zebulon", "quixote"
    assert [rows for rows in groups_in(table) if len(table) in rows] in ([(1, len(table))], [(2, len(table))])


def test_a_vague_row_of_the_first_table_is_linked_to_one_person_only():
    town = Town(2)
    first = town.people(200)
    second = pd.concat([town.people(2), town.retyped(first[100:])], ignore_index=True)
    second.loc[[0, 1], ["first", "last"]] = "zebulon", "quixote"
    first.loc[200, ["first", "last"]] = "zebulon", "quixote"
    assert groups_in(first, other=second)[-1] in ((1,), (2,))


def test_a_full_name_beside_its_parts_keeps_only_its_own_words():
    table = pd.read_csv(CUSTOMERS)[["first_name", "last_name"]]
    table["both"] = table["first_name"] + " " + table["last_name"]
    table["full"] = table["both"] + " Jr."
    records = read_records([load(table, ReadOptions())], np.arange(24))
    assert [field.name for field in records.fields] == ["first_name", "last_name", "full"]
    assert set(records.spaced.take(records.fields[-1].cells).to_pylist()) == {"jr"}


def test_ids_and_times_of_entry_are_set_aside():
    table = pd.read_csv(CUSTOMERS).assign(id=[f"C-{n}" for n in range(24)])
    table["entered"] = pd.date_range("2026-01-01", periods=24, freq="97min")
    result = find_duplicates(table, fuzzy=True)
    assert [group.rows for group in result.groups] == CUSTOMER_GROUPS
    assert "Near rows may differ freely in id, entered." in result.notes


def test_numbers_that_differ_in_every_repeat_do_not_hide_it():
    chance = random.Random(0)
    extra = {name: chance.sample(range(10**12, 10**13), 24) for name in ("account", "card", "ticket")}
    assert groups_in(pd.read_csv(CUSTOMERS).assign(**extra)) == CUSTOMER_GROUPS


def test_in_a_short_list_a_shared_first_name_is_chance():
    table = pd.read_csv(CUSTOMERS)[["first_name", "last_name", "street"]].drop([7, 11, 13, 16, 19, 23])
    table.loc[0, "first_name"] = "Priya"
    assert groups_in(table.reset_index(drop=True)) == []


def test_a_long_number_reads_the_same_as_a_code_and_as_a_measure():
    table = pd.DataFrame({"phone": ["4411349607215", "0800123456", "17"]})
    for kind in ("id", "number"):
        records = read_records([load(table, ReadOptions(kind={"phone": kind}))], np.arange(3))
        assert records.joined.to_pylist() == table["phone"].tolist()


def test_threads_and_the_names_of_columns_change_nothing(monkeypatch):
    monkeypatch.setattr(candidates, "_PAIRS_PER_STEP", 500)
    town = Town(3)
    people = town.people(300)
    table = pd.concat([people, town.retyped(people, 0.3, 0.3), town.retyped(people, 0.3, 0.3)], ignore_index=True)
    runs = [
        find_duplicates(named, fuzzy=True, threads=threads).groups
        for named, threads in ((table, 1), (table, 3), (table.set_axis(list("abcdefgh"), axis=1), 1))
    ]
    one, *others = ([(group.rows, group.probability) for group in groups] for groups in runs)
    assert others == [one, one] and any(0.5 < probability < 0.99 for _, probability in one)


def test_two_tables_are_linked_and_never_within_one():
    town = Town(4)
    people = town.people(300)
    first = pd.concat([people[:200], people[:5]], ignore_index=True)
    retyped = town.retyped(people[100:])
    shouted = retyped[:1].map(str.upper, na_action="ignore")
    second = pd.concat([retyped, shouted, people[:1], town.retyped(people[-5:])], ignore_index=True)
    result = find_duplicates(first, second, fuzzy=True)
    expected = {101 + at: (1 + at,) for at in range(100)} | {101: (1, 201), 1: (202,)}
    assert {group.source_row: group.rows for group in result.groups} == expected
    assert result.exact_repeats + result.near_repeats == 102


@pytest.mark.parametrize("name", [IRIS, SAMPLES / "orders_messy.csv", SAMPLES / "deliveries.csv"])
def test_measurements_are_said_to_be_no_list_and_searched_as_usual(name):
    result = find_duplicates(name, fuzzy=True)
    assert "does not look like a list of people" in result.warnings[0]
    assert [group.rows for group in result.groups] == [group.rows for group in find_duplicates(name).groups]


def test_sales_of_named_products_are_no_list_unless_the_columns_are_chosen():
    town = Town(0)
    sales = pd.DataFrame({"product": town.chance.choices(town.words(300), k=900), "price": np.arange(900) / 7})
    sales["sold"] = pd.date_range("2026-01-01", periods=900, freq="7min")
    assert "the same in row after row" in find_duplicates(sales, fuzzy=True).warnings[0]
    assert not find_duplicates(sales, fuzzy=True, columns=["product", "price"]).warnings


def test_a_table_too_dense_or_too_wide_is_refused():
    town = Town(0)
    names = town.words(120)
    with pytest.raises(SimauditError, match=r"too dense.*Add a column"):
        groups_in(pd.DataFrame([(a, b) for a in names for b in names[:60]] + [(a, None) for a in names]))
    with pytest.raises(SimauditError, match=r"at most 100 columns.*--columns"):
        groups_in(pd.DataFrame({f"c{n}": town.words(10) for n in range(101)}))


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["Ann Lee"], []),
        (["Ann Lee", "Ann Lee"], [(1, 2)]),
        (["Ann Lee", "Bo Diddley"], []),
        (["!", "#", None], []),
        (["Ann Lee", "!", "Bo Diddley", "x" * 5_000], []),
        (["北京大学出版社", "清华同方", "Ελληνικά Πετρέλαια", "ΕΛΛΗΝΙΚΑ ΠΕΤΡΕΛΑΙΑ", "Газпром", "a"], [(3, 4)]),
    ],
)
def test_tiny_and_odd_tables(cells, groups):
    assert groups_in(pd.DataFrame({"name": cells})) == groups


def test_every_output_has_the_probability(cli):
    run = cli("duplicates", CUSTOMERS, "--fuzzy", "-f", "json", "-o", "groups.csv", "--report", "page.html")
    groups = json.loads(run.out)["groups"]
    assert [tuple(group["rows"]) for group in groups] == CUSTOMER_GROUPS
    assert [group["similarity"] for group in groups] == [None] * 4 + [1]
    assert all(0.9 < group["probability"] <= 1 for group in groups)
    lowest = pd.read_csv("groups.csv").groupby("group")["probability"].min()
    assert lowest.tolist() == pytest.approx([group["probability"] for group in groups])
    assert "probability" in Path("page.html").read_text(encoding="utf-8")
    lines = list(csv.DictReader(io.StringIO(cli("duplicates", CUSTOMERS, SIGNUPS, "--fuzzy", "-f", "csv").out)))
    assert [(line["source_row"], line["row"]) for line in lines] == [("3", "3"), ("15", "1"), ("19", "5")]
    assert all(float(line["probability"]) > 0.9 for line in lines)


def test_dedupe_still_removes_only_exact_repeats(cli):
    cli("duplicates", CUSTOMERS, "--fuzzy", "--dedupe", "clean.csv")
    assert Path("clean.csv").read_bytes().splitlines() == CUSTOMERS.read_bytes().splitlines()[:-1]


def test_numba_is_not_imported():
    script = "import sys, simaudit; simaudit.find_duplicates(sys.argv[1], fuzzy=True); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, CUSTOMERS], cwd=ROOT, text=True).split()
    assert "rapidfuzz" in modules and "numba" not in modules


@pytest.mark.parametrize("seed", range(10))
def test_the_array_code_agrees_with_its_naive_twins(seed):
    chance = random.Random(seed)
    listed = chance.sample(list(combinations(range(30), 2)), 250)
    pairs = Pairs(*np.array(listed).T)
    assert clustering._merged(np.arange(30), pairs[:20]).tolist() == naive_fuzzy.first_of_component(30, listed[:20])

    likeness = [chance.randint(0, candidates.HASHES) for _ in listed]
    is_kept = candidates._among_best(pairs, np.array(likeness, np.uint8))
    assert is_kept.tolist() == naive_fuzzy.among_best(listed, likeness, candidates.NEIGHBOURS)

    cells = [
        " ".join(chance.choices(["mill", "lane", "12", "12b", "old", "x"], k=chance.randint(1, 5))) for _ in range(30)
    ]
    hashes, sizes = candidates._grams(pa.array(["x", *cells], pa.large_string())[1:], 32)
    grams = [naive_fuzzy.grams(cell) for cell in cells]
    assert sizes.tolist() == list(map(len, grams))
    assert pd.factorize(hashes)[0].tolist() == pd.factorize(pd.Series([g.hex() for c in grams for g in c]))[0].tolist()
    cosines = Words(pa.array(cells, pa.large_string())).overlap(pairs.first, pairs.second).cosine
    assert cosines == pytest.approx(naive_fuzzy.word_cosines(cells, listed), abs=1e-5)
