import csv
import io

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from peakfinder.io.tables.writing import csv_text


@given(st.lists(st.text('a=+@ ,"\r\n\t'), min_size=1))
@example(["fine\r=1+1"])
def test_each_text_stays_one_cell_and_is_no_formula(texts):
    table = {"row": np.arange(len(texts)), "text": np.array(texts, object)}
    _, *rows = csv.reader(io.StringIO("".join(csv_text(table)), newline=""))
    assert [cell.removeprefix("'") for _, cell in rows] == texts
    assert not any(cell.lstrip().startswith(("=", "+", "@")) for _, cell in rows)
