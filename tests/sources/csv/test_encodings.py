import pytest
from conftest import CASES
from raw_cells import opened, read_both_ways


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "cp1252") for word in ("£5", "Ação", "Köln", "°C", "5€")),
        ("北京市天津市河北省", "gbk"),
        ("서울특별시똠방각하", "cp949"),
        ("Θεσσαλονίκη", "cp1253"),
    ],
)
def test_a_guessed_encoding_is_a_note_that_shows_a_word(word, encoding):
    source, rows = read_both_ways(f"name,n\n{word},1\nplain,2\n".encode(encoding))
    assert rows[0][0] == word
    assert f"'{word}'" in source.remarks.notes[0] and "--encoding" in source.remarks.notes[0]
    assert not source.remarks.warnings


@pytest.mark.parametrize(("name", "word"), [("ru_cp1251", "Москва"), ("jp_cp932", "東京都")])
def test_cyrillic_and_japanese_encodings_are_guessed(name, word):
    assert read_both_ways(CASES / f"{name}.csv")[1][0][0] == word


def test_a_wrong_guess_shows_and_can_be_overruled():
    assert "'dolnoœl¹skie'. If that is garbled, pass --encoding" in opened(CASES / "pl_cp1250.csv").remarks.notes[0]
    source, rows = read_both_ways(CASES / "pl_cp1250.csv", encoding="cp1250")
    assert (rows[0][0], source.remarks.notes) == ("dolnośląskie", ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_is_no_guess(encoding):
    source, rows = read_both_ways("\ufeffname,n\né,1\n".encode(encoding))
    assert (source.names, rows, source.remarks.notes) == (["name", "n"], [["é", "1"]], ())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, streaming):
    streaming()
    source, rows = read_both_ways(("name,n\n" + f"{'plain' * 20},1\n" * 12_000 + "Köln,2\n").encode(encoding))
    assert (rows[-1][0], source.reading["encoding"]) == ("Köln", encoding)
