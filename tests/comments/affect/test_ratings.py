import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

from peakfinder.comments.affect.agreement import agreement
from peakfinder.comments.affect.ratings import EMOTIONS, read_video_ratings
from peakfinder.errors import InputError

VIDEO_LIST = """Online_id,Experiment_id,Youtube_link,AVG_Valence,STD_Valence,AVG_Arousal,STD_Arousal
1,,http://www.youtube.com/watch?v=aaaaaaaaaa-&feature=related,7,1,3,2
2,5,http://www.youtube.com/watch?v=bbbbbbbbbb_,2,0,9,0
"""
ONLINE = [
    ["Online_id", "Valence", "Arousal", "Dominance", "Wheel_slice"],
    [1, 6, 1, 5, 3],
    [2, 2, 9, 5, 1],
    [1, 8, 5, 5, 16],
]


def read(tmp_path, content, name="ratings.csv"):
    (tmp_path / name).write_text(content)
    return read_video_ratings(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        "video,fun,fun_std\n007,0.5,\n7,-1,0.25\n",
        "VideoRatings\n\nFun SD;Video;Fun\n0;007;0,5\n0,25;7;-1\n",
    ],
)
def test_plain_ratings(tmp_path, content):
    ratings = read(tmp_path, content)
    assert (ratings.row_of, ratings.dimensions) == ({"007": 0, "7": 1}, ("fun",))
    assert (ratings.mean.tolist(), ratings.std.tolist()) == ([[0.5], [-1]], [[0], [0.25]])


@pytest.mark.parametrize("name", ["video_list.csv", "online_ratings.csv", "online_ratings.xls"])
def test_deaps_tables_agree_and_know_both_names_of_a_video(tmp_path, name):
    (tmp_path / "video_list.csv").write_text(VIDEO_LIST)
    pd.DataFrame(ONLINE).to_csv(tmp_path / "online_ratings.csv", header=False, index=False)
    if name.endswith(".xls"):
        book = pytest.importorskip("xlwt").Workbook()
        sheet = book.add_sheet("ratings")
        for (row, column), cell in np.ndenumerate(np.array(ONLINE, object)):
            sheet.write(row, column, cell)
        book.save(tmp_path / name)
    ratings = read_video_ratings(tmp_path / name)
    assert ratings.row_of == {"1": 0, "2": 1, "aaaaaaaaaa-": 0, "bbbbbbbbbb_": 1}
    assert ratings.dimensions == ("valence", "arousal")
    assert (ratings.mean.tolist(), ratings.std.tolist()) == ([[7, 3], [2, 9]], [[1, 2], [0, 0]])


def test_moseis_segments_pool_as_pandas_pools_them(unpacked):
    path = next(unpacked("mosei").rglob("segments.csv"))
    ratings, videos = read_video_ratings(path), pd.read_csv(path).groupby("video_id", sort=False)
    np.testing.assert_allclose(ratings.mean, videos[list(EMOTIONS)].mean(), atol=1e-9)
    np.testing.assert_allclose(ratings.std, videos[list(EMOTIONS)].std(ddof=0), atol=1e-7)
    assert dict(zip(ratings.row_of, ratings.split, strict=True)) == videos["mode"].first().to_dict()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("clip,valence,valence_std\na,1,1\n", "columns video"),
        ("video,valence\na,1\nb,2\n", "valence_std is missing"),
        ("video,fun\na,1\nb,2\n", "fun_std is missing"),
        ("video,valence,valence_std,arousal\na,1,1,1\n", "arousal_std is missing"),
        ("video,text\na,hello\n", "COMMENTS, then RATINGS"),
        ("video,valence_std\na,1\n", "no column valence"),
        ("video,fun,fun_std\na,1,1\nb,high,1\n", "line 3.*'high'"),
        ("video,fun,fun_std\na,1,-1\n", "line 2.*negative"),
        ("video,fun,fun_std\na,1,1\na,2,1\n", "line 3.*'a' is rated twice"),
        ("video,fun,fun_std\na,1e200,1\n", "line 2.*smaller scale"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"ratings.csv.*{message}"):
        read(tmp_path, content)


def test_agreement():
    scores, truth = np.array([[0.0, 0.1], [1, 0.1], [5, 0.1]]), np.array([[1.0, 0], [0, 1], [3, 2]])
    found = agreement(scores, truth, np.array([1.0, 0]))
    assert [found.mae[0], found.constant_mae[0]] == pytest.approx([4 / 3, 1])
    assert found.correlation[0] == pytest.approx(pearsonr(scores[:, 0], truth[:, 0]).statistic)
    assert np.isnan(found.correlation[1])
