import io
import json
import random
import statistics

import numpy as np
import pytest
from PIL import Image

from eraca_dash.kinds.image_metrics import ImageMeasurer
from eraca_dash.kinds.text_metrics import TextMeasurer
from eraca_dash.kinds.tile_metrics import TileMeasurer
from tests.kinds import plain_level_metrics as plain


def measured(measurer, content):
    names = [metric.name for metric in measurer.metrics]
    return dict(zip(names, measurer.values([content])[0], strict=True))


@pytest.mark.parametrize("others", ["- ", "█é", ["10", "-1"], list(map(str, range(3000)))])
def test_levels_agree_with_plain_loops(others):
    rng = random.Random(1)
    tiles = [*"XXXXX#EoB", *others]
    sizes = [(rng.randint(1, 6), rng.randint(1, 7)) for _ in range(150)] + [(40, 40)]
    grids = [[tuple(rng.choices(tiles, k=w)) for _ in range(h)] for h, w in sizes]
    legend = {"X": ["Solid"], "#": ["solid"], "E": ["enemy", "hazard"], "o": ["coin"]}
    measurer = TileMeasurer(["X", others[0], "absent"], legend | {"B": ["solid", "damaging"]})
    expected = [
        plain.by_legend(grid, set("X#B"), "E", "o", "EB")
        + plain.general(grid, ["X", others[0], "absent"])
        for grid in grids
    ]
    cells = [json.dumps(grid) for grid in grids]
    together = measurer.values(cells)
    np.testing.assert_allclose(together, expected, atol=1e-12)
    np.testing.assert_array_equal(together[:20], [measurer.values([c])[0] for c in cells[:20]])


def test_a_level_worked_by_hand_in_any_spelling():
    measurer = TileMeasurer([" "], {"X": ["solid"], "E": ["enemy"]})
    rows = ["XXXXX", "     ", " E  X", "XX XX"]
    values = measured(measurer, "\n".join(rows))
    # Under the ceiling the surface is 1, 1, none, 1, 2.
    assert values["roughness"] == pytest.approx(1 / 3)
    assert values["linearity"] == pytest.approx(2**2 / (10 * 0.75))
    assert (values["density"], values["gaps"], values["leniency"]) == (0.5, 0.2, -0.4)
    assert (values["open_regions"], values["share_of_space"]) == (1, 0.45)
    for spelling in ("\r\n".join(rows) + "\r\n", json.dumps(rows), "XXXXX| | E  X|XX XX"):
        assert measured(measurer, spelling) == values
    assert np.isnan(measurer.values(["", "X" * 1000 + "\nX" * 1000])).all()


def test_a_text_worked_by_hand():
    values = measured(TextMeasurer(), "The cat isn’t happy.  The table made 2.5 noises!\n")
    # the cat isn't happy the table made 2 5 noises: 13 syllables.
    assert (values["words"], values["sentence_length"]) == (10, 5)
    assert (values["word_length"], values["lexical_variety"]) == (3.6, 0.9)
    assert values["readability"] == pytest.approx(206.835 - 1.015 * 5 - 84.6 * 1.3)


def test_word_lists_give_rarity_and_sentiment():
    from textblob import TextBlob
    from wordfreq import word_frequency

    values = measured(TextMeasurer(), "not good qzxqzx")
    known = -np.log10([word_frequency(word, "en") for word in ("not", "good")])
    assert values["word_rarity"] == pytest.approx(np.mean([*known, 9]), abs=0.01)
    assert values["sentiment"] == TextBlob("not good qzxqzx").polarity < 0


def test_lexical_variety_is_the_mean_over_windows():
    rng = random.Random(2)
    for length in (1, 49, 50, 51, 300):
        words = [f"w{rng.randrange(40)}" for _ in range(length)]
        windows = [words[at : at + 50] for at in range(max(1, length - 49))]
        expected = statistics.fmean(len(set(each)) / len(each) for each in windows)
        values = measured(TextMeasurer(), " ".join(words))
        assert values["lexical_variety"] == pytest.approx(expected)


def test_a_text_measures_the_same_however_it_was_saved():
    clean = measured(TextMeasurer(), "Caf\u00e9 isn't\n\nopen")
    assert measured(TextMeasurer(), " Cafe\u0301 isn’t\r\n\r\nopen\r\n") == clean
    assert clean["sentence_length"] == 1.5
    assert measured(TextMeasurer(), "नमस्ते दुनिया")["words"] == 2
    assert measured(TextMeasurer(), "?!")["words"] == 0


def saved(picture, **options):
    file = io.BytesIO()
    picture.save(file, "PNG", **options)
    return file.getvalue()


def test_a_picture_worked_by_hand_however_it_is_stored():
    grey = np.full((4, 8), 255, np.uint8)
    grey[:2, :2] = 0
    values = measured(ImageMeasurer(), saved(Image.fromarray(grey)))
    assert list(values.values())[:8] == pytest.approx(
        [1 / 8, 0, 0, 1 / 8, 3 / 4, 7**0.5 / 8, 0, 4 / 52]
    )
    only_alpha = np.dstack([0 * grey] * 3 + [255 - grey])
    turned = Image.Exif()
    turned[0x0112] = 6
    for content in (
        saved(Image.fromarray(only_alpha)),
        saved(Image.fromarray(np.rot90(grey)), exif=turned),
        saved(Image.fromarray(grey.astype(np.uint16) * 257)),
    ):
        assert measured(ImageMeasurer(), content) == values
    deep = saved(Image.fromarray(np.full((2, 2), 51 * 257, np.uint16)))
    assert measured(ImageMeasurer(), deep)["ink"] == pytest.approx(0.8)
    assert np.isnan(ImageMeasurer().values([b"", b"<svg/>", deep[:45]])).all()


def test_a_coloured_picture_agrees_with_the_formulas():
    pixels = np.random.default_rng(3).integers(0, 256, (30, 20, 3), np.uint8)
    values = measured(ImageMeasurer(), saved(Image.fromarray(pixels)))
    r, g, b = pixels.astype(float).transpose(2, 0, 1)
    rg, yb, ink = r - g, (r + g) / 2 - b, 1 - (0.299 * r + 0.587 * g + 0.114 * b) / 255
    expected = (rg.var() + yb.var()) ** 0.5 + 0.3 * (rg.mean() ** 2 + yb.mean() ** 2) ** 0.5
    assert values["colourfulness"] == pytest.approx(expected)
    assert (values["ink"], values["contrast"]) == pytest.approx((ink.mean(), ink.std()), abs=1e-3)
    unmatched = np.abs(ink - ink[:, ::-1]).sum() / (2 * ink.sum())
    assert values["left_right_symmetry"] == pytest.approx(1 - unmatched, abs=1e-3)
