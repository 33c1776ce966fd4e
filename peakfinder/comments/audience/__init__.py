"""The moments that viewers react to, from times and quotes in comments and from live chat."""

from peakfinder.comments.audience.peaks import AudiencePeak, audience_evidence, audience_peaks

__all__ = ["AudiencePeak", "audience_evidence", "audience_peaks"]
