import numpy as np
import pytest
import xlwt

from peakfinder.errors import InputError
from peakfinder.lexicon.layouts import read_lexicon

# Made-up ratings. In each, joy is (0.5, 1) and gloom (-1, -0.5) on our scale.
LAYOUTS = {
    "scattertext": "word,activation,imagery,pleasantness\njoy,3,2,2.5\ngloom,1.5,2,1\nx,0,2,0\n",
    "whissell": "word,pleasantness,activation,imagery\njoy,2.5,3,2\ngloom,1,1.5,2\n",
    "short": "word,pleas,activ,image\nJOY,2.5,3,2\ngloom,1,1.5,2\n",
    "bare": "joy      2.5000 3.0000 2.0\ngloom    1.0000 1.5000 2.0\n",
    "warriner": ",Word,V.Mean.Sum,V.SD.Sum,A.Mean.Sum,V.Mean.M\n1,joy,7,1,9,2\n2,gloom,1,1,3,2\n",
    "nrc": "Word\tValence\tArousal\tDominance\njoy\t0.75\t1\t0.5\ngloom\t0\t0.25\t0.5\n",
    "nrc bare": "joy\t0.750\t1.000\t0.500\ngloom\t0.000\t0.250\t0.500\n",
    "nrc 2": "term\tvalence\tarousal\tdominance\njoy\t0.5\t1\t0\ngloom\t-1\t-0.5\t0\n",
    "glasgow": "Words,Length,AROU,,,VAL,,,IMAG,,\n,,M,SD,N,M,SD,N,M,SD,N\n"
    "joy,3,9,1,30,7,1,30,4,1,30\njoy (name),3,2,1,30,2,1,30,4,1,30\n"
    "gloom (dark),5,2,1,30,1,1,30,4,1,30\ngloom (mood),5,4,1,30,1,1,30,4,1,30\n",
    "moors": ";;All;;;;Women;;;\nWords;Translation;M V;SD V;M A;SD A;M V;SD V;M A;SD A\n"
    "joy;x;5,5;1;7;1;2;1;2;1\ngloom;y;1;1;2,5;1;2;1;2;1\n",
    "plain": "word,valence,arousal\njoy,0.5,1\ngloom,-1,-0.5\n",
    "reordered": "\ufeffArousal;Word;Valence\r\n1;Joy;0,5\r\n-0,5;gloom;-1\r\n",
    "stated": "scale: 1 to 5,,\nword,valence,arousal\njoy,4,5\ngloom,1,2\n",
}


def read(tmp_path, text):
    path = tmp_path / "norms.csv"
    path.write_text(text, "utf-8", newline="")
    return read_lexicon(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_comes_to_one_scale(tmp_path, layout):
    lexicon = read(tmp_path, LAYOUTS[layout])
    assert lexicon.rate("joy") == pytest.approx((0.5, 1))
    assert lexicon.rate("gloom") == pytest.approx((-1, -0.5))
    assert np.isnan(lexicon.rate("x")).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,valence,arousal\njoy,6,5\ngloom,2,3\n", "does not tell their scale.*scale: 1 to 9"),
        ("word,valence,arousal\njoy,0.9,0.8\ngloom,0.1,0.3\n", "does not tell their scale"),
        ("joy,0.9,0.8\ngloom,-0.1,0.3\n", "header with the columns word, valence, arousal"),
        ("joy 7 5 5\ngloom 4 4 5\n", "any order"),
        ("word,valence\njoy,0.9\n", "word, valence, arousal"),
        ("word,valence,arousal\njoy,1,1\ngloom,bad,0\n", "line 3.*'bad'"),
        ("word,valence,arousal\njoy,1,1\ngloom,-1\n", "line 3.*empty"),
        ("word,valence,arousal\njoy,1,1\ngloom,-1,0\nodd,7,0\n", "line 4: 7 lies outside"),
        ("word,valence,arousal\n,1,1\ngloom,-1,0\n", "line 2: no word"),
        ("scale: 1 to 5\nword,valence,arousal\njoy,6,1\n", "line 3: 6 lies outside"),
        ("scale: 5 to 1\nword,valence,arousal\njoy,2,1\n", "must rise"),
    ],
)
def test_an_unclear_scale_and_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"norms.csv.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("layout", ["whissell", "warriner", "glasgow", "stated"])
def test_a_workbook_reads_like_its_csv(tmp_path, layout):
    book = xlwt.Workbook()
    book.add_sheet("About").write(0, 0, "Made-up ratings")
    sheet = book.add_sheet("Norms")
    for row, line in enumerate(LAYOUTS[layout].splitlines()):
        for column, cell in enumerate(line.split(",")):
            sheet.write(row, column, float(cell) if cell[:1].isdigit() else cell)
    book.save(tmp_path / "norms.xls")
    lexicon = read_lexicon(tmp_path / "norms.xls")
    assert (*lexicon.rate("joy"), *lexicon.rate("gloom")) == pytest.approx((0.5, 1, -1, -0.5))


def test_the_glasgow_norms(unpacked):
    lexicon = read_lexicon(next(unpacked("word_norms").rglob("glasgow_norms.csv")))
    assert lexicon.rate("abattoir") == pytest.approx(((2.864 - 5) / 4, (4.2 - 5) / 4))
