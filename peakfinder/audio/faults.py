"""Notes on files that are cut short or damaged."""

import threading
from collections.abc import Callable, Sequence

from peakfinder.core import Seconds
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock

_PLACES_NAMED = 5  # damaged places that a note lists; set by hand


class Faults:
    """Writes the notes on one recording's files.

    Most damage shows only in decoding, and threads decode in any order. So the first thread that
    meets any has every file checked from start to end, and the notes come from that check alone.
    """

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self._checks: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    def add_check(self, check: Callable[[], None]) -> None:
        """Keep a function that decodes one whole stream and notes its damage."""
        self._checks.append(check)

    def run_checks(self) -> None:
        """Run the checks in the order of the files, unless that has been done."""
        with self._lock:
            while self._checks:
                self._checks.pop(0)()

    def cut_short(self, name: object, seconds: Seconds, declared: Seconds | None = None) -> None:
        """Say that a file stops at `seconds`, before the end that its header may have declared."""
        of = f" of {clock(declared)}" if declared else ""
        self.notes.add(
            f"{name}: the file was cut short. It ends at {clock(seconds)} ({seconds:.1f} s){of}, "
            "and is read as far as it goes."
        )

    def damaged(self, name: object, times: Sequence[Seconds], *, shifted: bool = False) -> None:
        """Say where sound is missing, if anywhere, and whether later times may be `shifted`."""
        if not (places := list(dict.fromkeys(clock(max(time, 0)) for time in times))):
            return
        more = f" and {len(places) - _PLACES_NAMED} more" if places[_PLACES_NAMED:] else ""
        self.notes.add(
            f"{name}: the audio is missing or damaged at {', '.join(places[:_PLACES_NAMED])}{more}."
            " All that can be decoded is read."
            + " The file does not say how much was lost, so later times may be shifted."
            * shifted
        )
