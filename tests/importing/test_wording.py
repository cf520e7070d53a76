from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.report import Report, stored_message
from eraca_dash.importing.web.wording import in_page_words


def test_the_command_and_the_page_each_name_an_option_and_leave_a_files_name_alone():
    error = EracaError("a --time.csv: set ", Option("order", "none"), ".", file="a --time.csv")
    assert (str(error), error.option) == ("a --time.csv: set --order none.", "order")
    assert in_page_words(error.message) == "a --time.csv: set “Order” to “By time or row”."


def test_a_stored_notice_keeps_its_options():
    report = Report()
    report.note(("set ", Option("dates"), "."), "a.csv")
    (stored,) = report.to_json()["notices"]
    assert in_page_words(stored_message(stored)) == "a.csv: set “Date order”."
    assert str(stored_message("As format 1 stored it.")) == "As format 1 stored it."
