"""Notes on files that are cut short or damaged."""

import threading
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import filterfalse

from peakfinder.core import Seconds, Span
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock

# Both are set by hand.
_MAX_PLACES = 5  # damaged places that a note lists
_SAME_PLACE: Seconds = 2.0  # damage this close together is listed as one place

OnDamage = Callable[[Span], None]  # a decoder calls it with each span that it cannot decode
_Search = Callable[[OnDamage], Iterable[object]]  # decodes a whole stream as it is iterated


@dataclass(frozen=True)
class Faults:
    """Writes the notes on one file. Copies made with `replace` serve the recording's other files.

    Most damage shows only in decoding, and threads decode in any order. So the first thread that
    meets any has every file searched from start to end, and the notes come from that search alone.
    """

    notes: Notes
    name: str = ""
    offset: Seconds = 0.0  # added to times, for a reader that starts partway through the file
    _searches: list[tuple["Faults", _Search]] = field(default_factory=list)
    _noted: defaultdict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add_search(self, search: _Search) -> None:
        """Keep the means to decode one stream of this file from start to end."""
        self._searches.append((self, search))

    def on_damage(self, span: Span) -> None:
        """Note the damage in every file of the recording, unless that has been done."""
        with self._lock:
            if not self._searches or self._is_noted(span):
                return
            found: defaultdict[str, list[Span]] = defaultdict(list)
            while self._searches:
                faults, search = self._searches.pop(0)
                spans: list[Span] = []
                deque(search(spans.append), maxlen=0)
                found[faults.name] += faults._in_file(filterfalse(faults._is_noted, spans))
            for name, spans in found.items():
                Faults(self.notes, name).damaged(spans)

    def cut_short(self, seconds: Seconds, declared: Seconds | None = None) -> None:
        """Say that the file stops at `seconds`, before the end that its header may declare."""
        seconds += self.offset
        of = f" of {clock(declared + self.offset)}" if declared else ""
        self.notes.add(
            f"{self.name}: the file was cut short. It ends at {clock(seconds)} ({seconds:.1f} s)"
            f"{of}, and is read as far as it goes."
        )

    def damaged(self, spans: Iterable[Span], *, length_unknown: bool = False) -> None:
        """Say where sound is missing, if anywhere."""
        places: list[Span] = []
        for start, end in sorted(self._in_file(spans)):
            if places and start - places[-1].end < _SAME_PLACE:
                places[-1] = Span(places[-1].start, max(end, places[-1].end))
            else:
                places.append(Span(start, end))
        if not places:
            return
        self._noted[self.name] += places
        listed = ", ".join(
            clock(start) + f" to {clock(end)}" * (end - start >= _SAME_PLACE)
            for start, end in places[:_MAX_PLACES]
        )
        more = f" and {len(places) - _MAX_PLACES} more" if places[_MAX_PLACES:] else ""
        consequence = (
            "The file does not say how much was lost, so later times may be shifted."
            if length_unknown
            else "Silence takes its place."
        )
        self.notes.add(
            f"{self.name}: the audio is missing or damaged at {listed}{more}. {consequence}"
        )

    def _is_noted(self, span: Span) -> bool:
        """Whether damage adjoins some that was found, and noted, when the file was opened."""
        noted, time = self._noted[self.name], span.start + self.offset
        index = bisect_right(noted, time + _SAME_PLACE, key=lambda place: place.start)
        return index > 0 and time < noted[index - 1].end + _SAME_PLACE

    def _in_file(self, spans: Iterable[Span]) -> list[Span]:
        return [Span(max(start + self.offset, 0), end + self.offset) for start, end in spans]
