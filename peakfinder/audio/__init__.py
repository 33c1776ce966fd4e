"""Audio from any file or array, block by block, on the timeline that a player shows."""

from peakfinder.audio.recording import (
    MEDIA_SUFFIXES,
    Part,
    Recording,
    Stream,
    is_media,
    open_recording,
)

__all__ = ["MEDIA_SUFFIXES", "Part", "Recording", "Stream", "is_media", "open_recording"]
