from openpyxl import Workbook

from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.reading import read_comments


def test_a_workbook_in_a_folder(tmp_path):
    book = Workbook()
    for row in (["Video", "Comment", "Likes"], [7, 'a, "b"\nc', 3], ["x", 12, "1.2K"]):
        book.active.append(row)
    book.save(tmp_path / "c.xlsx")
    (tmp_path / "~$c.xlsx").write_bytes(b"\x03Ana")
    assert read_comments(tmp_path) == [Comment("7", 'a, "b"\nc', 3), Comment("x", "12", 1200)]


def test_replies_in_a_table_of_their_own_and_every_row_stays(tmp_path):
    (tmp_path / "replies.csv").write_text("id,parentId,textOriginal\nA.1,A,yes\nA.1,A,yes\n")
    (tmp_path / "threads.csv").write_text("id,videoId,textOriginal\nA,talk,wow\n")
    found = [(each.video, each.reply) for each in read_comments(tmp_path)]
    assert found == [("talk", True), ("talk", True), ("talk", False)]


def test_times_of_day(tmp_path):
    (tmp_path / "c.csv").write_text("chat_time,message\n23:59:50,a\n00:00:10,b\n")
    assert [each.time for each in read_comments(tmp_path / "c.csv")] == [0, 20]
