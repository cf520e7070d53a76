import re
from pathlib import Path

from eraca_dash.study import reading
from eraca_dash.web.import_wording import in_page_words
from eraca_dash.workflows import import_job


def test_every_option_that_the_reader_names_has_words_for_the_page():
    files = [*Path(reading.__file__).parent.glob("*.py"), Path(import_job.__file__)]
    source = " ".join(path.read_text("utf-8") for path in files)
    mentions = re.findall(r"(?:see )?--[a-z]+", source)
    assert len(mentions) > 10
    assert [each for each in mentions if "--" in in_page_words(f" {each}")] == []


def test_an_option_with_its_value_and_a_name_that_only_looks_like_one():
    assert (
        in_page_words("a--time.csv: set --order none.")
        == "a--time.csv: set “Order” to “By time or row”."
    )
