"""The moments that viewers react to, from the times that comments name and from live chat."""

from peakfinder.comments.audience.peaks import AudiencePeak, audience_evidence, audience_peaks

__all__ = ["AudiencePeak", "audience_evidence", "audience_peaks"]
